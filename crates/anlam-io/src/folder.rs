//! A model that is a folder: built beside its target, and swapped in.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::output::folder_of;
use crate::{Error, Result};

/// A folder under a temporary name. Dropping it without a commit removes it.
#[derive(Debug)]
pub struct NewFolder {
    /// Holds the folder that is being built and, at the end, the one that it replaces.
    workshop: TempDir,
    target: PathBuf,
}

impl NewFolder {
    /// Starts a folder that will be called `path`. One that is there is replaced only with `force`, only if it is
    /// none of `inputs`, and only if every file in it `is_replaceable`.
    pub fn create(
        path: &Path,
        inputs: &[&Path],
        force: bool,
        is_replaceable: impl Fn(&Path) -> bool,
    ) -> Result<Self> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
        if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input.starts_with(&target))) {
            return Err(Error::OutputIsInput(path.to_owned()));
        }
        if target.exists() && !target.is_dir() {
            return Err(Error::content(path, "is a file, but this model is a folder; choose another output"));
        }
        for entry in WalkDir::new(&target).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
            let name = entry.path().strip_prefix(&target).unwrap_or(entry.path());
            if !is_replaceable(name) {
                let problem =
                    format!("holds {}, which is no part of a model; choose another output", name.display());
                return Err(Error::content(path, problem));
            }
            if !force {
                return Err(Error::OutputExists(path.to_owned()));
            }
        }
        let workshop = tempfile::Builder::new().prefix(".anlam-").tempdir_in(folder_of(&target));
        Ok(Self { workshop: workshop.map_err(Error::writing(path))?, target })
    }

    pub(crate) fn target(&self) -> &Path {
        &self.target
    }

    /// Writes the file `name` with `content`.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.workshop.path().join("new").join(name);
        let write = || {
            fs::create_dir_all(folder_of(&path))?;
            let mut file = BufWriter::new(File::create(&path)?);
            content(&mut file)?;
            file.into_inner()?.sync_data()
        };
        write().map_err(Error::writing(&self.target.join(name)))
    }

    /// Gives the folder its name.
    pub fn commit(self) -> Result<()> {
        let [new, old] = ["new", "old"].map(|name| self.workshop.path().join(name));
        let swap = || {
            if self.target.exists() {
                fs::rename(&self.target, &old)?;
            }
            fs::rename(new, &self.target).inspect_err(|_| _ = fs::rename(&old, &self.target))
        };
        swap().map_err(Error::writing(&self.target))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn only_a_forced_commit_replaces_a_folder_and_never_a_strange_file() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("model");
        let start =
            |inputs: &[&Path], force| NewFolder::create(&path, inputs, force, |name| name == "a/weights");
        let write = |folder: &NewFolder, text: &str| {
            folder.write("a/weights", |file| file.write_all(text.as_bytes())).unwrap()
        };
        let content = || fs::read_to_string(path.join("a/weights")).unwrap();

        let first = start(&[], false).unwrap();
        write(&first, "old");
        first.commit().unwrap();
        assert!(matches!(start(&[], false), Err(Error::OutputExists(_))));
        assert!(matches!(start(&[&path], true), Err(Error::OutputIsInput(_))));
        write(&start(&[], true).unwrap(), "dropped");
        assert_eq!(content(), "old");

        let second = start(&[], true).unwrap();
        write(&second, "new");
        second.commit().unwrap();
        assert_eq!((content().as_str(), fs::read_dir(root.path()).unwrap().count()), ("new", 1));
        fs::write(path.join("thesis.docx"), "mine").unwrap();
        assert!(start(&[], true).unwrap_err().to_string().contains("thesis.docx"));
    }
}
