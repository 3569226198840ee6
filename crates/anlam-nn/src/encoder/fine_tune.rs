//! Teaching an encoder's head, and whatever else of it learns, to label texts or tokens.

use super::{Batch, Encoder, Purpose, Window};
use crate::ops::{Choice, cross_entropy};
use crate::train::{Example, Task};
use crate::{Backend, Matrix, Pass, Result, Weight, map_chunks};

/// A sequence and its right answers.
#[derive(Debug, Clone)]
pub struct Labelled {
    /// The sequence.
    pub window: Window,
    /// One label if the head is for texts; otherwise one for each token, with `None` where it does not count.
    pub labels: Vec<Option<usize>>,
}

/// A task for [`crate::train::train`]. Its dev score is the accuracy.
pub struct FineTuning<'a> {
    /// An encoder with a head.
    pub encoder: &'a Encoder,
    /// Where the dev sequences run.
    pub backend: &'a Backend,
    /// What to learn from.
    pub train: &'a [Labelled],
    /// What to stop by; it may be empty.
    pub dev: &'a [Labelled],
}

impl FineTuning<'_> {
    fn choices<'a>(
        &self,
        pass: &mut Pass,
        items: impl Iterator<Item = &'a Labelled> + Clone,
    ) -> Result<(Matrix, Vec<Choice>)> {
        let batch: Batch = items.clone().map(|item| &item.window).collect();
        let states = self.encoder.last_states(pass, &batch)?;
        let scores = self.encoder.scores(pass, states, &batch.spans)?;
        let labels: Vec<_> = items.flat_map(|item| &item.labels).collect();
        let rows =
            if self.encoder.purpose() == Purpose::Texts { batch.spans.count() } else { batch.ids.len() };
        assert_eq!(labels.len(), rows, "a label for each text or for each token");
        let choices = labels
            .into_iter()
            .enumerate()
            .filter_map(|(row, &label)| Some(Choice::row(&scores, row, label?)))
            .collect();
        Ok((scores, choices))
    }
}

impl Task for FineTuning<'_> {
    fn weights(&self) -> Vec<Weight> {
        self.encoder.weights().to_vec()
    }

    fn examples(&self, _epoch: usize) -> Vec<Example> {
        self.train
            .iter()
            .enumerate()
            .map(|(index, item)| Example { index, rows: item.window.ids.len() })
            .collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> Result<(Matrix, usize)> {
        let (scores, choices) =
            self.choices(pass, examples.iter().map(|example| &self.train[example.index]))?;
        Ok((cross_entropy(pass, &scores, &choices, 0.0)?, choices.len()))
    }

    fn dev_score(&self) -> Result<Option<f64>> {
        let verdicts =
            map_chunks(self.backend, self.dev.iter().map(|item| item.window.ids.len()), |pass, chunk| {
                let (scores, choices) = self.choices(pass, self.dev[chunk].iter())?;
                let scores = scores.to_floats()?;
                Ok(choices
                    .into_iter()
                    .map(|choice| anlam_kernels::math::best(&scores[choice.scores]) == choice.answer)
                    .collect::<Vec<_>>())
            })?;
        let verdicts = verdicts.concat();
        Ok((!verdicts.is_empty())
            .then(|| verdicts.iter().filter(|&&is_right| is_right).count() as f64 / verdicts.len() as f64))
    }
}
