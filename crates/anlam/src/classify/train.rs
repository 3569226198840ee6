//! The `train classifier` job.

use std::path::{Path, PathBuf};

use anlam_classify::{Classifier, ClassifierOptions, Method, Repeats, Trainer};
use anlam_io::{Checkpoint, Destination, Leftovers, Run};
use anlam_vectors::documents::TermKind;
use anlam_vectors::source_name;

use super::DatasetOptions;
use crate::open::open_finite;
use crate::tagging::StopWordOptions;
use crate::{BUNDLED_VECTORS, Error, Result};

const LISTED_LABELS: usize = 20;

/// How classifiers learn.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct LearningOptions {
    /// The method and its settings.
    #[command(flatten)]
    pub classifier: ClassifierOptions,
    /// For linear and bilstm: the word vectors to read words with [default: the bundled ones]
    #[arg(long, value_name = "MODEL")]
    pub vectors: Option<PathBuf>,
    /// For neighbors: which words to leave out.
    #[command(flatten)]
    pub stop_words: StopWordOptions,
    /// How to run a network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Seeds every random choice.
    #[arg(skip)]
    pub seed: u64,
}

impl LearningOptions {
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.vectors.iter().chain(&self.stop_words.stop_words).cloned()
    }

    fn vectors(&self) -> &Path {
        self.vectors.as_deref().unwrap_or(Path::new(BUNDLED_VECTORS))
    }

    /// What trains a classifier with any of these `settings`.
    pub(super) fn trainer(
        &self,
        settings: &[&ClassifierOptions],
        encoding: Option<&str>,
        run: &Run,
    ) -> Result<Trainer> {
        let votes = |options: &&ClassifierOptions| options.method == Method::Neighbors;
        if self.vectors.is_some() && settings.iter().all(votes) {
            return Err(Error::Usage("--vectors does not apply to --method neighbors".into()));
        } else if self.stop_words.stop_words.is_some() && !settings.iter().any(votes) {
            return Err(Error::Usage("--stop-words applies only to --method neighbors".into()));
        }
        let lemmas =
            settings.iter().filter_map(|options| options.terms).find(|&kind| kind == TermKind::Lemmas);
        let terms = crate::documents::terms(lemmas.unwrap_or_default(), &self.stop_words, encoding, run)?;
        Ok(Trainer::new(open_finite(self.vectors(), run)?, terms, self.backend.open()?, self.seed))
    }
}

/// What to train a classifier on, how, and where to put it.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainClassifierOptions {
    /// Tables of texts and labels, fastText's __label__ lines, or a folder with a folder for each label
    #[arg(value_name = "FILE", default_value = "-")]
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
    learning.classifier.check()?;
    learning.stop_words.refuse_among(files)?;
    let paths: Vec<_> = options.dataset.paths(files)?.into_iter().chain(learning.paths()).collect();
    let output = Destination::model(&options.output, &paths, leftovers.force)?;
    let mut checkpoint = Checkpoint::beside(&output, &paths, *leftovers, run)?;
    let trainer =
        learning.trainer(&[&learning.classifier], options.dataset.labelled.input.encoding.as_deref(), run)?;
    let dataset = options.dataset.read(files, &[], None, run)?;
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
    let mut classifier =
        trainer.train(&examples, &dataset.labels, &learning.classifier, Some(&mut checkpoint), run)?;
    classifier.card.sources = dataset.files;
    if learning.classifier.method != Method::Neighbors {
        classifier.card.settings.insert("vectors".into(), source_name(learning.vectors()).into());
    }
    output.write(|file| classifier.write(file))?;
    checkpoint.remove();
    Ok(classifier)
}
