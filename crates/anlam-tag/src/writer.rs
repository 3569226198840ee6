//! The model that writes tags and lemmas symbol by symbol, from a word's letters and its meaning in context.

use std::collections::BTreeSet;

use anlam_nn::ops::{self, Bags, Lstm};
use anlam_nn::{Builder, Init, Matrix, Pass, Result, Spans, Weight};
use serde::{Deserialize, Serialize};

use crate::decoder::{Decoder, END, Source};
use crate::inventory::Inventory;
use crate::sentence::split_features;

const ALPHABET: &str = "abcçdefgğhıijklmnoöpqrsştuüvwxyz0123456789'.,-_";
/// A lemma's symbol for "the word's own letter here". The letters follow it, and then one for any other.
const COPY: u32 = 1;
/// Letters beyond these are not read.
const LONGEST_WORD: usize = 48;

/// Whether the lemma's decoder knows the tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Tags and lemmas are written apart
    Separate,
    /// The predicted tags feed the lemma
    Sequenced,
}

/// One word to write about: its key, and its possible lemmas.
pub(crate) type Subject<'a> = (&'a str, &'a [String]);

pub(crate) struct Writer {
    letters: Weight,
    layers: [Lstm; 3],
    /// Each whole tag as its sorted parts.
    tag_symbols: Vec<Vec<u32>>,
    tags: Option<Decoder>,
    lemmas: Option<Decoder>,
    tag_reader: Option<(Weight, Lstm)>,
    dropout: f32,
}

fn symbol(letter: char) -> u32 {
    COPY + 1
        + ALPHABET.chars().position(|known| known == letter).unwrap_or_else(|| ALPHABET.chars().count())
            as u32
}

fn lemma_symbols(key: &str, lemma: &str) -> Vec<u32> {
    let mut own = key.chars();
    lemma
        .chars()
        .take(LONGEST_WORD)
        .map(|letter| if own.next() == Some(letter) { COPY } else { symbol(letter) })
        .chain([END])
        .collect()
}

/// The last state of each direction, for each sequence.
fn summary(pass: &mut Pass, states: &Matrix, spans: &Spans) -> Result<Matrix> {
    let half = states.columns() / 2;
    let ends = Bags::picking(spans.iter().flat_map(|span| [2 * (span.end - 1), 2 * span.start + 1]));
    ops::combine(pass, &states.clone().reshaped(half)?, ends)?.reshaped(2 * half)
}

impl Writer {
    pub fn new(
        builder: &mut Builder,
        form: Form,
        inventory: &Inventory,
        [word_dim, hidden]: [usize; 2],
        dropout: f32,
    ) -> Result<Self> {
        let parts = |(upos, feats): &(String, String)| {
            split_features(upos).chain(split_features(feats)).map(str::to_owned).collect::<Vec<_>>()
        };
        let names: Vec<_> =
            inventory.tags.iter().flat_map(parts).collect::<BTreeSet<_>>().into_iter().collect();
        let symbols = |tag| {
            parts(tag)
                .iter()
                .map(|part| 1 + names.partition_point(|name| name < part) as u32)
                .chain([END])
                .collect()
        };
        let (width, letter_count, has_tags) =
            (2 * hidden, symbol('\0') as usize + 1, !inventory.tags.is_empty());
        let mut layer = |index| Lstm::new(builder, &format!("letters.{index}"), [width, hidden], 2);
        let layers = [layer(0)?, layer(1)?, layer(2)?];
        let mut reader = || -> Result<_> {
            Ok((
                builder.weight("tag_reader.symbols", &[names.len() + 1, width], Init::Random(0.5))?,
                Lstm::new(builder, "tag_reader", [width, hidden], 2)?,
            ))
        };
        let tag_reader =
            (form == Form::Sequenced && has_tags && inventory.has_lemmas).then(&mut reader).transpose()?;
        let inputs = [word_dim + width, word_dim + width + tag_reader.as_ref().map_or(0, |_| width)];
        Ok(Self {
            letters: builder.weight("letters", &[letter_count, width], Init::Random(0.5))?,
            layers,
            tag_symbols: inventory.tags.iter().map(symbols).collect(),
            tags: has_tags
                .then(|| Decoder::new(builder, "tag_decoder", names.len() + 1, [inputs[0], width], dropout))
                .transpose()?,
            lemmas: inventory
                .has_lemmas
                .then(|| Decoder::new(builder, "lemma_decoder", letter_count, [inputs[1], width], dropout))
                .transpose()?,
            tag_reader,
            dropout,
        })
    }

