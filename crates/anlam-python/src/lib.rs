//! `anlam._native`: what the package in `python/anlam` calls. Options arrive as command-line arguments, so the
//! command line's own definitions parse and check them.

mod classifier;
mod commands;
mod errors;
mod pins;
mod rows;
mod texts;
mod vectors;
mod work;

// Networks allocate each activation afresh, and the system allocator would fault its pages in every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::classifier::Classifier;
    #[pymodule_export]
    use crate::commands::{call, check, describe, main, serve};
    #[pymodule_export]
    use crate::pins::local_encoders;
    #[pymodule_export]
    use crate::rows::{Embedder, Rewriter, Tagger, read_texts, tokenize};
    #[pymodule_export]
    use crate::vectors::{Vectors, save_vectors};

    #[pymodule_export]
    const BUNDLED: [&str; 4] = anlam::BUNDLED_MODELS;
    #[pymodule_export]
    const SENTIMENT: &str = anlam::classify::SENTIMENT;
    #[pymodule_export]
    const TAKEN_PREFIX: &str = anlam::classify::TAKEN_PREFIX;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
