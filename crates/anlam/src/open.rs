//! Opens a model by name or path.

use std::path::Path;

use anlam_io::{Bytes, ModelFile, Run};
use anlam_vectors::Vectors;
use anlam_vectors::formats::{self, Format, Loaded, ReadOptions};

use crate::Result;
use crate::bundled::bundled;

/// The name of the vectors that come with anlam. A file of this name is reached as `./turkish`.
pub const BUNDLED_VECTORS: &str = "turkish";

/// The anlam file at `path`, which should hold what `anlam train KIND` makes.
pub(crate) fn model_file(path: &Path, kind: &str) -> Result<ModelFile> {
    match Bytes::open(path)? {
        bytes if ModelFile::recognises(&bytes) => Ok(ModelFile::parse(path, bytes)?),
        _ => Err(anlam_io::Error::content(
            path,
            format!("this is not an anlam model; `anlam train {kind}` makes one"),
        )
        .into()),
    }
}

/// What the anlam file at `path` holds, if it is one.
pub(crate) fn model_kind(path: &Path) -> Option<String> {
    // Reading a pipe would use it up.
    let is_readable = path.is_file() && path.as_os_str() != BUNDLED_VECTORS;
    is_readable.then(|| Some(model_file(path, "").ok()?.kind().to_owned()))?
}

/// Opens word vectors: the bundled ones by name, or an anlam, word2vec, GloVe or fastText file,
/// recognised by its content.
pub fn open_vectors(model: &Path, run: &Run) -> Result<Vectors> {
    Ok(load_vectors(model, &ReadOptions::default(), run)?.vectors)
}

/// The one way from a model's name to its vectors, which `convert` and `info` take too.
pub(crate) fn load_vectors(model: &Path, options: &ReadOptions, run: &Run) -> Result<Loaded> {
    if crate::encoders::is_encoder(model) {
        let problem = "word vectors are needed here, and a folder or a hub model holds an encoder";
        return Err(anlam_io::Error::content(model, problem).into());
    }
    if model.as_os_str() != BUNDLED_VECTORS {
        return Ok(formats::read(model, options, run)?);
    }
    let vectors = Vectors::from_file(&bundled!("turkish.anlam")?)?;
    Ok(Loaded { vectors: vectors.first_words(options.limit.unwrap_or(usize::MAX)), format: Format::Anlam })
}

/// Opens vectors for a job that uses all of them, where one NaN would spoil the result unseen.
pub(crate) fn open_finite(model: &Path, run: &Run) -> Result<Vectors> {
    let vectors = open_vectors(model, run)?;
    refuse_non_finite(&vectors, model)?;
    Ok(vectors)
}

pub(crate) fn refuse_non_finite(vectors: &Vectors, model: &Path) -> Result<()> {
    Ok(vectors.check_finite().map_err(|error| anlam_io::Error::content(model, error))?)
}
