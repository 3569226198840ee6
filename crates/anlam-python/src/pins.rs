//! What else must go along when a model's file is sent to another machine.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anlam::io::ModelFile;
use pyo3::prelude::*;
use serde_json::Value;

/// The folders on this machine of the encoders that `model` was trained on. Those from the hub are not listed.
#[pyfunction]
pub fn local_encoders(model: PathBuf) -> Vec<PathBuf> {
    // Any other file or folder stands alone.
    let names = ModelFile::open(&model).map(|file| pinned(&file)).unwrap_or_default();
    let find = |name: PathBuf| {
        let beside = model.with_file_name(name.file_name()?);
        [name, beside].into_iter().find(|place| place.is_dir())
    };
    names.into_iter().filter_map(find).collect()
}

fn pinned(file: &ModelFile) -> BTreeSet<PathBuf> {
    let header: Value = file.header(file.kind()).unwrap_or_default();
    let own = header["encoder"]["name"].as_str().filter(|_| header["encoder"]["commit"].is_null());
    let members = (0..).map_while(|index| file.nested(&format!("parts.{index}")).ok());
    members.flat_map(|member| pinned(&member)).chain(own.map(PathBuf::from)).collect()
}
