//! One module for each family of commands.

mod classify;
mod completions;
mod convert;
mod corpus;
mod data;
mod encoders;
mod eval;
mod query;
mod serve;
mod tagging;
mod text;
mod train;

use crate::context::Context;

pub const EXAMPLES: &str = "Examples:
  anlam near kitap
  echo \"Kitapları okudum.\" | anlam lemmatize
  anlam train classifier reviews.xlsx -o mine.anlam
  anlam serve
  anlam train vectors --help";

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Text(text::Command),
    #[command(flatten)]
    Tagging(tagging::Command),
    #[command(flatten)]
    Classify(classify::Command),
    #[command(flatten)]
    Corpus(corpus::Command),
    /// Train a model on your own text
    #[command(subcommand, after_help = train::EXAMPLES)]
    Train(train::Command),
    #[command(flatten)]
    Query(query::Command),
    #[command(flatten)]
    Encoders(encoders::Command),
    #[command(flatten)]
    Eval(eval::Command),
    #[command(flatten)]
    Convert(convert::Command),
    /// Make one set of word vectors of several
    #[command(after_help = "Example:\n  anlam merge news.anlam books.anlam -o both.anlam")]
    Merge(anlam::merge::MergeOptions),
    #[command(flatten)]
    Data(data::Command),
    /// Explore models in a browser, and answer for them over HTTP
    #[command(after_help = serve::EXAMPLES)]
    Serve(anlam_server::ServeOptions),
    /// Print the script with which a shell completes anlam's commands and options
    #[command(after_help = completions::EXAMPLES)]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Text(command) => command.run(context),
            Self::Tagging(command) => command.run(context),
            Self::Classify(command) => command.run(context),
            Self::Corpus(command) => command.run(context),
            Self::Train(command) => command.run(context),
            Self::Query(command) => command.run(context),
            Self::Encoders(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Convert(command) => command.run(context),
            Self::Merge(options) => {
                context.print_saved(&anlam::merge::merge(&options, &context.run)?, &options.output)
            }
            Self::Data(command) => command.run(context),
            Self::Serve(options) => serve::run(&options, context),
            Self::Completions { shell } => completions::run(shell, context),
        }
    }
}
