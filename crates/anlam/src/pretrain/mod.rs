//! Jobs that train language models on plain text: tokenizers, masked encoders and ELMo.

mod elmo;
mod encoder;
mod output;
mod tokenizer;

pub use elmo::{TrainElmoOptions, train_elmo};
pub use encoder::{TrainEncoderOptions, train_encoder};
pub use output::Pretrained;
pub(crate) use tokenizer::describe_tokenizer;
pub use tokenizer::{TokenizerInfo, TrainTokenizerOptions, train_tokenizer};
