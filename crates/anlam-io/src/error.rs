//! What can go wrong while reading and writing.

use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read or write, with the file it concerns.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path}, line {line}: {problem}")]
    Line { path: PathBuf, line: u64, problem: String },
    #[error("{path}: {problem}")]
    Content { path: PathBuf, problem: String },
    #[error("{0} already exists; pass --force to replace it")]
    OutputExists(PathBuf),
    #[error("{0} is both an input and the output; choose another output")]
    OutputIsInput(PathBuf),
    #[error("{0} holds an unfinished run; add --resume to go on with it, or --force to start again")]
    CheckpointExists(PathBuf),
    #[error("cannot resume from {path}: {what}; undo that, or start again with --force in place of --resume")]
    CannotResume { path: PathBuf, what: String },
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// For `map_err`: names the file that was being read.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    /// For `map_err`: names the file that was being written.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    /// A fault in a file as a whole.
    pub fn content(path: &Path, problem: impl ToString) -> Self {
        Self::Content { path: path.to_owned(), problem: problem.to_string() }
    }

    /// A fault on one line, counted from 1.
    pub fn line(path: &Path, line: u64, problem: impl ToString) -> Self {
        Self::Line { path: path.to_owned(), line, problem: problem.to_string() }
    }
}
