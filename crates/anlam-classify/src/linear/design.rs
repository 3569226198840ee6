//! The training texts as a matrix of features, which is never multiplied out: the n-grams of a text are its words
//! times their n-grams, so a word's n-grams are touched once however often it occurs.

use anlam_kernels::{MatrixView, add_scaled, matmul};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::features::{BLOCKS, Lengths, Word, counted, pairs, spelling};
use super::sparse::{Census, Sparse};
use super::weights::WeightsBuilder;
use super::{Meanings, knob};

/// The length of each block of a text.
const BLOCK_LENGTHS: [f32; BLOCKS] = [1.0, 1.0, 1.0];
/// The value of the feature that every text has.
const BIAS: f32 = 1.0;
/// Pairs and n-grams must occur in this many texts.
const FEWEST_TEXTS: f32 = 2.0;
/// The texts whose vectors one task multiplies.
const DENSE_ROWS: usize = 2048;

/// A matrix and its transpose.
struct Factor([Sparse; 2]);

impl Factor {
    fn new(matrix: Sparse, columns: usize) -> Self {
        let transposed = matrix.transposed(columns);
        Self([matrix, transposed])
    }
}

pub struct Design<'a> {
    /// Texts by words and pairs.
    terms: Factor,
    /// Texts by words, and words by n-grams.
    grams: [Factor; 2],
    /// Texts by the dimensions of a vector.
    dense: Vec<f32>,
    /// The key and the weight of each column of the first two blocks.
    columns: [Vec<(u64, f32)>; 2],
    meanings: &'a Meanings,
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

fn length(row: &[(u32, f32)]) -> f32 {
    row.iter().map(|entry| entry.1 * entry.1).sum::<f32>().sqrt()
}

fn block_lengths() -> [f32; BLOCKS] {
    [knob("WORDS", BLOCK_LENGTHS[0]), knob("GRAMS", BLOCK_LENGTHS[1]), knob("DENSE", BLOCK_LENGTHS[2])]
}

impl<'a> Design<'a> {
    pub fn new(texts: &[&str], meanings: &'a Meanings) -> Self {
        let ((words, texts), total) = (read(texts), texts.len() as f32);
        let rarity = |texts: f32| 1.0 + ((1.0 + total) / (1.0 + texts)).ln();
        let (mut census, prefixes) = (Census::default(), words.iter().map(Word::prefix).collect::<Vec<_>>());
        // A word's column is its place.
        words.iter().for_each(|word| _ = census.count(word.key(), 0.0));
        let (mut bags, mut terms, mut frequencies) = (Sparse::new(), Sparse::new(), vec![0.0; words.len()]);
        for text in &texts {
            let mut own: Vec<_> = text.iter().map(|&word| (word.into(), ())).collect();
            bags.push(counted(&mut own).map(|(word, times)| (word.0 as u32, times)));
            let bag = bags.row(bags.rows() - 1);
            bag.iter().for_each(|entry| frequencies[entry.0 as usize] += 1.0);
            own = pairs(text.iter().map(|&word| prefixes[word as usize])).map(|pair| (pair, ())).collect();
            terms.push(
                bag.iter()
                    .copied()
                    .chain(counted(&mut own).map(|(pair, times)| (census.count(pair.0, 1.0), times))),
            );
        }
        let weigh = |column, texts| {
            frequencies.get(column).copied().or((texts >= FEWEST_TEXTS).then_some(texts)).map(rarity)
        };
        let (mut terms, term_columns) = census.weigh(&terms, weigh);

        let (mut census, mut grams) = (Census::default(), Sparse::new());
        for (keys, &texts) in
            words.par_iter().map(Word::grams).collect::<Vec<_>>().into_iter().zip(&frequencies)
        {
            grams.push(keys.into_iter().map(|key| (census.count(key, texts), 1.0)));
        }
        // The count has a text once for each of its words with the n-gram; this is how many texts that makes.
        let (grams, gram_columns) = census.weigh(&grams, |_, count| {
            (count >= FEWEST_TEXTS).then(|| rarity(-total * (-count / total).exp_m1()))
        });

        let dim = meanings.dim();
        let mut vectors = vec![0.0; words.len() * dim];
        let lengths = |(place, (vector, word))| [0.0, length(grams.row(place)), meanings.of(word, vector)];
        let word_lengths: Vec<_> = vectors.par_chunks_mut(dim).zip(&words).enumerate().map(lengths).collect();
        let (mut dense, wanted) = (vec![0.0; texts.len() * dim], block_lengths());
        let fill = |(text, sum): (usize, &mut [f32])| {
            let mut lengths = Lengths::default();
            lengths.add(1.0, [length(terms.row(text)), 0.0, 0.0]);
            bags.row(text).iter().for_each(|&(word, times)| lengths.add(times, word_lengths[word as usize]));
            let scales = lengths.scales();
            for &(word, times) in bags.row(text) {
                add_scaled(
                    sum,
                    wanted[2] * scales[2] * times * word_lengths[word as usize][2],
                    &vectors[word as usize * dim..][..dim],
                );
            }
            scales
        };
        for (text, scales) in
            dense.par_chunks_mut(dim).enumerate().map(fill).collect::<Vec<_>>().into_iter().enumerate()
        {
            terms.scale_row(text, wanted[0] * scales[0]);
            bags.scale_row(text, wanted[1] * scales[1]);
        }
        let (terms, grams) = rayon::join(
            || Factor::new(terms, term_columns.len()),
            || [Factor::new(bags, words.len()), Factor::new(grams, gram_columns.len())],
        );
        Self { terms, grams, dense, columns: [term_columns, gram_columns], meanings }
    }

