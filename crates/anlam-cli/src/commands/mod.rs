//! One module for each family of commands.

mod convert;
mod corpus;
mod data;
mod eval;
mod text;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Text(text::Command),
    #[command(flatten)]
    Corpus(corpus::Command),
    #[command(flatten)]
    Eval(eval::Command),
    #[command(flatten)]
    Convert(convert::Command),
    #[command(flatten)]
    Data(data::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Text(command) => command.run(context),
            Self::Corpus(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Convert(command) => command.run(context),
            Self::Data(command) => command.run(context),
        }
    }
}
