//! A training run whose text has been read: what each method is handed.

use std::path::PathBuf;

use anlam_io::{Checkpoint, Run};

use super::corpus::Corpus;
use super::schedule::{self, Learner, Plan};
use super::settings::Settings;
use crate::Result;

pub struct Session<'a> {
    pub settings: Settings,
    pub corpus: &'a Corpus,
    /// The running words of the text, rare ones included.
    pub tokens: u64,
    pub scratch: PathBuf,
    pub checkpoint: Checkpoint,
    /// The mean loss of each epoch, once fitted.
    pub losses: Vec<f64>,
    pub run: &'a Run,
}

impl Session<'_> {
    /// Trains `learner` to the end, from the checkpoint if the run is resumed.
    pub fn fit(&mut self, learner: &mut impl Learner) -> Result<()> {
        let Settings { epochs, seed, rate, .. } = self.settings;
        let plan = Plan { epochs, seed, rate, tokens: self.tokens };
        self.losses = schedule::train(learner, &plan, Some(&mut self.checkpoint), self.run)?;
        Ok(())
    }
}
