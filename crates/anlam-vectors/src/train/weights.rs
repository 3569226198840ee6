//! The two matrices that every static method learns, and the one step that moves them.

use anlam_kernels::{Row, SharedMatrix};
use rayon::prelude::*;

use super::composition::Composition;
use super::sampling::Random;
use crate::{Error, Result};

/// Input rows, which add up to a word or a context, and output rows, which it is scored against.
pub struct Weights {
    pub input: SharedMatrix,
    pub output: SharedMatrix,
}

/// A matrix of zeros, with `spare` rows that are neither saved nor listed.
pub fn zeros(rows: usize, spare: usize, dim: usize) -> Result<SharedMatrix> {
    SharedMatrix::with_spare_rows(rows, spare, dim).map_err(|_| Error::OutOfMemory { rows, dim })
}

/// Fills `matrix` with numbers within ±0.5 over its dimension, as word2vec and GloVe start.
pub fn randomize(matrix: &mut SharedMatrix, random: &mut Random) {
    let scale = 0.5 / matrix.dim() as f32;
    matrix.rows_mut().for_each(|row| row.fill_with(|| random.signed() * scale));
}

/// `count` vectors, each the sum of the weighted rows that `terms` lists for it.
pub fn sums<T>(matrix: &SharedMatrix, count: usize, terms: impl Fn(usize) -> T + Sync) -> Vec<f32>
where
    T: IntoIterator<Item = (u32, f32)>,
{
    let mut values = vec![0.0; count * matrix.dim()];
    values.par_chunks_mut(matrix.dim()).enumerate().for_each_init(
        || Row::new(matrix.dim()),
        |sum, (at, vector)| {
            let (rows, weights): (Vec<_>, Vec<_>) = terms(at).into_iter().unzip();
            matrix.gather(&rows, &weights, sum);
            vector.copy_from_slice(sum);
        },
    );
    values
}

/// The vectors of the first `words` words.
pub fn compose(matrix: &SharedMatrix, composition: &Composition, words: usize) -> Vec<f32> {
    sums(matrix, words, |word| {
        let (rows, weights) = composition.of(word as u32);
        rows.iter().copied().zip(weights.iter().copied())
    })
}

/// A thread's buffers for gradient steps.
pub struct Step {
    /// The weighted sum of the input rows.
    pub hidden: Row,
    gradient: Row,
}

impl Step {
    pub fn new(dim: usize) -> Self {
        Self { hidden: Row::new(dim), gradient: Row::new(dim) }
    }

    /// Sums the `inputs` and writes that sum's product with each target to `scores`.
    #[inline]
    pub fn forward(
        &mut self,
        weights: &Weights,
        inputs: (&[u32], &[f32]),
        targets: &[u32],
        scores: &mut [f32],
    ) {
        weights.input.gather(inputs.0, inputs.1, &mut self.hidden);
        weights.output.dots(targets, &self.hidden, scores);
    }

    /// Moves the inputs towards each target by `pull`, and each target towards them by `push`.
    /// Every input row takes the whole step, as in word2vec and fastText.
    #[inline]
    pub fn backward(
        &mut self,
        weights: &Weights,
        inputs: &[u32],
        targets: &[u32],
        pull: &[f32],
        push: &[f32],
    ) {
        weights.output.exchange(targets, &self.hidden, pull, push, &mut self.gradient);
        weights.input.scatter(inputs, &self.gradient);
    }
}
