//! `eval`, `report` and `plot`.

use anlam::eval::{EvalVectorsOptions, eval_vectors};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score a model on benchmarks
    #[command(subcommand)]
    Eval(Eval),
}

#[derive(clap::Subcommand)]
pub enum Eval {
    /// Score word vectors on analogies and word similarity
    #[command(after_help = "Examples:
  anlam eval vectors m.anlam
  anlam eval vectors m.anlam cc.tr.300.vec --analogy questions/ --similarity pairs.txt -o result.json")]
    Vectors(EvalVectorsOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (seed, encoding) = (context.options.seed, context.options.encoding.clone());
        match self {
            Self::Eval(Eval::Vectors(options)) => {
                let results = eval_vectors(&EvalVectorsOptions { seed, encoding, ..options }, &context.run)?;
                context.print(&results, |out| write!(out, "{results}"))
            }
        }
    }
}
