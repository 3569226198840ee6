//! The state of an unfinished training run, kept beside its output.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anlam_io::{Destination, ModelFile, ModelWriter};
use anlam_kernels::SharedMatrix;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::schedule::Position;
use crate::{Error, Result};

const KIND: &str = "vectors-checkpoint";

#[derive(Serialize, Deserialize)]
struct Header {
    settings: Map<String, Value>,
    corpus: u64,
    position: Position,
}

/// Where the checkpoint of a model lies.
pub fn path_for(output: &Destination) -> PathBuf {
    let mut name = output.path().file_name().unwrap_or_default().to_owned();
    name.push(".checkpoint");
    output.scratch_folder().join(name)
}

pub struct Checkpoint {
    destination: Destination,
    header: Header,
    /// The last save, still being flushed while training goes on.
    flushing: Option<JoinHandle<anlam_io::Result<()>>>,
}

impl Checkpoint {
    /// A checkpoint for a run with these `settings`, on the corpus with this fingerprint.
    pub fn new(destination: Destination, settings: Map<String, Value>, corpus: u64) -> Self {
        Self {
            destination,
            header: Header { settings, corpus, position: Position::default() },
            flushing: None,
        }
    }

    pub fn path(&self) -> &Path {
        self.destination.path()
    }

    /// Loads the saved state into `matrices`, if it belongs to this run.
    pub fn restore(&self, matrices: Vec<&mut SharedMatrix>) -> Result<Position> {
        let file = ModelFile::open(self.path())?;
        let saved: Header = file.header(KIND)?;
        let changed = |what: String| Error::CannotResume { path: self.path().to_owned(), what };
        let settings = &self.header.settings;
        if let Some(name) = settings
            .keys()
            .chain(saved.settings.keys())
            .find(|&name| settings.get(name) != saved.settings.get(name))
        {
            let [was, is] =
                [&saved.settings, settings].map(|settings| settings.get(name).unwrap_or(&Value::Null));
            return Err(changed(format!("the setting {name} changed from {was} to {is}")));
        }
        if saved.corpus != self.header.corpus {
            return Err(changed("the corpus changed".into()));
        }
        for (index, matrix) in matrices.into_iter().enumerate() {
            let (values, saved) = (matrix.padded_values(), file.tensor::<f32>(&index.to_string())?);
            if values.len() != saved.len() {
                return Err(file.damaged("a matrix has the wrong size").into());
            }
            values.copy_from_slice(&saved);
        }
        Ok(saved.position)
    }

    pub fn save(&mut self, position: &Position, matrices: Vec<&mut SharedMatrix>) -> Result<()> {
        self.wait()?;
        self.header.position = position.clone();
        let mut writer = ModelWriter::default();
        for (index, matrix) in matrices.into_iter().enumerate() {
            writer.array(&index.to_string(), matrix.padded_values());
        }
        let mut file = self.destination.create()?;
        writer.write(KIND, &self.header, &mut file).map_err(anlam_io::Error::writing(self.path()))?;
        self.flushing = Some(std::thread::spawn(move || file.commit()));
        Ok(())
    }

    /// Waits until the last save is on disk.
    pub fn wait(&mut self) -> Result<()> {
        let flushed = self.flushing.take().map_or(Ok(Ok(())), JoinHandle::join);
        Ok(flushed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }

    /// Deletes the checkpoint, once nothing can come of it any more.
    pub fn remove(mut self) {
        // Neither failure can cost anything now, and an early run has no checkpoint yet.
        let _ = self.wait();
        let _ = std::fs::remove_file(self.path());
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        // Only reached with a save pending when another error is already on its way.
        let _ = self.wait();
    }
}
