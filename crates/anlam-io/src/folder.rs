//! A model that is a folder: built beside its target, and swapped in.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::output::{folder_of, is_among};
use crate::temporary::{Workshop, sweep_beside};
use crate::{Error, Result};

/// A folder under a temporary name. Dropping it without a commit removes it.
#[derive(Debug)]
pub struct NewFolder {
    /// Holds the folder that is being built and, at the end, the one that it replaces.
    workshop: Workshop,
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
            if is_among(entry.path(), inputs) {
                return Err(Error::OutputIsInput(entry.into_path()));
            }
            if !is_replaceable(name) {
                let problem =
                    format!("holds {}, which is no part of a model; choose another output", name.display());
                return Err(Error::content(path, problem));
            }
            if !force {
                return Err(Error::OutputExists(path.to_owned()));
            }
        }
        sweep_beside(&target);
        Ok(Self { workshop: Workshop::beside(&target).map_err(Error::writing(path))?, target })
    }

    /// A place for temporary files, which goes when this does.
    pub fn scratch_folder(&self) -> &Path {
        self.workshop.path()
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
        let (new, target) = (self.workshop.path().join("new"), &self.target);
        if target.exists() { replace(&new, target) } else { fs::rename(new, target) }
            .map_err(Error::writing(target))
    }
}

/// Exchanges the two in one step, so that no kill can find `target` missing. Where the file system cannot, as on NFS,
/// the old folder stands for a moment under a name that its owner will see and no sweep will take.
fn replace(new: &Path, target: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    replace_in_two_steps(new, target)
}

fn replace_in_two_steps(new: &Path, target: &Path) -> io::Result<()> {
    let aside = target.with_added_extension("replaced");
    fs::rename(target, &aside)?;
    fs::rename(new, target).inspect_err(|_| _ = fs::rename(&aside, target))?;
    fs::rename(aside, new)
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

    #[test]
    fn two_steps_exchange_folders_too_and_undo_a_failure() {
        let root = tempfile::tempdir().unwrap();
        let [new, target, missing] = ["new", "target", "missing"].map(|name| root.path().join(name));
        [new.join("fresh"), target.join("worn")].iter().for_each(|path| fs::create_dir_all(path).unwrap());
        assert!(replace_in_two_steps(&missing, &target).is_err() && target.join("worn").exists());
        replace_in_two_steps(&new, &target).unwrap();
        assert!(target.join("fresh").exists() && new.join("worn").exists());
    }
}
