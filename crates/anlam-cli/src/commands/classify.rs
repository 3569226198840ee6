//! `classify`.

use std::io::stdout;

use anlam::classify::{ClassifyOptions, classify};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each text a label and its probability
    #[command(after_help = "Examples:
  anlam classify reviews.xlsx -m mine.anlam -o labelled.xlsx
  echo \"Kargo çok geç geldi.\" | anlam classify -m mine.anlam --all --explain --json
  anlam classify tweets.csv -m offensive -o flagged.csv
  anlam classify tweets.csv --llm http://localhost:8080/v1 --labels olumlu,olumsuz,nötr -o moods.csv")]
    Classify(ClassifyOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self::Classify(mut options) = self;
        (options.json, options.rows.input.encoding) =
            (context.options.json, context.options.encoding.clone());
        let estimate = classify(&options, &context.run, &mut stdout())?;
        estimate.map_or(Ok(()), |estimate| context.print(&estimate, |out| writeln!(out, "{estimate}")))
    }
}
