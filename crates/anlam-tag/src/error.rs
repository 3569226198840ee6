//! What can go wrong with a tagger.

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tagger could not be opened, run or trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] anlam_io::Error),
    #[error(transparent)]
    Network(#[from] anlam_nn::Error),
    #[error(transparent)]
    Vectors(#[from] anlam_vectors::Error),
    #[error("{0}")]
    Setting(String),
    #[error("the training files have no {0} to learn from")]
    NothingToLearn(&'static str),
}
