//! The errors of every job, in one type.

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each wrapped error documents itself")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] anlam_io::Error),
    #[error(transparent)]
    Vectors(anlam_vectors::Error),
    #[error(transparent)]
    Network(anlam_nn::Error),
    #[error(transparent)]
    Tagger(anlam_tag::Error),
    #[error(transparent)]
    Classifier(anlam_classify::Error),
    #[error("the model knows no word of this text")]
    UnknownText,
    #[error(transparent)]
    Data(#[from] crate::data::DataError),
    #[error(transparent)]
    Llm(#[from] crate::classify::LlmError),
    /// The options contradict each other or are out of range.
    #[error("{0}")]
    Usage(String),
}

impl From<anlam_vectors::Error> for Error {
    fn from(error: anlam_vectors::Error) -> Self {
        match error {
            anlam_vectors::Error::Io(error) => Self::Io(error),
            anlam_vectors::Error::Setting(message) => Self::Usage(message),
            other => Self::Vectors(other),
        }
    }
}

impl From<anlam_nn::Error> for Error {
    fn from(error: anlam_nn::Error) -> Self {
        match error {
            anlam_nn::Error::Io(error) => Self::Io(error),
            anlam_nn::Error::Setting(message) => Self::Usage(message),
            other => Self::Network(other),
        }
    }
}

impl From<anlam_tag::Error> for Error {
    fn from(error: anlam_tag::Error) -> Self {
        match error {
            anlam_tag::Error::Io(error) => error.into(),
            anlam_tag::Error::Network(error) => error.into(),
            anlam_tag::Error::Vectors(error) => error.into(),
            anlam_tag::Error::Setting(message) => Self::Usage(message),
            other => Self::Tagger(other),
        }
    }
}

impl From<anlam_classify::Error> for Error {
    fn from(error: anlam_classify::Error) -> Self {
        match error {
            anlam_classify::Error::Io(error) => error.into(),
            anlam_classify::Error::Network(error) => error.into(),
            anlam_classify::Error::Vectors(error) => error.into(),
            anlam_classify::Error::Surroundings(error) => error.downcast().map_or_else(
                |other| Self::Classifier(anlam_classify::Error::Surroundings(other)),
                |own| *own,
            ),
            anlam_classify::Error::Setting(message) => Self::Usage(message),
            anlam_classify::Error::NothingKnown => Self::Usage(error.to_string()),
            other => Self::Classifier(other),
        }
    }
}
