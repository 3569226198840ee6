//! Cross-entropy.

use std::ops::Range;

use anlam_kernels::math::softmax;
use candle_core::Tensor;

use super::{EXCLUDED, plain_log_softmax, plain_rows};
use crate::{Matrix, Pass, Result};

/// One decision among some consecutive scores, such as a row or a part of one.
#[derive(Debug, Clone)]
pub struct Choice {
    /// Where its scores are, counting through the matrix row by row. Choices do not overlap.
    pub scores: Range<usize>,
    /// The right option, from 0.
    pub answer: usize,
    /// How much it counts.
    pub weight: f32,
}

impl Choice {
    /// The choice among a whole row of `scores`.
    pub fn row(scores: &Matrix, row: usize, answer: usize) -> Self {
        Self { scores: row * scores.columns()..(row + 1) * scores.columns(), answer, weight: 1.0 }
    }

    /// The probability that each option should get, times the weight.
    fn targets(&self, smoothing: f32) -> impl Iterator<Item = f32> {
        let floor = smoothing / self.scores.len() as f32;
        (0..self.scores.len()).map(move |option| {
            self.weight * if option == self.answer { floor + 1.0 - smoothing } else { floor }
        })
    }
}

/// The summed cross-entropy of `choices`, as one number. A share `smoothing` of each answer is spread evenly.
pub fn cross_entropy(pass: &mut Pass, scores: &Matrix, choices: &[Choice], smoothing: f32) -> Result<Matrix> {
    let Some(widest) = choices.iter().map(|choice| choice.scores.len()).max() else {
        return Ok(Matrix::new(vec![0.0], 1));
    };
    if let Some(device) = pass.plain() {
        let places = || {
            choices.iter().flat_map(|choice| {
                choice.scores.clone().map(Some).chain(std::iter::repeat(None)).take(widest)
            })
        };
        let exclusions = Tensor::from_iter(places().map(|place| place.map_or(EXCLUDED, |_| 0.0)), device)?;
        let padded = plain_rows(&scores.to_tensor(device)?.flatten_all()?, places())?.add(&exclusions)?;
        let logs = plain_log_softmax(&padded.reshape((choices.len(), widest))?)?.flatten_all()?;
        let targets = choices
            .iter()
            .flat_map(|choice| choice.targets(smoothing).chain(std::iter::repeat(0.0)).take(widest));
        return Matrix::from_tensor(
            logs.mul(&Tensor::from_iter(targets, device)?)?.sum_all()?.neg()?.reshape((1, 1))?,
        );
    }
    let (mut loss, mut slopes) = (0.0, vec![0.0; scores.values().len()]);
    for choice in choices {
        let (scores, slopes) = (&scores.values()[choice.scores.clone()], &mut slopes[choice.scores.clone()]);
        slopes.copy_from_slice(scores);
        let (log_total, floor) = (softmax(slopes), smoothing / scores.len() as f32);
        let total = simd!({
            slopes.iter_mut().for_each(|slope| *slope = choice.weight * (*slope - floor));
            anlam_kernels::math::sum_of(scores, |score| score)
        });
        slopes[choice.answer] -= choice.weight * (1.0 - smoothing);
        loss += f64::from(
            choice.weight * (log_total - (1.0 - smoothing) * scores[choice.answer] - floor * total),
        );
    }
    let node = scores.node;
    Ok(pass.record(Matrix::new(vec![loss as f32], 1), node.is_some(), move |gradient, flow| {
        slopes.iter_mut().for_each(|slope| *slope *= gradient[0]);
        flow.add(node, slopes);
    }))
}
