//! Scores word vectors by the tagger that they make possible.

use std::path::PathBuf;

use anlam_eval::Score;
use anlam_io::Run;
use anlam_tag::eval::evaluate;
use anlam_tag::train::{Training, TrainingOptions};
use anlam_tag::{Companions, Method, Sentence};
use anlam_vectors::Vectors;

use super::evaluate::task_name;
use super::train::read_all;
use crate::Result;
use crate::eval::probe::{HELD_OUT, coverage};

/// Sentences to train a probe on, and to test it on.
pub(crate) struct WordProbe {
    name: String,
    train: Vec<Sentence>,
    test: Vec<Sentence>,
}

impl WordProbe {
    pub fn read(file: &PathBuf, test: Option<&PathBuf>, encoding: Option<&str>) -> Result<Self> {
        let (mut train, name) =
            (read_all([file], &mut Default::default(), encoding)?, task_name(test.unwrap_or(file)));
        let mut places = 1..;
        let test = match test {
            Some(test) => read_all([test], &mut Default::default(), encoding)?,
            None => train
                .extract_if(.., |_| places.next().is_some_and(|place: usize| place.is_multiple_of(HELD_OUT)))
                .collect(),
        };
        if test.is_empty() {
            return Err(anlam_io::Error::content(
                file,
                format!("a probe needs at least {HELD_OUT} sentences"),
            )
            .into());
        }
        Ok(Self { name, train, test })
    }

    /// The accuracy on parts of speech, or the span F1 on entities, of one BiLSTM.
    pub fn score(&self, vectors: &Vectors, seed: u64, run: &Run) -> Result<Vec<Score>> {
        let training = Training {
            treebanks: vec![self.train.clone()],
            dev: &[],
            options: &TrainingOptions { method: Method::Bilstm, seed, ..TrainingOptions::default() },
            companions: Companions { vectors: vectors.clone(), restorer: None },
            encoder: None,
            backend: anlam_nn::BackendOptions::default().open()?,
        };
        let mut scores = evaluate(&training.run(None, run)?, &self.test, false, seed)?.scores;
        scores
            .retain(|score| score.category.is_none() && ["upos", "span f1"].contains(&score.metric.as_str()));
        let coverage =
            coverage(vectors, self.test.iter().flat_map(Sentence::words).map(|word| &word.form[..]));
        let named = |score: Score| Score {
            task: self.name.clone(),
            conditions: vec![score.task.clone()],
            coverage,
            ..score
        };
        Ok(scores.into_iter().map(named).collect())
    }
}
