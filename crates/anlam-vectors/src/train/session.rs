//! A training run whose text has been read: what each method is handed.

use std::path::PathBuf;

use anlam_io::{Checkpoint, Destination, Run};

use super::corpus::Corpus;
use super::schedule::{self, Learner, Plan};
use super::settings::Settings;
use crate::{Card, Error, Result, Vectors};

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

    /// Saves what a method has `trained` under `card`, and removes the checkpoint once nothing can come of it.
    pub fn finish(
        mut self,
        trained: Result<Vectors>,
        mut card: Card,
        output: &Destination,
    ) -> Result<Vectors> {
        let diverged = Error::Diverged { rate: self.settings.rate };
        let mut vectors =
            match trained.and_then(|vectors| vectors.check_finite().map(|()| vectors).or(Err(diverged))) {
                Err(error @ Error::Diverged { .. }) => {
                    self.checkpoint.remove();
                    return Err(error);
                }
                trained => trained?,
            };
        card.scores
            .extend([("tokens".to_owned(), self.tokens.into()), ("loss".to_owned(), self.losses.into())]);
        vectors.card = card;
        vectors.save(output)?;
        self.checkpoint.remove();
        Ok(vectors)
    }
}
