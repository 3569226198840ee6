//! What a user can ask of paragraph vectors, and the defaults.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// With fewer steps than this, all vectors still point the same way.
const FEWEST_WORDS_READ: usize = 6_000_000;

/// A way to learn paragraph vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// PV-DBOW: the document predicts its words
    #[default]
    Dbow,
    /// PV-DM: the document and a word's neighbours predict the word
    Dm,
    /// Both, joined into a vector of twice --dim
    Both,
}

impl Architecture {
    /// For each half of a vector, whether it is PV-DM's.
    pub(crate) fn memories(self) -> &'static [bool] {
        match self {
            Self::Dbow => &[false],
            Self::Dm => &[true],
            Self::Both => &[false, true],
        }
    }
}

/// The choices for training. What is left out takes its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case")]
pub struct DocumentOptions {
    /// The length of a paragraph vector [default: 200]
    #[arg(long, value_name = "N")]
    pub dim: Option<usize>,
    /// Passes over the texts [default: 30, and more for little text]
    #[arg(long, value_name = "N")]
    pub epochs: Option<usize>,
    /// The first learning rate [default: 0.0175]
    #[arg(long)]
    pub rate: Option<f64>,
    /// For PV-DM: the farthest neighbour of a word [default: 5]
    #[arg(long, value_name = "N")]
    pub window: Option<usize>,
    /// Negative samples for each word [default: 2]
    #[arg(long, value_name = "N")]
    pub negative: Option<usize>,
    /// Leave out terms that occur fewer times [default: 2]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,
    /// Thin out terms with a larger share of the text than this; 0 keeps all [default: 0.001]
    #[arg(long, value_name = "SHARE")]
    pub sample: Option<f64>,
}

/// The choices with every default filled in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`DocumentOptions` documents them")]
pub struct DocumentSettings {
    pub method: Architecture,
    pub dim: usize,
    pub epochs: usize,
    pub rate: f64,
    pub window: usize,
    pub negative: usize,
    pub min_count: u64,
    pub sample: f64,
    pub seed: u64,
}

impl DocumentOptions {
    /// Fills in the defaults for texts of this many `words`, and fails if a choice is out of range.
    pub fn resolve(&self, method: Architecture, seed: u64, words: usize) -> Result<DocumentSettings> {
        if method == Architecture::Dbow && self.window.is_some() {
            return Err(Error::Setting("PV-DBOW has no window; leave out --window".into()));
        }
        let settings = DocumentSettings {
            method,
            dim: self.dim.unwrap_or(200),
            epochs: self.epochs.unwrap_or((FEWEST_WORDS_READ / words.max(1)).clamp(30, 400)),
            rate: self.rate.unwrap_or(0.0175),
            window: self.window.unwrap_or(5),
            negative: self.negative.unwrap_or(2),
            min_count: self.min_count.unwrap_or(2),
            sample: self.sample.unwrap_or(1e-3),
            seed,
        };
        settings.check().map(|()| settings).map_err(Error::Setting)
    }
}

impl DocumentSettings {
    pub(super) fn check(&self) -> Result<(), String> {
        let ranges = [
            ("dim", self.dim, 10_000),
            ("epochs", self.epochs, 10_000),
            ("window", self.window, 1000),
            ("negative", self.negative, 1000),
        ];
        match ranges.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value)) {
            Some((name, _, most)) => Err(format!("--{name} must be from 1 to {most}")),
            None if !(self.rate > 0.0 && self.rate.is_finite()) => Err("--rate must be above 0".into()),
            None if !(0.0..=1.0).contains(&self.sample) => Err("--sample must be from 0 to 1".into()),
            None => Ok(()),
        }
    }

    /// The length of a finished vector.
    pub fn width(&self) -> usize {
        self.dim * self.method.memories().len()
    }
}
