//! The folder that downloads go to. A file gets its name there only once it is whole.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anlam_io::{Error, Run};

use super::DataError;
use super::catalogue::{Dataset, RemoteFile};

const LOCK_POLL: Duration = Duration::from_millis(100);

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// `ANLAM_CACHE`, or else `anlam` in the user's cache folder.
    pub fn locate() -> Result<Self, DataError> {
        let chosen = std::env::var_os("ANLAM_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("anlam")));
        Ok(Self { root: root.ok_or(DataError::NoCacheFolder)? })
    }

    pub fn path(&self, local: &str) -> PathBuf {
        self.root.join(local)
    }

    pub fn holds(&self, dataset: &Dataset) -> bool {
        dataset.files().all(|file| self.path(file.local).is_file())
    }

    /// Where `file` grows: apart from the finished files, since commands read whole folders.
    pub fn part_path(&self, file: &RemoteFile) -> PathBuf {
        self.root.join(".partial").join(file.local.replace('/', "+"))
    }

    /// Waits until no other process is getting `name`. The lock ends with the file or the process.
    pub fn lock(&self, name: &str, run: &Run) -> anlam_io::Result<File> {
        let path = self.root.join(".partial").join(format!("{name}.lock"));
        create_parent(&path)?;
        let file = File::create(&path).map_err(Error::writing(&path))?;
        let mut told = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(cause)) => return Err(Error::writing(&path)(cause)),
                Err(TryLockError::WouldBlock) if !std::mem::replace(&mut told, true) => {
                    run.note(format_args!("waiting for another anlam that is getting {name}"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            }
            run.check()?;
        }
    }
}

pub fn create_parent(path: &Path) -> anlam_io::Result<()> {
    path.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).map_err(Error::writing(folder)))
}
