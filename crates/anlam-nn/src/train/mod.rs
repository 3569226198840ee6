//! The one training loop: AdamW with warm-up and decay, clipping, early stopping and checkpoints.

mod adamw;
mod batches;
mod state;

use anlam_io::{Checkpoint, Run, Unit};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Backend, Error, Gradients, Matrix, Pass, Result, Weight};
pub use batches::Example;
use state::State;

/// What a network is to learn.
pub trait Task: Sync {
    /// What the progress bar calls an epoch.
    const EPOCH: &'static str = "epoch";

    /// The network's weights. Those that do not learn are left alone.
    fn weights(&self) -> Vec<Weight>;

    /// The share of the learning rate that `weight` gets.
    fn rate_share(&self, _weight: &Weight) -> f32 {
        1.0
    }

    /// Told before an epoch starts or is resumed.
    fn begin_epoch(&self, _epoch: usize) {}

    /// The examples of one epoch, in any order.
    fn examples(&self, epoch: usize) -> Vec<Example>;

    /// The summed loss of some examples, and the number of things that it is summed over.
    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> Result<(Matrix, usize)>;

    /// The score on held-out data, if there is any. Higher is better.
    fn dev_score(&self) -> Result<Option<f64>> {
        Ok(None)
    }
}

/// How long and how fast to learn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Schedule {
    /// Passes over the examples.
    pub epochs: usize,
    /// About how many rows make one step.
    pub batch: usize,
    /// The peak learning rate, which then falls linearly to zero.
    pub rate: f32,
    /// The share of the run in which the rate rises to its peak.
    pub warmup: f32,
    /// AdamW's decay, which biases and norms are spared.
    pub weight_decay: f32,
    /// The length that a longer gradient is cut to.
    pub clip: f32,
    /// The epochs without a better dev score after which training stops.
    pub patience: usize,
    /// A second stage, if there is one. Training does not stop early before it.
    pub restart: Option<Restart>,
    /// Decides the order of the examples, and dropout.
    pub seed: u64,
}

/// Where the learning rate warms up and decays a second time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Restart {
    /// The first epoch of the second stage.
    pub epoch: usize,
    /// Its peak rate, as a share of the first stage's.
    pub rate_share: f32,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            epochs: 10,
            batch: 512,
            rate: 1e-3,
            warmup: 0.05,
            weight_decay: 0.01,
            clip: 1.0,
            patience: 10,
            restart: None,
            seed: 1,
        }
    }
}

impl Schedule {
    /// The rate when a share `done` of `epoch` is over.
    fn rate_at(&self, epoch: usize, done: f32) -> f32 {
        let (stage, share) = match self.restart {
            Some(restart) if epoch >= restart.epoch => (restart.epoch..self.epochs, restart.rate_share),
            restart => (0..restart.map_or(self.epochs, |restart| restart.epoch), 1.0),
        };
        let done = ((epoch - stage.start) as f32 + done) / stage.len() as f32;
        share * self.rate * (done / self.warmup).min((1.0 - done) / (1.0 - self.warmup))
    }

    /// Whether to stop when `epochs` are over, of which the last `since_best` were no better.
    fn stops(&self, epochs: usize, since_best: usize) -> bool {
        let in_last_stage = epochs.saturating_sub(self.restart.map_or(0, |restart| restart.epoch));
        epochs == self.epochs || since_best.min(in_last_stage) >= self.patience.max(1)
    }
}

/// How one epoch went.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// The mean training loss.
    pub loss: f64,
    /// The dev score at its end.
    pub dev_score: Option<f64>,
}

/// Trains `task`, and leaves it with the weights of its best epoch if it has a dev score.
pub fn train(
    task: &impl Task,
    backend: &Backend,
    schedule: &Schedule,
    mut checkpoint: Option<&mut Checkpoint>,
    run: &Run,
) -> Result<Vec<Epoch>> {
    let mut state = State::new(task);
    if let Some(checkpoint) = &checkpoint {
        state.restore(checkpoint)?;
    }
    let outcome = run.guarded(|| fit(task, backend, schedule, &mut state, checkpoint.as_deref_mut(), run));
    if let (Err(Error::Diverged { .. }), Some(checkpoint)) = (&outcome, checkpoint) {
        checkpoint.remove();
    }
    outcome.and_then(|()| state.finish())
}

