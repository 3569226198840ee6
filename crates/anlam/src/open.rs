//! Opens a model by name or path.

use std::path::Path;

use anlam_io::{ModelFile, Run};
use anlam_vectors::Vectors;

use crate::Result;

/// Opens word vectors.
pub fn open_vectors(model: &Path, _run: &Run) -> Result<Vectors> {
    Ok(Vectors::from_file(&ModelFile::open(model)?)?)
}
