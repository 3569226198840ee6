//! The logistic loss's gradient, vectorised.

use crate::simd::vectorized;

/// The floats that [`logistic_gradients`] handles at a time.
pub const LANES: usize = 16;

/// Sets each of the first `count` gradients to `rate × weight × (label − sigmoid(score))`, and
/// returns their sum.
///
/// Every slice holds `count` rounded up to a multiple of [`LANES`], so that no scalar tail is left.
#[inline]
pub fn logistic_gradients(
    count: usize,
    [scores, labels, weights]: [&[f32]; 3],
    rate: f32,
    gradients: &mut [f32],
) -> f32 {
    let [scores, labels, weights] = [scores, labels, weights].map(|values| values.as_chunks::<LANES>().0);
    let gradients = &mut gradients.as_chunks_mut::<LANES>().0[..count.div_ceil(LANES)];
    vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (at, gradients) in gradients.iter_mut().enumerate() {
                let (scores, labels, weights, left) =
                    (scores[at], labels[at], weights[at], (count - at * LANES) as u32);
                let mut block = [0.0; LANES];
                for lane in 0..LANES {
                    let gradient = rate * weights[lane] * (labels[lane] - sigmoid(scores[lane]));
                    block[lane] = if (lane as u32) < left { gradient } else { 0.0 };
                }
                *gradients = block;
            }
            for block in gradients.iter() {
                sums = std::array::from_fn(|lane| sums[lane] + block[lane]);
            }
            let half: [f32; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
            let quarter: [f32; 4] = std::array::from_fn(|lane| half[lane] + half[lane + 4]);
            (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
        },
    )
}

/// Within 1e-4 of the true value, with no branch or library call.
#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let power = (-x * std::f32::consts::LOG2_E).clamp(-24.0, 24.0);
    let shifted = power + ROUND;
    let fraction = power - (shifted - ROUND);
    let two_to_fraction = 1.0 + fraction * (0.693_28 + fraction * (0.242_21 + fraction * 0.055_01));
    let two_to_whole = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    1.0 / (1.0 + two_to_fraction * two_to_whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_follow_the_true_sigmoid() {
        let scores: Vec<f32> = (-800..800).map(|step| step as f32 / 20.0).collect();
        let mut gradients = vec![0.0; scores.len()];
        let sum = logistic_gradients(1599, [&scores, &[1.0; 1600], &[4.0; 1600]], 0.25, &mut gradients);
        assert!((sum - 800.5).abs() < 0.05, "{sum}");
        for (score, gradient) in scores.iter().zip(gradients) {
            assert!((gradient - (1.0 - 1.0 / (1.0 + (-score).exp()))).abs() < 1e-4, "{score}");
        }
    }
}
