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

/// The known words in the order of their first bytes, and of their last.
#[derive(Debug, Clone)]
pub(crate) struct Lenders([Vec<u32>; 2]);

/// A word's bytes from its start, or from its end.
fn read(word: &[u8], from_end: bool) -> impl Iterator<Item = u8> {
    (0..word.len()).map(move |place| word[if from_end { word.len() - 1 - place } else { place }])
}

impl Lenders {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self([false, true].map(|from_end| {
            let bytes = |id: u32| read(vocabulary.bytes(id as usize), from_end);
            // Most pairs differ within eight bytes, which compare as one number.
            let head = |id| {
                bytes(id)
                    .chain(std::iter::repeat(0))
                    .take(8)
                    .fold(0, |head, byte| head << 8 | u64::from(byte))
            };
            let mut ids: Vec<_> = (0..vocabulary.len() as u32).map(|id| (head(id), id)).collect();
            ids.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| bytes(a.1).cmp(bytes(b.1))));
            ids.into_iter().map(|(_, id)| id).collect()
        }))
    }

    /// The most whole letters that a known word shares with `word` at one end, and the first words that do.
    fn closest(&self, word: &str, from_end: bool, vocabulary: &Vocabulary) -> (usize, Vec<u32>) {
        let (mut sharing, mut letters, mut depth) = (&self.0[usize::from(from_end)][..], 0, 0);
        let mut rest = word.chars();
        while let Some(letter) = if from_end { rest.next_back() } else { rest.next() } {
            let mut narrower = sharing;
            for byte in read(letter.encode_utf8(&mut [0; 4]).as_bytes(), from_end) {
                let byte_of = |&id: &u32| read(vocabulary.bytes(id as usize), from_end).nth(depth);
                narrower = &narrower[narrower.partition_point(|id| byte_of(id) < Some(byte))..];
                narrower = &narrower[..narrower.partition_point(|id| byte_of(id) == Some(byte))];
                depth += 1;
            }
            if narrower.is_empty() {
                break;
            }
            (sharing, letters) = (narrower, letters + 1);
        }
        let mut ids = sharing.to_vec();
        if ids.len() > LENDERS {
            ids.select_nth_unstable(LENDERS);
            ids.truncate(LENDERS);
        }
        ids.sort_unstable();
        (letters, ids)
    }
}

impl Affixes {
    pub(crate) fn vector(
        self,
        word: &str,
        lenders: &Lenders,
        vocabulary: &Vocabulary,
        table: &Table,
    ) -> Option<Vec<f32>> {
        let (letters, by_start) = lenders.closest(word, false, vocabulary);
        if letters < SHORTEST_START {
            return None;
        }
        let [mut vector, by_end] = [by_start, lenders.closest(word, true, vocabulary).1].map(|lenders| {
            let mut mean = vec![0.0; table.dim()];
            lenders.iter().for_each(|&id| table.add_row(id as usize, 1.0 / lenders.len() as f32, &mut mean));
            mean
        });
        vector[self.meaning_dim..].copy_from_slice(&by_end[self.meaning_dim..]);
        Some(vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meaning_comes_from_the_start_and_grammar_from_the_end() {
        let vocabulary = Vocabulary::new(["kitap", "evlerden", "çocuklardan", "kira"], Vec::new());
        let table = Table::new(vec![1.0, 10.0, 2.0, 20.0, 3.0, 30.0, 4.0, 40.0], 2);
        let vector =
            |word| Affixes { meaning_dim: 1 }.vector(word, &Lenders::new(&vocabulary), &vocabulary, &table);
        assert_eq!(vector("kitaplardan"), Some(vec![1.0, 30.0]));
        assert_eq!([vector("kiş"), vector("zzqx"), vector("")], [None, None, None]);
    }
}
