//! Word vectors: training, storage, foreign formats, search and scoring.

mod analogy_rule;
mod error;
pub mod eval;
pub mod formats;
mod lookup;
mod model;
mod subwords;
mod table;
mod vocabulary;

pub use analogy_rule::AnalogyRule;
pub use error::{Error, Result};
pub use lookup::{Origin, WordVector};
pub use model::{Card, Vectors};
pub use subwords::{Ngrams, Subwords};
pub use table::Table;
pub use vocabulary::{Vocabulary, VocabularyBuilder};
