//! Puts back the Turkish letters of text that was typed without them.
//!
//! Each `c`, `g`, `i`, `o`, `s` and `u` may stand for its Turkish twin. A logistic model gives the odds of
//! that from the letters around it, the choices made earlier in the word and the neighbouring words, and a
//! beam search finds each word's likeliest spelling.

mod candidates;
mod corpus;
mod features;
mod sentence;
mod training;
mod weights;

use std::io::{self, Write};

use anlam_io::{ModelFile, ModelWriter};
use serde::{Deserialize, Serialize};

use crate::{compose, for_each_sentence};
use features::{Context, Path};
use sentence::{Sentence, Word};
use weights::Weights;

pub use training::train;

const KIND: &str = "diacritics";
const BEAM_WIDTH: usize = 4;
/// A spelling this much less likely than the best, in nats, is given up.
const BEAM_DEPTH: f32 = 5.0;
/// In text that has its Turkish letters, a change must be this much likelier than what was typed.
const CAUTION: f32 = 5.0;
/// Text with this share of Turkish letters, half the usual, earns the whole caution.
const TURKISH_SHARE: f32 = 0.05;

#[derive(Serialize, Deserialize)]
struct Header {
    /// How many words of text it learned from.
    words: u64,
}

/// A trained model.
pub struct Restorer {
    header: Header,
    weights: Weights,
}

impl Restorer {
    /// The model in `file`, whose weights are used in place.
    pub fn from_file(file: &ModelFile) -> anlam_io::Result<Self> {
        let header = file.header(KIND)?;
        let weights =
            Weights::new(file.tensor("weights")?).ok_or_else(|| file.damaged("it has no weights"))?;
        Ok(Self { header, weights })
    }

    /// Writes the model file.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = ModelWriter::default();
        writer.array("weights", self.weights.slots());
        writer.write(KIND, &self.header, out)
    }

    /// `text` in NFC with its Turkish letters restored. Nothing else changes: not case, spacing, addresses,
    /// mentions or hashtags, nor any Turkish letter that is already there.
    pub fn restore(&self, text: &str) -> String {
        let text = &*compose(text);
        let turkish_letters = text.chars().filter(|&letter| sentence::is_turkish(letter)).count();
        let caution = CAUTION * (turkish_letters as f32 / text.len().max(1) as f32 / TURKISH_SHARE).min(1.0);
        let mut restored = String::with_capacity(text.len() + text.len() / 8);
        let mut sentence = Sentence::default();
        let mut copied = 0;
        for_each_sentence(text, |tokens| {
            sentence.read(text, tokens);
            for (index, token) in tokens.iter().enumerate() {
                let word = sentence.words[index];
                if word.open & !word.locked != 0 {
                    let twins = self.best_twins(&Context::new(&sentence, index), &word, caution);
                    sentence.words[index].twins = twins;
                    restored.push_str(&text[copied..token.start]);
                    word.respell(token.text(text), twins, &mut restored);
                    copied = token.end;
                }
            }
        });
        restored + &text[copied..]
    }

    fn best_twins(&self, context: &Context, word: &Word, caution: f32) -> u64 {
        let (best_cost, best) = self.search(context, word, word.locked);
        let is_clear = || self.search(context, word, word.open).0 - best_cost > caution;
        if caution == 0.0 || best == word.twins || is_clear() { best } else { word.twins }
    }

    /// The negative log probability and the twins of the best spelling that leaves `locked` letters as typed.
    fn search(&self, context: &Context, word: &Word, locked: u64) -> (f32, u64) {
        let mut beam = vec![(0.0, Path::default())];
        let mut longer: Vec<(f32, Path)> = Vec::with_capacity(2 * BEAM_WIDTH);
        for at in word.open_letters() {
            for (cost, path) in beam.drain(..) {
                let path = context.advance(path, at);
                let odds = self.weights.sum(&context.features(&path));
                for is_twin in [false, true] {
                    if locked >> at & 1 == 0 || is_twin == word.has_twin(at) {
                        longer.push((
                            cost + softplus(if is_twin { -odds } else { odds }),
                            path.choose(is_twin),
                        ));
                    }
                }
            }
            longer.sort_by(|one, other| one.0.total_cmp(&other.0));
            let limit = longer[0].0 + BEAM_DEPTH;
            beam.extend(longer.drain(..).take(BEAM_WIDTH).take_while(|&(cost, _)| cost <= limit));
        }
        (beam[0].0, beam[0].1.twins)
    }
}

fn softplus(value: f32) -> f32 {
    value.max(0.0) + (-value.abs()).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use anlam_io::{Bytes, Run};

    use super::*;

    #[test]
    fn a_saved_model_restores_what_it_learned_in_context() {
        let lines = ["Şu kapı açık kalmış.", "Soğuk su içmiş, ışığı açmış."].repeat(40);
        let mut bytes = Vec::new();
        train(&lines, 1 << 16, &Run::default()).unwrap().write(&mut bytes).unwrap();
        let file = ModelFile::parse(Path::new("model"), Bytes::new(bytes)).unwrap();
        let restorer = Restorer::from_file(&file).unwrap();
        assert_eq!(restorer.restore("Su kapi  ACIK. Soguk su icmis"), "Şu kapı  AÇIK. Soğuk su içmiş");
    }
}
