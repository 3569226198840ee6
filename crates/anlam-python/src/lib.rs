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
    use crate::commands::{call, describe, main, serve};
    #[pymodule_export]
    use crate::pins::local_encoders;
    #[pymodule_export]
    use crate::rows::{Embedder, Rewriter, Tagger, read_texts, tokenize};
    #[pymodule_export]
    use crate::vectors::{Vectors, save_vectors};

    /// The names that stand for a model even if a file has them.
    #[pymodule_export]
    const BUNDLED: [&str; 5] = [
        anlam::BUNDLED_VECTORS,
        anlam::tagging::BUNDLED_TAGGER,
        anlam::tagging::BUNDLED_ENTITIES,
        anlam::classify::BUNDLED_OFFENSIVE,
        anlam::classify::SENTIMENT,
    ];
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
