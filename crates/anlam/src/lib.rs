//! The toolkit for Turkish text: one function and one options type for each job.

mod bundled;
pub mod convert;
pub mod corpus;
pub mod data;
mod error;
pub mod eval;
pub mod info;
mod open;
pub mod text;

pub use error::{Error, Result};
pub use open::open_vectors;
pub use {anlam_io as io, anlam_kernels as kernels, anlam_vectors as vectors};
