//! SIMD kernels, shared matrices and mapped files: the only crate with `unsafe`.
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

pub use codes::dot_codes;
pub use dense::{add_scaled, dot, matmul, norm, normalize};
pub use logistic::{LANES, logistic_gradients};
pub use mapped::MappedFile;
pub use packed::{Encoded, Format, Packed, add_product};
pub use shared::{Row, SharedMatrix};
pub use simd::{SimdLevelError, simd_level, vectorized};
pub use view::{MatrixMut, MatrixView};
