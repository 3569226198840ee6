//! `tag` and `lemmatize`.

use std::io::stdout;

use anlam::tagging::{LemmatizeOptions, TagOptions, lemmatize, tag};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each word its lemma, part of speech and features, from raw text or CoNLL-U
    #[command(after_help = "Examples:
  echo \"Biraz gül artık.\" | anlam tag
  anlam tag news.txt --entities -o news.jsonl
  anlam tag treebank.conllu -m mine.anlam")]
    Tag(TagOptions),
    /// Replace each token by its lower-case lemma, for search and features
    #[command(after_help = "Examples:
  echo \"kablosuz kulaklıkları vardı\" | anlam lemmatize
  anlam lemmatize products.csv --stop-words -o out.csv")]
    Lemmatize(LemmatizeOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (json, encoding) = (context.options.json, context.options.encoding.clone());
        match self {
            Self::Tag(mut options) => {
                (options.json, options.rows.input.encoding) = (json, encoding);
                Ok(tag(&options, &context.run, &mut stdout())?)
            }
            Self::Lemmatize(mut options) => {
                (options.json, options.rows.input.encoding) = (json, encoding);
                Ok(lemmatize(&options, &context.run, &mut stdout())?)
            }
        }
    }
}
