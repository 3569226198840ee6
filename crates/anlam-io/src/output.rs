//! Output that never damages an existing file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use crate::{Error, Result, temporary};

/// Names for standard output. It may be a file that the shell is adding to, which a rename would replace.
const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

/// An output path that was checked before the work began.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    /// A path for an ordinary result, which replaces an earlier one but never one of `inputs`.
    pub fn file<P: AsRef<Path>>(path: &Path, inputs: impl IntoIterator<Item = P>) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::content(path, "is a folder; name a file to write"));
        }
        if path == "-" {
            return Err(Error::content(path, "this output needs a file's name; /dev/stdout will do"));
        }
        if is_among(path, inputs) {
            return Err(Error::OutputIsInput(path.to_owned()));
        }
        let destination = Self { path: path.to_owned() };
        if !destination.is_device() {
            temporary::sweep_beside(&destination.target());
            // A missing or read-only folder should fail now, not after an hour of work.
            destination.create()?;
        }
        Ok(destination)
    }

    /// A path for a model: as [`Self::file`], and an existing file is replaced only with `force`.
    pub fn model<P: AsRef<Path>>(
        path: &Path,
        inputs: impl IntoIterator<Item = P>,
        force: bool,
    ) -> Result<Self> {
        let destination = Self::file(path, inputs)?;
        if path.exists() && !destination.is_device() && !force {
            return Err(Error::OutputExists(path.to_owned()));
        }
        Ok(destination)
    }

    /// The path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where large temporary files go: beside the output, since `/tmp` often lives in memory.
    pub fn scratch_folder(&self) -> PathBuf {
        if self.is_device() { std::env::temp_dir() } else { folder_of(&self.path).to_owned() }
    }

    /// Starts writing. The path keeps its old content until [`AtomicFile::commit`].
    pub fn create(&self) -> Result<AtomicFile> {
        let open = || {
            if self.is_standard_output() {
                return Ok((Handle::stdout()?.as_file().try_clone()?, None));
            } else if self.is_device() {
                return Ok((File::create(&self.path)?, None));
            }
            let target = self.target();
            let (file, temporary) = temporary::file_beside(&target)?;
            if let Ok(existing) = fs::metadata(&target) {
                file.set_permissions(existing.permissions())?;
            }
            Ok((file, Some((temporary, target))))
        };
        let (file, rename) = open().map_err(Error::writing(&self.path))?;
        Ok(AtomicFile { file: BufWriter::with_capacity(1 << 20, file), rename, path: self.path.clone() })
    }

    /// Writes the whole file with `content` and commits it.
    pub fn write(&self, content: impl FnOnce(&mut AtomicFile) -> io::Result<()>) -> Result<()> {
        let mut file = self.create()?;
        content(&mut file).map_err(Error::writing(&self.path))?;
        file.commit()
    }

    /// A pipe or `/dev/stdout` is written in place: renaming over it would remove it.
    fn is_device(&self) -> bool {
        self.is_standard_output() || fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
    }

    fn is_standard_output(&self) -> bool {
        STANDARD_OUTPUT.iter().any(|name| self.path == Path::new(name))
    }

    /// A symbolic link is written through, not replaced.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The regular file that `path` leads to, with `-` for standard input.
fn identity(path: &Path) -> Option<Handle> {
    match path.to_str() {
        Some("-") => Handle::stdin().ok().filter(is_regular),
        // Opening a named pipe would wait for its writer.
        _ => path.is_file().then(|| Handle::from_path(path).ok())?,
    }
}

fn is_regular(handle: &Handle) -> bool {
    handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
}

fn find<P: AsRef<Path>>(file: Option<Handle>, inputs: impl IntoIterator<Item = P>) -> Option<P> {
    let file = file?;
    inputs.into_iter().find(|input| identity(input.as_ref()).is_some_and(|input| input == file))
}

/// Whether the file at `path` is one of `inputs`, under any name.
pub(crate) fn is_among<P: AsRef<Path>>(path: &Path, inputs: impl IntoIterator<Item = P>) -> bool {
    find(identity(path), inputs).is_some()
}

/// Fails if standard output goes to one of `inputs`: a job that prints as it reads would then never end.
pub fn refuse_printing_into(inputs: &[PathBuf]) -> Result<()> {
    let input = find(Handle::stdout().ok().filter(is_regular), inputs);
    input.map_or(Ok(()), |input| Err(Error::OutputIsInput(input.clone())))
}

/// A buffered file under a temporary name. Dropping it without a commit removes it.
#[derive(Debug)]
pub struct AtomicFile {
    file: BufWriter<File>,
    rename: Option<(TempPath, PathBuf)>,
    path: PathBuf,
}

impl AtomicFile {
    /// Makes the content durable, then gives it its final name.
    pub fn commit(self) -> Result<()> {
        Self::commit_together([self])
    }

    /// Commits files that belong together: none gets its name until all are whole.
    pub fn commit_together(files: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut files: Vec<_> = files.into_iter().collect();
        for Self { file, rename, path } in &mut files {
            let sync = |file: &File| rename.iter().try_for_each(|_| file.sync_data());
            file.flush().and_then(|()| sync(file.get_ref())).map_err(Error::writing(path))?;
        }
        // Each file stays open, and so locked, until it has its name.
        for Self { file: _open, rename, path } in files {
            if let Some((temporary, target)) = rename {
                temporary.persist(target).map_err(|failure| Error::writing(&path)(failure.error))?;
            }
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl io::Seek for AtomicFile {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NO_INPUTS: [&Path; 0] = [];

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "old").unwrap();
        let failed = Destination::file(&path, NO_INPUTS).unwrap().write(|file| {
            file.write_all(&[0; 3 << 20])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(matches!(failed, Err(Error::Write { .. })));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_refused_under_any_name_even_with_force() {
        let folder = tempfile::tempdir().unwrap();
        let (path, link) = (folder.path().join("a"), folder.path().join("b"));
        fs::write(&path, "text").unwrap();
        fs::hard_link(&path, &link).unwrap();
        assert!(matches!(Destination::model(&link, [&path], true), Err(Error::OutputIsInput(_))));
        assert!(matches!(Destination::model(&path, NO_INPUTS, false), Err(Error::OutputExists(_))));
    }

    #[test]
    fn a_missing_folder_fails_before_any_work() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Destination::file(&folder.path().join("no/out"), NO_INPUTS).is_err());
    }
}
