//! From a text to the terms that its vector learns to predict.

use std::collections::BTreeSet;
use std::sync::Arc;

use anlam_io::Result;
use anlam_text::{Preprocessing, first_letters, fold_circumflex, stem};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const PREFIX_LETTERS: usize = 5;
/// The texts that a lemmatizer gets at once.
const BATCH: usize = 64;

/// What stands for a word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TermKind {
    /// The word in lower case
    Words,
    /// Its first five letters
    #[default]
    Prefixes,
    /// Its Snowball stem
    Stems,
    /// Its lemma in context; a copy of the bundled tagger goes into the model
    Lemmas,
}

/// A tagger, which this crate does not know.
pub trait Lemmatize: Send + Sync {
    /// Each text's lemmas in lower case, with spaces between them.
    fn lemmas(&self, texts: &[&str]) -> Result<Vec<String>>;

    /// Its model file.
    fn file(&self) -> std::io::Result<Vec<u8>>;
}

/// How texts become terms.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Terms {
    /// What stands for a word.
    pub kind: TermKind,
    /// Words that are left out, in lower case and without circumflexes.
    pub stop_words: BTreeSet<String>,
    /// Present for lemmas.
    #[serde(skip)]
    pub lemmatizer: Option<Arc<dyn Lemmatize>>,
}

impl Terms {
    /// Each text's terms, each with a space after it.
    pub fn apply(&self, texts: &[&str]) -> Result<Vec<String>> {
        let batch = |texts: &[&str]| match &self.lemmatizer {
            Some(lemmatizer) => Ok(lemmatizer.lemmas(texts)?.iter().map(|lemmas| self.of(lemmas)).collect()),
            None => Ok(texts.iter().map(|text| self.of(text)).collect::<Vec<_>>()),
        };
        Ok(texts.par_chunks(BATCH).map(batch).collect::<Result<Vec<_>>>()?.concat())
    }

    fn of(&self, text: &str) -> String {
        let (mut terms, mut word) = (String::new(), String::new());
        Preprocessing::Turkish.for_each_token(text, |token| {
            word.clear();
            Preprocessing::Turkish.push_word(token, &mut word);
            if word.contains(['â', 'î', 'û']) {
                word = fold_circumflex(&word);
            }
            let stemmed = (self.kind == TermKind::Stems).then(|| stem(&word));
            let term = match self.kind {
                TermKind::Prefixes => {
                    first_letters(word.split('\'').next().unwrap_or_default(), PREFIX_LETTERS)
                }
                _ => stemmed.as_ref().unwrap_or(&word),
            };
            if !self.stop_words.contains(&word)
                && !stemmed.as_ref().is_some_and(|stem| self.stop_words.contains(stem))
            {
                terms.extend([term, " "]);
            }
        });
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Saved models depend on these.
    #[test]
    fn terms_are_fixed() {
        let expected = [
            (TermKind::Words, "kitaplar van'dan kağıtla "),
            (TermKind::Prefixes, "kitap van kağıt "),
            (TermKind::Stems, "kitap van kağıt "),
        ];
        for (kind, expected) in expected {
            let terms = Terms { kind, stop_words: ["ve".to_owned()].into(), lemmatizer: None };
            assert_eq!(terms.apply(&["KİTAPLAR Van’dan, ve kâğıtla!"]).unwrap(), [expected]);
        }
    }
}
