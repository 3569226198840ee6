//! `embed`, `fill-mask` and `distill`.

use std::io::stdout;

use anlam::distill::{DistillOptions, distill};
use anlam::encoders::{EmbedOptions, FillMaskOptions, embed, fill_mask};
use serde_json::json;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each text, or each word in it, a vector
    #[command(after_help = "Examples:
  anlam embed reviews.csv -o reviews.npy
  anlam embed reviews.csv -m hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 -o reviews.npy
  anlam embed news.txt -m hf:dbmdz/bert-base-turkish-cased --level word --layer -2 -o words.npy")]
    Embed(EmbedOptions),
    /// List the tokens that a masked language model would put in a gap
    #[command(after_help = "Example:
  anlam fill-mask \"Türkiye'nin başkenti [MASK].\" -m hf:FacebookAI/xlm-roberta-base")]
    FillMask(FillMaskOptions),
    /// Make word vectors from an encoder and a text
    #[command(after_help = "Examples:
  anlam distill hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 news/ -o mine.anlam
  anlam distill my-elmo/ texts.txt --method isolated -o elmo.anlam")]
    Distill(DistillOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Embed(mut options) => {
                options.rows.input.encoding.clone_from(&context.options.encoding);
                let [count, dim] = embed(&options, &context.run, &mut stdout())?;
                let Some(path) = options.rows.output.filter(|path| path != "-") else { return Ok(()) };
                let path = path.display().to_string();
                context.run.note(format_args!("saved {count} vectors of {dim} dimensions to {path}"));
                context.print(&json!({"file": path, "vectors": count, "dim": dim}), |_| Ok(()))
            }
            Self::Distill(mut options) => {
                options.distilling.seed = context.options.seed;
                options.input.encoding.clone_from(&context.options.encoding);
                context.print_saved(&distill(&options, &context.run)?, &options.output)
            }
            Self::FillMask(options) => {
                let gaps = fill_mask(&options, &context.run)?;
                context.print(&gaps, |out| {
                    for (index, fillers) in gaps.iter().enumerate() {
                        out.write_all(if index > 0 { b"\n" } else { b"" })?;
                        fillers
                            .iter()
                            .try_for_each(|filler| writeln!(out, "{}\t{:.4}", filler.token, filler.score))?;
                    }
                    Ok(())
                })
            }
        }
    }
}
