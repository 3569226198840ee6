//! SIMD kernels, shared matrices and mapped files: the only crate with `unsafe`.
//!
//! Each kernel chooses AVX-512, AVX2 or NEON at run time; [`simd_level`] says which. [`Packed`] multiplies by a
//! network's weights in f32, bf16 or int8, and [`SharedMatrix`] lets threads train one matrix without locks.
#![allow(unsafe_code)]

mod codes;
mod dense;
mod logistic;
mod mapped;
pub mod math;
mod packed;
mod shared;
mod simd;
mod view;

pub use codes::{dot_codes, round_row};
pub use dense::{add_scaled, dot, matmul, norm, normalize};
pub use logistic::{LANES, logistic_gradients};
pub use mapped::MappedFile;
pub use packed::{Encoded, Format, Packed, add_product};
pub use shared::{Row, SharedMatrix};
pub use simd::{SimdLevelError, simd_level, vectorized};
pub use view::{MatrixMut, MatrixView};
