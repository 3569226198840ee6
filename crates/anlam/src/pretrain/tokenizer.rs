//! The `train tokenizer` job.

use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Destination, NewFolder, Run};
use anlam_nn::encoder::pretrain::{Bpe, BpeOptions, Corpus};
use serde::Serialize;

use crate::Result;

const VOCABULARY: usize = 32_000;

/// What to learn a tokenizer from, and where to put it.
#[derive(Debug, Clone, clap::Args)]
pub struct TrainTokenizerOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A .json file to write, or a folder that transformers can load
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Replace an existing tokenizer
    #[arg(long)]
    pub force: bool,
    /// Run again after an interruption; a tokenizer is learned in one pass, so this starts from the beginning
    #[arg(long)]
    pub resume: bool,
    /// What kind of tokenizer to learn.
    #[command(flatten)]
    pub bpe: BpeOptions,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
}

/// What a tokenizer holds.
#[derive(Debug, Clone, Serialize)]
pub struct TokenizerInfo {
    /// What the model is for: `tokenizer`.
    pub kind: &'static str,
    /// The size of its vocabulary.
    pub tokens: usize,
    /// The tokens that are never split.
    pub special_tokens: Vec<String>,
}

impl From<&Bpe> for TokenizerInfo {
    fn from(tokenizer: &Bpe) -> Self {
        Self { kind: "tokenizer", tokens: tokenizer.size(), special_tokens: tokenizer.special_tokens() }
    }
}

/// Describes `model`, if it is a tokenizer alone.
pub(crate) fn describe_tokenizer(model: &Path) -> Result<Option<TokenizerInfo>> {
    Ok(Bpe::is_at(model).then(|| Bpe::open(model)).transpose()?.as_ref().map(Into::into))
}

/// A tokenizer of `usual` size unless the options say otherwise, with the tweet tags as special tokens.
pub(super) fn learn(corpus: Corpus, options: &BpeOptions, usual: usize, run: &Run) -> Result<Bpe> {
    let size = options.vocabulary.map_or(usual, |size| size as usize);
    let tokenizer = Bpe::train(corpus, size, options.lower, &anlam_text::tweets::TAGS, run)?;
    if tokenizer.size() < size {
        run.note(format_args!("the text yields only {} tokens, not {size}", tokenizer.size()));
    }
    Ok(tokenizer)
}

/// Learns a byte-pair tokenizer, saves it and describes it.
pub fn train_tokenizer(options: &TrainTokenizerOptions, run: &Run) -> Result<TokenizerInfo> {
    let inputs = Inputs::resolve(&options.files)?;
    let paths: Vec<&Path> = inputs.paths().iter().map(AsRef::as_ref).collect();
    let folder = || NewFolder::create(&options.output, &paths, options.force, Bpe::is_own_file);
    let file = match Bpe::names_file(&options.output) {
        true => Some(Destination::model(&options.output, &paths, options.force)?),
        false => folder().map(|_checked| None)?,
    };
    if options.resume {
        run.note("a tokenizer has no checkpoint, so training starts from the beginning");
    }
    let tokenizer =
        learn(Corpus { inputs: &inputs, options: &options.input }, &options.bpe, VOCABULARY, run)?;
    run.guarded(|| match file {
        Some(file) => Ok(file.write(|out| tokenizer.write(out))?),
        None => super::output::fill(folder()?, |folder| tokenizer.save(folder, None)),
    })?;
    Ok((&tokenizer).into())
}
