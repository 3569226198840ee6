//! How a model's file names the encoder under it, which is far too large to copy.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One exact encoder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// Its id on the hub, or its folder.
    pub name: String,
    /// Its commit, if it is from the hub.
    pub commit: Option<String>,
    /// A hash of some of its weights; 0 until it has been opened.
    pub fingerprint: u64,
}

impl Pin {
    /// A pin that takes to the first encoder that it is checked against.
    pub fn new(name: String, commit: Option<String>) -> Self {
        Self { name, commit, fingerprint: 0 }
    }

    /// Its id on the hub, or its folder's name alone.
    pub fn short_name(&self) -> &str {
        let folder = Path::new(&self.name).file_name().and_then(|name| name.to_str());
        folder.filter(|_| self.commit.is_none()).unwrap_or(&self.name)
    }

    /// The folder of one that is not from the hub: where it was, or else beside the `model` that names it.
    pub fn local_folder(&self, model: &Path) -> Option<PathBuf> {
        let places = [PathBuf::from(&self.name), model.with_file_name(self.short_name())];
        places.into_iter().find(|folder| self.commit.is_none() && folder.is_dir())
    }

    /// The pin of the encoder in `folder`, with this `sample` of its weights. Fails if it is not the one that was pinned.
    pub fn checked(&self, sample: &[f32], folder: &Path) -> Result<Self> {
        let fingerprint = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(sample));
        if ![0, fingerprint].contains(&self.fingerprint) {
            return Err(Error::content(folder, "this is not the encoder that the model was trained on"));
        }
        Ok(Self { fingerprint, ..self.clone() })
    }
}
