//! Words that could stand in a word's place in its sentence.
//!
//! An encoder's own guesses are single tokens, which few Turkish words are, and ELMo has none. So word vectors
//! propose whole words too, and the encoder judges each by how little it changes the state of that place.

use std::ops::Range;

use anlam_kernels::{dot, normalize};
use anlam_nn::Backend;
use anlam_nn::encoder::{Embedder, Encoder};
use anlam_text::{Token, TokenKind, lower};
use anlam_vectors::Vectors;
use serde::Serialize;

use crate::Result;
use crate::text::Offsets;

/// The candidates that each source proposes, unless more substitutes are wanted.
const CANDIDATES: usize = 16;
/// The tokens on each side that a candidate is read with.
const CONTEXT: usize = 7;

/// A word of a text, and what could replace it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Replaceable {
    /// Its spelling.
    pub text: String,
    /// Where it is, in characters.
    #[serde(flatten)]
    pub place: Range<usize>,
    /// The best first.
    pub substitutes: Vec<Substitute>,
}

/// A word for another's place.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Substitute {
    /// The word.
    pub word: String,
    /// The cosine between the states of the two words in that place.
    pub score: f32,
}

/// The models that find substitutes.
pub struct Substituter<'a> {
    /// Gives words their states in context.
    pub embedder: Embedder<'a>,
    /// Proposes neighbours, and tells words from pieces of words.
    pub vectors: &'a Vectors,
    /// A masked language model, which proposes what fits the context.
    pub guesser: Option<(&'a Encoder, &'a Backend)>,
}

impl Substituter<'_> {
    /// Up to `count` substitutes for each word of `text`.
    pub fn apply(&self, text: &str, count: usize, run: &anlam_io::Run) -> Result<Vec<Replaceable>> {
        let (mut sentences, mut offsets, mut words) = (Vec::new(), Offsets::new(text), Vec::new());
        anlam_text::for_each_sentence(text, |tokens| sentences.push(tokens.to_vec()));
        for tokens in &sentences {
            for (at, &token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
                run.check()?;
                let window: &[Token] =
                    &tokens[at.saturating_sub(CONTEXT)..tokens.len().min(at + CONTEXT + 1)];
                let around =
                    [&text[window[0].start..token.start], &text[token.end..window[window.len() - 1].end]];
                let mut substitutes = self.judge(token.text(text), around, count.max(CANDIDATES))?;
                substitutes.truncate(count);
                words.push(Replaceable {
                    text: token.text(text).into(),
                    place: offsets.of(token),
                    substitutes,
                });
            }
        }
        Ok(words)
    }

    fn candidates(&self, word: &str, [before, after]: [&str; 2], count: usize) -> Result<Vec<String>> {
        let near = self.vectors.vector(word).and_then(|vector| self.vectors.near(&[vector], &[], count));
        let mut candidates: Vec<_> = near.into_iter().flatten().map(|neighbor| neighbor.word).collect();
        if let Some((encoder, backend)) = self.guesser {
            // A gap that the text itself spells would be taken for this one.
            let gapped = format!("{}[MASK]{after}", before.replace(['[', '<'], "("));
            let gaps = match encoder.fill_masks(backend, &gapped, 2 * count) {
                // The model's own preprocessing has swallowed the gap.
                Err(anlam_nn::Error::Setting(_)) => Vec::new(),
                gaps => gaps?,
            };
            let guesses = gaps.into_iter().take(1).flatten();
            // A single letter is nearly always a piece of a word.
            let is_word = |guess: &String| {
                guess.chars().count() > 1
                    && guess.chars().all(char::is_alphabetic)
                    && self.vectors.find(guess).is_some()
            };
            candidates.extend(guesses.map(|guess| guess.token).filter(is_word).take(count));
        }
        let mut taken = std::collections::HashSet::from([lower(word)]);
        candidates.retain(|candidate| taken.insert(lower(candidate)));
        Ok(candidates.iter().map(|candidate| cased_like(word, candidate)).collect())
    }

    fn judge(&self, word: &str, around: [&str; 2], count: usize) -> Result<Vec<Substitute>> {
        let candidates = self.candidates(word, around, count)?;
        let fillers = || [word].into_iter().chain(candidates.iter().map(String::as_str));
        let texts: Vec<_> = fillers().map(|filler| around.join(filler)).collect();
        let start = around[0].len();
        let places: Vec<_> =
            fillers().map(|filler| Vec::from_iter(Some(start..start + filler.len()))).collect();
        let mut states =
            self.embedder.words(&texts.iter().map(String::as_str).collect::<Vec<_>>(), &places)?;
        let dim = states.len() / texts.len();
        states.chunks_exact_mut(dim).for_each(|state| _ = normalize(state));
        let scores = states[dim..].chunks_exact(dim).map(|state| dot(state, &states[..dim]).min(1.0));
        let mut judged: Vec<_> =
            candidates.into_iter().zip(scores).map(|(word, score)| Substitute { word, score }).collect();
        judged.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(judged)
    }
}

/// `candidate` with a capital if `word` has one, since a cased encoder would notice its loss.
fn cased_like(word: &str, candidate: &str) -> String {
    let mut letters = candidate.chars();
    match letters.next().filter(|_| word.starts_with(char::is_uppercase)) {
        Some('i') => format!("İ{}", letters.as_str()),
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => candidate.to_owned(),
    }
}