    /// The words' meanings beside their spellings, the states of their letters, and which are whose.
    fn read(
        &self,
        pass: &mut Pass,
        meanings: &Matrix,
        subjects: &[Subject],
    ) -> Result<(Matrix, Matrix, Spans)> {
        let letters = |subject: &Subject| {
            subject.0.chars().take(LONGEST_WORD).map(symbol).chain([END]).collect::<Vec<_>>()
        };
        let letters: Vec<_> = subjects.iter().map(letters).collect();
        let spans = Spans::from_lengths(letters.iter().map(Vec::len));
        let x = ops::look_up(
            pass,
            &self.letters,
            Bags::picking(letters.into_iter().flatten().map(|symbol| symbol as usize)),
        )?;
        let mut states = self.layers[0].forward(pass, &x, &spans)?;
        for layer in &self.layers[1..] {
            let x = ops::dropout(pass, states.clone(), self.dropout)?;
            let change = layer.forward(pass, &x, &spans)?;
            states = ops::add(pass, change, &states)?;
        }
        let parts = [meanings.clone(), summary(pass, &states, &spans)?];
        Ok((ops::join(pass, &parts)?, states, spans))
    }

    fn with_tags(&self, pass: &mut Pass, words: Matrix, tags: &[&[u32]]) -> Result<Matrix> {
        let Some((symbols, reader)) = &self.tag_reader else { return Ok(words) };
        let tags = || tags.iter().map(|&tag| if tag.is_empty() { &[END] } else { tag });
        let (x, spans) = (
            ops::look_up(pass, symbols, Bags::picking(tags().flatten().map(|&symbol| symbol as usize)))?,
            Spans::from_lengths(tags().map(<[_]>::len)),
        );
        let states = reader.forward(pass, &x, &spans)?;
        let parts = [words, summary(pass, &states, &spans)?];
        ops::join(pass, &parts)
    }

    /// The loss for each word's tag and lemma, where they are known.
    pub fn loss(
        &self,
        pass: &mut Pass,
        meanings: &Matrix,
        subjects: &[Subject],
        answers: &[[Option<usize>; 2]],
    ) -> Result<Matrix> {
        let (words, letters, spans) = self.read(pass, meanings, subjects)?;
        let tags: Vec<&[u32]> =
            answers.iter().map(|[tag, _]| tag.map_or(&[][..], |tag| &self.tag_symbols[tag])).collect();
        let mut loss = Matrix::new(vec![0.0], 1);
        if let Some(decoder) = &self.tags {
            loss = decoder.loss(pass, &Source { words: &words, letters: &letters, spans: &spans }, &tags)?;
        }
        let Some(decoder) = &self.lemmas else { return Ok(loss) };
        let spell = |((key, lemmas), [_, lemma]): (&Subject, &[Option<usize>; 2])| {
            lemma.map(|lemma| lemma_symbols(key, &lemmas[lemma])).unwrap_or_default()
        };
        let (lemmas, words) = (
            subjects.iter().zip(answers).map(spell).collect::<Vec<_>>(),
            self.with_tags(pass, words, &tags)?,
        );
        let more = decoder.loss(
            pass,
            &Source { words: &words, letters: &letters, spans: &spans },
            &lemmas.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        )?;
        ops::add(pass, loss, &more)
    }

    /// Each word's tag, and each word's lemma; none of a kind that the model does not write.
    pub fn write(&self, pass: &mut Pass, meanings: &Matrix, subjects: &[Subject]) -> Result<[Vec<usize>; 2]> {
        let ((words, letters, spans), mut tags) = (self.read(pass, meanings, subjects)?, Vec::new());
        if let Some(decoder) = &self.tags {
            tags = decoder.choose(
                pass,
                &Source { words: &words, letters: &letters, spans: &spans },
                &vec![&self.tag_symbols[..]; subjects.len()],
            )?;
        }
        let Some(decoder) = &self.lemmas else { return Ok([tags, Vec::new()]) };
        let words = self.with_tags(
            pass,
            words,
            &tags.iter().map(|&tag| &self.tag_symbols[tag][..]).collect::<Vec<_>>(),
        )?;
        let options: Vec<Vec<_>> = subjects
            .iter()
            .map(|(key, lemmas)| lemmas.iter().map(|lemma| lemma_symbols(key, lemma)).collect())
            .collect();
        let lemmas = decoder.choose(
            pass,
            &Source { words: &words, letters: &letters, spans: &spans },
            &options.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        )?;
        Ok([tags, lemmas])
    }
}
