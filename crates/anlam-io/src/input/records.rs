//! The texts of one file: its lines, or the cells of its text column.

use std::path::Path;

use super::InputOptions;
use super::documents::Document;
use super::json_lines::JsonLines;
use super::lines::Lines;
use super::table::Table;
use crate::{Compression, Error, Result, Run};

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
}

pub(super) enum Records {
    Plain(Lines),
    Table(Table),
    JsonLines(JsonLines),
    Document(Document),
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
}

impl Records {
    pub fn open(mut lines: Lines, options: &InputOptions, takes_documents: bool, run: &Run) -> Result<Self> {
        let extension = extension(lines.path());
        match Document::recognise(lines.head(), &extension) {
            Some(layout) if takes_documents => return Ok(Self::Document(Document::new(lines, layout))),
            Some(Layout::WikiPages) => {
                let problem = "this is a wiki dump; turn it into text with `anlam corpus` first";
                return Err(Error::content(lines.path(), problem));
            }
            _ => {}
        }
        let is_json = match extension.as_str() {
            "jsonl" | "ndjson" | "json" => true,
            "csv" | "tsv" | "tab" => false,
            _ if options.text_column.is_some() => JsonLines::recognises(&mut lines)?,
            _ => return Ok(Self::Plain(lines)),
        };
        if is_json {
            Ok(Self::JsonLines(JsonLines::open(lines, options, run)?))
        } else {
            Ok(Self::Table(Table::open(lines, options, run)?))
        }
    }

    /// Whole records up to at least `bytes`; none at the end of the file.
    pub fn next_batch(&mut self, bytes: usize) -> Result<Batch> {
        let mut text = Vec::with_capacity(bytes + SLACK_BYTES);
        let next_text: &mut dyn FnMut() -> Result<Option<String>> = match self {
            Self::Plain(lines) => {
                let first_line = lines.number(0);
                let records = lines.take_bulk(bytes, &mut text)?;
                return Ok(Batch { layout: Layout::Lines, text, ends: None, records, first_line });
            }
            Self::Document(document) => return document.next_batch(bytes, text),
            Self::Table(table) => &mut || table.next_text(),
            Self::JsonLines(objects) => &mut || objects.next_text(),
        };
        let mut ends = Vec::new();
        while text.len() < bytes
            && let Some(record) = next_text()?
        {
            text.extend_from_slice(record.as_bytes());
            ends.push(text.len());
            text.push(b'\n');
        }
        Ok(Batch { layout: Layout::Cells, text, records: ends.len() as u64, ends: Some(ends), first_line: 1 })
    }
}

/// The extension under any compression suffix, in lower case.
fn extension(path: &Path) -> String {
    let inner = Compression::named_by(path).and(path.file_stem()).map_or(path, Path::new);
    inner.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
