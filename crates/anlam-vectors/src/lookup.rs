//! From what a user typed to a vector.

use anlam_text::{fold_to_ascii, lower};
use rayon::prelude::*;

use crate::affixes::Lenders;
use crate::variants::Variants;
use crate::{Error, Result, Vectors};

const SUGGESTIONS: usize = 3;
/// The parts of speech of Universal Dependencies.
pub const UNIVERSAL_TAGS: [&str; 17] = [
    "NOUN", "VERB", "ADJ", "PROPN", "ADV", "NUM", "PRON", "DET", "ADP", "AUX", "CCONJ", "SCONJ", "PART",
    "INTJ", "SYM", "PUNCT", "X",
];

/// Where a word's vector came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The vocabulary entry with this id.
    Known(usize),
    /// The word is unknown, and its n-grams or affixes stand in for it.
    Subwords,
}

/// The vector that answers for a word.
#[derive(Debug, Clone)]
pub struct WordVector {
    /// The numbers, not normalised.
    pub values: Vec<f32>,
    /// Where they came from.
    pub origin: Origin,
}

impl Vectors {
    fn preprocess(&self, typed: &str) -> String {
        let mut word = String::new();
        self.card.preprocessing.push_word(typed, &mut word);
        word
    }

    /// The id of a typed word: after the model's preprocessing, else lower-cased, else with a
    /// circumflex added or dropped, else with a part-of-speech tag as in `ev_NOUN`.
    pub fn find(&self, typed: &str) -> Option<usize> {
        let vocabulary = self.vocabulary();
        let word = self.preprocess(typed);
        vocabulary.id(&word).or_else(|| {
            let lowered = lower(&word).replace('’', "'");
            let variants = || self.variants.get_or_init(|| Variants::new(vocabulary));
            vocabulary
                .id(&lowered)
                .or_else(|| variants().by_circumflex(&lowered, vocabulary))
                .or_else(|| variants().by_tag([&word, &lowered], vocabulary))
        })
    }

    /// The vector of a typed word: its own if [`Self::find`] finds it, else its subwords'.
    pub fn vector(&self, typed: &str) -> Result<WordVector> {
        let (values, origin) = match self.find(typed) {
            Some(id) => (Some(self.table().row(id)), Origin::Known(id)),
            None => (self.unseen_vector(typed), Origin::Subwords),
        };
        match values {
            Some(values) if values.iter().all(|value| value.is_finite()) => Ok(WordVector { values, origin }),
            Some(_) => Err(Error::NotFinite(typed.to_owned())),
            None => Err(self.unknown(typed)),
        }
    }

    /// As [`Self::vector`], for jobs that pass over unknown words and need no suggestions.
    pub fn any_vector(&self, typed: &str) -> Option<Vec<f32>> {
        let values = self.find(typed).map(|id| self.table().row(id)).or_else(|| self.unseen_vector(typed));
        values.filter(|values| values.iter().all(|value| value.is_finite()))
    }

    /// The vector that a typed word's spelling alone suggests.
    pub fn unseen_vector(&self, typed: &str) -> Option<Vec<f32>> {
        let word = self.preprocess(typed);
        match self.affixes() {
            Some(affixes) => {
                let lenders = self.lenders.get_or_init(|| Lenders::new(self.vocabulary()));
                let borrow = |word: &str| affixes.vector(word, lenders, self.vocabulary(), self.table());
                borrow(&word).or_else(|| borrow(&lower(&word)))
            }
            None => self.subwords()?.vector(word.as_bytes()),
        }
    }

    /// The error that says `typed` is unknown, with suggestions.
    pub fn unknown(&self, typed: &str) -> Error {
        Error::UnknownWord { word: typed.to_owned(), suggestions: self.suggestions(typed) }
    }

    /// Known words that an unknown one may be a misspelling of. Missing Turkish letters cost nothing.
    pub fn suggestions(&self, typed: &str) -> Vec<String> {
        let plain = |word: &str| fold_to_ascii(&lower(word));
        let (vocabulary, typed) = (self.vocabulary(), plain(typed));
        let length = typed.chars().count();
        let allowed = (length / 4).min(2);
        let mut is_foreign: [bool; 256] = std::array::from_fn(|byte| byte < 128);
        typed.bytes().for_each(|byte| is_foreign[usize::from(byte)] = false);
        let foreign_letters = |word: &[u8]| {
            word.iter().filter(|byte| is_foreign[usize::from(byte.to_ascii_lowercase())]).count()
        };
        let mut close: Vec<(usize, usize)> = (0..vocabulary.len())
            .into_par_iter()
            // Each letter that was not typed costs an edit, which rules out most words at a glance.
            .filter(|&id| foreign_letters(vocabulary.bytes(id)) <= allowed)
            .filter_map(|id| {
                let word = vocabulary.word(id);
                let near_in_length = word.chars().count().abs_diff(length) <= allowed;
                let distance = near_in_length.then(|| strsim::osa_distance(&plain(&word), &typed))?;
                (distance <= allowed).then_some((distance, id))
            })
            .collect();
        close.sort_unstable();
        let best = close.iter().take_while(|(distance, _)| *distance == close[0].0);
        best.take(SUGGESTIONS).map(|&(_, id)| vocabulary.word(id).into_owned()).collect()
    }
}
