//! A language model's folder and checkpoint, and what its training reports.

use std::path::{Path, PathBuf};

use anlam_io::input::Inputs;
use anlam_io::{Checkpoint, Leftovers, NewFolder, Run};
use anlam_nn::Weight;
use anlam_nn::encoder::is_model_file;
use anlam_nn::encoder::pretrain::Outcome;
use anlam_vectors::source_names;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Result;

/// A language model that was trained and saved.
#[derive(Debug, Clone, Serialize)]
pub struct Pretrained {
    /// Its folder.
    pub model: String,
    /// The numbers in its weights.
    pub parameters: usize,
    /// The options that it ran with, defaults filled in.
    pub settings: Map<String, Value>,
    /// How well it predicts held-out text.
    pub scores: Outcome,
    /// How fast the steps were.
    pub tokens_per_second: f64,
}

/// A folder that was checked before the work began. It is checked again at the end, when it is built.
pub(super) struct Output<'a> {
    path: &'a Path,
    force: bool,
    /// All that is read: the text first, and then any models.
    read: Vec<PathBuf>,
    sources: Vec<String>,
    pub checkpoint: Checkpoint,
}

impl<'a> Output<'a> {
    pub fn check(
        path: &'a Path,
        leftovers: Leftovers,
        inputs: &Inputs,
        models: &[&Path],
        run: &Run,
    ) -> Result<Self> {
        let read: Vec<_> = inputs.paths().iter().cloned().chain(models.iter().map(PathBuf::from)).collect();
        let checkpoint =
            Checkpoint::beside_folder(&start(path, &read, leftovers.force)?, &read, leftovers, run)?;
        let sources = source_names(inputs.paths());
        Ok(Self { path, force: leftovers.force, read, sources, checkpoint })
    }

    /// Starts the folder.
    pub fn start(&self) -> Result<NewFolder> {
        start(self.path, &self.read, self.force)
    }

    /// Has `write` fill the folder, given the card that tells how the model was made.
    pub fn save(
        mut self,
        outcome: Outcome,
        weights: &[Weight],
        run: &Run,
        write: impl FnOnce(&NewFolder, Value) -> anlam_nn::Result<()>,
    ) -> Result<Pretrained> {
        let card = json!({"settings": outcome.settings, "sources": self.sources, "scores": outcome});
        run.guarded(|| fill(self.start()?, |folder| write(folder, card)))?;
        self.checkpoint.remove();
        Ok(Pretrained {
            model: self.path.display().to_string(),
            parameters: crate::encoders::parameters(weights),
            settings: outcome.settings.clone(),
            tokens_per_second: outcome.tokens_per_second,
            scores: outcome,
        })
    }
}

fn start(path: &Path, read: &[PathBuf], force: bool) -> Result<NewFolder> {
    Ok(NewFolder::create(path, &read.iter().map(AsRef::as_ref).collect::<Vec<_>>(), force, is_model_file)?)
}

pub(super) fn fill(folder: NewFolder, write: impl FnOnce(&NewFolder) -> anlam_nn::Result<()>) -> Result<()> {
    write(&folder)?;
    Ok(folder.commit()?)
}
