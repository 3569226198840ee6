//! The texts of one file: its lines, or the cells of its text column.

use std::path::Path;

use super::InputOptions;
use super::json_lines::JsonLines;
use super::lines::Lines;
use super::table::Table;
use crate::{Result, Run};

const COMPRESSION_SUFFIXES: [&str; 6] = ["gz", "gzip", "zst", "zstd", "xz", "bz2"];
/// Room for the line that crosses the end of a block.
const SLACK_BYTES: usize = 16 << 10;

pub(super) enum Records {
    Plain(Lines),
    Table(Table),
    JsonLines(JsonLines),
}

/// Records, each followed by a newline. Checking that they are UTF-8 is left to the thread that maps them.
pub(super) struct Batch {
    pub text: Vec<u8>,
    /// Where each record ends, if records may hold newlines of their own.
    pub ends: Option<Vec<usize>>,
    pub records: u64,
    /// The number of the first line, if the records are lines.
    pub first_line: u64,
}

impl Records {
    pub fn open(mut lines: Lines, options: &InputOptions, run: &Run) -> Result<Self> {
        let is_json = match extension(lines.path()).as_str() {
            "jsonl" | "ndjson" | "json" => true,
            "csv" | "tsv" | "tab" => false,
            _ if options.text_column.is_some() => JsonLines::recognises(&mut lines)?,
            _ => return Ok(Self::Plain(lines)),
        };
        if is_json {
            Ok(Self::JsonLines(JsonLines::new(lines, options)))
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
                return Ok(Batch { text, ends: None, records, first_line });
            }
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
        Ok(Batch { text, records: ends.len() as u64, ends: Some(ends), first_line: 1 })
    }
}

/// The extension under any compression suffix, in lower case.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let extensions = name.split_once('.').map_or("", |(_, extensions)| extensions);
    extensions.rsplit('.').find(|part| !COMPRESSION_SUFFIXES.contains(part)).unwrap_or_default().to_owned()
}
