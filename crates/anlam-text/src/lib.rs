//! Turkish casing, tokens, sentences, tweets, stems and diacritics.
//!
//! [`tokens`] and [`for_each_sentence`] give spans of the original text, and [`lower`] knows `I` from `İ`. A model
//! stores its [`Preprocessing`], so that queries are read as its training text was.

mod casing;
mod characters;
mod damage;
pub mod diacritics;
mod letters;
mod preprocessing;
mod sentences;
mod stems;
mod tokenizer;
pub mod tweets;

pub use casing::{compose, fold_circumflex, fold_to_ascii, lower};
pub use damage::is_damaged;
pub use letters::first_letters;
pub use preprocessing::{Preprocessing, visible_spelling};
pub use sentences::for_each_sentence;
pub use stems::stem;
pub use tokenizer::{Token, TokenKind, tokens};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
