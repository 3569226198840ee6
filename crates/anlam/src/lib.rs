//! The toolkit for Turkish text: one function and one options type for each job.
//!
//! Each command of the `anlam` program is a function here, such as [`tagging::tag`] or [`train::train_vectors`].
//! A job takes an [`io::Run`], which shows its progress and can cancel it. The models that jobs use can also be
//! opened once and asked many times, and the [bundled ones](BUNDLED_MODELS) need no download:
//!
//! ```
//! use std::path::Path;
//!
//! use anlam::io::Run;
//! use anlam::tagging::{BUNDLED_TAGGER, Lemmatizer};
//!
//! let lemmatizer = Lemmatizer::new(Path::new(BUNDLED_TAGGER), None, Default::default(), &Run::default())?;
//! assert_eq!(lemmatizer.apply(&["Çocuklar kitapları okudu"])?, ["çocuk kitap oku"]);
//! # Ok::<(), anlam::Error>(())
//! ```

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
mod model_parts;
mod open;
pub mod pretrain;
pub mod query;
pub mod tagging;
pub mod text;
pub mod train;

pub use anlam_classify::Classifier;
pub use bundled::BUNDLED_MODELS;
pub use error::{Error, Result};
pub use open::{BUNDLED_VECTORS, open_vectors};
pub use {
    anlam_io as io, anlam_kernels as kernels, anlam_nn as nn, anlam_tag as tag, anlam_vectors as vectors,
};
