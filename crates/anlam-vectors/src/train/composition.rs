//! Which input rows, with which weights, add up to each word.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Ngrams, Vocabulary};

/// Something that words can share a row for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Feature {
    /// The word with this id, and no other.
    Own(u32),
    /// An n-gram's hash bucket, a stem or a suffix.
    Shared(u32),
}

/// A sparse matrix from words to input rows.
pub struct Composition {
    starts: Vec<usize>,
    rows: Vec<u32>,
    weights: Vec<f32>,
    row_count: usize,
    /// The row of each [`Feature::Shared`].
    shared: Vec<(u32, u32)>,
}

impl Composition {
    /// Builds it from `features`, which lists a word's features with their weights.
    ///
    /// Features that occur in exactly the same words always get the same updates, so they share one
    /// row. That changes no result, and saves most of the memory and much of the time.
    pub fn new(words: usize, features: impl Fn(usize, &mut dyn FnMut(Feature, f32))) -> Self {
        let mut signatures: HashMap<Feature, u64> = HashMap::new();
        for word in 0..words {
            features(word, &mut |feature, _| {
                let signature = signatures.entry(feature).or_default();
                *signature = xxh3_64_with_seed(&word.to_le_bytes(), *signature);
            });
        }
        let mut row_of: HashMap<u64, u32> = HashMap::new();
        let (mut starts, mut rows, mut weights) = (vec![0], Vec::new(), Vec::new());
        for word in 0..words {
            let start = rows.len();
            features(word, &mut |feature, weight| {
                let next = row_of.len() as u32;
                let row = *row_of.entry(signatures[&feature]).or_insert(next);
                match rows[start..].iter().position(|&other| other == row) {
                    Some(at) => weights[start + at] += weight,
                    None => {
                        rows.push(row);
                        weights.push(weight);
                    }
                }
            });
            starts.push(rows.len());
        }
        let shared = signatures.iter().filter_map(|(feature, signature)| match feature {
            Feature::Shared(key) => Some((*key, row_of[signature])),
            Feature::Own(_) => None,
        });
        let mut shared: Vec<_> = shared.collect();
        shared.sort_unstable();
        Self { starts, rows, weights, row_count: row_of.len(), shared }
    }

    /// Each word is its own row or, with `ngrams`, the mean of that and its n-grams, as in fastText.
    pub fn fasttext(vocabulary: &Vocabulary, ngrams: Option<Ngrams>) -> Self {
        Self::new(vocabulary.len(), |word, add| {
            let mut features = vec![Feature::Own(word as u32)];
            if let Some(ngrams) = ngrams {
                ngrams
                    .for_each_bucket(vocabulary.bytes(word), |bucket| features.push(Feature::Shared(bucket)));
            }
            features.iter().for_each(|&feature| add(feature, 1.0 / features.len() as f32));
        })
    }

    /// The rows of `word` and their weights.
    #[inline]
    pub fn of(&self, word: u32) -> (&[u32], &[f32]) {
        let span = self.starts[word as usize]..self.starts[word as usize + 1];
        (&self.rows[span.clone()], &self.weights[span])
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Each shared feature's key with its row, by key.
    pub fn shared(&self) -> &[(u32, u32)] {
        &self.shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_of_the_same_words_share_a_row() {
        let vocabulary = Vocabulary::new(["evler", "evde"], Vec::new());
        let composition =
            Composition::fasttext(&vocabulary, Some(Ngrams { min: 3, max: 3, buckets: 2_000_000 }));
        // `<ev` is in both words; everything else belongs to one.
        assert_eq!(composition.row_count(), 3);
        assert_eq!(composition.of(1), (&[2, 1][..], &[0.8, 0.2][..]));
    }
}
