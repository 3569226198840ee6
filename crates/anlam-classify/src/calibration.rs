//! From scores to probabilities that can be believed: Platt scaling, for any number of classes.

use anlam_kernels::math::{best, softmax};
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 60;
/// How firmly the scale is held at 1 when few scores say otherwise.
const SCALE_PRIOR: f32 = 1.0;
/// The chosen class leads those that it was pooled with by this share.
const LEAD: f32 = 2e-3;

/// The scores of a text that a model has not learned from, and its right class.
pub(crate) type HeldOut = (Vec<f32>, usize);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Calibration {
    scale: f32,
    pub biases: Vec<f32>,
}

impl Calibration {
    /// The scale and biases that make `held_out` likeliest.
    pub fn fit(held_out: &[HeldOut], classes: usize) -> Self {
        let mut fitted = Self { scale: 1.0, biases: vec![0.0; classes] };
        for _ in 0..ROUNDS {
            let (mut slope, mut curvature) = (SCALE_PRIOR * (fitted.scale - 1.0), SCALE_PRIOR);
            // One imagined text for each class keeps a bias finite.
            let mut counts = vec![[1.0f32; 2]; classes];
            for (scores, class) in held_out {
                let probabilities = fitted.scaled(scores);
                let expect = |term: &dyn Fn(f32) -> f32| {
                    scores.iter().zip(&probabilities).map(|(&score, p)| p * term(score)).sum::<f32>()
                };
                let mean = expect(&|score| score);
                slope += mean - scores[*class];
                curvature += expect(&|score| (score - mean).powi(2));
                counts[*class][0] += 1.0;
                counts
                    .iter_mut()
                    .zip(&probabilities)
                    .for_each(|(count, probability)| count[1] += probability);
            }
            // Half steps, since the scale and the biases move at once.
            fitted.scale =
                (fitted.scale - 0.5 * slope / curvature).clamp(0.5 * fitted.scale, 2.0 * fitted.scale);
            fitted
                .biases
                .iter_mut()
                .zip(counts)
                .for_each(|(bias, [met, expected])| *bias += 0.5 * (met / expected).ln());
        }
        fitted
    }

    pub fn scaled(&self, scores: &[f32]) -> Vec<f32> {
        let mut scaled: Vec<_> =
            scores.iter().zip(&self.biases).map(|(score, bias)| self.scale * score + bias).collect();
        softmax(&mut scaled);
        scaled
    }

    /// The class with the best score, and each one's probability. Balanced training may choose a rare class where a
    /// common one is likelier; the two then share their probability, so that the chosen class always has the most.
    pub fn apply(&self, scores: &[f32]) -> (usize, Vec<f32>) {
        let (chosen, mut probabilities) = (best(scores), self.scaled(scores));
        let mut rivals: Vec<_> = (0..scores.len())
            .filter(|&class| class != chosen && probabilities[class] >= probabilities[chosen])
            .collect();
        rivals.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
        let (mut mean, mut pooled) = (probabilities[chosen], 0);
        while rivals.get(pooled).is_some_and(|&rival| probabilities[rival] >= mean) {
            mean += (probabilities[rivals[pooled]] - mean) / (pooled + 2) as f32;
            pooled += 1;
        }
        rivals[..pooled].iter().for_each(|&rival| probabilities[rival] = mean * (1.0 - LEAD));
        probabilities[chosen] = mean * (1.0 + LEAD * pooled as f32);
        (chosen, probabilities)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overconfident_scores_get_the_share_that_was_right() {
        let held_out: Vec<_> = (0..1000)
            .map(|text| {
                (vec![(text % 2) as f32 * 10.0, 5.0], usize::from((text % 2 == 0) != (text % 10 < 2)))
            })
            .collect();
        let (class, probabilities) = Calibration::fit(&held_out, 2).apply(&[10.0, 5.0]);
        assert!(class == 0 && (probabilities[0] - 0.8).abs() < 0.01, "{probabilities:?}");
    }

    #[test]
    fn the_chosen_class_has_the_highest_probability() {
        let (class, probabilities) =
            Calibration { scale: 1.0, biases: vec![2.0, 0.0, -3.0] }.apply(&[0.0, 1.0, 0.0]);
        assert_eq!([class, best(&probabilities)], [1, 1]);
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    }
}
