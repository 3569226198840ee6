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

#[derive(Debug, Clone)]
pub(crate) struct Lenders {
    /// The known words in the order of their first bytes, and of their last.
    sorted: [Vec<Lender>; 2],
    first: Vec<Lender>,
}

/// Most words differ within their `head`, so sorting and searching seldom have to fetch them.
#[derive(Debug, Clone, Copy)]
struct Lender {
    /// The first bytes as they are read, padded with zeros.
    head: [u8; 8],
    id: u32,
}

/// A word's byte at `depth` from its start, or from its end.
fn byte_at(word: &[u8], depth: usize, from_end: bool) -> Option<u8> {
    word.get(if from_end { word.len().checked_sub(depth + 1)? } else { depth }).copied()
}

fn read(word: &[u8], from_end: bool) -> impl Iterator<Item = u8> {
    (0..).map_while(move |depth| byte_at(word, depth, from_end))
}

impl Lenders {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let sorted = [false, true].map(|from_end| {
            let lender = |(word, id)| Lender {
                head: std::array::from_fn(|depth| byte_at(word, depth, from_end).unwrap_or(0)),
                id,
            };
            let mut lenders: Vec<_> = vocabulary.iter().zip(0..).map(lender).collect();
            let head = |lender: &Lender| u64::from_be_bytes(lender.head);
            let bytes = |lender: &Lender| read(vocabulary.bytes(lender.id as usize), from_end);
            lenders.sort_unstable_by(|a, b| head(a).cmp(&head(b)).then_with(|| bytes(a).cmp(bytes(b))));
            lenders
        });
        let first = sorted[0].iter().filter(|lender| (lender.id as usize) < LENDERS).copied().collect();
        Self { sorted, first }
    }

    /// The most whole letters that a known word shares with `word` at one end, and the words that do.
    fn closest(&self, word: &str, from_end: bool, vocabulary: &Vocabulary) -> (usize, &[Lender]) {
        let (mut sharing, mut letters, mut depth) = (&self.sorted[usize::from(from_end)][..], 0, 0);
        let mut rest = word.chars();
        while let Some(letter) = if from_end { rest.next_back() } else { rest.next() } {
            let mut narrower = sharing;
            for byte in read(letter.encode_utf8(&mut [0; 4]).as_bytes(), from_end) {
                let byte_of = |lender: &Lender| match lender.head.get(depth) {
                    Some(&byte) => Some(byte),
                    None => byte_at(vocabulary.bytes(lender.id as usize), depth, from_end),
                };
                narrower = &narrower[narrower.partition_point(|lender| byte_of(lender) < Some(byte))..];
                narrower = &narrower[..narrower.partition_point(|lender| byte_of(lender) == Some(byte))];
                depth += 1;
            }
            if narrower.is_empty() {
                break;
            }
            (sharing, letters) = (narrower, letters + 1);
        }
        // With nothing shared the first words lend, and no search is needed to find them.
        (letters, if letters == 0 { &self.first } else { sharing })
    }
}

/// The ids of the most frequent of `sharing`, in order.
fn first_ids(sharing: &[Lender]) -> Vec<u32> {
    let mut ids = Vec::with_capacity(LENDERS + 1);
    for &Lender { id, .. } in sharing {
        if ids.get(LENDERS - 1).is_none_or(|&last| id < last) {
            ids.insert(ids.partition_point(|&other| other < id), id);
            ids.truncate(LENDERS);
        }
    }
    ids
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
        let [mut vector, by_end] = [by_start, lenders.closest(word, true, vocabulary).1].map(|sharing| {
            let (lenders, mut mean) = (first_ids(sharing), vec![0.0; table.dim()]);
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
        assert_eq!(vector("kitaplarx"), Some(vec![1.0, 25.0]), "every word shares as little of its end");
        assert_eq!(vector("çocuklarda").map(|vector| vector[0]), Some(3.0));
        assert_eq!([vector("kiş"), vector("zzqx"), vector("")], [None, None, None]);
    }
}
