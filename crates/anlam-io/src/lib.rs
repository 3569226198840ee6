//! What the user brings and what anlam writes: input, model files, safe output and progress.

mod compression;
mod error;
pub mod input;
mod model_file;
mod output;
mod progress;
mod tensor;

pub use compression::Compression;
pub use error::{Error, Result};
pub use model_file::{FORMAT_VERSION, ModelFile, ModelWriter};
pub use output::{AtomicFile, Destination};
pub use progress::{Progress, Run, Unit};
pub use tensor::{Bytes, Element, Tensor};
