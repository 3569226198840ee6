//! Writes the rows of a table again, with one column more.

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Map, Value};

use crate::input::{Cells, Header, extension, parse_number};
use crate::{Error, Result};

/// A kind of table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    /// Cells with this separator between them.
    Delimited(u8),
    /// An object on each line.
    JsonLines,
}

/// Whether a spreadsheet would run `text`, after any marks that already guard it.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1 && parse_number(text).is_none()
}

/// Undoes what [`TableKind::write_row`] does to a formula.
pub(crate) fn unescape(cell: &mut String) {
    if cell.starts_with('\'') && is_formula(cell) {
        cell.remove(0);
    }
}

impl TableKind {
    /// The kind that a file's name asks for, if any.
    pub fn named_by(path: &Path) -> Result<Option<Self>> {
        match extension(path).as_str() {
            "csv" => Ok(Some(Self::Delimited(b','))),
            "tsv" | "tab" => Ok(Some(Self::Delimited(b'\t'))),
            "jsonl" | "ndjson" | "json" => Ok(Some(Self::JsonLines)),
            "xlsx" | "xls" | "ods" | "parquet" => Err(Error::content(
                path,
                "this kind of table cannot be written; name a .csv, .tsv or .jsonl file",
            )),
            _ => Ok(None),
        }
    }

    /// The same kind, with the input's semicolons if it is CSV: they are what its user's spreadsheet expects.
    pub fn like(self, input: &Header) -> Self {
        if self == Self::Delimited(b',') && input.kind == Self::Delimited(b';') { input.kind } else { self }
    }

    /// Appends the line of names, if the input had one.
    pub fn write_header(self, header: &Header, added: &str, out: &mut Vec<u8>) {
        if let (Self::Delimited(separator), true) = (self, header.is_written) {
            write_cells(header.names.iter().map(String::as_str).chain([added]), separator, out);
        }
    }

    /// Appends a row, with `value` in the new column `added`. Fails with the name of a key that the header lacks.
    pub fn write_row(
        self,
        header: &Header,
        row: &Cells,
        (added, value): (&str, &str),
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        match (self, row) {
            (Self::Delimited(separator), Cells::Listed(cells)) => {
                write_cells(cells.iter().map(String::as_str).chain([value]), separator, out)
            }
            (Self::Delimited(separator), Cells::Object(line)) => {
                let mut object: Map<String, Value> = serde_json::from_str(line).unwrap_or_default();
                let text = |name: &String| match object.remove(name).unwrap_or_default() {
                    Value::String(text) => text,
                    Value::Null => String::new(),
                    other => other.to_string(),
                };
                let cells: Vec<_> = header.names.iter().map(text).collect();
                object.into_iter().next().map_or(Ok(()), |(key, _)| Err(key))?;
                write_cells(cells.iter().map(String::as_str).chain([value]), separator, out);
            }
            (Self::JsonLines, _) => {
                let entry = |name: &str, value: &str| format!("{}:{}", Value::from(name), Value::from(value));
                // An object's own text is kept, so that its long numbers keep every digit.
                let own = match row {
                    Cells::Object(line) => line
                        .trim()
                        .strip_prefix('{')
                        .and_then(|line| line.strip_suffix('}'))
                        .unwrap_or_default()
                        .trim()
                        .to_owned(),
                    Cells::Listed(cells) => header
                        .names
                        .iter()
                        .zip(cells)
                        .map(|(name, cell)| entry(name, cell))
                        .collect::<Vec<_>>()
                        .join(","),
                };
                out.extend(
                    format!("{{{own}{}{}}}\n", if own.is_empty() { "" } else { "," }, entry(added, value))
                        .as_bytes(),
                );
            }
        }
        Ok(())
    }
}

fn write_cells<'a>(cells: impl Iterator<Item = &'a str>, separator: u8, out: &mut Vec<u8>) {
    for cell in cells {
        let cell = if is_formula(cell) { Cow::Owned(format!("'{cell}")) } else { cell.into() };
        // A spreadsheet in another language would split at the other separator.
        if cell.contains(['"', '\n', '\r', '\t'])
            || cell.contains(char::from(separator))
            || separator == b',' && cell.contains(';')
        {
            out.extend(format!("\"{}\"", cell.replace('"', "\"\"")).as_bytes());
        } else {
            out.extend(cell.as_bytes());
        }
        out.push(separator);
    }
    out.pop();
    out.push(b'\n');
}