    /// The sums of the texts' sparse features, when each text counts as its `shares` say.
    fn sparse_sums<const N: usize>(&self, shares: &[[f32; N]]) -> [Vec<[f32; N]>; 2] {
        [self.terms.0[1].times(shares), self.grams[1].0[1].times(&self.grams[0].0[1].times(shares))]
    }

    /// For each class: the sum of the texts' vectors, and of their bias features.
    fn dense_sums(&self, shares: &[f32], classes: usize) -> (Vec<f32>, Vec<f32>) {
        let dim = self.meanings.dim();
        let part = |(dense, shares): (&[f32], &[f32])| {
            let mut sums = vec![0.0; classes * dim];
            matmul(MatrixView::new(shares, classes).t(), MatrixView::new(dense, dim), &mut sums);
            sums
        };
        let parts: Vec<_> = self
            .dense
            .par_chunks(DENSE_ROWS * dim)
            .zip(shares.par_chunks(DENSE_ROWS * classes))
            .map(part)
            .collect();
        let mut sums = vec![0.0; classes * dim];
        parts.iter().for_each(|part| add_scaled(&mut sums, 1.0, part));
        (
            sums,
            (0..classes).map(|class| BIAS * shares[class..].iter().step_by(classes).sum::<f32>()).collect(),
        )
    }

    /// The texts' scores under the weights that are the sum of their features times `shares`, a row for each text.
    pub fn scores(&self, shares: &[f32], classes: usize) -> Vec<f32> {
        let ((directions, biases), dim) = (self.dense_sums(shares, classes), self.meanings.dim());
        let mut scores = vec![0.0; shares.len()];
        scores.par_chunks_mut(DENSE_ROWS * classes).zip(self.dense.par_chunks(DENSE_ROWS * dim)).for_each(
            |(scores, dense)| {
                matmul(MatrixView::new(dense, dim), MatrixView::new(&directions, dim).t(), scores);
                scores.iter_mut().zip(biases.iter().cycle()).for_each(|(score, bias)| *score += BIAS * bias);
            },
        );
        match classes {
            ..=4 => self.add_sparse_scores::<4>(shares, classes, &mut scores),
            _ => self.add_sparse_scores::<8>(shares, classes, &mut scores),
        }
        scores
    }

    fn add_sparse_scores<const N: usize>(&self, shares: &[f32], classes: usize, scores: &mut [f32]) {
        for first in (0..classes).step_by(N) {
            let [terms, grams] = self.sparse_sums(&lanes::<N>(shares, classes, first));
            for block in
                [self.terms.0[0].times(&terms), self.grams[0].0[0].times(&self.grams[1].0[0].times(&grams))]
            {
                for (scores, part) in scores.chunks_exact_mut(classes).zip(block) {
                    scores[first..].iter_mut().zip(part).for_each(|(score, part)| *score += part);
                }
            }
        }
    }

    /// The weights behind [`Self::scores`].
    pub fn weights(&self, shares: &[f32], classes: usize) -> WeightsBuilder {
        const N: usize = 8;
        let ((directions, biases), wanted) = (self.dense_sums(shares, classes), block_lengths());
        let mut weights = WeightsBuilder::new(biases.iter().map(|bias| BIAS * bias).collect());
        let sums: Vec<_> = (0..classes)
            .step_by(N)
            .map(|first| self.sparse_sums(&lanes::<N>(shares, classes, first)))
            .collect();
        let mut row = Vec::new();
        for (block, columns) in self.columns.iter().enumerate() {
            for (column, &(key, length)) in columns.iter().enumerate() {
                row.clear();
                row.extend(sums.iter().flat_map(|sums| sums[block][column]).take(classes));
                weights.push(key, length, wanted[block], &row);
            }
        }
        self.meanings.project(&directions, |key, length, row| weights.push(key, length, wanted[2], row));
        weights
    }
}

/// `N` columns of a matrix from the `first` on, and zeros beyond its last.
fn lanes<const N: usize>(matrix: &[f32], columns: usize, first: usize) -> Vec<[f32; N]> {
    matrix
        .chunks_exact(columns)
        .map(|row| std::array::from_fn(|lane| row.get(first + lane).copied().unwrap_or(0.0)))
        .collect()
}
