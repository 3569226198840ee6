//! Opens a model by name or path.

use std::path::Path;

use anlam_io::Run;
use anlam_vectors::Vectors;
use anlam_vectors::formats::{self, Loaded, ReadOptions};

use crate::Result;

/// Opens word vectors: an anlam, word2vec, GloVe or fastText file, recognised by its content.
pub fn open_vectors(model: &Path, run: &Run) -> Result<Vectors> {
    Ok(load_vectors(model, &ReadOptions::default(), run)?.vectors)
}

/// The one way from a model's name to its vectors, which `convert` and `info` take too.
pub(crate) fn load_vectors(model: &Path, options: &ReadOptions, run: &Run) -> Result<Loaded> {
    Ok(formats::read(model, options, run)?)
}
