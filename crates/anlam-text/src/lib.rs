//! Turkish casing, tokens and sentences.

mod casing;
mod preprocessing;

pub use casing::{fold_circumflex, fold_to_ascii, lower};
pub use preprocessing::Preprocessing;
