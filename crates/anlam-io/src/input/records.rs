//! The texts of one file: its lines, or the cells of its text column.

use std::path::Path;
use std::sync::Arc;

use super::documents::Document;
use super::json_lines::JsonLines;
use super::limits::LARGEST_RECORD;
use super::lines::Lines;
use super::table::Table;
use super::typed::TypedTable;
use super::unnamed::{Look, look};
use super::{InputOptions, Inputs, labelled};
use crate::table::{Cell, Cells, Header, TableKind};
use crate::{Compression, Error, Result, Run, conllu};

/// Room for the line that crosses the end of a block.
const SLACK_BYTES: usize = 16 << 10;

/// What the records of a block are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Consecutive lines of plain text.
    Lines,
    /// The cells of a table's text column.
    Cells,
    /// Whole HTML pages.
    WebPage,
    /// The XML of each page of a MediaWiki dump, up to its `</page`.
    WikiPages,
    /// Sentences of CoNLL-U, each with the blank line after it.
    Sentences,
}

pub(super) enum Records {
    Plain(Lines),
    Table(Table),
    JsonLines(JsonLines),
    Typed(TypedTable),
    Document(Document),
    /// A file that is one text, until that is taken.
    Whole(Arc<Header>, Option<(String, Cells)>),
}

/// Records, each followed by one byte that is not part of it. Checking that they are UTF-8 is left to the
/// thread that maps them.
pub(super) struct Batch {
    pub layout: Layout,
    pub text: Vec<u8>,
    /// Where each record ends, if records may hold newlines of their own.
    pub ends: Option<Vec<usize>>,
    pub records: u64,
    /// The line that `text` starts on, if it is unchecked.
    pub first_line: u64,
    /// The table that the records are from, with their whole rows if the job keeps those.
    pub table: Option<(Arc<Header>, Vec<Cells>)>,
}

impl Records {
    pub fn open(
        mut lines: Lines,
        path: &Path,
        options: &InputOptions,
        inputs: &Inputs,
        run: &Run,
    ) -> Result<Self> {
        match Document::recognise(lines.head(), &extension(lines.path())) {
            Some(layout) if inputs.takes_documents => {
                return Ok(Self::Document(Document::new(lines, layout)));
            }
            Some(Layout::WikiPages) => {
                let problem = "this is a wiki dump; turn it into text with `anlam corpus` first";
                return Err(Error::content(lines.path(), problem));
            }
            _ => {}
        }
        let is_json = match TableKind::of_path(lines.path()) {
            Some(TableKind::JsonLines) => true,
            Some(TableKind::Delimited(_)) => false,
            _ if inputs.takes_sentences && conllu::recognises(lines.path(), lines.head()) => {
                return Ok(Self::Document(Document::new(lines, Layout::Sentences)));
            }
            _ if inputs.takes_labels && labelled::is_fasttext(lines.head()) => return Ok(Self::Plain(lines)),
            _ if inputs.takes_labels || options.text_column.is_some() => JsonLines::recognises(&mut lines)?,
            _ => match if options.no_header { Look::Text } else { look(lines.head()) } {
                Look::JsonLines => true,
                Look::Table => {
                    run.note(format_args!(
                        "{}: read as a table; pass --no-header if it is plain text",
                        lines.path().display()
                    ));
                    false
                }
                look => return Self::plain(lines, look, inputs.is_whole(path), inputs, run),
            },
        };
        if is_json {
            Ok(Self::JsonLines(JsonLines::open(lines, options, run)?))
        } else {
            Ok(Self::Table(Table::open(lines, options, run)?))
        }
    }

    fn plain(lines: Lines, look: Look, is_whole: bool, inputs: &Inputs, run: &Run) -> Result<Self> {
        let path = lines.path().to_owned();
        if look == Look::Doubtful && inputs.refuses_doubtful_tables {
            let problem = "it looks like a table, and all its columns would be sent; name one with --text-column, or \
                           pass --no-header if it is plain text";
            return Err(Error::content(&path, problem));
        } else if look == Look::Doubtful {
            run.note(format_args!(
                "{}: read as plain text; if it is a table, pass --text-column",
                path.display()
            ));
        }
        if !is_whole {
            return Ok(Self::Plain(lines));
        }
        let remedy = "a file in a folder is one text, so name the file itself to have its lines read";
        let text = lines.take_all(LARGEST_RECORD, remedy)?.trim().to_owned();
        let names = ["file", "text"].map(String::from).into();
        let header = Header { names, is_written: true, kind: TableKind::CSV, text_column: 1 };
        let cells = vec![Cell::from(path.display().to_string()), text.clone().into()];
        Ok(Self::Whole(header.into(), Some((text, Cells::Listed(cells)))))
    }

    /// Whole records up to at least `bytes`; none at the end of the file.
    pub fn next_batch(&mut self, bytes: usize, inputs: &Inputs) -> Result<Batch> {
        let keeps_cells = inputs.keeps_cells;
        let mut text = Vec::with_capacity(bytes + SLACK_BYTES);
        let (header, next_row): (_, &mut dyn FnMut() -> Result<Option<_>>) = match self {
            Self::Plain(lines) => {
                let first_line = lines.number(0);
                let records = lines.take_bulk(bytes, inputs.longest_line, &mut text)?;
                return Ok(Batch {
                    layout: Layout::Lines,
                    text,
                    ends: None,
                    records,
                    first_line,
                    table: None,
                });
            }
            Self::Document(document) => return document.next_batch(bytes, text),
            Self::Table(table) => (table.header.clone(), &mut || table.next_record()),
            Self::Typed(table) => (table.header.clone(), &mut || table.next_record()),
            Self::Whole(header, record) => (header.clone(), &mut || Ok(record.take())),
            Self::JsonLines(objects) => (objects.header.clone(), &mut || objects.next_record()),
        };
        let (mut ends, mut rows, mut size) = (Vec::new(), Vec::new(), 0);
        while size < bytes
            && let Some((record, row)) = next_row()?
        {
            text.extend_from_slice(record.as_bytes());
            ends.push(text.len());
            text.push(b'\n');
            size += match &row {
                Cells::Listed(cells) if keeps_cells => cells.iter().map(|cell| cell.text.len() + 8).sum(),
                Cells::Object(line) if keeps_cells => line.len(),
                _ => record.len() + 1,
            };
            rows.extend(keeps_cells.then_some(row));
        }
        let (records, table) = (ends.len() as u64, Some((header, rows)));
        Ok(Batch { layout: Layout::Cells, text, records, ends: Some(ends), first_line: 1, table })
    }
}

/// The extension under any compression suffix, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    let inner = Compression::named_by(path).and(path.file_stem()).map_or(path, Path::new);
    inner.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
