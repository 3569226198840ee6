//! The training texts as a matrix of weighted features, which is never multiplied out.

use anlam_kernels::{MatrixView, add_scaled, matmul};
use rayon::prelude::*;

use super::counts::Counts;
use super::features::Lengths;
use super::weights::WeightsBuilder;

/// The square of the length of a text's vector, beside the unit lengths of its other blocks.
const DENSE_SQUARE: f32 = 0.45;
/// The square of the feature that every text has.
const BIAS_SQUARE: f32 = 0.09;
/// The weight of a feature that is as common in every class.
const NEUTRAL: f32 = 0.5;
/// Each class is taken to have this many more of each feature.
const SMOOTHING: f32 = 1.0;
/// The texts whose vectors one task multiplies.
const DENSE_ROWS: usize = 2048;
const LANES: usize = 8;

pub struct Design<'a> {
    counts: &'a Counts<'a>,
    pub classes: usize,
    /// For the terms and for the n-grams: each feature's weight.
    lengths: [Vec<f32>; 2],
    /// For both: what brings each text to unit length.
    scales: [Vec<f32>; 2],
}

/// Each feature's rarity, times how far it leans to one class: the log-count ratio of Wang and Manning (2012).
fn feature_lengths(counts: &Counts, answers: &[usize], weights: &[f32], classes: usize) -> [Vec<f32>; 2] {
    let mut tallies = counts.columns.each_ref().map(|columns| vec![[0.0f32; 2]; columns.len()]);
    for first in (0..classes).step_by(LANES) {
        let own = |(&answer, &weight)| {
            std::array::from_fn(|lane| if first + lane == answer { weight } else { 0.0 })
        };
        let shares: Vec<[f32; LANES]> = answers.iter().zip(weights).map(own).collect();
        for (tallies, sums) in tallies.iter_mut().zip(counts.sums([&shares; 2])) {
            for (tally, sums) in tallies.iter_mut().zip(sums) {
                *tally = sums.into_iter().fold(*tally, |[top, all], sum| [top.max(sum), all + sum]);
            }
        }
    }
    let length = |([top, all], (_, rarity)): (&[f32; 2], &(u64, f32))| {
        rarity * (NEUTRAL + ((top + SMOOTHING) / ((all - top) / (classes - 1) as f32 + SMOOTHING)).ln())
    };
    [0, 1].map(|block| tallies[block].iter().zip(&counts.columns[block]).map(length).collect())
}

impl<'a> Design<'a> {
    /// For texts with these `answers`, which count as `weights` say. Each block has only its `most_columns` commonest.
    pub fn new(
        counts: &'a Counts,
        answers: &[usize],
        weights: &[f32],
        classes: usize,
        most_columns: usize,
    ) -> Self {
        let mut lengths = feature_lengths(counts, answers, weights, classes);
        lengths
            .iter_mut()
            .flat_map(|block| block.iter_mut().skip(most_columns))
            .for_each(|length| *length = 0.0);
        let length = |row: &[(u32, f32)], of: &[f32]| {
            row.iter().map(|&(column, times)| (times * of[column as usize]).powi(2)).sum::<f32>().sqrt()
        };
        let words: Vec<_> = (0..counts.grams.rows.rows())
            .map(|word| length(counts.grams.rows.row(word), &lengths[1]))
            .collect();
        let scales = |text| {
            let mut own = Lengths::default();
            own.add(
                1.0,
                [
                    length(counts.terms.rows.row(text), &lengths[0]),
                    length(counts.bags.rows.row(text), &words),
                    0.0,
                ],
            );
            let [terms, grams, _] = own.scales();
            (terms, grams)
        };
        let scales: (Vec<_>, Vec<_>) = (0..answers.len()).map(scales).unzip();
        Self { counts, classes, lengths, scales: scales.into() }
    }

