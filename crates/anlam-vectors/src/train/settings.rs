//! What a user can ask of a trainer, and each method's defaults.

use std::ops::{Range, RangeInclusive};

use anlam_text::Preprocessing;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Ngrams, Result, Vectors};

/// A way to learn word vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Skip-gram over stems and suffixes, tuned for Turkish
    #[default]
    Turkish,
    /// word2vec's skip-gram: a word predicts its neighbours
    Skipgram,
    /// word2vec's CBOW: the neighbours predict the word
    Cbow,
    /// Skip-gram over character n-grams
    Fasttext,
    /// A weighted fit to co-occurrence counts
    Glove,
}

/// How a predicted word is told from the rest of the vocabulary.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Negative sampling
    #[default]
    #[value(alias = "ns")]
    Negative,
    /// Hierarchical softmax
    #[value(alias = "hs")]
    Hierarchical,
}

/// The side of a word on which its context lies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The words before and after it
    #[default]
    #[value(alias = "symmetric")]
    Both,
    /// The words before it
    Left,
    /// The words after it
    Right,
}

impl Side {
    /// The positions before and after `at`, within `reach` and within `line`.
    #[inline]
    pub(super) fn around(self, at: usize, reach: usize, line: Range<usize>) -> [Range<usize>; 2] {
        let (left, right) =
            (reach * usize::from(self != Self::Right), reach * usize::from(self != Self::Left));
        [at.saturating_sub(left).max(line.start)..at, at + 1..line.end.min(at + 1 + right)]
    }
}

/// The choices for training. What is left out takes the method's default.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainingOptions {
    /// How to learn the vectors [default: turkish]
    #[arg(long, ignore_case = true)]
    pub method: Option<Method>,
    /// Split the text on white space and keep its case, instead of tokenizing and lower-casing it
    #[arg(long)]
    pub pretokenized: bool,
    /// Read the text as tweets: mentions, links, hashtags and emoji become tags and names
    #[arg(long, conflicts_with = "pretokenized")]
    pub tweet: bool,
    /// Numbers in a vector [default: 300]
    #[arg(long, value_name = "N")]
    pub dim: Option<usize>,
    /// Farthest context word [default: 5; glove: 10]
    #[arg(long, value_name = "N")]
    pub window: Option<usize>,
    /// Side on which the context lies [default: both]
    #[arg(long, value_name = "SIDE")]
    pub window_side: Option<Side>,
    /// Leave out words seen fewer times [default: 10; turkish: by corpus size]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,
    /// Passes over the text [default: 5; glove: 15; turkish: by corpus size]
    #[arg(long, value_name = "N")]
    pub epochs: Option<usize>,
    /// Learning rate at the start [default: 0.05; turkish: 0.07; skipgram: 0.025]
    #[arg(long, value_name = "X", alias = "lr")]
    pub rate: Option<f64>,
    /// Training objective [default: negative]
    #[arg(long)]
    pub loss: Option<Objective>,
    /// Negative samples for each prediction [default: 5]
    #[arg(long, value_name = "N")]
    pub negative: Option<usize>,
    /// Thin out words more frequent than this; 0 keeps all [default: 1e-3; fasttext: 1e-4; turkish: by corpus size]
    #[arg(long, value_name = "X")]
    pub sample: Option<f64>,
    /// Shortest character n-gram; also turns subwords on for skipgram and cbow [default: 3]
    #[arg(long, value_name = "N")]
    pub min_n: Option<u32>,
    /// Longest character n-gram; likewise [default: 6]
    #[arg(long, value_name = "N")]
    pub max_n: Option<u32>,
    /// Hash buckets for n-grams; only those in use take memory [default: 2000000]
    #[arg(long, value_name = "N")]
    pub buckets: Option<u32>,
    /// Leave the mean vector in, and GloVe's vectors unwhitened, as the original tools do
    #[arg(long)]
    pub no_center: bool,
    /// GloVe: the count from which a pair has full weight [default: 10]
    #[arg(long, value_name = "X")]
    pub x_max: Option<f64>,
    /// GloVe: megabytes of counts to hold before spilling them to disk [default: 256]
    #[arg(long, value_name = "MB")]
    pub memory: Option<usize>,
    /// Seed for everything random.
    #[arg(skip)]
    pub seed: u64,
}

/// [`TrainingOptions`] checked, with every default filled in.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Settings {
    pub method: Method,
    pub pretokenized: bool,
    pub dim: usize,
    pub window: usize,
    pub window_side: Side,
    pub min_count: u64,
    pub epochs: usize,
    pub rate: f64,
    pub loss: Objective,
    pub negative: usize,
    pub sample: f64,
    pub ngrams: Option<Ngrams>,
    pub center: bool,
    pub x_max: f64,
    /// Changes no result, so a run may be resumed with another budget.
    #[serde(skip)]
    pub memory: usize,
    pub seed: u64,
}

