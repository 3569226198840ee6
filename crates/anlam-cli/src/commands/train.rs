//! `train`.

use anlam::classify::{TrainClassifierOptions, train_classifier};
use anlam::documents::{TrainDocumentsOptions, train_documents};
use anlam::info::{ClassifierInfo, DocumentsInfo, TaggerInfo};
use anlam::pretrain::{
    Pretrained, TrainElmoOptions, TrainEncoderOptions, TrainTokenizerOptions, train_elmo, train_encoder,
    train_tokenizer,
};
use anlam::tagging::{TrainTaggerOptions, train_tagger};
use anlam::train::{TrainVectorsOptions, train_vectors};

use crate::context::Context;

pub const EXAMPLES: &str = "Examples:
  anlam train vectors news/ -o mine.anlam
  anlam train classifier reviews.xlsx -o reviews.anlam";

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
    /// Train paragraph vectors, to find similar documents
    #[command(after_help = "Examples:
  anlam train documents news.csv --stop-words -o news.anlam
  anlam near \"Merkez Bankası faizi sabit tuttu\" -m news.anlam")]
    Documents(TrainDocumentsOptions),
    /// Train a classifier on labelled texts
    #[command(after_help = "Examples:
  anlam train classifier reviews.xlsx -o mine.anlam
  anlam train classifier news/ --method neighbors -o news.anlam
  anlam train classifier tweets.csv --method lora --encoder hf:FacebookAI/xlm-roberta-base -o mood.anlam")]
    Classifier(Box<TrainClassifierOptions>),
    /// Learn a byte-pair tokenizer, with the tweet tags as special tokens
    #[command(after_help = "Example:
  anlam train tokenizer corpus.txt.zst --vocabulary 100000 -o tokenizer.json")]
    Tokenizer(TrainTokenizerOptions),
    /// Train a RoBERTa masked language model, or go on training any encoder on your own text
    #[command(after_help = "Examples:
  anlam train encoder corpus.txt.zst --steps 3000 -o mini
  anlam train encoder tweets.txt --preset base --tokenizer tokenizer.json -o base
  anlam train encoder rulings/ --from hf:dbmdz/bert-base-turkish-cased -o legal")]
    Encoder(TrainEncoderOptions),
    /// Train an ELMo: a character CNN under LSTM language models in both directions
    #[command(after_help = "Examples:
  anlam train elmo corpus.txt.zst --epochs 1 -o elmo
  anlam train tagger train.conllu --method context --encoder elmo -o tagger.anlam")]
    Elmo(TrainElmoOptions),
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
                let info = DocumentsInfo::from(&train_documents(&options, &context.run)?);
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
                let info = ClassifierInfo::from(&train_classifier(&options, &context.run)?);
                context.run.note(format_args!(
                    "saved a classifier of {} labels to {}",
                    info.labels.len(),
                    options.output.display()
                ));
                context.print(&info, |_| Ok(()))
            }
            Self::Tokenizer(mut options) => {
                options.input.encoding = encoding;
                let info = train_tokenizer(&options, &context.run)?;
                context.run.note(format_args!(
                    "saved {} tokens to {}",
                    info.tokens,
                    options.output.display()
                ));
                context.print(&info, |_| Ok(()))
            }
            Self::Encoder(mut options) => {
                (options.training.seed, options.input.encoding) = (seed, encoding);
                print_pretrained(&train_encoder(&options, &context.run)?, context)
            }
            Self::Elmo(mut options) => {
                (options.training.seed, options.input.encoding) = (seed, encoding);
                print_pretrained(&train_elmo(&options, &context.run)?, context)
            }
            Self::Tagger(mut options) => {
                (options.training.seed, options.encoding) = (seed, encoding);
                let tagger = train_tagger(&options, &context.run)?;
                context.run.note(format_args!("saved the tagger to {}", options.output.display()));
                context.print(&TaggerInfo::from(&tagger), |_| Ok(()))
            }
        }
    }
}

fn print_pretrained(trained: &Pretrained, context: &Context) -> anyhow::Result<()> {
    let Pretrained { model, scores, .. } = trained;
    context.run.note(format_args!(
        "saved {model}: its held-out perplexity is {:.1}, and that of frequencies alone {:.1}",
        scores.perplexity, scores.unigram_perplexity
    ));
    context.print(trained, |_| Ok(()))
}
