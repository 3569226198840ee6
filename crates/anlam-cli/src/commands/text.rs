//! `tokenize` and `normalize`.

use std::io::stdout;

use anlam::text::{NormalizeOptions, TokenizeOptions, normalize, tokenize};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Split text into sentences and tokens
    #[command(after_help = "Examples:
  echo \"Dr. Kaya 4. oldu. Sevindik!\" | anlam tokenize
  anlam tokenize news.txt.gz --format conllu -o news.conllu")]
    Tokenize(TokenizeOptions),
    /// Repair combining marks; lower-case, stem, restore Turkish letters or tag the parts of tweets
    #[command(after_help = "Examples:
  echo \"Yarin OGLEN gel.\" | anlam normalize --restore-diacritics
  anlam normalize reviews.csv --text-column yorum --stem --lower -o stems.txt
  anlam normalize tweets.xlsx --tweet --split-hashtags --lower -o clean.xlsx")]
    Normalize(NormalizeOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (json, encoding) = (context.options.json, context.options.encoding.clone());
        match self {
            Self::Tokenize(mut options) => {
                (options.json, options.rows.input.encoding) = (json, encoding);
                Ok(tokenize(&options, &context.run, &mut stdout())?)
            }
            Self::Normalize(mut options) => {
                (options.json, options.rows.input.encoding) = (json, encoding);
                Ok(normalize(&options, &context.run, &mut stdout())?)
            }
        }
    }
}