fn fit<T: Task>(
    task: &T,
    backend: &Backend,
    schedule: &Schedule,
    state: &mut State,
    mut checkpoint: Option<&mut Checkpoint>,
    run: &Run,
) -> Result<()> {
    let mut pause = |state: &State| -> Result<()> {
        let Some(checkpoint) = checkpoint.as_deref_mut() else { return Ok(run.check()?) };
        state.save(checkpoint)?;
        Ok(checkpoint.stop_if_cancelled(run)?)
    };
    let rows = |examples: &[Example]| examples.iter().map(|example| example.rows as u64).sum::<u64>();
    let first = state.position.epochs.len();
    let total = (schedule.epochs.saturating_sub(first) as u64).saturating_mul(rows(&task.examples(first)));
    let progress = run.progress("training", Some(total), Unit::Items("tokens"));
    for epoch in first..schedule.epochs {
        task.begin_epoch(epoch);
        let batches = batches::draw(task.examples(epoch), schedule.batch, mix(schedule.seed, epoch));
        progress.advance(batches.iter().take(state.position.batch).map(|batch| rows(batch)).sum());
        for (index, batch) in batches.iter().enumerate().skip(state.position.batch) {
            if run.check().is_err() {
                pause(state)?;
            }
            let seed = mix(mix(schedule.seed, epoch), index);
            let Sums { gradients, loss, count } = backpropagate(task, backend, batch, seed)?;
            let rate = schedule.rate_at(epoch, (index as f32 + 0.5) / batches.len() as f32);
            let is_finite = state.optimizer.step(gradients, count, schedule, rate)?;
            if !is_finite || !loss.is_finite() {
                return Err(Error::Diverged { rate: schedule.rate });
            }
            state.position.count_batch(loss, count);
            progress.advance(rows(batch));
            progress.describe(|| state.position.describe(T::EPOCH, schedule.epochs));
        }
        if schedule.stops(epoch + 1, state.end_epoch(task.dev_score()?)) {
            break;
        }
        pause(state)?;
    }
    Ok(())
}

#[derive(Default)]
struct Sums<G> {
    gradients: G,
    loss: f64,
    count: usize,
}

/// Gives each worker a part of the batch, which it takes a chunk at a time.
fn backpropagate(
    task: &impl Task,
    backend: &Backend,
    batch: &[Example],
    seed: u64,
) -> Result<Sums<Vec<Gradients>>> {
    let work = |(index, part): (usize, &[Example])| -> Result<Sums<Gradients>> {
        let mut sums = Sums::<Gradients>::default();
        let chunks = batches::rows_of(part).div_ceil(2 * backend.chunk_rows());
        for (number, chunk) in batches::split(part, chunks).into_iter().enumerate() {
            let mut pass = Pass::training(backend, mix(mix(seed, index), number));
            let (loss, count) = task.loss(&mut pass, chunk)?;
            pass.backward(&loss, &mut sums.gradients)?;
            sums.loss += loss.to_floats()?.iter().copied().map(f64::from).sum::<f64>();
            sums.count += count;
        }
        Ok(sums)
    };
    let parts: Vec<_> = batches::split(batch, backend.workers())
        .into_par_iter()
        .enumerate()
        .map(work)
        .collect::<Result<_>>()?;
    let (loss, count) = (parts.iter().map(|part| part.loss).sum(), parts.iter().map(|part| part.count).sum());
    Ok(Sums { gradients: parts.into_iter().map(|part| part.gradients).collect(), loss, count })
}

/// A seed of its own for each `index`.
pub fn mix(seed: u64, index: usize) -> u64 {
    (seed ^ seed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(index as u64 + 1)
}

#[cfg(test)]
mod tests;
