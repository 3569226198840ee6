//! Neural networks: a few coarse ops, one training loop, transformer encoders and ELMo.
//!
//! Every op has a fused CPU form with its own backward pass, and a plain form in candle's differentiable
//! primitives, which runs on GPUs and is what the fused form is tested against. Models are written once on the
//! ops; the [`Backend`] of a [`Pass`] chooses the form.

/// Runs a block with the CPU's widest vectors enabled.
macro_rules! simd {
    ($block:expr) => {
        anlam_kernels::vectorized(
            #[inline(always)]
            || $block,
        )
    };
}

mod backend;
mod builder;
mod chunks;
pub mod encoder;
mod error;
mod gradients;
mod matrix;
pub mod ops;
mod pass;
mod saved;
mod spans;
pub mod train;
mod weight;

pub use backend::{Backend, BackendOptions, DeviceKind, Precision};
pub use builder::{Builder, Init, Source, Stored};
pub use chunks::map_chunks;
pub use error::{Error, Result};
pub use gradients::Gradients;
pub use matrix::{Floats, Matrix};
pub use pass::Pass;
pub use saved::{SavedWeights, WeightsToSave};
pub use spans::Spans;
pub use weight::Weight;
