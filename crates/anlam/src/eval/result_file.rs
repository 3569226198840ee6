//! The file that an evaluation saves for `report`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::Destination;
use serde::Serialize;

use crate::model_parts::refuse_model_part;
use crate::{Error, Result};

/// Where results go, if anywhere.
pub(crate) struct ResultFile(Option<Destination>);

impl ResultFile {
    /// Checks `path` before the work starts.
    pub fn check<P: AsRef<Path>>(
        path: Option<&PathBuf>,
        inputs: impl IntoIterator<Item = P>,
    ) -> Result<Self> {
        path.into_iter().try_for_each(|path| refuse_model_part(path))?;
        let destination = path.map(|path| Destination::file(path, inputs)).transpose()?;
        let is_report = |path: &&PathBuf| {
            ["html", "md", "tex", "csv", "xlsx"]
                .iter()
                .any(|ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)))
        };
        match path.filter(is_report) {
            Some(path) => Err(Error::Usage(format!(
                "{} would hold JSON; save a .json file, and render it with `anlam report`",
                path.display()
            ))),
            None => Ok(Self(destination)),
        }
    }

    pub fn save(&self, results: &impl Serialize) -> Result<()> {
        Ok(self.0.iter().try_for_each(|place| {
            place.write(|file| writeln!(file, "{}", serde_json::to_string(results)?))
        })?)
    }
}
