//! The ops that every network is made of. Each file holds one op's fused form, its way back, and its plain form.

mod activation;
mod anchors;
mod arithmetic;
mod attention;
mod bags;
mod candidates;
mod convolution;
mod dropout;
mod highway;
mod linear;
mod lora;
mod loss;
mod lstm;
mod mix;
mod norm;
mod rotary;

pub use activation::Activation;
pub use arithmetic::{add, columns, join, largest, multiply};
pub use attention::{Attention, Sequences};
pub use bags::{Bags, combine, look_up};
pub use candidates::score_candidates;
pub use convolution::{convolve_channels, convolve_heads};
pub use dropout::dropout;
pub use highway::highway;
pub use linear::{Linear, Projection};
pub use lora::Lora;
pub use loss::{Choice, cross_entropy};
pub use lstm::{Lstm, LstmState};
pub use mix::LayerMix;
pub use norm::LayerNorm;
pub use rotary::rotate;

use candle_core::{D, Tensor};

use crate::Result;

/// What a plain op adds to the scores that must get no probability.
const EXCLUDED: f32 = -1e9;

/// candle's own softmax passes no gradient.
fn plain_log_softmax(scores: &Tensor) -> Result<Tensor> {
    let shifted = scores.broadcast_sub(&scores.max_keepdim(D::Minus1)?.detach())?;
    Ok(shifted.broadcast_sub(&shifted.exp()?.sum_keepdim(D::Minus1)?.log()?)?)
}

fn plain_sigmoid(x: &Tensor) -> candle_core::Result<Tensor> {
    (x * 0.5)?.tanh()?.affine(0.5, 0.5)
}

/// The rows of `tensor` at `places`, and zeros for `None`.
fn plain_rows(tensor: &Tensor, places: impl IntoIterator<Item = Option<usize>>) -> Result<Tensor> {
    let zeros = tensor.dim(0)?;
    let places = places.into_iter().map(|place| place.unwrap_or(zeros) as u32);
    let padded = tensor.pad_with_zeros(0, 0, 1)?.contiguous()?;
    Ok(padded.index_select(&Tensor::from_iter(places, tensor.device())?, 0)?)
}

#[cfg(test)]
mod tests;
