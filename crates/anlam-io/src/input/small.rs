//! The small tables and lists that steer a job, such as benchmarks, label maps and stop words. They are read whole.

use std::io::Cursor;
use std::path::Path;

use serde_json::Value;

use super::bytes::name_of;
use super::header::MOST_TITLE_ROWS;
use super::limits::{LARGEST_HELD, MOST_HELD_ROWS, too_large, too_many_rows};
use super::lines::Lines;
use super::rows::{Dialect, Row};
use super::sniff::{self, Sample};
use super::typed::RowStream;
use super::{InputOptions, columns, open_text, parquet, read_text, workbook};
use crate::table::{Cell, TableKind};
use crate::{Error, Result};

/// The usual names of a column of words.
pub const WORD_HEADINGS: &[&str] = &[
    "word",
    "words",
    "kelime",
    "kelimeler",
    "sozcuk",
    "sozcukler",
    "term",
    "terim",
    "token",
    "tokens",
    "stopword",
    "stopwords",
];

/// All rows of a workbook, a Parquet file, a JSON list or object, or a file that is separated by tabs, semicolons,
/// bars, commas or else runs of spaces. Cells are trimmed; blank rows and empty cells at a row's end are dropped.
/// Header and title rows are kept.
pub fn read_rows(path: &Path, encoding: Option<&str>) -> Result<Vec<Row>> {
    read(path, encoding, Dialect::SPACES)
}

/// As [`read_rows`], of the `text` that was read from `path`.
pub fn split_rows(text: &str, path: &Path) -> Result<Vec<Row>> {
    delimited(Lines::new(Box::new(Cursor::new(text.to_owned())), path, false)?, Dialect::SPACES)
}

/// The entries of a list: its column of words if a header names one, or else whatever lines, tabs, commas and
/// semicolons separate. Lines that start with `# ` are comments.
pub fn read_list(path: &Path, encoding: Option<&str>) -> Result<Vec<String>> {
    let mut rows = read(path, encoding, Dialect::ONE_COLUMN)?;
    rows.retain(|row| !row.is_comment());
    let is_named_table = TableKind::of_path(path).is_some_and(|kind| kind != TableKind::JsonLines);
    let header = find_header(&rows, |row| row.column_named(WORD_HEADINGS)).filter(|&(at, _)| {
        // Elsewhere, `kelime` may well be an entry.
        let (width, body) = (rows[at].fields.len(), &rows[at + 1..]);
        is_named_table || width > 1 && body.iter().all(|row| row.fields.len() == width)
    });
    let cells: Vec<_> = match header {
        Some((at, column)) => rows[at + 1..].iter().filter_map(|row| row.fields.get(column)).collect(),
        None => rows.iter().flat_map(|row| &row.fields).collect(),
    };
    let entries = cells.iter().flat_map(|cell| cell.split(['\n', '\t', ',', ';']));
    Ok(entries.map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect())
}

/// The place of the row in which `read_header` finds its columns, and those. Rows must follow it, and only titles and
/// comments stand above it.
pub fn find_header<T>(rows: &[Row], read_header: impl Fn(&Row) -> Option<T>) -> Option<(usize, T)> {
    rows.array_windows().take(MOST_TITLE_ROWS).enumerate().find_map(|(at, [row, _])| {
        let is_apart = rows[..at].last().is_some_and(|last| last.line + 1 < row.line);
        let is_title = |title: &Row| title.filled() < row.filled() || title.is_comment();
        Some((at, read_header(row)?)).filter(|_| is_apart && at <= 3 || rows[..at].iter().all(is_title))
    })
}

impl Row {
    /// Whether it starts with `#` and a space, as a hashtag does not.
    pub fn is_comment(&self) -> bool {
        self.fields.first().is_some_and(|first| first == "#" || first.starts_with("# "))
    }

    /// The first cell with one of `names`, which are in lower case without Turkish letters, spaces or punctuation.
    pub fn column_named(&self, names: &[&str]) -> Option<usize> {
        columns::find(&self.fields, None, names)
    }
}

