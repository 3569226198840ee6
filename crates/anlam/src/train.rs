//! Trains models.

use std::path::PathBuf;

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Destination, Leftovers, Run};
use anlam_vectors::train::{Training, TrainingOptions};
use anlam_vectors::{Vectors, source_name};

use crate::Result;
use crate::convert::refuse_foreign_name;
use crate::open::open_finite;

/// What to train word vectors on, how, and where to put them.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainVectorsOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
    /// Go on training these vectors, and add the text's new words to them
    #[arg(long, value_name = "MODEL")]
    pub from: Option<PathBuf>,
    /// How to learn.
    #[command(flatten)]
    pub training: TrainingOptions,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
}

/// Trains word vectors, saves them and returns them.
pub fn train_vectors(options: &TrainVectorsOptions, run: &Run) -> Result<Vectors> {
    let inputs = Inputs::resolve(&options.files)?;
    let output = Destination::model(
        &options.output,
        inputs.paths().iter().chain(&options.from),
        options.leftovers.force,
    )?;
    refuse_foreign_name(&options.output)?;
    let base = options
        .from
        .as_ref()
        .map(|model| open_finite(model, run).map(|base| (source_name(model), base)))
        .transpose()?;
    let training = Training {
        inputs: &inputs,
        input_options: &options.input,
        options: &options.training,
        base: base.as_ref().map(|(name, base)| (name.as_str(), base)),
        output: &output,
        leftovers: options.leftovers,
    };
    Ok(training.run(run)?)
}
