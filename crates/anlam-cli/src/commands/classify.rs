//! `classify`.

use std::io::stdout;

use anlam::classify::{ClassifyOptions, classify};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each text a label and its probability
    #[command(after_help = "Examples:
  anlam classify reviews.xlsx -m mine.anlam -o labelled.xlsx
  echo \"Kargo çok geç geldi.\" | anlam classify -m mine.anlam --all --explain --json")]
    Classify(ClassifyOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self::Classify(mut options) = self;
        (options.json, options.rows.input.encoding) =
            (context.options.json, context.options.encoding.clone());
        Ok(classify(&options, &context.run, &mut stdout())?)
    }
}
