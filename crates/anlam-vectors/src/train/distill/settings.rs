//! What a user can ask of distilling, and each method's defaults.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::train::settings::{Method, Settings, TrainingOptions, within};
use crate::{Error, Result};

/// A way to get word vectors out of an encoder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DistillMethod {
    /// The encoder's vector for each word alone
    Isolated,
    /// The mean of its vectors for a word, over the word's contexts
    Averaged,
    /// Learn to predict each word from the encoder's vector for its sentence
    #[default]
    X2static,
    /// The turkish method of `train vectors`, joined with what the encoder made of each stem
    Turkish,
}

/// The rows that add up to a word in X2Static.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum WordParts {
    /// Its stem and its suffixes
    #[default]
    Affixes,
    /// Its character n-grams, as in fastText
    Ngrams,
    /// A row of its own and no other, as Gupta and Jaggi have it
    None,
}

/// The choices for distilling. What is left out takes the method's default.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DistillingOptions {
    /// How to get the vectors
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: DistillMethod,
    /// Split the text on white space and keep its case, instead of tokenizing and lower-casing it
    #[arg(long)]
    pub pretokenized: bool,
    /// Numbers in a vector, which are the encoder's main directions [default: as many as it has; turkish: 300]
    #[arg(long, value_name = "N")]
    pub dim: Option<usize>,
    /// Leave out words seen fewer times [default: by corpus size]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,
    /// Even out the variances of the encoder's directions, from 0 (not at all) to 1 [default: 1 for sentences, else 0]
    #[arg(long, value_name = "X")]
    pub whitening: Option<f64>,
    /// isolated and averaged: leave the encoder's vectors as they are, with their mean in
    #[arg(long, conflicts_with_all = ["dim", "whitening"])]
    pub no_center: bool,
    /// x2static: the rows that add up to a word [default: affixes]
    #[arg(long, value_enum, ignore_case = true, value_name = "KIND")]
    pub subwords: Option<WordParts>,
    /// Passes over the text [default: by corpus size]
    #[arg(long, value_name = "N")]
    pub epochs: Option<usize>,
    /// Learning rate at the start [default: 0.01; turkish: 0.07]
    #[arg(long, value_name = "X", alias = "lr")]
    pub rate: Option<f64>,
    /// Negative samples for each prediction [default: 10; turkish: 5]
    #[arg(long, value_name = "N")]
    pub negative: Option<usize>,
    /// Thin out words more frequent than this; 0 keeps all [default: by corpus size]
    #[arg(long, value_name = "X")]
    pub sample: Option<f64>,
    /// Seed for everything random.
    #[arg(skip)]
    pub seed: u64,
}

/// [`DistillingOptions`] checked, with every default filled in.
#[derive(Debug, Clone, Copy)]
pub struct Recipe {
    pub method: DistillMethod,
    pub parts: WordParts,
    pub whitening: f64,
    pub training: Settings,
}

impl DistillingOptions {
    pub(super) fn training(&self) -> TrainingOptions {
        let &Self { pretokenized, dim, min_count, epochs, rate, negative, sample, seed, .. } = self;
        TrainingOptions {
            pretokenized,
            dim,
            min_count,
            epochs,
            rate,
            negative,
            sample,
            seed,
            ..Default::default()
        }
    }

    /// The recipe for a text of `tokens` running words, and a teacher whose vectors have `teacher_dim` numbers.
    pub(super) fn resolve(&self, tokens: u64, teacher_dim: usize) -> Result<Recipe> {
        use DistillMethod::{Averaged, Isolated, Turkish, X2static};
        self.refuse_unused()?;
        let (method, parts, mut options) = (self.method, self.subwords.unwrap_or_default(), self.training());
        if method != Turkish {
            options.dim = Some(within("dim", self.dim, teacher_dim, 2..=teacher_dim)?);
            options.rate.get_or_insert(0.01);
            options.negative.get_or_insert(10);
        }
        let mut training = Settings { center: !self.no_center, ..options.resolve(tokens, None)? };
        if method == X2static {
            // A sentence's vector says far more than a window's words do, so fewer passes are needed.
            training.epochs = self.epochs.unwrap_or(training.epochs.div_ceil(8));
        }
        if parts == WordParts::Ngrams {
            let fasttext = TrainingOptions { method: Some(Method::Fasttext), ..Default::default() };
            training.ngrams = fasttext.resolve(tokens, None)?.ngrams;
        }
        let whitening = if matches!(method, Isolated | Averaged) { 0.0 } else { 1.0 };
        Ok(Recipe {
            method,
            parts,
            whitening: within("whitening", self.whitening, whitening, 0.0..=1.0)?,
            training,
        })
    }

    fn refuse_unused(&self) -> Result<()> {
        let trains = matches!(self.method, DistillMethod::X2static | DistillMethod::Turkish);
        let tunes =
            self.epochs.is_some() || self.rate.is_some() || self.negative.is_some() || self.sample.is_some();
        let problem = if tunes && !trains {
            "--epochs, --rate, --negative and --sample are for --method x2static or turkish"
        } else if self.no_center && trains {
            "--no-center is for --method isolated or averaged"
        } else if self.subwords.is_some() && self.method != DistillMethod::X2static {
            "--subwords is for --method x2static"
        } else {
            return Ok(());
        };
        Err(Error::Setting(problem.into()))
    }
}

impl Recipe {
    /// The settings that the method uses, by option name.
    pub fn to_map(self) -> Map<String, Value> {
        let mut map = self.training.to_map();
        let used: &[&str] = match self.method {
            DistillMethod::Isolated | DistillMethod::Averaged => &["center"],
            DistillMethod::X2static => &["epochs", "rate", "negative", "sample", "seed"],
            DistillMethod::Turkish => &["epochs", "rate", "negative", "sample", "seed", "window"],
        };
        map.retain(|name, _| {
            [&["method", "pretokenized", "dim", "min-count"], used].concat().contains(&name.as_str())
        });
        map.extend([("method".into(), json!(self.method)), ("whitening".into(), self.whitening.into())]);
        map.extend((self.method == DistillMethod::X2static).then(|| ("subwords".into(), json!(self.parts))));
        map
    }
}
