//! Tables as row-by-row jobs see them, and writing one again with new columns.

mod lines;
mod parquet;
mod workbook;
mod writer;

use std::borrow::Cow;
use std::io;
use std::path::Path;

use serde_json::{Map, Value};

use crate::input::extension;
use crate::{Error, Result};
pub(crate) use lines::unescape;
pub use workbook::MOST_SHEET_ROWS;
pub use writer::{NewColumn, Piece, TableWriter};

/// The system's own error within a library's, so that a full disk or a closed pipe is known for what it is.
fn system_error(error: impl std::error::Error + Send + Sync + 'static) -> io::Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    let code = causes.filter_map(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error()).next();
    code.map_or_else(|| io::Error::other(error), io::Error::from_raw_os_error)
}

/// A kind of table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    /// Cells with this separator between them.
    Delimited(u8),
    /// An object on each line.
    JsonLines,
    /// An xlsx file.
    Workbook,
    /// An Apache Parquet file.
    Parquet,
}

impl TableKind {
    /// Comma-separated values.
    pub const CSV: Self = Self::Delimited(b',');

    /// The kind that a file's name says, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "csv" => Some(Self::CSV),
            "tsv" | "tab" => Some(Self::Delimited(b'\t')),
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            "xlsx" | "xlsm" => Some(Self::Workbook),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }

    /// The kind that an output's name asks for, if any.
    pub fn named_by(path: &Path) -> Result<Option<Self>> {
        if matches!(extension(path).as_str(), "xls" | "xlsb" | "xlsm" | "ods") {
            let problem =
                "this kind of table cannot be written; name a .xlsx, .csv, .tsv, .jsonl or .parquet file";
            return Err(Error::content(path, problem));
        }
        Ok(Self::of_path(path))
    }

    /// Whether it is made of lines of text.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Delimited(_) | Self::JsonLines)
    }
}

/// A table's columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    /// Their names, or their numbers if the file has none.
    pub names: Vec<String>,
    /// Whether the names are the file's own.
    pub is_written: bool,
    /// The kind of the file.
    pub kind: TableKind,
    /// The column that holds the texts.
    pub text_column: usize,
}

/// What a cell's text stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the plain types need no words")]
pub enum CellKind {
    #[default]
    Missing,
    /// From a delimited file, which does not say.
    Untyped,
    Text,
    Number,
    Truth,
    /// A date or a time in ISO 8601.
    Date,
    /// A list or an object.
    Json,
}

/// One value of a table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cell {
    /// The value as CSV would hold it.
    pub text: String,
    /// Its type.
    pub kind: CellKind,
}

impl Cell {
    /// A cell of this `kind`.
    pub fn new(kind: CellKind, text: impl ToString) -> Self {
        Self { text: text.to_string(), kind }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, kind: CellKind::Text }
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::default(),
            Value::String(text) => text.into(),
            Value::Number(number) => Self::new(CellKind::Number, number),
            Value::Bool(truth) => Self::new(CellKind::Truth, truth),
            nested => Self::new(CellKind::Json, nested),
        }
    }
}

/// A whole row of a table.
#[derive(Debug, Clone)]
pub enum Cells {
    /// A cell for each column.
    Listed(Vec<Cell>),
    /// A JSON object, as it was written.
    Object(String),
}

impl Cells {
    /// A cell for each column of `header`, and a key of this row that is none of them.
    pub(crate) fn listed(&self, header: &Header) -> (Cow<'_, [Cell]>, Option<String>) {
        match self {
            Self::Listed(cells) => (cells.into(), None),
            Self::Object(line) => {
                let mut object: Map<String, Value> = serde_json::from_str(line).unwrap_or_default();
                let cells = header.names.iter().map(|name| object.remove(name).unwrap_or_default().into());
                (cells.collect(), object.into_iter().next().map(|(key, _)| key))
            }
        }
    }
}
