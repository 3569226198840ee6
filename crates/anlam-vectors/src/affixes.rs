//! A vector for an unseen word, borrowed from the known words that begin and end as it does.
//!
//! A Turkish word's meaning lies at its start and its grammar at its end, so this needs no stored
//! subwords: `kitaplıklarımızdan` begins like `kitaplıklar` and ends like `çocuklarımızdan`.

use serde::{Deserialize, Serialize};

use crate::{Table, Vocabulary};

/// Fewer shared letters than this say nothing about meaning.
const SHORTEST_START: usize = 3;
/// Of the words that match equally far, only the most frequent lend their vectors.
const LENDERS: usize = 8;

/// How a model's vectors divide between meaning and grammar.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affixes {
    /// This many numbers come first and hold the meaning. The rest hold the suffixes.
    pub meaning_dim: usize,
}

impl Affixes {
    pub(crate) fn vector(self, word: &str, vocabulary: &Vocabulary, table: &Table) -> Option<Vec<f32>> {
        let bytes = word.as_bytes();
        let (start, by_start) = longest_matches(vocabulary, |known| {
            word.floor_char_boundary(bytes.iter().zip(known).take_while(|(a, b)| a == b).count())
        });
        if word[..start].chars().count() < SHORTEST_START {
            return None;
        }
        let (_, by_end) = longest_matches(vocabulary, |known| {
            let shared = bytes.iter().rev().zip(known.iter().rev()).take_while(|(a, b)| a == b).count();
            word.len() - word.ceil_char_boundary(word.len() - shared)
        });
        let [mut vector, by_end] = [by_start, by_end].map(|lenders| {
            let mut mean = vec![0.0; table.dim()];
            lenders.iter().for_each(|&id| table.add_row(id, 1.0 / lenders.len() as f32, &mut mean));
            mean
        });
        vector[self.meaning_dim..].copy_from_slice(&by_end[self.meaning_dim..]);
        Some(vector)
    }
}

/// The greatest `shared` length, and the first words that reach it.
fn longest_matches(vocabulary: &Vocabulary, shared: impl Fn(&[u8]) -> usize) -> (usize, Vec<usize>) {
    let (mut longest, mut ids) = (0, Vec::new());
    for (id, length) in vocabulary.iter().map(shared).enumerate() {
        if length > longest {
            (longest, ids) = (length, vec![id]);
        } else if length == longest && ids.len() < LENDERS {
            ids.push(id);
        }
    }
    (longest, ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meaning_comes_from_the_start_and_grammar_from_the_end() {
        let vocabulary = Vocabulary::new(["kitap", "evlerden", "çocuklardan", "kira"], Vec::new());
        let table = Table::new(vec![1.0, 10.0, 2.0, 20.0, 3.0, 30.0, 4.0, 40.0], 2);
        let vector = |word| Affixes { meaning_dim: 1 }.vector(word, &vocabulary, &table);
        assert_eq!(vector("kitaplardan"), Some(vec![1.0, 30.0]));
        assert_eq!([vector("kiş"), vector("zzqx"), vector("")], [None, None, None]);
    }
}
