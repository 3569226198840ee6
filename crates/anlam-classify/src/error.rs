//! What can go wrong with a classifier.

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a classifier could not be opened, run or trained.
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
    /// An error of the caller's [`crate::Surroundings`].
    #[error(transparent)]
    Surroundings(Box<dyn std::error::Error + Send + Sync>),
    #[error("an ensemble needs at least two different texts for each of two labels")]
    TooRareForFolds,
    #[error(
        "the model knows no word of the training texts; give other --vectors, or choose another --method"
    )]
    NothingKnown,
    #[error("this model's head has one output, so it scores texts and does not choose among labels")]
    OneOutput,
    #[error("{0}")]
    Setting(String),
    #[error("a classifier learns from two labels or more, and the training texts have {0}")]
    TooFewLabels(usize),
    #[error(
        "{texts} texts have {labels} different labels, so these are hardly classes; name the right column with --label-column"
    )]
    TooManyLabels { texts: usize, labels: usize },
    #[error("{texts} different texts are too few for {folds} folds")]
    TooFewTexts { texts: usize, folds: usize },
}