impl TrainingOptions {
    /// The settings for a corpus of `tokens` running words, and for going on from `base` if given.
    pub(super) fn resolve(&self, tokens: u64, base: Option<&Vectors>) -> Result<Settings> {
        let method = self.method.unwrap_or(if base.is_some() { Method::Skipgram } else { Method::default() });
        self.refuse_unused(method, base)?;
        let (window, min_count, epochs, rate, sample) = match method {
            _ if base.is_some() || method == Method::Turkish => {
                // A small text needs more passes, and can spare fewer of its words.
                let millions = tokens.max(1) as f64 / 1e6;
                let min_count = (1.3 * millions.powf(0.35)).round().clamp(2.0, 20.0) as u64;
                let epochs = (45.0 * millions.powf(-0.4)).round().clamp(3.0, 50.0) as usize;
                (
                    5,
                    min_count,
                    epochs,
                    if base.is_some() { 0.05 } else { 0.07 },
                    (5e-5 / millions).clamp(5e-5, 1e-2),
                )
            }
            Method::Skipgram => (5, 10, 5, 0.025, 1e-3),
            Method::Cbow => (5, 10, 5, 0.05, 1e-3),
            Method::Glove => (10, 10, 15, 0.05, 0.0),
            Method::Fasttext | Method::Turkish => (5, 10, 5, 0.05, 1e-4),
        };
        let dim = match base {
            Some(base) => base.affixes().map_or(base.dim(), |affixes| affixes.meaning_dim.max(1)),
            None => within("dim", self.dim, 300, 1 + usize::from(method == Method::Turkish)..=10_000)?,
        };
        let has_subwords = method == Method::Fasttext || self.asks_for_subwords();
        let min = within("min-n", self.min_n, 3, 1..=32)?;
        let max = within("max-n", self.max_n, min.max(6), min..=32)?;
        let buckets = within("buckets", self.buckets, 2_000_000, 1..=1 << 30)?;
        Ok(Settings {
            method,
            pretokenized: self.pretokenized,
            dim,
            window: within("window", self.window, window, 1..=1_000)?,
            window_side: self.window_side.unwrap_or_default(),
            min_count: self.min_count.unwrap_or(min_count).max(1),
            epochs: within("epochs", self.epochs, epochs, 1..=1_000_000)?,
            rate: within("rate", self.rate, rate, 1e-9..=1e12)?,
            loss: self.loss.unwrap_or_default(),
            negative: within("negative", self.negative, 5, 1..=1_000)?,
            sample: within("sample", self.sample, sample, 0.0..=1.0)?,
            ngrams: has_subwords.then_some(Ngrams { min, max, buckets }),
            center: !self.no_center && base.is_none(),
            x_max: within("x-max", self.x_max, 10.0, 1e-3..=1e12)?,
            memory: within("memory", self.memory, 256, 1..=1 << 24)?,
            seed: self.seed,
        })
    }

    /// How a new model turns text into words.
    pub(super) fn preprocessing(&self) -> Preprocessing {
        match (self.pretokenized, self.tweet) {
            (true, _) => Preprocessing::Whitespace,
            (false, true) => Preprocessing::Tweet,
            (false, false) => Preprocessing::Turkish,
        }
    }

    fn asks_for_subwords(&self) -> bool {
        self.min_n.is_some() || self.max_n.is_some() || self.buckets.is_some()
    }

    fn refuse_unused(&self, method: Method, base: Option<&Vectors>) -> Result<()> {
        let glove = method == Method::Glove;
        let unused = [
            (
                glove && (self.loss.is_some() || self.negative.is_some() || self.sample.is_some()),
                "glove takes no --loss, --negative or --sample",
            ),
            (
                matches!(method, Method::Glove | Method::Turkish) && self.asks_for_subwords(),
                "--min-n, --max-n and --buckets are for --method fasttext, skipgram or cbow",
            ),
            (
                base.is_some() && (self.method.is_some() || self.dim.is_some() || self.asks_for_subwords()),
                "the model given to --from decides the method, the dimension and the n-grams",
            ),
            (
                self.pretokenized
                    && base.is_some_and(|base| base.card.preprocessing != Preprocessing::Whitespace),
                "the model given to --from tokenizes its own text; leave out --pretokenized",
            ),
            (
                self.tweet && base.is_some_and(|base| base.card.preprocessing != Preprocessing::Tweet),
                "the model given to --from did not learn from tweets; leave out --tweet",
            ),
            (
                method == Method::Turkish && self.no_center,
                "--no-center is for --method skipgram, cbow, fasttext or glove",
            ),
            (
                !glove && (self.x_max.is_some() || self.memory.is_some()),
                "--x-max and --memory are for --method glove",
            ),
            (
                self.loss == Some(Objective::Hierarchical) && self.negative.is_some(),
                "--loss hierarchical takes no --negative",
            ),
        ];
        unused
            .into_iter()
            .find(|(found, _)| *found)
            .map_or(Ok(()), |(_, message)| Err(Error::Setting(message.into())))
    }
}

pub(super) fn within<T: PartialOrd + std::fmt::Debug>(
    name: &str,
    given: Option<T>,
    default: T,
    range: RangeInclusive<T>,
) -> Result<T> {
    let (value, low, high) = (given.unwrap_or(default), range.start(), range.end());
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(Error::Setting(format!("--{name} must be from {low:?} to {high:?}, not {value:?}")))
    }
}

impl Settings {
    /// The settings that the method uses, by option name.
    pub fn to_map(self) -> Map<String, Value> {
        let Ok(Value::Object(mut map)) = serde_json::to_value(self) else {
            unreachable!("a struct is a JSON object")
        };
        let unused: &[&str] = match (self.method, self.loss) {
            (Method::Glove, _) => &["ngrams", "loss", "negative", "sample"],
            (_, Objective::Hierarchical) => &["ngrams", "x-max", "negative"],
            (_, Objective::Negative) => &["ngrams", "x-max"],
        };
        map.retain(|name, _| !unused.contains(&name.as_str()));
        if let Some(Ngrams { min, max, buckets }) = self.ngrams {
            map.extend(
                [("min-n", min), ("max-n", max), ("buckets", buckets)]
                    .map(|(name, value)| (name.into(), value.into())),
            );
        }
        map
    }
}