/// `unseparated` splits a file in which no separator is found.
fn read(path: &Path, encoding: Option<&str>, unseparated: Dialect) -> Result<Vec<Row>> {
    match TableKind::of_path(path) {
        Some(TableKind::Workbook) => typed(None, workbook::first_sheet(path)?, path),
        Some(TableKind::Parquet) => {
            let any_column = InputOptions { text_column: Some("1".into()), ..InputOptions::default() };
            let table = parquet::open(path, &any_column, true, Default::default())?;
            typed(Some(Row { line: 0, fields: table.header.names.clone() }), table.rows, path)
        }
        Some(TableKind::JsonLines) => json(path, encoding),
        _ => delimited(Lines::new(open_text(path, encoding)?, name_of(path), false)?, unseparated),
    }
}

fn collect(rows: impl Iterator<Item = Result<Row>>, path: &Path) -> Result<Vec<Row>> {
    let (mut all, mut bytes) = (Vec::new(), 0);
    for row in rows {
        let Row { line, fields } = row?;
        let mut row = Row { line, fields: fields.iter().map(|field| field.trim().to_owned()).collect() };
        bytes += fields.iter().map(|field| field.len() + size_of::<String>()).sum::<usize>();
        if bytes > LARGEST_HELD {
            return Err(Error::content(
                path,
                too_large("in memory, it", LARGEST_HELD, "give the job a part of it"),
            ));
        } else if all.len() == MOST_HELD_ROWS {
            return Err(Error::content(path, too_many_rows()));
        }
        row.fields.truncate(row.used());
        all.extend((!row.fields.is_empty()).then_some(row));
    }
    Ok(all)
}

fn delimited(mut lines: Lines, unseparated: Dialect) -> Result<Vec<Row>> {
    let (best, path) = (sniff::samples(&mut lines)?.swap_remove(0), lines.path().to_owned());
    let splits = 2 * best.split_rows() >= best.rows.len() && !splits_decimals(&best);
    let dialect = if splits { best.dialect } else { unseparated };
    collect(std::iter::from_fn(|| dialect.take_row(&mut lines).transpose()), &path)
}

/// Whether the commas are the decimal ones of rows such as `kedi köpek 7,25`.
fn splits_decimals(sample: &Sample) -> bool {
    let has_spaces = sample.rows.iter().all(|row| row.fields.len() == 1 || row.fields[0].contains(' '));
    has_spaces && sample.rows_split_in_numbers() == sample.split_rows()
}

fn typed(header: Option<Row>, mut stream: RowStream, path: &Path) -> Result<Vec<Row>> {
    let rows = std::iter::from_fn(|| stream.next_row().transpose()).map(|row| {
        row.map(|(line, cells)| Row { line, fields: cells.into_iter().map(|cell| cell.text).collect() })
    });
    collect(header.map(Ok).into_iter().chain(rows), path)
}

/// A list gives a row for each item, and an object one for each key and its value.
fn json(path: &Path, encoding: Option<&str>) -> Result<Vec<Row>> {
    let refuse =
        || Error::content(path, "this is not one flat JSON list or object; save the table as CSV or xlsx");
    let rows: Vec<Vec<Value>> = match serde_json::from_str(&read_text(path, encoding)?) {
        Ok(Value::Array(items)) => items.into_iter().map(|item| vec![item]).collect(),
        Ok(Value::Object(entries)) => {
            entries.into_iter().map(|(key, value)| vec![key.into(), value]).collect()
        }
        _ => return Err(refuse()),
    };
    let row = |(values, line): (Vec<Value>, u64)| {
        let is_flat = !values.iter().any(|value| value.is_array() || value.is_object());
        let fields = values.into_iter().map(|value| Cell::from(value).text).collect();
        is_flat.then_some(Row { line, fields }).ok_or_else(refuse)
    };
    collect(rows.into_iter().zip(1..).map(row), path)
}
