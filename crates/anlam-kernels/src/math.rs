//! Functions of one number, and sums, written so that a loop over them vectorises inside [`crate::vectorized`].

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E};

const LANES: usize = 16;
/// The normal density at zero.
const PEAK_DENSITY: f32 = 0.5 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;

/// e to the `x`, to a relative 2e-7. It stops at e^±60, so that its products stay normal numbers.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that number's exponent field in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = x.clamp(-60.0, 60.0);
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let rest = power.mul_add(2.121_944_4e-4, power.mul_add(-0.693_359_4, x));
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    polynomial(1.0 / 720.0, series, rest) * f32::from_bits(shifted.to_bits() << 23)
}

#[inline(always)]
fn polynomial<const N: usize>(highest: f32, lower: [f32; N], x: f32) -> f32 {
    let mut sum = highest;
    for coefficient in lower {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// The logistic function.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// The hyperbolic tangent, to an absolute 2e-7.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    sigmoid(2.0 * x).mul_add(2.0, -1.0)
}

/// The standard normal distribution's share below `x`, and its density there (Abramowitz and Stegun 26.2.17).
#[inline(always)]
pub fn normal(x: f32) -> (f32, f32) {
    let density = PEAK_DENSITY * exp(-0.5 * x * x);
    let t = 1.0 / x.abs().mul_add(0.231_641_9, 1.0);
    let tail =
        density * t * polynomial(1.330_274_4, [-1.821_256, 1.781_477_9, -0.356_563_78, 0.319_381_53], t);
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

/// The sum of `term` over the pairs of two slices.
#[inline(always)]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_tail), (b, b_tail)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut sum = sums.iter().sum();
    for (&a, &b) in a_tail.iter().zip(b_tail) {
        sum += term(a, b);
    }
    sum
}

/// The sum of `term` over a slice.
#[inline(always)]
pub fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    sum_pairs(
        values,
        values,
        #[inline(always)]
        |value, _| term(value),
    )
}

/// The largest of `values`, passing over NaN.
#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    let (lines, tail) = values.as_chunks::<LANES>();
    let mut peaks = [f32::NEG_INFINITY; LANES];
    for line in lines {
        for lane in 0..LANES {
            peaks[lane] = if line[lane] > peaks[lane] { line[lane] } else { peaks[lane] };
        }
    }
    peaks.iter().chain(tail).fold(f32::NEG_INFINITY, |peak, &value| if value > peak { value } else { peak })
}

/// The place of the first of the largest `values`.
pub fn best(values: &[f32]) -> usize {
    crate::vectorized(
        #[inline(always)]
        || {
            let peak = largest(values);
            let lacks_peak =
                |group: &&[f32; 16]| !group.iter().fold(false, |has, &value| has | (value == peak));
            let passed = 16 * values.as_chunks().0.iter().take_while(lacks_peak).count();
            values[passed..].iter().position(|&value| value == peak).map_or(0, |place| passed + place)
        },
    )
}

/// Turns scores into probabilities, and returns the logarithm of what they were divided by.
pub fn softmax(scores: &mut [f32]) -> f32 {
    crate::vectorized(
        #[inline(always)]
        || {
            let peak = largest(scores);
            for score in scores.iter_mut() {
                *score = exp(*score - peak);
            }
            let total = sum_of(scores, |score| score);
            let inverse = 1.0 / total;
            for score in scores.iter_mut() {
                *score *= inverse;
            }
            peak + total.ln()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_as_exact_as_they_say() {
        for step in -2000..2000 {
            let x = step as f32 * 0.0293;
            assert!((exp(x) / x.exp() - 1.0).abs() < 5e-7, "{x}");
            assert!((tanh(x) - x.tanh()).abs() < 3e-7, "{x}");
        }
        for (x, below) in [(0.0, 0.5), (1.0, 0.841_344_7), (-2.5, 0.006_209_665), (40.0, 1.0)] {
            assert!((normal(x).0 - below).abs() < 3e-7, "{x}");
        }
        assert!(exp(f32::NAN).is_nan() && normal(f32::NAN).0.is_nan());
    }

    #[test]
    fn softmax_survives_large_scores() {
        let mut scores = vec![1000.0; 20];
        assert!((softmax(&mut scores) - (1000.0 + 20f32.ln())).abs() < 1e-3);
        assert!(scores.iter().all(|share| (share - 0.05).abs() < 1e-7));
    }
}
