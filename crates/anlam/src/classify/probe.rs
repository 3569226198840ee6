//! Scores word vectors by the classifier that they make possible.

use std::path::PathBuf;

use anlam_classify::eval::{Split, Trial};
use anlam_classify::{ClassifierOptions, Dataset, Method, Trainer};
use anlam_eval::{ClassScorer, Score, without_extension};
use anlam_io::Run;
use anlam_vectors::Vectors;

use super::DatasetOptions;
use crate::Result;
use crate::eval::probe::{HELD_OUT, coverage};

/// Labelled texts to train a probe on, and to test it on.
pub(crate) struct TextProbe(Dataset);

impl TextProbe {
    /// Fails unless `file` holds labelled texts.
    pub fn read(file: &PathBuf, test: Option<&PathBuf>, encoding: Option<&str>, run: &Run) -> Result<Self> {
        let mut options = DatasetOptions::default();
        options.labelled.input.encoding = encoding.map(str::to_owned);
        Ok(Self(options.read(
            &[file].into_iter().chain(test).cloned().collect::<Vec<_>>(),
            &[],
            None,
            run,
        )?))
    }

    /// Whether its texts are more than the single tokens of a BIO file.
    pub fn has_phrases(&self) -> bool {
        2 * self.0.examples.iter().filter(|example| example.text.trim().contains(' ')).count()
            > self.0.examples.len()
    }

    /// The scores of one BiLSTM.
    pub fn score(&self, vectors: &Vectors, seed: u64, run: &Run) -> Result<Vec<Score>> {
        let Dataset { files, labels, examples } = &self.0;
        let mut split = match files.len() {
            1 => Split::folds(examples, HELD_OUT, Some(0), true)?.swap_remove(0),
            _ => Split::new("", examples, |_, example| example.file > 0),
        };
        split.drop_repeats();
        let trainer = Trainer::new(
            vectors.clone(),
            Default::default(),
            anlam_nn::BackendOptions::default().open()?,
            seed,
        );
        let options = ClassifierOptions { method: Method::Bilstm, ..ClassifierOptions::default() };
        let trial = Trial::run(&trainer.train(&split.train, labels, &options, None, run)?, &split.test)?;
        let words = split
            .test
            .iter()
            .flat_map(|example| anlam_text::tokens(&example.text).map(|token| token.text(&example.text)));
        let (task, coverage) = (without_extension(&files[files.len() - 1]), coverage(vectors, words));
        let score = |(metric, value): (&str, f64)| Score {
            task: task.to_owned(),
            conditions: vec!["label".into()],
            metric: metric.into(),
            items: split.test.len(),
            coverage,
            estimate: anlam_eval::Estimate { value: Some(value), ..Default::default() },
            ..Score::default()
        };
        Ok(ClassScorer::METRICS
            .into_iter()
            .zip(ClassScorer::plain(&trial.decisions, labels.len()))
            .map(score)
            .collect())
    }
}
