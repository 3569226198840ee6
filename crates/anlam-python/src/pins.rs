//! What else must go along when a model's file is sent to another machine.

use std::path::{Path, PathBuf};

use anlam::io::ModelFile;
use pyo3::prelude::*;
use serde_json::Value;

/// The folders on this machine of the encoders that `model` was trained on. Those from the hub are not listed.
#[pyfunction]
pub fn local_encoders(model: PathBuf) -> Vec<PathBuf> {
    // Any other file or folder stands alone.
    let header = ModelFile::open(&model).and_then(|file| file.header(file.kind())).unwrap_or(Value::Null);
    let mut names = Vec::new();
    add_pinned(&header, &mut names);
    let find = |name: &Path| {
        [name.to_owned(), model.with_file_name(name.file_name()?)].into_iter().find(|place| place.is_dir())
    };
    names.into_iter().filter_map(find).collect()
}

/// A pin may lie at any depth, as in an ensemble's member.
fn add_pinned<'a>(value: &'a Value, names: &mut Vec<&'a Path>) {
    match value {
        Value::Object(fields) if fields.contains_key("fingerprint") && value["commit"].is_null() => {
            names.extend(value["name"].as_str().map(Path::new));
        }
        Value::Object(fields) => fields.values().for_each(|field| add_pinned(field, names)),
        Value::Array(items) => items.iter().for_each(|item| add_pinned(item, names)),
        _ => {}
    }
}
