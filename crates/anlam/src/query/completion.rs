//! The words that start with what has been typed so far.

use anlam_text::{compose, fold_to_ascii, lower};
use anlam_vectors::Vocabulary;
use rayon::prelude::*;

/// A vocabulary in the order of its plain spellings: lower case, with no Turkish letters.
#[derive(Debug, Clone)]
pub struct Completions(Vec<(Box<str>, u32)>);

fn plain(word: &str) -> String {
    fold_to_ascii(&lower(&compose(word))).replace('’', "'")
}

impl Completions {
    /// Sorts `vocabulary`.
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let entry = |id: usize| (plain(&vocabulary.word(id)).into(), id as u32);
        let mut entries: Vec<_> = (0..vocabulary.len()).into_par_iter().map(entry).collect();
        entries.par_sort_unstable();
        Self(entries)
    }

    /// The ids of up to `count` words of the same `vocabulary`. Those that keep the Turkish letters that were
    /// typed come first, then whole matches, and among equals the most frequent.
    pub fn of(&self, vocabulary: &Vocabulary, typed: &str, count: usize) -> Vec<usize> {
        let (start, lowered) = (plain(typed), lower(&compose(typed)));
        let from = &self.0[self.0.partition_point(|(word, _)| **word < *start)..];
        let matches = &from[..from.partition_point(|(word, _)| word.starts_with(&start))];
        let keeps_letters = |id: usize| {
            let is_kept = |(typed, known): (char, char)| typed.is_ascii() || typed == known;
            // A capital I may have been typed for either letter.
            typed.is_ascii() || lowered.chars().zip(lower(&vocabulary.word(id)).chars()).all(is_kept)
        };
        let rank =
            |(word, id): &(Box<str>, u32)| (!keeps_letters(*id as usize), word.len() > start.len(), *id);
        let mut ranked: Vec<_> = matches.iter().map(rank).collect();
        if count < ranked.len() {
            ranked.select_nth_unstable(count);
            ranked.truncate(count);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., id)| id as usize).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_missing_letters_are_forgiven() {
        let words = ["öğretmenler", "oğlu", "öğretmen", "ışık", "İstanbul", "işık", "iş", "ol", "ölü"];
        let vocabulary = Vocabulary::new(words, Vec::new());
        let completions = Completions::new(&vocabulary);
        let of = |typed, count| -> Vec<_> {
            completions.of(&vocabulary, typed, count).into_iter().map(|id| words[id]).collect()
        };
        assert_eq!(of("OGRETMEN", 5), ["öğretmen", "öğretmenler"]);
        assert_eq!(of("Is", 3), ["iş", "ışık", "İstanbul"]);
        assert_eq!(of("öl", 5), ["ölü", "ol"]);
        assert!(of("z", 5).is_empty());
    }
}
