//! `train`.

use anlam::train::{TrainVectorsOptions, train_vectors};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train word vectors
    #[command(after_help = "Examples:
  anlam train vectors news/ books.txt.gz -o mine.anlam
  anlam train vectors tokens.txt --pretokenized --method skipgram -o sg.anlam
  anlam train vectors reviews.csv --from turkish -o shop.anlam")]
    Vectors(TrainVectorsOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self::Vectors(mut options) = self;
        options.training.seed = context.options.seed;
        options.input.encoding.clone_from(&context.options.encoding);
        context.print_saved(&train_vectors(&options, &context.run)?, &options.output)
    }
}
