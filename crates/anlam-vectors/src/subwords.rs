//! Character n-grams, which give a vector to a word that was never seen.

use anlam_io::{ModelFile, ModelWriter, Tensor};
use serde::{Deserialize, Serialize};

use crate::Table;

/// With no bound, a word would have as many n-grams as the square of its length.
const LONGEST_NGRAM: u32 = 256;

/// fastText's way from a word to hash buckets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ngrams {
    /// The shortest n-gram, in characters.
    pub min: u32,
    /// The longest n-gram, in characters.
    pub max: u32,
    /// The number of hash buckets.
    pub buckets: u32,
}

impl Ngrams {
    /// What is wrong with lengths that were read from a file.
    pub(crate) fn check(self) -> Result<(), String> {
        match self.max {
            ..=LONGEST_NGRAM => Ok(()),
            max => Err(format!("its n-grams have up to {max} letters, and the limit is {LONGEST_NGRAM}")),
        }
    }

    /// Calls `visit` with the bucket of each n-gram of `<word>`, repeats included.
    pub fn for_each_bucket(self, word: &[u8], mut visit: impl FnMut(u32)) {
        if self.buckets == 0 || word == b"</s>" {
            return;
        }
        let word = [b"<", word, b">"].concat();
        let starts_character = |at: usize| word.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        for start in (0..word.len()).filter(|&at| starts_character(at)) {
            let (mut hash, mut length) = (2_166_136_261u32, 0);
            for (at, &byte) in word.iter().enumerate().skip(start) {
                // FNV-1a, but fastText sign-extends each byte, which matters for Turkish letters.
                hash = (hash ^ byte as i8 as u32).wrapping_mul(16_777_619);
                if !starts_character(at + 1) {
                    continue;
                }
                length += 1;
                if length > self.max {
                    break;
                }
                let lone_bracket = length == 1 && (start == 0 || at + 1 == word.len());
                if length >= self.min && !lone_bracket {
                    visit(hash % self.buckets);
                }
            }
        }
    }
}

/// The vectors of the buckets in use. Any other bucket counts as zeros.
#[derive(Debug, Clone)]
pub struct Subwords {
    ngrams: Ngrams,
    /// Sorted.
    buckets: Tensor<u32>,
    /// The table row of each entry of `buckets`; several may share one.
    rows: Tensor<u32>,
    table: Table,
}

impl Subwords {
    /// Subwords from `(bucket, row of table)` pairs, each bucket once.
    pub fn new(ngrams: Ngrams, mut entries: Vec<(u32, u32)>, table: Table) -> Self {
        entries.sort_unstable();
        let (buckets, rows): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Self { ngrams, buckets: buckets.into(), rows: rows.into(), table }
    }

    /// How words are cut and hashed.
    pub fn ngrams(&self) -> Ngrams {
        self.ngrams
    }

    /// The rows that [`Self::row_of`] points to.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The same buckets over another table with as many rows.
    pub fn with_table(&self, table: Table) -> Self {
        assert_eq!(table.rows(), self.table.rows());
        Self { table, ..self.clone() }
    }

    /// The table row of `bucket`, if it is in use.
    pub fn row_of(&self, bucket: u32) -> Option<usize> {
        // A foreign model uses every bucket, which puts each at its own index.
        let at = match self.buckets.get(bucket as usize) {
            Some(&found) if found == bucket => bucket as usize,
            _ => self.buckets.binary_search(&bucket).ok()?,
        };
        Some(self.rows[at] as usize).filter(|&row| row < self.table.rows())
    }

    /// Adds the vectors of `word`'s n-grams to `sum`, and returns how many n-grams it has.
    pub fn add_ngrams(&self, word: &[u8], sum: &mut [f32]) -> usize {
        let mut count = 0;
        self.ngrams.for_each_bucket(word, |bucket| {
            count += 1;
            if let Some(row) = self.row_of(bucket) {
                self.table.add_row(row, 1.0, sum);
            }
        });
        count
    }

    /// The mean of `word`'s n-grams, unless none of them has a vector.
    pub fn vector(&self, word: &[u8]) -> Option<Vec<f32>> {
        let mut mean = vec![0.0; self.table.dim()];
        let count = self.add_ngrams(word, &mut mean);
        mean.iter().any(|&value| value != 0.0).then(|| {
            mean.iter_mut().for_each(|value| *value /= count as f32);
            mean
        })
    }

    pub(crate) fn read(file: &ModelFile, ngrams: Ngrams) -> anlam_io::Result<Self> {
        ngrams.check().map_err(|why| file.damaged(why))?;
        let (buckets, rows) = (file.tensor("subwords.buckets")?, file.tensor("subwords.rows")?);
        if buckets.len() != rows.len() {
            return Err(file.damaged("its subword buckets and rows differ in number"));
        }
        Ok(Self { ngrams, buckets, rows, table: Table::read(file, "subwords.vectors")? })
    }

    pub(crate) fn write<'a>(&'a self, writer: &mut ModelWriter<'a>) {
        writer.array("subwords.buckets", &self.buckets);
        writer.array("subwords.rows", &self.rows);
        self.table.write("subwords.vectors", writer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buckets(min: u32, max: u32, word: &str) -> Vec<u32> {
        let mut found = Vec::new();
        Ngrams { min, max, buckets: 2_000_000 }.for_each_bucket(word.as_bytes(), |bucket| found.push(bucket));
        found
    }

    #[test]
    fn hashes_match_fasttext() {
        assert_eq!(buckets(3, 3, "ev")[0], 232_484);
        let light = buckets(3, 6, "ışık");
        assert_eq!((light.len(), light[0], light[9]), (10, 1_821_716, 831_755));
    }

    #[test]
    fn lone_brackets_and_short_words_give_nothing() {
        assert_eq!(buckets(1, 1, "ağ").len(), 2);
        assert!(buckets(5, 5, "ğ").is_empty());
    }
}
