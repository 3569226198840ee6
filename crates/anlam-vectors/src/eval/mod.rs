//! Analogy and similarity benchmarks.
