//! SIMD kernels, shared matrices and mapped files: the only crate with `unsafe`.
#![allow(unsafe_code)]

mod dense;
mod mapped;
mod simd;

pub use dense::{MatrixView, add_scaled, dot, dot_codes, matmul, norm, normalize};
pub use mapped::MappedFile;
pub use simd::{SimdLevelError, simd_level, vectorized};
