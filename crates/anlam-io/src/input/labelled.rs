//! Texts with labels: a table, fastText's `__label__` lines, or a folder for each label.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::limits::{MOST_HELD_ROWS, too_many_rows};
use super::{InputOptions, Inputs, TextBlock, columns, name_of, read_text};
use crate::table::TableKind;
use crate::{Error, Result, Run};

const MARK: &str = "__label__";

/// How to find texts and their labels.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct LabelledOptions {
    /// How to find the texts.
    #[command(flatten)]
    pub input: InputOptions,
    /// The column with the labels: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
}

/// One text and what its file says of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LabelledText {
    /// The text.
    pub text: String,
    /// Its label as it was written, which may be blank.
    pub label: String,
    /// Its cell in the column of folds, if one was asked for.
    pub fold: String,
}

pub(super) fn is_fasttext(head: &[u8]) -> bool {
    memchr::memmem::find(head, MARK.as_bytes()).is_some()
}

/// Every text of a file or a folder, in order.
pub fn read_labelled(
    path: &Path,
    options: &LabelledOptions,
    fold_column: Option<&str>,
    run: &Run,
) -> Result<Vec<LabelledText>> {
    let inputs = Inputs::resolve(&[path.to_owned()])?.with_labels();
    let is_document = |file: &PathBuf| file.parent() != Some(path) && TableKind::of_path(file).is_none();
    if path.is_dir() && inputs.paths().iter().any(is_document) {
        if fold_column.is_some() {
            return Err(Error::content(
                path,
                "--fold-column needs a table, and this is a folder for each label",
            ));
        }
        inputs.note_skipped(run);
        return read_folders(path, inputs.paths(), options.input.encoding.as_deref(), run);
    }
    let mut texts = Vec::new();
    let read = |block: &TextBlock| read_block(block, options.label_column.as_deref(), fold_column);
    inputs.map_blocks(&options.input, run, "reading", read, |block| {
        texts.extend(block?);
        if texts.len() > MOST_HELD_ROWS {
            Err(Error::content(name_of(path), too_many_rows()))
        } else {
            Ok(())
        }
    })?;
    Ok(texts)
}

fn read_folders(
    root: &Path,
    files: &[PathBuf],
    encoding: Option<&str>,
    run: &Run,
) -> Result<Vec<LabelledText>> {
    let (loose, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.parent() == Some(root));
    if let Some(first) = loose.first() {
        run.note(format_args!(
            "files in no label's folder, left out: {}, such as {}",
            loose.len(),
            first.display()
        ));
    }
    let read = |file: &PathBuf| {
        let folder = file.strip_prefix(root).ok().and_then(|inside| inside.iter().next()).unwrap_or_default();
        let text = read_text(file, encoding)?.trim().to_owned();
        Ok(LabelledText { text, label: folder.to_string_lossy().into_owned(), fold: String::new() })
    };
    files.into_par_iter().map(read).collect()
}

fn read_block(
    block: &TextBlock,
    label_column: Option<&str>,
    fold_column: Option<&str>,
) -> Result<Vec<LabelledText>> {
    let unclear = |why: String| Error::content(block.path(), why);
    let Some((header, rows)) = block.table() else {
        if fold_column.is_some() {
            return Err(unclear("--fold-column needs a table, and these are fastText's lines".into()));
        }
        let lines = block.records().zip(block.first_line()..).filter(|(line, _)| !line.trim().is_empty());
        let several =
            |number| Error::line(block.path(), number, "it has several labels, but a text may have only one");
        return lines.map(|(line, number)| read_line(line).ok_or_else(|| several(number))).collect();
    };
    let label = columns::choose_label(&header.names, label_column, header.text_column).map_err(unclear)?;
    let fold = fold_column
        .map(|wanted| columns::require(&header.names, wanted, "--fold-column"))
        .transpose()
        .map_err(unclear)?;
    let read = |(text, row): (&str, &crate::table::Cells)| {
        let (cells, _) = row.listed(header);
        let fold = fold.map(|fold| cells[fold].text.trim().to_owned()).unwrap_or_default();
        let label = &cells[label].text;
        LabelledText {
            text: text.to_owned(),
            label: label.strip_prefix(MARK).unwrap_or(label).to_owned(),
            fold,
        }
    };
    Ok(block.records().zip(rows).map(read).collect())
}

/// A line of fastText's, unless it has several labels.
fn read_line(line: &str) -> Option<LabelledText> {
    let (before, rest) = line.split_once(MARK).unwrap_or((line, ""));
    let (label, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let text = [before.trim(), after.trim()].join(" ").trim().to_owned();
    (!rest.contains(MARK)).then(|| LabelledText {
        text,
        label: label.trim_end_matches(',').to_owned(),
        fold: String::new(),
    })
}
