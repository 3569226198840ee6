//! Functions applied to each number.

use anlam_kernels::math::{normal, sigmoid, tanh};

use super::arithmetic::scale_each;
use crate::{Matrix, Pass, Result};

/// Twice the constants of GELU's tanh form, which makes that form `x * sigmoid(..)`.
const CUBIC: [f32; 2] = [1.595_769, 0.071_354_82];

/// A function applied to each number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    /// `x` times the normal distribution's share below it.
    Gelu,
    /// GELU's approximation by a tanh.
    GeluTanh,
    /// The larger of `x` and zero.
    Relu,
    /// `x` times its sigmoid.
    Silu,
    /// The hyperbolic tangent.
    Tanh,
}

impl Activation {
    /// Applies it to `x`.
    pub fn apply(self, pass: &mut Pass, x: Matrix) -> Result<Matrix> {
        if let Some(device) = pass.plain() {
            let x = x.to_tensor(device)?;
            return Matrix::from_tensor(match self {
                Self::Gelu => x.gelu_erf()?,
                Self::GeluTanh => x.gelu()?,
                Self::Relu => x.relu()?,
                Self::Silu => x.silu()?,
                Self::Tanh => x.tanh()?,
            });
        }
        let (node, columns) = (x.node, x.columns());
        let is_tracked = pass.tracks(&[node], []);
        let mut values = x.into_values();
        let slopes = match self {
            Self::Gelu => map(&mut values, is_tracked, gelu),
            Self::GeluTanh => map(&mut values, is_tracked, gelu_tanh),
            Self::Relu => map(&mut values, is_tracked, relu),
            Self::Silu => map(&mut values, is_tracked, silu),
            Self::Tanh => map(&mut values, is_tracked, tanh_with_slope),
        };
        Ok(pass.record(Matrix::new(values, columns), is_tracked, move |mut gradient, flow| {
            scale_each(&mut gradient, &slopes);
            flow.add(node, gradient);
        }))
    }
}

/// Replaces each value by the function's, and returns the slopes there if they are wanted.
fn map(values: &mut [f32], wants_slopes: bool, function: impl Fn(f32) -> (f32, f32)) -> Vec<f32> {
    let mut slopes = vec![0.0; if wants_slopes { values.len() } else { 0 }];
    simd!({
        if wants_slopes {
            for (value, slope) in values.iter_mut().zip(&mut slopes) {
                (*value, *slope) = function(*value);
            }
        } else {
            for value in values {
                *value = function(*value).0;
            }
        }
    });
    slopes
}

#[inline(always)]
fn gelu(x: f32) -> (f32, f32) {
    let (below, density) = normal(x);
    (x * below, x.mul_add(density, below))
}

#[inline(always)]
fn gelu_tanh(x: f32) -> (f32, f32) {
    let gate = sigmoid(x * (CUBIC[0] + CUBIC[1] * x * x));
    (x * gate, gate + x * gate * (1.0 - gate) * (CUBIC[0] + 3.0 * CUBIC[1] * x * x))
}

#[inline(always)]
fn relu(x: f32) -> (f32, f32) {
    if x < 0.0 { (0.0, 0.0) } else { (x, 1.0) }
}

#[inline(always)]
fn silu(x: f32) -> (f32, f32) {
    let gate = sigmoid(x);
    (x * gate, gate + x * gate * (1.0 - gate))
}

#[inline(always)]
fn tanh_with_slope(x: f32) -> (f32, f32) {
    let y = tanh(x);
    (y, 1.0 - y * y)
}
