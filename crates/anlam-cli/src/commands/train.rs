//! `train`.

use anlam::classify::{TrainClassifierOptions, train_classifier};
use anlam::documents::{TrainDocumentsOptions, train_documents};
use anlam::info::{ClassifierInfo, DocumentsInfo, TaggerInfo};
use anlam::tagging::{TrainTaggerOptions, train_tagger};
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
    /// Train a tagger for parts of speech, features and lemmas, or for entities
    #[command(after_help = "Examples:
  anlam train tagger train.conllu --dev dev.conllu -o mine.anlam
  anlam train tagger names.bio --label-map types.csv -o names.anlam")]
    Tagger(TrainTaggerOptions),
    /// Train paragraph vectors
    #[command(after_help = "Example:
  anlam train documents news.csv --stop-words -o news.anlam
  anlam near \"Merkez Bankası faizi sabit tuttu\" -m news.anlam")]
    Documents(TrainDocumentsOptions),
    /// Train a classifier on labelled texts
    #[command(after_help = "Examples:
  anlam train classifier reviews.xlsx -o mine.anlam
  anlam train classifier news/ --method neighbors -o news.anlam")]
    Classifier(TrainClassifierOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (seed, encoding) = (context.options.seed, context.options.encoding.clone());
        match self {
            Self::Vectors(mut options) => {
                (options.training.seed, options.input.encoding) = (seed, encoding);
                context.print_saved(&train_vectors(&options, &context.run)?, &options.output)
            }
            Self::Documents(mut options) => {
                (options.seed, options.input.encoding) = (seed, encoding);
                let info = DocumentsInfo::from(train_documents(&options, &context.run)?);
                context.run.note(format_args!(
                    "saved {} documents of {} dimensions to {}",
                    info.documents,
                    info.dim,
                    options.output.display()
                ));
                context.print(&info, |_| Ok(()))
            }
            Self::Classifier(mut options) => {
                (options.learning.seed, options.dataset.labelled.input.encoding) = (seed, encoding);
                let info = ClassifierInfo::from(train_classifier(&options, &context.run)?);
                context.run.note(format_args!(
                    "saved a classifier of {} labels to {}",
                    info.labels.len(),
                    options.output.display()
                ));
                context.print(&info, |_| Ok(()))
            }
            Self::Tagger(mut options) => {
                (options.training.seed, options.encoding) = (seed, encoding);
                let tagger = train_tagger(&options, &context.run)?;
                context.run.note(format_args!("saved the tagger to {}", options.output.display()));
                context.print(&TaggerInfo::from(tagger), |_| Ok(()))
            }
        }
    }
}
