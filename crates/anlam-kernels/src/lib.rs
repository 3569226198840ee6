//! SIMD kernels, shared matrices and mapped files: the only crate with `unsafe`.
#![allow(unsafe_code)]

mod dense;
mod logistic;
mod mapped;
mod shared;
mod simd;

pub use dense::{MatrixView, add_scaled, dot, dot_codes, matmul, norm, normalize};
pub use logistic::{LANES, logistic_gradients};
pub use mapped::MappedFile;
pub use shared::{Row, SharedMatrix};
pub use simd::{SimdLevelError, simd_level, vectorized};
