//! The `train encoder` job.

use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Leftovers, Run};
use anlam_nn::BackendOptions;
use anlam_nn::encoder::pretrain::{
    Blueprint, Bpe, BpeOptions, Corpus, MaskedTraining, Preset, PretrainingOptions,
};
use anlam_nn::encoder::{Encoder, Purpose, Setup, Tuning};
use anlam_vectors::source_name;

use super::output::{Output, Pretrained};
use crate::encoders::Located;
use crate::{Error, Result};

/// What to train an encoder on, how, and where to put it.
#[derive(Debug, Clone, clap::Args)]
pub struct TrainEncoderOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Go on training this encoder: a folder, or hf:owner/name
    #[arg(long, value_name = "MODEL")]
    #[arg(conflicts_with_all = ["preset", "layers", "hidden", "dropout", "tokenizer", "vocabulary", "lower"])]
    pub from: Option<PathBuf>,
    /// A new model's size: 2 x 128, 4 x 256, 6 x 512, or TurkishBERTweet's 12 x 768 [default: mini]
    #[arg(long, value_enum, ignore_case = true)]
    pub preset: Option<Preset>,
    /// The number of layers [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=96))]
    pub layers: Option<u16>,
    /// The length of a state [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub hidden: Option<u16>,
    /// The tokens in a sequence, and a new model's positions [default: 128]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(8..=8192))]
    pub length: Option<u16>,
    /// The share of units dropped in training [default: 0.1]
    #[arg(long, value_name = "SHARE")]
    pub dropout: Option<f32>,
    /// A tokenizer from `anlam train tokenizer` [default: one is learned from the text]
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["vocabulary", "lower"])]
    pub tokenizer: Option<PathBuf>,
    /// What kind of tokenizer to learn.
    #[command(flatten)]
    pub bpe: BpeOptions,
    /// How long and how fast to learn.
    #[command(flatten)]
    pub training: PretrainingOptions,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
    /// How to run the network.
    #[command(flatten)]
    pub backend: BackendOptions,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
}

impl TrainEncoderOptions {
    fn blueprint(&self) -> Blueprint {
        let usual = Blueprint::from(self.preset.unwrap_or_default());
        Blueprint {
            layers: self.layers.map_or(usual.layers, usize::from),
            hidden: self.hidden.map_or(usual.hidden, usize::from),
            length: self.length.map_or(usual.length, usize::from),
            dropout: self.dropout.unwrap_or(usual.dropout),
            ..usual
        }
    }

    fn new_encoder(&self, corpus: Corpus, scratch: &Path, run: &Run) -> Result<Encoder> {
        let blueprint = self.blueprint();
        let is_pipe = |path: &PathBuf| path == "-" || !path.is_file();
        let tokenizer = match &self.tokenizer {
            Some(path) => Bpe::open(path)?,
            None if corpus.inputs.paths().iter().any(is_pipe) => {
                return Err(Error::Usage(
                    "a pipe can be read only once; name a file, or give --tokenizer or --from".into(),
                ));
            }
            None => super::tokenizer::learn(corpus, &self.bpe, blueprint.vocabulary, run)?,
        };
        Ok(Encoder::fresh(&blueprint, &tokenizer, self.training.seed, scratch)?)
    }
}

/// Trains a masked language model, new or already trained, and saves it as `transformers` reads it.
pub fn train_encoder(options: &TrainEncoderOptions, run: &Run) -> Result<Pretrained> {
    options.training.check()?;
    options.blueprint().check()?;
    let (inputs, backend) = (Inputs::resolve(&options.files)?, options.backend.open()?);
    let base = options.from.as_deref().map(|model| Located::find(model, run)).transpose()?;
    let named = options.from.iter().chain(&options.tokenizer);
    let models: Vec<&Path> = named.chain(base.iter().map(|base| &base.folder)).map(AsRef::as_ref).collect();
    let mut output = Output::check(&options.output, options.leftovers, &inputs, &models, run)?;
    let corpus = Corpus { inputs: &inputs, options: &options.input };
    // A new encoder's files wait beside the output, since a long run can outlast what is in /tmp.
    let waiting = output.start()?;
    let mut encoder = match &base {
        None => options.new_encoder(corpus, waiting.scratch_folder(), run)?,
        Some(base) => {
            let (purpose, seed) = (Purpose::MaskedTokens, options.training.seed);
            base.open(Setup { purpose, tuning: Tuning::Full, seed, ..Setup::default() }, &backend)?
        }
    };
    let training = MaskedTraining {
        encoder: &encoder,
        corpus,
        length: options.length.map(usize::from),
        options: &options.training,
        backend: &backend,
    };
    let mut outcome = training.run(&mut output.checkpoint, run)?;
    outcome.settings.extend(options.from.as_deref().map(|from| ("from".into(), source_name(from).into())));
    let weights = encoder.weights().to_vec();
    output.save(outcome, &weights, run, |folder, card| {
        encoder.set_card(card);
        encoder.save(folder)
    })
}
