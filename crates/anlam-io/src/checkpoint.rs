//! The state of an unfinished training run, kept beside its output.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Destination, Error, ModelFile, ModelWriter, NewFolder, Result, Run};

const KIND: &str = "checkpoint";

/// What to do about a model or a checkpoint that an earlier run left.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Leftovers {
    /// Replace an existing model or checkpoint
    #[arg(long)]
    pub force: bool,
    /// Go on from the checkpoint that an interrupted run left beside the output
    #[arg(long)]
    pub resume: bool,
}

/// What makes two runs the same run.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Identity {
    settings: Map<String, Value>,
    corpus: u64,
}

#[derive(Serialize, Deserialize)]
struct Header<P> {
    #[serde(flatten)]
    identity: Identity,
    position: P,
}

/// The place of one run's checkpoint.
pub struct Checkpoint {
    destination: Destination,
    resumes: bool,
    identity: Identity,
    /// The last save, still being flushed while training goes on.
    flushing: Option<JoinHandle<Result<()>>>,
}

impl Checkpoint {
    /// The checkpoint of the model `output`. One that is already there must be resumed or forced away.
    pub fn beside(output: &Destination, inputs: &[PathBuf], leftovers: Leftovers, run: &Run) -> Result<Self> {
        let name = Path::new(output.path().file_name().unwrap_or_default()).with_added_extension(KIND);
        Self::at(&output.scratch_folder().join(name), inputs, leftovers, run)
    }

    /// As [`Self::beside`], for a model that is a folder.
    pub fn beside_folder(
        output: &NewFolder,
        inputs: &[PathBuf],
        leftovers: Leftovers,
        run: &Run,
    ) -> Result<Self> {
        Self::at(&output.target().with_added_extension(KIND), inputs, leftovers, run)
    }

    fn at(path: &Path, inputs: &[PathBuf], leftovers: Leftovers, run: &Run) -> Result<Self> {
        let destination = Destination::file(path, inputs)?;
        let exists = destination.path().exists();
        if exists && !leftovers.resume && !leftovers.force {
            return Err(Error::CheckpointExists(destination.path().to_owned()));
        }
        if leftovers.resume && !exists {
            run.note("there is no checkpoint to resume, so training starts from the beginning");
        }
        Ok(Self {
            destination,
            resumes: leftovers.resume && exists,
            identity: Identity::default(),
            flushing: None,
        })
    }

    /// Ties it to a run with these `settings`, on the data with this fingerprint.
    pub fn identify(&mut self, settings: Map<String, Value>, corpus: u64) {
        self.identity = Identity { settings, corpus };
    }

    /// Where it lies.
    pub fn path(&self) -> &Path {
        self.destination.path()
    }

    /// The folder that it lies in, where a run's other large files can wait too.
    pub fn folder(&self) -> &Path {
        crate::output::folder_of(self.path())
    }

    /// The saved position and tensors, if the run is resumed. Fails if they belong to another run.
    pub fn restore<P: DeserializeOwned>(&self) -> Result<Option<(P, ModelFile)>> {
        if !self.resumes {
            return Ok(None);
        }
        let file = ModelFile::open(self.path())?;
        let Header::<Value> { identity: saved, position } = file.header(KIND)?;
        let changed = |what: String| Err(Error::CannotResume { path: self.path().to_owned(), what });
        let both = [&saved.settings, &self.identity.settings];
        if let Some(name) =
            both.iter().flat_map(|all| all.keys()).find(|&name| both[0].get(name) != both[1].get(name))
        {
            let [was, is] = both.map(|settings| settings.get(name).unwrap_or(&Value::Null));
            return changed(format!("the setting {name} changed from {was} to {is}"));
        }
        if saved.corpus != self.identity.corpus {
            return changed("the corpus changed".into());
        }
        Ok(Some((P::deserialize(position).map_err(|error| file.damaged(error))?, file)))
    }

    /// Replaces the checkpoint. It reaches the disk in the background.
    pub fn save(&mut self, position: &impl Serialize, tensors: ModelWriter) -> Result<()> {
        self.wait()?;
        let (header, mut file) =
            (Header { identity: self.identity.clone(), position }, self.destination.create()?);
        tensors.write(KIND, &header, &mut file).map_err(Error::writing(self.path()))?;
        self.flushing = Some(std::thread::spawn(move || file.commit()));
        Ok(())
    }

    /// After a save, fails if the run was asked to stop, and tells the user how to go on.
    pub fn stop_if_cancelled(&mut self, run: &Run) -> Result<()> {
        if run.check().is_err() {
            self.wait()?;
            run.note(format_args!("saved {}; add --resume to go on from there", self.path().display()));
        }
        run.check()
    }

    fn wait(&mut self) -> Result<()> {
        let flushed = self.flushing.take().map_or(Ok(Ok(())), JoinHandle::join);
        flushed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Deletes the checkpoint, once nothing can come of it any more.
    pub fn remove(&mut self) {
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
