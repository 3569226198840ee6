//! From raw files to a clean, shuffled training text.

use std::path::PathBuf;

pub use anlam_corpus::{Dropped, Summary};
use anlam_corpus::{PhraseRule, Recipe};
use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Destination, Run};

use crate::{Error, Result};

const LEAST_MEMORY_MB: usize = 16;

/// What to read, what to do to it and where to write it.
#[derive(Debug, Clone, clap::Args)]
pub struct CorpusOptions {
    /// Text, tables, web pages, Wikipedia dumps or folders of them, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The text to write; compressed if its name ends in .gz, .zst, .xz or .bz2
    #[arg(long, short, value_name = "OUT")]
    pub output: PathBuf,
    /// Keep lines that are not Turkish
    #[arg(long)]
    pub any_language: bool,
    /// Read each row as a tweet: drop retweets and short tweets, and tag the rest as `normalize --tweet` does
    #[arg(long, alias = "tweets")]
    pub tweet: bool,
    /// The words, numbers, mentions, links, hashtags and emoji that a tweet needs to stay
    #[arg(long, value_name = "N", default_value_t = 10, requires = "tweet")]
    pub min_tokens: usize,
    /// Write each digit of a number as 0, so that all years are one word: 0000
    #[arg(long)]
    pub fold_numbers: bool,
    /// Join pairs of words that mostly occur together: Kuzey_Kıbrıs
    #[arg(long)]
    pub phrases: bool,
    /// How closely a phrase's words must keep together, from 0 (chance) to 1 (never apart)
    #[arg(long, value_name = "SCORE", default_value_t = 0.7, requires = "phrases")]
    pub phrase_threshold: f64,
    /// How often a phrase must occur
    #[arg(long, value_name = "N", default_value_t = 5, requires = "phrases")]
    pub phrase_min_count: u32,
    /// Megabytes of text and counts to hold in memory; the rest waits on disk beside OUT
    #[arg(long, value_name = "MB", default_value_t = 1024)]
    pub memory: usize,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
    /// Decides the order of the lines.
    #[arg(skip)]
    pub seed: u64,
}

/// Removes markup, duplicates, damaged and foreign lines, shuffles the rest and writes it.
pub fn build_corpus(options: &CorpusOptions, run: &Run) -> Result<Summary> {
    if options.memory < LEAST_MEMORY_MB {
        return Err(Error::Usage(format!("--memory is in megabytes and must be at least {LEAST_MEMORY_MB}")));
    }
    if !(0.0..=1.0).contains(&options.phrase_threshold) {
        return Err(Error::Usage("--phrase-threshold must be between 0 and 1".into()));
    }
    let phrases = PhraseRule { threshold: options.phrase_threshold, min_count: options.phrase_min_count };
    let recipe = Recipe {
        any_language: options.any_language,
        tweet_tokens: options.tweet.then_some(options.min_tokens),
        fold_numbers: options.fold_numbers,
        phrases: options.phrases.then_some(phrases),
        memory_bytes: options.memory.saturating_mul(1 << 20),
        seed: options.seed,
    };
    let inputs = Inputs::resolve(&options.files)?;
    let output = Destination::file(&options.output, inputs.paths())?;
    Ok(anlam_corpus::build(inputs, &options.input, &recipe, &output, run)?)
}
