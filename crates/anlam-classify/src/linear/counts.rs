//! The features of the training texts, before labels have a say. A text's n-grams stay factored, as its words
//! times their n-grams, so that a word's n-grams are touched once however often it occurs.

use anlam_kernels::add_scaled;
use hashbrown::HashMap;
use rayon::prelude::*;

use super::Meanings;
use super::features::{Lengths, Word, counted, pairs, spelling};
use super::sparse::{Census, Factor, Sparse};

/// Pairs and n-grams must occur in this many texts.
const FEWEST_TEXTS: f32 = 2.0;

pub struct Counts<'a> {
    /// Texts by words and pairs.
    pub terms: Factor,
    /// Texts by words.
    pub bags: Factor,
    /// Words by n-grams.
    pub grams: Factor,
    /// For the terms and for the n-grams: each column's key and inverse document frequency.
    pub columns: [Vec<(u64, f32)>; 2],
    /// Each text's vector, end to end.
    pub dense: Vec<f32>,
    pub meanings: &'a Meanings,
}

/// The different words, and each text as places among them.
fn read(texts: &[&str]) -> (Vec<Word>, Vec<Vec<u32>>) {
    let (mut by_spelling, mut by_key, mut words) = (HashMap::new(), HashMap::new(), Vec::new());
    let mut place = |spelling| {
        *by_spelling.entry(spelling).or_insert_with(|| {
            let word = Word::new(spelling);
            *by_key.entry(word.key()).or_insert_with(|| {
                words.push(word);
                words.len() as u32 - 1
            })
        })
    };
    let texts = texts
        .iter()
        .map(|text| anlam_text::tokens(text).map(|token| place(spelling(token, text))).collect())
        .collect();
    (words, texts)
}

fn text_vectors(words: &[Word], bags: &Sparse, meanings: &Meanings) -> Vec<f32> {
    let dim = meanings.dim();
    let (mut vectors, mut sums) = (vec![0.0; words.len() * dim], vec![0.0; bags.rows() * dim]);
    let weights: Vec<_> =
        vectors.par_chunks_mut(dim).zip(words).map(|(vector, word)| meanings.of(word, vector)).collect();
    sums.par_chunks_mut(dim).enumerate().for_each(|(text, sum)| {
        let (mut lengths, bag) =
            (Lengths::default(), || bags.row(text).iter().map(|&(word, times)| (word as usize, times)));
        bag().for_each(|(word, times)| lengths.add(times, [0.0, 0.0, weights[word]]));
        let [.., scale] = lengths.scales();
        bag().for_each(|(word, times)| {
            add_scaled(sum, scale * times * weights[word], &vectors[word * dim..][..dim])
        });
    });
    sums
}

impl<'a> Counts<'a> {
    pub fn new(texts: &[&str], meanings: &'a Meanings) -> Self {
        let ((words, texts), total) = (read(texts), texts.len() as f32);
        let rarity = |texts: f32| 1.0 + ((1.0 + total) / (1.0 + texts)).ln();
        let (mut bags, mut frequencies) = (Sparse::new(), vec![0.0; words.len()]);
        for text in &texts {
            let mut own: Vec<_> = text.iter().map(|&word| (word.into(), ())).collect();
            bags.push(
                counted(&mut own)
                    .map(|(word, times)| (word.0 as u32, times))
                    .inspect(|entry| frequencies[entry.0 as usize] += 1.0),
            );
        }
        let terms = || {
            let (mut census, mut terms, prefixes) =
                (Census::default(), Sparse::new(), words.iter().map(Word::prefix).collect::<Vec<_>>());
            // A word's column is its place.
            words.iter().zip(&frequencies).for_each(|(word, &texts)| _ = census.count(word.key(), texts));
            for (row, text) in texts.iter().enumerate() {
                let mut own: Vec<_> =
                    pairs(text.iter().map(|&word| prefixes[word as usize])).map(|pair| (pair, ())).collect();
                terms.push(
                    bags.row(row)
                        .iter()
                        .copied()
                        .chain(counted(&mut own).map(|(pair, times)| (census.count(pair.0, 1.0), times))),
                );
            }
            census.select(&terms, |column, texts| {
                (column < words.len() || texts >= FEWEST_TEXTS).then(|| rarity(texts))
            })
        };
        let grams = || {
            let (mut census, mut grams) = (Census::default(), Sparse::new());
            for (word, &texts) in words.iter().zip(&frequencies) {
                grams.push(word.grams().into_iter().map(|key| (census.count(key, texts), 1.0)));
            }
            // The count has a text once for each of its words with the n-gram; this is how many texts that makes.
            census.select(&grams, |_, count| {
                (count >= FEWEST_TEXTS).then(|| rarity(-total * (-count / total).exp_m1()))
            })
        };
        let ((terms, term_columns), (grams, gram_columns)) = rayon::join(terms, grams);
        let dense = text_vectors(&words, &bags, meanings);
        Self {
            terms,
            bags: Factor::new(bags, words.len()),
            grams,
            columns: [term_columns, gram_columns],
            dense,
            meanings,
        }
    }

    /// For the terms and for the n-grams: the sums of the texts' counts, each text counting as its `shares` say.
    pub fn sums<const N: usize>(&self, shares: [&[[f32; N]]; 2]) -> [Vec<[f32; N]>; 2] {
        [self.terms.columns.times(shares[0]), self.grams.columns.times(&self.bags.columns.times(shares[1]))]
    }

    /// For the terms and for the n-grams: each text's counts times `weights`.
    pub fn products<const N: usize>(&self, [terms, grams]: &[Vec<[f32; N]>; 2]) -> [Vec<[f32; N]>; 2] {
        [self.terms.rows.times(terms), self.bags.rows.times(&self.grams.rows.times(grams))]
    }
}
