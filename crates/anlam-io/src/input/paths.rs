//! From the paths on a command line to the files to read.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::bytes::is_standard_input;
use super::limits::LONGEST_ANSWERED_LINE;
use super::text::{HEAD_BYTES, is_binary, open_text};
use crate::table::TableKind;
use crate::{Error, Result, Run};

const NAMED_IN_A_NOTE: usize = 5;

/// The files of one job, in the order they are read.
#[derive(Debug, Clone)]
pub struct Inputs {
    paths: Vec<PathBuf>,
    /// Those of `paths` that were named, and not found in a folder.
    named: HashSet<PathBuf>,
    skipped: Vec<PathBuf>,
    skipped_noted: Arc<Once>,
    pub(super) takes_documents: bool,
    pub(super) takes_sentences: bool,
    pub(super) takes_labels: bool,
    takes_whole_files: bool,
    pub(super) refuses_doubtful_tables: bool,
    pub(super) keeps_cells: bool,
    pub(super) block_bytes: usize,
    pub(super) longest_line: usize,
}

impl Inputs {
    /// Replaces each folder with the text files under it, in sorted order and without hidden ones. No path
    /// at all, or `-`, is standard input.
    pub fn resolve(paths: &[PathBuf]) -> Result<Self> {
        let mut inputs = Self {
            paths: Vec::new(),
            named: paths.iter().cloned().chain(["-".into()]).collect(),
            skipped: Vec::new(),
            skipped_noted: Arc::new(Once::new()),
            takes_documents: false,
            takes_sentences: false,
            takes_labels: false,
            takes_whole_files: false,
            refuses_doubtful_tables: false,
            keeps_cells: false,
            block_bytes: 1 << 20,
            longest_line: usize::MAX,
        };
        for path in paths {
            if !is_standard_input(path) && path.metadata().map_err(Error::reading(path))?.is_dir() {
                inputs.add_folder(path)?;
            } else {
                inputs.paths.push(path.clone());
            }
        }
        if paths.is_empty() {
            inputs.paths.push("-".into());
        }
        Ok(inputs)
    }

    /// For a job that strips markup: web pages and MediaWiki dumps come as whole pages, not as lines.
    pub fn with_documents(self) -> Self {
        Self { takes_documents: true, ..self }
    }

    /// For a job that reads CoNLL-U: such a file comes as whole sentences, not as lines.
    pub fn with_sentences(self) -> Self {
        Self { takes_sentences: true, ..self }
    }

    /// For a job that reads labels: a file is a table unless it has fastText's lines.
    pub(super) fn with_labels(self) -> Self {
        Self { takes_labels: true, ..self.with_cells() }
    }

    /// For a job that gives each line an answer of its own: lines have a lower limit than those of a corpus.
    pub fn with_answered_lines(self) -> Self {
        Self { longest_line: LONGEST_ANSWERED_LINE, ..self }
    }

    /// For a job that labels documents: a text file in a folder is one row, with the columns `file` and `text`.
    pub fn with_whole_files(self) -> Self {
        Self { takes_whole_files: true, ..self }
    }

    /// For a job that sends texts away: lines that may be a table's rows are an error, not a note.
    pub fn without_doubtful_tables(self) -> Self {
        Self { refuses_doubtful_tables: true, ..self }
    }

    /// Whether the text file at `path` is one record.
    pub(super) fn is_whole(&self, path: &Path) -> bool {
        self.takes_whole_files && !self.named.contains(path)
    }

    /// For a job that writes tables again: blocks hold every cell of their rows.
    pub fn with_cells(self) -> Self {
        Self { keeps_cells: true, ..self }
    }

    /// For a job that is slow, or makes much from little: blocks of about `bytes`, in place of 1 MB.
    pub fn with_block_bytes(self, bytes: usize) -> Self {
        Self { block_bytes: bytes, ..self }
    }

    /// The files, with `-` for standard input.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// What was found in folders and left out for not being text.
    pub fn skipped(&self) -> &[PathBuf] {
        &self.skipped
    }

    /// The size of all files as stored, unless one is a pipe.
    pub(super) fn stored_bytes(&self) -> Option<u64> {
        let size = |path: &PathBuf| {
            let metadata = path.metadata().ok()?;
            (metadata.is_file() && !is_standard_input(path)).then_some(metadata.len())
        };
        self.paths.iter().map(size).sum()
    }

    pub(super) fn note_skipped(&self, run: &Run) {
        self.skipped_noted.call_once(|| {
            for path in self.skipped.iter().take(NAMED_IN_A_NOTE) {
                run.note(format_args!("skipped {}: not text", path.display()));
            }
            if self.skipped.len() > NAMED_IN_A_NOTE {
                let more = self.skipped.len() - NAMED_IN_A_NOTE;
                run.note(format_args!("skipped {more} more files that are not text"));
            }
        });
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut found = Vec::new();
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => found.push(entry.into_path()),
                Err(error) => match error.path() {
                    // A link that leads nowhere or in a circle, such as an editor's lock.
                    Some(link)
                        if link.is_symlink() && (!link.exists() || error.loop_ancestor().is_some()) =>
                    {
                        self.skipped.extend((!is_hidden(link)).then(|| link.to_owned()));
                    }
                    path => {
                        let path = path.unwrap_or(folder).to_owned();
                        return Err(Error::Read { path, cause: error.into() });
                    }
                },
            }
        }
        let verdicts: Vec<_> = found.par_iter().map(|path| is_text_file(path)).collect();
        let before = self.paths.len();
        for (path, is_text) in found.into_iter().zip(verdicts) {
            if is_text? { &mut self.paths } else { &mut self.skipped }.push(path);
        }
        if self.paths.len() == before {
            return Err(Error::content(folder, "this folder holds no text files"));
        }
        Ok(())
    }
}

/// Office programs lock an open file with one whose name starts with `~$`, and Windows hides `desktop.ini`. A job
/// whose output lies in its input folder keeps its checkpoint there too.
fn is_hidden(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "checkpoint" || extension == "lessons")
        || path.file_name().is_some_and(|name| {
            matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..] | b"desktop.ini")
        })
}

fn is_text_file(path: &Path) -> Result<bool> {
    // Opening a named pipe would wait for its writer.
    if !path.is_file() {
        return Ok(false);
    }
    if TableKind::of_path(path).is_some_and(|kind| !kind.is_text()) {
        return Ok(true);
    }
    let mut head = Vec::with_capacity(HEAD_BYTES);
    open_text(path, None)?.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(Error::reading(path))?;
    Ok(!is_binary(&head))
}
