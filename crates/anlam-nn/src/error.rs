//! What can go wrong with a network.

use std::path::{Path, PathBuf};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a network could not be opened, run or trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] anlam_io::Error),
    #[error("{path}: the tensor {name} {problem}")]
    Tensor { path: PathBuf, name: String, problem: String },
    #[error("{path}: {option} is not supported")]
    Unsupported { path: PathBuf, option: String },
    #[error("{0}")]
    Setting(String),
    #[error("the tokenizer failed: {0}")]
    Tokenizer(String),
    #[error("the model gave a result that is not a number; its weights may be damaged")]
    NotFinite,
    #[error("training diverged: the loss is no longer a number; lower --rate from {rate}")]
    Diverged { rate: f32 },
    #[error("the text is too short to learn from and to hold some out: it has {tokens} tokens")]
    TooLittleText { tokens: usize },
    #[error("the device failed: {0}")]
    Device(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn tensor(path: &Path, name: &str, problem: impl ToString) -> Self {
        Self::Tensor { path: path.to_owned(), name: name.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn unsupported(path: &Path, option: impl ToString) -> Self {
        Self::Unsupported { path: path.to_owned(), option: option.to_string() }
    }

    pub(crate) fn content(path: &Path, problem: impl ToString) -> Self {
        anlam_io::Error::content(path, problem).into()
    }
}
