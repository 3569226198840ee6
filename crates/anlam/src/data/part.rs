//! An unfinished download, and what is known of the file that it is the start of.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::{Error, Result};
use serde::{Deserialize, Serialize};

use super::cache::create_parent;

/// Tells one version of a remote file from another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// A strong `ETag`, or else `Last-Modified`.
    pub validator: Option<String>,
    pub size: Option<u64>,
}

/// Writes are not buffered, so a killed process leaves all that it received.
pub struct Part {
    pub path: PathBuf,
    pub length: u64,
    pub version: Option<Version>,
    file: File,
}

impl Part {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        let length = file.metadata().map_err(Error::reading(&path))?.len();
        let version = fs::read(version_path(&path)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Self { path, length, version, file })
    }

    /// Empties the part, which from now on belongs to `version`.
    pub fn restart(&mut self, version: Option<Version>) -> Result<()> {
        // In this order, old bytes never stand under a new version.
        let restart = || {
            File::create(&self.path)?.sync_all()?;
            fs::write(version_path(&self.path), serde_json::to_vec(&version)?)
        };
        restart().map_err(Error::writing(&self.path))?;
        (self.length, self.version) = (0, version);
        Ok(())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len() as u64;
        self.file.write_all(bytes).map_err(Error::writing(&self.path))
    }

    /// Makes the bytes durable, then gives them their name.
    pub fn finish(self, target: &Path) -> Result<()> {
        create_parent(target)?;
        self.file
            .sync_data()
            .and_then(|()| fs::rename(&self.path, target))
            .map_err(Error::writing(target))?;
        // A version without its part misleads nobody.
        let _ = fs::remove_file(version_path(&self.path));
        Ok(())
    }
}

fn version_path(part: &Path) -> PathBuf {
    part.with_added_extension("version")
}
