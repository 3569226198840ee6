//! The toolkit for Turkish text: one function and one options type for each job.

mod bundled;
pub mod cards;
pub mod classify;
pub mod convert;
pub mod corpus;
pub mod data;
pub mod distill;
pub mod documents;
pub mod encoders;
mod error;
pub mod eval;
pub mod info;
pub mod merge;
mod open;
pub mod pretrain;
pub mod query;
pub mod tagging;
pub mod text;
pub mod train;

pub use anlam_classify::Classifier;
pub use error::{Error, Result};
pub use open::{BUNDLED_VECTORS, open_vectors};
pub use {
    anlam_io as io, anlam_kernels as kernels, anlam_nn as nn, anlam_tag as tag, anlam_vectors as vectors,
};
