//! From the library's errors to the classes of `anlam.errors`.

use std::io::ErrorKind;

use anlam::{Error, io, vectors};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

import_exception!(anlam.errors, AnlamError);
import_exception!(anlam.errors, FileError);
import_exception!(anlam.errors, InputError);
import_exception!(anlam.errors, MissingFileError);
import_exception!(anlam.errors, OutputExistsError);
import_exception!(anlam.errors, UnknownWordError);
import_exception!(anlam.errors, UsageError);

pub fn exception(error: anyhow::Error) -> PyErr {
    let message = error.to_string();
    if error.is::<clap::Error>() {
        // The rest is the command line's usage.
        let problem = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        return UsageError::new_err(problem.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    match error.downcast_ref() {
        Some(Error::Usage(_)) => UsageError::new_err(message),
        Some(Error::Io(io::Error::Cancelled)) => PyKeyboardInterrupt::new_err(()),
        Some(Error::Io(io::Error::Read { cause, .. } | io::Error::Write { cause, .. })) => match cause.kind()
        {
            ErrorKind::NotFound => MissingFileError::new_err(message),
            ErrorKind::InvalidData => InputError::new_err(message),
            _ => FileError::new_err(message),
        },
        Some(Error::Io(io::Error::OutputExists(_) | io::Error::CheckpointExists(_))) => {
            OutputExistsError::new_err(message)
        }
        Some(Error::Io(io::Error::OutputIsInput(_) | io::Error::CannotResume { .. })) => {
            UsageError::new_err(message)
        }
        Some(Error::Vectors(vectors::Error::UnknownWord { .. }) | Error::UnknownText) => {
            UnknownWordError::new_err(message)
        }
        Some(Error::Io(_) | Error::Vectors(_) | Error::Tagger(_) | Error::Classifier(_)) => {
            InputError::new_err(message)
        }
        _ => AnlamError::new_err(message),
    }
}

/// For `map_err`: any crate's error, as the one type that [`exception`] looks into.
pub fn failure(error: impl Into<Error>) -> anyhow::Error {
    error.into().into()
}
