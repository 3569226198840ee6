//! `near`, `analogy` and `similarity`.

use std::path::{Path, PathBuf};

use anlam::documents::{is_documents, near_documents, open_documents};
use anlam::open_vectors;
use anlam::query::{self, AnalogyOptions, NearOptions};

use crate::context::Context;
use crate::tips::is_named_like_a_model;

#[derive(clap::Args)]
pub struct Model {
    /// An anlam, word2vec, GloVe or fastText file, or the bundled vectors
    #[arg(short, long, default_value = anlam::BUNDLED_VECTORS)]
    model: PathBuf,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the words closest to a word, or the stored documents closest to a text
    #[command(after_help = "Examples:
  anlam near kitap
  anlam near paris almanya --minus fransa -k 3
  anlam near \"Merkez Bankası faizi sabit tuttu\" -m paragraph-vectors.anlam")]
    Near {
        #[command(flatten)]
        options: NearOptions,
        #[command(flatten)]
        model: Model,
    },
    /// Answer "A is to B as C is to what?"
    #[command(after_help = "Example:\n  anlam analogy ev evler kitap")]
    Analogy {
        #[command(flatten)]
        options: AnalogyOptions,
        #[command(flatten)]
        model: Model,
    },
    /// Print the cosine between two words
    #[command(after_help = "Example:\n  anlam similarity kedi köpek")]
    Similarity {
        /// One word
        a: String,
        /// The other word
        b: String,
        #[command(flatten)]
        model: Model,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let run = &context.run;
        let (Self::Near { model, .. } | Self::Analogy { model, .. } | Self::Similarity { model, .. }) = &self;
        // Subwords would give even a file's name a vector, and the answer would look right.
        if let Self::Near { options, .. } = &self
            && let Some(file) =
                options.words.iter().map(Path::new).find(|word| is_named_like_a_model(word) && word.is_file())
        {
            return Err(anlam::Error::Usage(format!("{} is a file, not a word", file.display())).into());
        }
        if let Self::Near { options, .. } = &self
            && is_documents(&model.model)
        {
            let found = near_documents(&open_documents(&model.model)?, options)?;
            return context.print(&found, |out| {
                found.iter().try_for_each(|one| writeln!(out, "{}\t{:.4}\t{}", one.row, one.score, one.text))
            });
        }
        let vectors = open_vectors(&model.model, run)?;
        let neighbors = match self {
            Self::Near { options, .. } => query::near(&vectors, &options, run)?,
            Self::Analogy { options, .. } => query::analogy(&vectors, &options, run)?,
            Self::Similarity { a, b, .. } => {
                #[derive(serde::Serialize)]
                struct Similarity {
                    score: f32,
                }
                let score = query::similarity(&vectors, &a, &b, run)?;
                return context.print(&Similarity { score }, |out| writeln!(out, "{score:.4}"));
            }
        };
        context.print(&neighbors, |out| {
            neighbors
                .iter()
                .try_for_each(|neighbor| writeln!(out, "{}\t{:.4}", neighbor.word, neighbor.score))
        })
    }
}
