//! Label maps: tables of old names and new ones.

use std::path::{Path, PathBuf};

use super::{Row, find_header, read_rows};
use crate::{Error, Result, Run};

const OLD_HEADINGS: &[&str] =
    &["old", "eski", "oldlabel", "eskietiket", "oldname", "eskiad", "from", "label", "etiket", "type", "tur"];
const NEW_HEADINGS: &[&str] =
    &["new", "yeni", "newlabel", "yenietiket", "newname", "yeniad", "to", "target", "hedef"];
const FILE_HEADINGS: &[&str] = &["file", "dosya", "filename", "dosyaadi", "dataset"];
const ARROWS: [&str; 4] = ["->", "=>", "→", "="];

/// One row of a label map.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Renaming {
    /// Its line, from 1.
    pub line: u64,
    /// The one file that it applies to.
    pub file: Option<String>,
    /// The label as the files have it.
    pub old: String,
    /// Its new name.
    pub new: String,
}

impl Renaming {
    /// Whether it applies to the file called `file`, with or without its extension.
    pub fn is_for(&self, file: &str, is_same: impl Fn(&str, &str) -> bool) -> bool {
        let Some(name) = self.file.as_ref().and_then(|path| path.rsplit(['/', '\\']).next()) else {
            return true;
        };
        is_same(name, file) || file.rsplit_once('.').is_some_and(|(stem, _)| is_same(name, stem))
    }

    /// Whether the new name is a dash, which drops the label.
    pub fn drops(&self) -> bool {
        ["-", "–", "—"].contains(&self.new.as_str())
    }
}

/// The rows of a label map. The default stands for no map.
#[derive(Debug, Clone, Default)]
pub struct Renamings {
    path: Option<PathBuf>,
    /// The rows, in order.
    pub rules: Vec<Renaming>,
}

impl Renamings {
    /// Reads a table whose rows are a label and its new name, perhaps after the name of a file. Under a header such as
    /// `old,new`, the columns may come in any order and among others.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let mut rows = read_rows(path, encoding)?;
        rows.retain(|row| !row.is_comment());
        let header = find_header(&rows, |row| {
            Some((
                row.column_named(FILE_HEADINGS),
                row.column_named(OLD_HEADINGS)?,
                row.column_named(NEW_HEADINGS)?,
            ))
        });
        let rule = |Row { line, fields }: &Row| {
            let filled = |column: usize| fields.get(column).filter(|cell| !cell.is_empty()).cloned();
            let (file, old, new) = match (header, &fields[..]) {
                (Some((_, columns)), _) => columns,
                (_, [_, arrow, _]) if ARROWS.contains(&arrow.as_str()) => (None, 0, 2),
                (_, [_, _, _]) => (Some(0), 1, 2),
                (_, [_, _]) => (None, 0, 1),
                _ => return None,
            };
            Some(Renaming { line: *line, file: file.and_then(filled), old: filled(old)?, new: filled(new)? })
        };
        let problem = "a label map's row is a label and its new name; with more columns, head those two `old` and `new`";
        let after_titles = || rows.iter().position(|row| row.fields.len() > 1).unwrap_or(0);
        let body = &rows[header.map_or_else(after_titles, |(at, _)| at + 1)..];
        let rules = body.iter().map(|row| rule(row).ok_or_else(|| Error::line(path, row.line, problem)));
        Ok(Self { path: Some(path.into()), rules: rules.collect::<Result<_>>()? })
    }

    /// Fails if no rule `is_used`, and notes those that are not.
    pub fn check(&self, is_used: impl Fn(&Renaming) -> bool, run: &Run) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let idle: Vec<_> = self.rules.iter().filter(|rule| !is_used(rule)).collect();
        if idle.len() == self.rules.len() {
            let problem = "none of its rows names a label of these files; a row is [FILE,] LABEL, NEW NAME";
            return Err(Error::content(path, problem));
        }
        for Renaming { line, old, .. } in idle {
            let path = path.display();
            run.note(format_args!(
                "{path}, line {line}: no text has the label \"{old}\", so the row is not used"
            ));
        }
        Ok(())
    }
}
