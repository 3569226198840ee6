//! The `train elmo` job.

use std::path::PathBuf;

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Leftovers, Run};
use anlam_nn::BackendOptions;
use anlam_nn::encoder::elmo::{ElmoOptions, ElmoTraining};
use anlam_nn::encoder::pretrain::{Corpus, PretrainingOptions};

use super::output::{Output, Pretrained};
use crate::Result;

/// What to train an ELMo on, how, and where to put it.
#[derive(Debug, Clone, clap::Args)]
pub struct TrainElmoOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// The model's size.
    #[command(flatten)]
    pub size: ElmoOptions,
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

/// Trains an ELMo and saves it.
pub fn train_elmo(options: &TrainElmoOptions, run: &Run) -> Result<Pretrained> {
    options.training.check()?;
    let inputs = Inputs::resolve(&options.files)?;
    let mut output = Output::check(&options.output, options.leftovers, &inputs, &[], run)?;
    let training = ElmoTraining {
        corpus: Corpus { inputs: &inputs, options: &options.input },
        size: &options.size,
        options: &options.training,
        backend: &options.backend.open()?,
    };
    let (mut elmo, outcome) = training.run(&mut output.checkpoint, run)?;
    let weights = elmo.weights().to_vec();
    output.save(outcome, &weights, run, |folder, card| {
        elmo.card = Some(card);
        elmo.save(folder)
    })
}
