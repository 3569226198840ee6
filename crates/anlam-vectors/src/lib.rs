//! Word and document vectors: training, storage, foreign formats, search and scoring.
//!
//! [`Vectors`] is the one store, whether [`train`] made it or [`formats`] read it from word2vec, GloVe or fastText.
//! It finds exact neighbours, and [`eval`] scores it. [`documents`] holds paragraph vectors.

mod affixes;
mod analogy_rule;
mod codes;
pub mod documents;
mod error;
pub mod eval;
pub mod formats;
mod linear;
mod lookup;
mod merge;
mod model;
mod search;
mod subwords;
mod table;
pub mod train;
mod variants;
mod vocabulary;

pub use affixes::Affixes;
pub use analogy_rule::AnalogyRule;
pub use error::{Error, Result};
pub use lookup::{Origin, UNIVERSAL_TAGS, WordVector};
pub use merge::{MergeMethod, merge};
pub use model::{Card, Vectors, source_name, source_names};
pub use search::{NearQuery, Neighbor};
pub use subwords::{Ngrams, Subwords};
pub use table::Table;
pub use vocabulary::{Vocabulary, VocabularyBuilder};
