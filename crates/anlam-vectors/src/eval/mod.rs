//! Analogy and similarity benchmarks.

mod analogy;
mod benchmark;
mod files;
mod lexicon;
mod pair_columns;
mod question_columns;
mod ranks;
mod similarity;

pub use analogy::{AnalogyScoring, score_analogies};
pub use benchmark::{Benchmark, Half, Pair, Question};
pub use files::BenchmarkReader;
pub use lexicon::Lexicon;
pub use similarity::score_similarity;
