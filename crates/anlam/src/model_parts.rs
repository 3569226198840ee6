//! Keeps outputs off the files of an encoder.

use std::path::Path;

use anlam_io::{Error, Result};
use anlam_nn::encoder::is_model_file;

/// Fails if `output` is a file of an encoder or an adapter. A job may read one that it was never given, since a
/// classifier, a tagger and an adapter each name their own.
pub(crate) fn refuse_model_part(output: &Path) -> Result<()> {
    let is_weights = |name: &Path| {
        is_model_file(name)
            && name.extension().is_some_and(|ending| ending == "safetensors" || ending == "bin")
    };
    let has_weights = |folder: &Path| {
        folder.read_dir().into_iter().flatten().flatten().any(|file| is_weights(file.file_name().as_ref()))
    };
    // A module's files lie one folder deeper.
    let is_part = |path: &Path| {
        let mut folders = path.ancestors().skip(1).take(2);
        folders.any(|folder| path.strip_prefix(folder).is_ok_and(is_model_file) && has_weights(folder))
    };
    // The output may be a link to such a file, or be such a file and a link, as in the hub's cache.
    let names = [std::path::absolute(output), output.canonicalize()];
    if output.is_file() && names.iter().flatten().any(|name| is_part(name)) {
        return Err(Error::content(output, "is a part of an encoder; choose another output"));
    }
    Ok(())
}
