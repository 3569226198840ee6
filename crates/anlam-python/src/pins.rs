//! What else must go along when a model's file is sent to another machine.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anlam::io::ModelFile;
use anlam::nn::encoder::Pin;
use pyo3::prelude::*;
use serde_json::Value;

/// The folders on this machine of the encoders that `model` was trained on. Those from the hub are not listed.
#[pyfunction]
pub fn local_encoders(model: PathBuf) -> Vec<PathBuf> {
    // Any other file or folder stands alone.
    let pins = ModelFile::open(&model).map(|file| pins(&file)).unwrap_or_default();
    let folders: BTreeSet<_> = pins.iter().filter_map(|pin| pin.local_folder(&model)).collect();
    folders.into_iter().collect()
}

fn pins(file: &ModelFile) -> Vec<Pin> {
    let mut header: Value = file.header(file.kind()).unwrap_or_default();
    let own = header.get_mut("encoder").and_then(|pin| serde_json::from_value(pin.take()).ok());
    let members = (0..).map_while(|index| file.nested(&format!("parts.{index}")).ok());
    members.flat_map(|member| pins(&member)).chain(own).collect()
}
