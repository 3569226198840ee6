//! Hidden files and folders in which an output is built, and the removal of those that a killed run left.
//!
//! Each is locked for as long as its maker lives, and the system ends a lock with its process.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, TempPath};

use crate::output::folder_of;

const PREFIX: &str = ".anlam-";
const SUFFIX: &str = ".tmp";
/// The file whose lock stands for a whole folder.
const LOCK: &str = "lock";
/// A cluster's file system may hide one machine's locks from another, so other outputs' litter must also be this old.
const STALE: Duration = Duration::from_secs(24 * 60 * 60);

/// Holds a hash of the name, which may itself be as long as a name can be.
fn prefix(target: &Path) -> String {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(target.file_name());
    format!("{PREFIX}{:08x}-", hash as u32)
}

/// Makes and locks the file at `path`. If a sweep has come between the two, the name counts as taken.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // A file system without locks is written to all the same, and never swept.
    let is_swept = matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists();
    if is_swept { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
}

/// A file beside `target`, which is removed when its path is dropped.
pub(crate) fn file_beside(target: &Path) -> io::Result<(File, TempPath)> {
    let made =
        Builder::new().prefix(&prefix(target)).suffix(SUFFIX).make_in(folder_of(target), create_locked);
    Ok(made?.into_parts())
}

/// A folder beside a target, which is removed when this is dropped.
#[derive(Debug)]
pub(crate) struct Workshop {
    _lock: File,
    folder: tempfile::TempDir,
}

impl Workshop {
    pub fn beside(target: &Path) -> io::Result<Self> {
        let folder = Builder::new().prefix(&prefix(target)).suffix(SUFFIX).tempdir_in(folder_of(target))?;
        Ok(Self { _lock: create_locked(&folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes what killed runs left beside `target`. What cannot be removed stops nothing.
pub(crate) fn sweep_beside(target: &Path) {
    let own = prefix(target);
    let is_litter = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let name = name.to_str().filter(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))?;
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        Some(name.starts_with(&own) || age()? > STALE)
    };
    let entries = fs::read_dir(folder_of(target)).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| is_litter(entry) == Some(true)) {
        let _ = remove_unless_locked(&entry);
    }
}

fn remove_unless_locked(entry: &fs::DirEntry) -> io::Result<()> {
    let (path, kind) = (entry.path(), entry.file_type()?);
    let hold = |lock: PathBuf| File::open(lock).and_then(|lock| Ok(lock.try_lock_shared().map(|()| lock)?));
    if kind.is_file() {
        hold(path.clone()).and_then(|_held| fs::remove_file(path))
    } else if kind.is_dir() {
        hold(path.join(LOCK)).and_then(|_held| fs::remove_dir_all(path))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_sweep_spares_what_is_in_use_and_what_another_output_may_still_need() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["own", "other"].map(|name| folder.path().join(name));
        let abandoned = |target: &Path, age: Duration| {
            let (file, path) = file_beside(target).unwrap();
            file.set_modified(SystemTime::now() - age).unwrap();
            path
        };
        let ((_file, used), workshop) = (file_beside(&own).unwrap(), Workshop::beside(&own).unwrap());
        let Workshop { _lock: lock, folder: left } = Workshop::beside(&own).unwrap();
        drop(lock);
        let [fresh, recent, old] = [(&own, Duration::ZERO), (&other, STALE / 2), (&other, STALE * 2)]
            .map(|(at, age)| abandoned(at, age));
        sweep_beside(&own);
        assert!(used.exists() && workshop.path().exists() && recent.exists());
        assert!(!fresh.exists() && !left.path().exists() && !old.exists());
    }
}
