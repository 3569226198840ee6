//! The `train classifier` job.

use std::path::PathBuf;

use anlam_classify::{Classifier, Repeats};
use anlam_io::{Checkpoint, Destination, Leftovers, Run};

use super::{DatasetOptions, LearningOptions};
use crate::Result;
use crate::model_parts::refuse_model_part;

const LISTED_LABELS: usize = 20;

/// What to train a classifier on, how, and where to put it.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainClassifierOptions {
    /// Tables of texts and labels, fastText's __label__ lines, or a folder with a folder for each label [default: standard input]
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub files: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// How to learn.
    #[command(flatten)]
    pub learning: LearningOptions,
    /// How to read the files.
    #[command(flatten)]
    pub dataset: DatasetOptions,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
}

/// Trains a classifier, saves it and returns it.
pub fn train_classifier(options: &TrainClassifierOptions, run: &Run) -> Result<Classifier> {
    let TrainClassifierOptions { files, learning, leftovers, .. } = options;
    let (_, settings) = learning.settings(&[])?.remove(0);
    let paths: Vec<_> = options.dataset.paths(files)?.into_iter().chain(learning.paths()).collect();
    refuse_model_part(&options.output)?;
    let output = Destination::model(&options.output, &paths, leftovers.force)?;
    let mut checkpoint = Checkpoint::beside(&output, &paths, *leftovers, run)?;
    let trainer = learning.trainer(&[&settings], options.dataset.labelled.input.encoding.as_deref(), run)?;
    let mut dataset = options.dataset.read(files, &[], None, run)?;
    learning.drop_seen(&trainer, &mut dataset, run)?;
    let counted = |(class, label)| {
        format!("{label} {}", dataset.examples.iter().filter(|example| example.class == class).count())
    };
    let listed: Vec<_> = dataset.labels.iter().enumerate().take(LISTED_LABELS).map(counted).collect();
    run.note(format_args!(
        "texts by label: {}{}",
        listed.join(", "),
        if listed.len() < dataset.labels.len() { ", ..." } else { "" }
    ));
    let Repeats { count, conflicts } = Repeats::among(&dataset.examples);
    if count > 0 {
        run.note(format_args!(
            "texts that repeat an earlier one: {count}; texts with conflicting labels: {}",
            conflicts.len()
        ));
    }
    let examples: Vec<_> = dataset.examples.iter().collect();
    let mut classifier = trainer.train(&examples, &dataset.labels, &settings, Some(&mut checkpoint), run)?;
    classifier.card.sources = dataset.files;
    learning.describe(&settings, &mut classifier.card.settings);
    output.write(|file| classifier.write(file))?;
    checkpoint.remove();
    Ok(classifier)
}
