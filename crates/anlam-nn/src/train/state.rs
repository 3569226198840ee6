//! All that a run must remember to go on exactly where it stopped.

use anlam_io::{Checkpoint, ModelWriter};
use serde::{Deserialize, Serialize};

use super::adamw::{AdamW, Learner};
use super::{Epoch, Task};
use crate::{Matrix, Result, Weight};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Position {
    /// Those that are over.
    pub epochs: Vec<Epoch>,
    /// The batches of this epoch that are over, their summed loss, and what that is summed over.
    pub batch: usize,
    loss: f64,
    count: usize,
}

impl Position {
    pub fn count_batch(&mut self, loss: f64, count: usize) {
        (self.batch, self.loss, self.count) = (self.batch + 1, self.loss + loss, self.count + count);
    }

    fn mean_loss(&self) -> f64 {
        self.loss / self.count.max(1) as f64
    }

    pub fn describe(&self, unit: &str, epochs: usize) -> String {
        let dev_score = self.epochs.last().and_then(|epoch| epoch.dev_score);
        let dev_score = dev_score.map(|score| format!("  dev {score:.4}")).unwrap_or_default();
        format!("{unit} {}/{epochs}  loss {:.4}{dev_score}", self.epochs.len() + 1, self.mean_loss())
    }
}

pub(super) struct State {
    pub position: Position,
    pub optimizer: AdamW,
    /// Each learner's values after the epoch with the best dev score; empty without one.
    best: Vec<Matrix>,
}

impl State {
    pub fn new(task: &impl Task) -> Self {
        let learner = |weight: Weight| Learner::new(weight.clone(), task.rate_share(&weight));
        let learners = task.weights().into_iter().filter(Weight::learns).map(learner).collect();
        Self { position: Position::default(), optimizer: AdamW { learners, steps: 0 }, best: Vec::new() }
    }

    /// Closes an epoch, and returns how many have passed since the best.
    pub fn end_epoch(&mut self, dev_score: Option<f64>) -> usize {
        let loss = self.position.mean_loss();
        let mut epochs = std::mem::take(&mut self.position).epochs;
        epochs.push(Epoch { loss, dev_score });
        let best = epochs.iter().filter_map(|epoch| epoch.dev_score).reduce(f64::max);
        let since_best = epochs.iter().rev().position(|epoch| epoch.dev_score == best).unwrap_or(0);
        if since_best == 0 && best.is_some() {
            self.best = self.optimizer.learners.iter().map(|learner| learner.weight.matrix()).collect();
        }
        self.position.epochs = epochs;
        since_best
    }

    pub fn finish(self) -> Result<Vec<Epoch>> {
        for (learner, best) in self.optimizer.learners.iter().zip(self.best) {
            learner.weight.update(|_| Ok(best))?;
        }
        Ok(self.position.epochs)
    }

    pub fn save(&self, checkpoint: &mut Checkpoint) -> Result<()> {
        let mut tensors = Vec::new();
        for (index, Learner { weight, moments: [first, second], .. }) in
            self.optimizer.learners.iter().enumerate()
        {
            let values = weight.matrix();
            let all = [
                ("values", Some(&values)),
                ("first", Some(first)),
                ("second", Some(second)),
                ("best", self.best.get(index)),
            ];
            for (role, matrix) in all {
                tensors.extend(
                    matrix
                        .map(Matrix::to_floats)
                        .transpose()?
                        .map(|floats| (format!("{role}.{}", weight.name()), floats)),
                );
            }
        }
        let mut writer = ModelWriter::default();
        tensors.iter().for_each(|(name, values)| writer.array(name, values));
        Ok(checkpoint.save(&(&self.position, self.optimizer.steps), writer)?)
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let Some((saved, file)) = checkpoint.restore()? else { return Ok(()) };
        (self.position, self.optimizer.steps) = saved;
        for Learner { weight, moments, .. } in &mut self.optimizer.learners {
            let (name, like) = (|role: &str| format!("{role}.{}", weight.name()), weight.matrix());
            let read = |role: &str| -> Result<Matrix> {
                let values = file.tensor::<f32>(&name(role))?;
                if values.len() != like.rows() * like.columns() {
                    return Err(file.damaged(format!("{} has the wrong size", name(role))).into());
                }
                Ok(Matrix::new(values, like.columns()))
            };
            *moments = [read("first")?, read("second")?];
            let values = read("values")?;
            weight.update(|_| Ok(values))?;
            self.best.extend(file.shape(&name("best")).map(|_| read("best")).transpose()?);
        }
        Ok(())
    }
}
