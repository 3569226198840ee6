//! Clean training text from raw files.
//!
//! One parallel pass cleans and filters the lines and deals them into buckets by a seeded hash. Sorting each
//! bucket by that hash then both shuffles the lines and brings duplicates together.

mod build;
mod clean;
mod dump;
pub mod language;
mod markup;
mod phrases;
mod shuffle;
mod spacing;
mod summary;

pub use build::{Recipe, build};
pub use clean::clean_block;
pub use phrases::PhraseRule;
pub use summary::{Dropped, Summary};
