//! How a model turns text into words. It is stored in the model, so training and use agree.

use serde::{Deserialize, Serialize};

/// The way from text to a model's words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "tokenizer", rename_all = "kebab-case")]
pub enum Preprocessing {
    /// Split on ASCII white space and change nothing: pretokenized text and foreign models.
    #[default]
    Whitespace,
    /// anlam's tokenizer without punctuation; words lower-cased, in NFC, with straight apostrophes.
    Turkish,
}

impl Preprocessing {
    /// Calls `visit` with each token of `line` that a model learns from, as it is spelled there.
    pub fn for_each_token<'a>(self, line: &'a str, visit: impl FnMut(&'a str)) {
        line.split_ascii_whitespace().for_each(visit);
    }

    /// Appends to `word` the form that `token` has in a vocabulary.
    pub fn push_word(self, token: &str, word: &mut String) {
        match self {
            Self::Whitespace => word.push_str(token),
            Self::Turkish => word.push_str(&crate::lower(token)),
        }
    }
}
