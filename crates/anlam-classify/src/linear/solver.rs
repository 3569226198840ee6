//! A support vector machine for each class, with a squared hinge loss, by conjugate gradients. The weights are kept as a sum of the training texts' features, so
//! every vector here has a number for each text and class, and a line search touches no feature.

use anlam_io::Run;
use anlam_kernels::{add_scaled, dot};

use super::design::Design;
use crate::Result;

const MOST_STEPS: usize = 300;
const MOST_PROBES: usize = 20;
/// A line search ends when the slope has fallen to this share.
const FLAT: f32 = 0.05;

pub struct Solver<'a> {
    design: &'a Design<'a>,
    answers: &'a [usize],
    /// How much of each text is in each class's weights.
    pub shares: Vec<f32>,
    /// What those weights make of each text.
    pub scores: Vec<f32>,
}

impl<'a> Solver<'a> {
    /// Starts from these `shares`.
    pub fn new(design: &'a Design, answers: &'a [usize], shares: Vec<f32>) -> Self {
        Self { design, answers, scores: design.scores(&shares), shares }
    }

    /// Lowers the loss, where a text's mistakes cost as `costs` say, until the weights are within a share
    /// `tolerance` of the best.
    pub fn solve(&mut self, costs: &[f32], tolerance: f32, run: &Run) -> Result<()> {
        let zeros = vec![0.0; self.shares.len()];
        let (mut direction, mut change, mut errors) = (zeros.clone(), zeros.clone(), zeros.clone());
        let (mut last_gradient, mut last_square) = (zeros, f32::INFINITY);
        self.probe(costs, &change, 0.0, &mut errors);
        for _ in 0..MOST_STEPS {
            run.check()?;
            let gradient: Vec<_> =
                errors.iter().zip(&self.shares).map(|(error, share)| error + share).collect();
            let scored = self.design.scores(&gradient);
            let square = dot(&gradient, &scored);
            if square <= tolerance * tolerance * dot(&self.shares, &self.scores) || square.is_nan() {
                break;
            }
            let kept = ((square - dot(&last_gradient, &scored)) / last_square).max(0.0);
            for (vector, downhill) in [(&mut direction, &gradient), (&mut change, &scored)] {
                vector
                    .iter_mut()
                    .zip(downhill)
                    .for_each(|(value, downhill)| *value = kept * *value - downhill);
            }
            let step = self.search(costs, &direction, &change, &mut errors);
            add_scaled(&mut self.shares, step, &direction);
            add_scaled(&mut self.scores, step, &change);
            (last_gradient, last_square) = (gradient, square);
        }
        Ok(())
    }

    /// The best step along `direction`, which moves the scores by `change`: Newton's method within a bracket.
    /// `errors` are left as they are after that step.
    fn search(&self, costs: &[f32], direction: &[f32], change: &[f32], errors: &mut [f32]) -> f32 {
        let (outward, square) = (dot(direction, &self.scores), dot(direction, change));
        let (mut step, mut bracket, mut first_slope) = (0.0, [f32::NEG_INFINITY, f32::INFINITY], 0.0);
        for probe in 1..=MOST_PROBES {
            let curvature = square + self.probe(costs, change, step, errors);
            let slope = outward + step * square + dot(errors, change);
            if probe == 1 {
                first_slope = slope.abs();
            }
            if slope.abs() <= FLAT * first_slope || curvature <= 0.0 || probe == MOST_PROBES {
                break;
            }
            bracket[usize::from(slope > 0.0)] = step;
            let newton = step - slope / curvature;
            step = if (bracket[0]..=bracket[1]).contains(&newton) {
                newton
            } else {
                bracket[0].midpoint(bracket[1])
            };
        }
        step
    }

    /// Sets `errors` to the loss's gradient by the scores after a `step`, and returns its curvature along `change`.
    fn probe(&self, costs: &[f32], change: &[f32], step: f32, errors: &mut [f32]) -> f32 {
        let (classes, mut curvature) = (self.design.classes, 0.0);
        let texts = errors
            .chunks_exact_mut(classes)
            .zip(self.scores.chunks_exact(classes).zip(change.chunks_exact(classes)));
        for ((errors, (scores, change)), (&cost, &answer)) in texts.zip(costs.iter().zip(self.answers)) {
            for (class, ((error, score), change)) in errors.iter_mut().zip(scores).zip(change).enumerate() {
                let side = if class == answer { 1.0 } else { -1.0 };
                let shortfall = (1.0 - side * (score + step * change)).max(0.0);
                *error = -cost * side * shortfall;
                curvature += if shortfall > 0.0 { cost * change * change } else { 0.0 };
            }
        }
        curvature
    }
}
