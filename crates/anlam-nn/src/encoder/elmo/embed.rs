//! An ELMo's vectors for texts, and for words in their sentences.

use std::borrow::Cow;
use std::ops::Range;

use super::Elmo;
use crate::encoder::Pooling;
use crate::encoder::pooling::Pool;
use crate::encoder::tokenizer::covering;
use crate::{Backend, Result, Spans, map_chunks};

/// A longer sentence is read in parts, so that memory has a bound.
const LONGEST_SENTENCE: usize = 512;
/// An LSTM reads all its weights at each step, so it takes this many times a transformer's rows at once.
const CHUNKS_AT_ONCE: usize = 4;

/// Calls `visit` with the tokens of each sentence of `text` and their spellings, at most `longest` at a time.
pub(super) fn for_each_part<'a>(
    text: &'a str,
    longest: usize,
    mut visit: impl FnMut(&[anlam_text::Token], Vec<Cow<'a, str>>),
) {
    anlam_text::for_each_sentence(text, |sentence| {
        for part in sentence.chunks(longest) {
            visit(part, part.iter().map(|token| anlam_text::visible_spelling(token.text(text))).collect());
        }
    });
}

pub(in crate::encoder) struct ElmoEmbedder<'a> {
    pub elmo: &'a Elmo,
    pub backend: &'a Backend,
    /// The layers that are averaged.
    pub layers: Range<usize>,
    pub pooling: Pooling,
}

impl ElmoEmbedder<'_> {
    pub fn texts(&self, texts: &[&str]) -> Result<Vec<f32>> {
        let whole: Vec<_> = texts.iter().map(|text| std::iter::once(0..text.len()).collect()).collect();
        self.words(texts, &whole)
    }

    pub fn words(&self, texts: &[&str], words: &[Vec<Range<usize>>]) -> Result<Vec<f32>> {
        let (mut sentences, mut owners, mut tokens, dim) =
            (Vec::new(), Spans::default(), Vec::new(), self.elmo.dim());
        for text in texts {
            let mut own = Vec::new();
            for_each_part(text, LONGEST_SENTENCE, |part, spellings| {
                own.extend(part.iter().map(|token| (token.start, token.end)));
                sentences.push(spellings);
            });
            owners.push(sentences.len() - owners.rows());
            tokens.push(own);
        }
        let (states, mut vectors) = (self.read(&sentences)?, Vec::new());
        for ((tokens, own), words) in tokens.iter().zip(owners.iter()).zip(words) {
            let states: Vec<&[f32]> =
                states[own].iter().flat_map(|states| states.chunks_exact(dim)).collect();
            for word in words {
                vectors.extend(self.pooling.of_word(&states[covering(tokens, word.clone())], dim));
            }
        }
        Ok(vectors)
    }

    /// The vectors of each sentence's words. Sentences of one length run together, so that every step is full.
    fn read(&self, sentences: &[Vec<Cow<str>>]) -> Result<Vec<Vec<f32>>> {
        let (mut order, dim): (Vec<_>, _) = ((0..sentences.len()).collect(), self.elmo.dim());
        order.sort_by_key(|&index| sentences[index].len());
        let lengths = order.iter().map(|&index| (sentences[index].len() + 2).div_ceil(CHUNKS_AT_ONCE));
        let chunks = map_chunks(self.backend, lengths, |pass, chunk| {
            let words = |&index: &usize| sentences[index].iter().map(AsRef::as_ref).collect();
            let words: Vec<Vec<&str>> = order[chunk].iter().map(words).collect();
            let states = self.elmo.states(pass, &words)?;
            let values = states.to_floats()?;
            let mut means = values.chunks_exact(states.columns()).map(|row| {
                let mut pool = Pool::new(Pooling::Mean, dim);
                self.layers.clone().for_each(|layer| pool.add(&row[layer * dim..][..dim], 1.0));
                pool.finish()
            });
            Ok(words
                .iter()
                .map(|words| means.by_ref().take(words.len()).flatten().collect())
                .collect::<Vec<_>>())
        })?;
        let mut states = vec![Vec::new(); sentences.len()];
        order.iter().zip(chunks.into_iter().flatten()).for_each(|(&index, own)| states[index] = own);
        Ok(states)
    }
}
