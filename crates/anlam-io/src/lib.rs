//! What the user brings and what anlam writes: input, model files, safe output and progress.
//!
//! Text and tables come in through [`input`], whatever their encoding or compression, and tables leave through
//! [`table`]. A [`Destination`] is checked before the work and replaced only when whole. A [`ModelFile`] is mapped
//! rather than read, and a [`Run`] carries a job's progress, notes and cancelling.

mod checkpoint;
mod compression;
pub mod conllu;
mod error;
mod folder;
pub mod input;
mod model_file;
mod npy;
mod output;
mod progress;
pub mod table;
mod temporary;
mod tensor;

pub use checkpoint::{Checkpoint, Leftovers};
pub use compression::Compression;
pub use error::{Error, Result};
pub use folder::NewFolder;
pub use model_file::{FORMAT_VERSION, ModelFile, ModelWriter};
pub use npy::NpyWriter;
pub use output::{AtomicFile, Destination, refuse_printing_into};
pub use progress::{Progress, Run, Stage, Unit};
pub use tensor::{Bytes, Element, Tensor};
