//! Tokenizing and normalising text.

mod bertweet;
mod normalize;
mod rows;
mod token_formats;
mod tokenize;

pub use anlam_text::{
    Preprocessing, Token, TokenKind, fold_to_ascii, for_each_sentence, lower, tokens, tweets,
};
pub use bertweet::bertweet_preprocessor;
pub(crate) use normalize::bundled_restorer;
pub use normalize::{NormalizeOptions, NormalizeSteps, Normalizer, normalize};
pub(crate) use rows::Added;
pub use rows::RowOptions;
pub use token_formats::jsonl as write_tokens_json;
pub(crate) use token_formats::{Offsets, write_comments};
pub use tokenize::{TokenFormat, TokenizeOptions, tokenize};
