//! Analogy and similarity benchmarks, and the studies of emoji and of word groups.

mod analogy;
mod benchmark;
mod emotions;
mod files;
mod groups;
mod lexicon;
mod pair_columns;
mod question_columns;
mod ranks;
mod similarity;

pub use analogy::{AnalogyScoring, score_analogies};
pub use benchmark::{Benchmark, Half, Pair, Question};
pub use emotions::Emotions;
pub use files::BenchmarkReader;
pub use groups::{GroupCosines, random_words};
pub use lexicon::Lexicon;
pub use similarity::score_similarity;
