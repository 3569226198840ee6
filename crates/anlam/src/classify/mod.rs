//! Jobs for classifiers: training, classifying and scoring.

mod evaluate;
mod learning;
mod llm;
mod open;
mod output;
mod predict;
mod probe;
mod train;

use std::path::PathBuf;

use anlam_classify::{Dataset, LabelMap};
use anlam_io::Run;
use anlam_io::input::{Inputs, LabelledOptions, name_of, read_labelled};
use anlam_vectors::source_name;

use crate::Result;
pub use anlam_classify::{ClassifierOptions, Method, Prediction, Reason, Targets};
pub use evaluate::{EvalClassifierOptions, eval_classifier};
pub use learning::LearningOptions;
pub use llm::{Language, LlmError, LlmOptions, Usage};
pub use open::{
    BUNDLED_OFFENSIVE, SENTIMENT, convert_classifier, foreign_classifier, is_classifier, open_classifier,
};
pub use output::{TAKEN_PREFIX, explanation};
pub use predict::{ClassifyOptions, classify};
pub(crate) use probe::TextProbe;
pub use train::{TrainClassifierOptions, train_classifier};

/// The usual names of the three sentiments, in lower-case ASCII.
pub(crate) const POSITIVE: &str = "olumlu pozitif positive";
pub(crate) const NEUTRAL: &str = "notr tarafsiz neutral";
pub(crate) const NEGATIVE: &str = "olumsuz negatif negative";

/// How to read labelled texts.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DatasetOptions {
    /// How to find the texts and the labels.
    #[command(flatten)]
    pub labelled: LabelledOptions,
    /// A table of labels and their new names, perhaps after a file's name; one renamed - is dropped
    #[arg(long, value_name = "FILE")]
    pub label_map: Option<PathBuf>,
}

impl DatasetOptions {
    /// Every file that reading `files` opens.
    fn paths(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        Ok(Inputs::resolve(files)?.paths().iter().chain(&self.label_map).cloned().collect())
    }

    /// The texts of `files`, with the `known` labels first.
    fn read(
        &self,
        files: &[PathBuf],
        known: &[String],
        fold_column: Option<&str>,
        run: &Run,
    ) -> Result<Dataset> {
        let encoding = self.labelled.input.encoding.as_deref();
        let map = self
            .label_map
            .as_ref()
            .map(|path| LabelMap::read(path, encoding))
            .transpose()?
            .unwrap_or_default();
        let read =
            |path: &PathBuf| Ok((source_name(path), read_labelled(path, &self.labelled, fold_column, run)?));
        let dataset = Dataset::new(files.iter().map(read).collect::<Result<_>>()?, known, &map, run)?;
        match (0..files.len()).find(|&file| dataset.examples.iter().all(|example| example.file != file)) {
            Some(empty) => {
                Err(anlam_io::Error::content(name_of(&files[empty]), "it has no text with a label").into())
            }
            None => Ok(dataset),
        }
    }
}