    /// For the terms and for the n-grams: the weights of `N` classes from the `first` on, times each one's length.
    fn sparse_weights<const N: usize>(&self, shares: &[f32], first: usize) -> [Vec<[f32; N]>; 2] {
        let lanes = |(shares, scale): (&[f32], &f32)| {
            std::array::from_fn(|lane| shares.get(first + lane).map_or(0.0, |share| scale * share))
        };
        let [terms, grams] = self
            .scales
            .each_ref()
            .map(|scales| shares.chunks_exact(self.classes).zip(scales).map(lanes).collect::<Vec<_>>());
        let mut sums = self.counts.sums([&terms, &grams]);
        for (sums, lengths) in sums.iter_mut().zip(&self.lengths) {
            sums.iter_mut()
                .zip(lengths)
                .for_each(|(sum, length)| *sum = sum.map(|sum| length * length * sum));
        }
        sums
    }

    /// For each class: the weights of a vector, and the bias.
    fn dense_weights(&self, shares: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (dim, classes) = (self.counts.meanings.dim(), self.classes);
        let part = |(dense, shares): (&[f32], &[f32])| {
            let mut sums = vec![0.0; classes * dim];
            matmul(MatrixView::new(shares, classes).t(), MatrixView::new(dense, dim), &mut sums);
            sums
        };
        let parts: Vec<_> = self
            .counts
            .dense
            .par_chunks(DENSE_ROWS * dim)
            .zip(shares.par_chunks(DENSE_ROWS * classes))
            .map(part)
            .collect();
        let mut sums = vec![0.0; classes * dim];
        parts.iter().for_each(|part| add_scaled(&mut sums, DENSE_SQUARE, part));
        (
            sums,
            (0..classes)
                .map(|class| BIAS_SQUARE * shares[class..].iter().step_by(classes).sum::<f32>())
                .collect(),
        )
    }

    /// The texts' scores under the weights that are the sum of their features times `shares`, a row for each text.
    pub fn scores(&self, shares: &[f32]) -> Vec<f32> {
        let ((directions, biases), dim) = (self.dense_weights(shares), self.counts.meanings.dim());
        let mut scores = vec![0.0; shares.len()];
        scores
            .par_chunks_mut(DENSE_ROWS * self.classes)
            .zip(self.counts.dense.par_chunks(DENSE_ROWS * dim))
            .for_each(|(scores, dense)| {
                matmul(MatrixView::new(dense, dim), MatrixView::new(&directions, dim).t(), scores);
                scores.iter_mut().zip(biases.iter().cycle()).for_each(|(score, bias)| *score += bias);
            });
        match self.classes {
            ..=4 => self.add_sparse_scores::<4>(shares, &mut scores),
            _ => self.add_sparse_scores::<LANES>(shares, &mut scores),
        }
        scores
    }

    fn add_sparse_scores<const N: usize>(&self, shares: &[f32], scores: &mut [f32]) {
        for first in (0..self.classes).step_by(N) {
            for (products, scales) in
                self.counts.products(&self.sparse_weights::<N>(shares, first)).into_iter().zip(&self.scales)
            {
                for ((scores, products), scale) in
                    scores.chunks_exact_mut(self.classes).zip(products).zip(scales)
                {
                    scores[first..]
                        .iter_mut()
                        .zip(products)
                        .for_each(|(score, product)| *score += scale * product);
                }
            }
        }
    }

    /// The weights behind [`Self::scores`].
    pub fn weights(&self, shares: &[f32]) -> WeightsBuilder {
        let (directions, biases) = self.dense_weights(shares);
        let sums: Vec<_> = (0..self.classes)
            .step_by(LANES)
            .map(|first| self.sparse_weights::<LANES>(shares, first))
            .collect();
        let (mut weights, mut row) = (WeightsBuilder::new(biases), Vec::new());
        for (block, columns) in self.counts.columns.iter().enumerate() {
            for (column, (&(key, _), &length)) in
                columns.iter().zip(&self.lengths[block]).enumerate().filter(|column| *column.1.1 != 0.0)
            {
                row.clear();
                row.extend(sums.iter().flat_map(|sums| sums[block][column]).take(self.classes));
                weights.push(key, length, 1.0, &row);
            }
        }
        self.counts.meanings.project(&directions, |key, length, row| weights.push(key, length, length, row));
        weights
    }
}
