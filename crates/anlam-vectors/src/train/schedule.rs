//! The one training loop: epochs of shuffled tasks on every thread, with progress and checkpoints.

use std::ops::{AddAssign, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use anlam_io::{Checkpoint, Progress, Run, Unit};
use anlam_kernels::SharedMatrix;
use serde::{Deserialize, Serialize};

use super::sampling::Random;
use crate::{Error, Result};

/// An epoch whose loss is this many times an untrained model's has diverged.
const DIVERGED: f64 = 2.0;

/// Sums over some predictions, in f64 so that a long run does not stall.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Loss {
    pub total: f64,
    /// What `total` would be if every vector were zero.
    pub untrained: f64,
    pub predictions: f64,
}

impl Loss {
    /// Adds the logistic loss of a `score` whose `label` is 0 or 1.
    pub fn add_logistic(&mut self, score: f32, label: f32, weight: f64) {
        let wrongness = score * (1.0 - 2.0 * label);
        self.total += weight * f64::from(wrongness.max(0.0) + (-wrongness.abs()).exp().ln_1p());
        self.untrained += weight * std::f64::consts::LN_2;
    }

    fn mean(self) -> f64 {
        self.total / self.predictions.max(f64::MIN_POSITIVE)
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.untrained += other.untrained;
        self.predictions += other.predictions;
    }
}

/// One piece of an epoch.
pub struct Task {
    /// Which piece of the data, from 0.
    pub index: u64,
    /// Which thread of the pool runs it.
    pub thread: usize,
    /// The share of all training that is done when it starts and when it ends.
    pub progress: Range<f32>,
    pub random: Random,
}

/// A method that the loop can drive. Everything that it learns lies in its matrices.
pub trait Learner: Sync {
    /// The number of tasks in an epoch.
    fn tasks(&self) -> u64;
    fn learn(&self, task: Task) -> Result<Loss>;
    fn matrices(&mut self) -> Vec<&mut SharedMatrix>;
}

/// How far training has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// The mean loss of each finished epoch.
    pub losses: Vec<f64>,
    /// The tasks done in the current epoch, and their loss.
    tasks_done: u64,
    loss: Loss,
}

/// How long to train.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub epochs: usize,
    pub seed: u64,
    /// For messages: the first learning rate, and the running words of an epoch.
    pub rate: f64,
    pub tokens: u64,
}

/// Trains to the end, from the checkpoint if the run is resumed, and returns each epoch's mean loss.
pub fn train(
    learner: &mut impl Learner,
    plan: &Plan,
    checkpoint: Option<&mut Checkpoint>,
    run: &Run,
) -> Result<Vec<f64>> {
    let saved =
        checkpoint.as_deref().map(|checkpoint| super::checkpoint::restore(checkpoint, learner.matrices()));
    let position = saved.transpose()?.unwrap_or_default();
    run.guarded(|| train_from(learner, position, plan, checkpoint, run))
}

fn train_from(
    learner: &mut impl Learner,
    mut position: Position,
    plan: &Plan,
    mut checkpoint: Option<&mut Checkpoint>,
    run: &Run,
) -> Result<Vec<f64>> {
    let tasks = learner.tasks();
    let tasks_left = (plan.epochs.saturating_sub(position.losses.len()) as u64 * tasks)
        .saturating_sub(position.tasks_done);
    let tokens_per_task = plan.tokens.div_ceil(tasks);
    let bar =
        run.progress("training", Some(tasks_left.saturating_mul(tokens_per_task)), Unit::Items("words"));
    while position.losses.len() < plan.epochs {
        Epoch { plan, number: position.losses.len(), tokens_per_task, bar: &bar, run }
            .train(learner, &mut position)?;
        let loss = position.loss;
        if !loss.total.is_finite() || (position.tasks_done == tasks && loss.total > DIVERGED * loss.untrained)
        {
            return Err(Error::Diverged { rate: plan.rate });
        }
        if position.tasks_done == tasks {
            position.losses.push(loss.mean());
            position = Position { losses: position.losses, ..Position::default() };
        }
        if position.losses.len() < plan.epochs {
            if let Some(checkpoint) = &mut checkpoint {
                super::checkpoint::save(checkpoint, &position, learner.matrices())?;
                checkpoint.stop_if_cancelled(run)?;
            }
            run.check()?;
        }
    }
    Ok(position.losses)
}

struct Epoch<'a> {
    plan: &'a Plan,
    number: usize,
    tokens_per_task: u64,
    bar: &'a Progress,
    run: &'a Run,
}

impl Epoch<'_> {
    /// Runs the epoch's remaining tasks, or stops early on a cancel, a failure or a NaN.
    fn train(&self, learner: &impl Learner, position: &mut Position) -> Result<()> {
        let (tasks, epoch, Plan { seed, epochs, .. }) = (learner.tasks(), self.number as u64, *self.plan);
        let order = Shuffle::new(tasks, &mut Random::new(&[seed, epoch]));
        let share = |step| ((epoch * tasks + step) as f64 / (epochs as f64 * tasks as f64)) as f32;
        let (next, stop) = (AtomicU64::new(position.tasks_done), AtomicBool::new(false));
        let sum = Mutex::new(&mut position.loss);
        let work = |thread: rayon::BroadcastContext| {
            while !stop.load(Ordering::Relaxed) && self.run.check().is_ok() {
                let step = next.fetch_add(1, Ordering::Relaxed);
                if step >= tasks {
                    break;
                }
                let random = Random::new(&[seed, epoch, step]);
                let loss = learner.learn(Task {
                    index: order.at(step),
                    thread: thread.index(),
                    progress: share(step)..share(step + 1),
                    random,
                });
                stop.fetch_or(!loss.as_ref().is_ok_and(|loss| loss.total.is_finite()), Ordering::Relaxed);
                let mut sum = sum.lock().unwrap_or_else(PoisonError::into_inner);
                **sum += loss?;
                self.bar.advance(self.tokens_per_task);
                self.bar.describe(|| format!("epoch {}/{epochs}  loss {:.4}", epoch + 1, sum.mean()));
            }
            Ok(())
        };
        rayon::broadcast(work).into_iter().collect::<Result<()>>()?;
        position.tasks_done = next.into_inner().min(tasks);
        Ok(())
    }
}

/// A permutation of `0..length` that needs no memory and puts neighbours far apart, so that a corpus
/// of one genre after another trains as if it were mixed.
struct Shuffle {
    length: u64,
    stride: u64,
    offset: u64,
}

impl Shuffle {
    fn new(length: u64, random: &mut Random) -> Self {
        fn gcd(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let golden = (length as f64 * 0.618_033_988_75) as u64;
        let stride = (golden..).find(|&stride| gcd(stride, length) == 1).unwrap_or(1);
        Self { length, stride, offset: random.bits().into() }
    }

    fn at(&self, step: u64) -> u64 {
        ((u128::from(step) * u128::from(self.stride) + u128::from(self.offset)) % u128::from(self.length))
            as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_visits_every_task_once() {
        for length in 1..100 {
            let order = Shuffle::new(length, &mut Random::new(&[length]));
            let mut visited: Vec<u64> = (0..length).map(|step| order.at(step)).collect();
            visited.sort_unstable();
            assert!(visited.into_iter().eq(0..length));
        }
    }
}
