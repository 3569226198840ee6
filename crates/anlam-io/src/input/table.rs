//! Delimited files as people save them: any separator, title rows above the header, blank rows anywhere.

use std::path::Path;
use std::sync::Arc;

use super::bytes::name_of;
use super::lines::Lines;
use super::rows::{Dialect, Row};
use super::sniff::{self, Sample};
use super::{InputOptions, header, open_text};
use crate::table::{Cell, CellKind, Cells, Header, TableKind, unescape};
use crate::{Error, Result, Run};

/// All rows of a small file that is separated by tabs, semicolons, bars, commas or else runs of spaces.
/// Cells are trimmed; blank rows and empty cells at a row's end are dropped. Header and title rows are kept.
pub fn read_rows(path: &Path, encoding: Option<&str>) -> Result<Vec<Row>> {
    let mut lines = Lines::new(open_text(path, encoding)?, name_of(path), false)?;
    let best = sniff::samples(&mut lines)?.swap_remove(0);
    let splits = 2 * best.split_rows() >= best.rows.len() && !splits_decimals(&best);
    let dialect = if splits { best.dialect } else { Dialect::SPACES };
    let mut rows = Vec::new();
    while let Some(Row { line, fields }) = dialect.take_row(&mut lines)? {
        let mut row = Row { line, fields: fields.iter().map(|field| field.trim().to_owned()).collect() };
        row.fields.truncate(row.used());
        rows.push(row);
    }
    Ok(rows)
}

/// Whether the commas are the decimal ones of rows such as `kedi köpek 7,25`.
fn splits_decimals(sample: &Sample) -> bool {
    let has_spaces = sample.rows.iter().all(|row| row.fields[0].contains(' '));
    has_spaces && sample.rows_split_in_numbers() == sample.split_rows()
}

/// A table that streams its rows, past the header.
pub(super) struct Table {
    lines: Lines,
    dialect: Dialect,
    pub header: Arc<Header>,
}

impl Table {
    pub fn open(mut lines: Lines, options: &InputOptions, run: &Run) -> Result<Self> {
        let mut samples = sniff::samples(&mut lines)?;
        let (mut sample, titles) = match header::locate(&samples, options) {
            Some((sample, titles)) => (samples.swap_remove(sample), titles),
            None => (Sample::peek(&mut lines, Dialect::ONE_COLUMN)?, 0),
        };
        let Some(mut first) = sample.rows.get(titles).cloned() else {
            let header =
                Header { names: Vec::new(), is_written: false, kind: TableKind::CSV, text_column: 0 };
            return Ok(Self { lines, dialect: sample.dialect, header: header.into() });
        };
        first.fields.iter_mut().for_each(unescape);
        if options.no_header {
            first.fields.resize(first.fields.len().max(sample.usual_width().0), String::new());
        } else if first.fields.len() == 1 {
            // With one column, a comma is part of the text.
            sample.dialect = Dialect::ONE_COLUMN;
        }
        let kind = match (sample.dialect.separator, TableKind::of_path(lines.path())) {
            (b'\n' | b' ', Some(named @ TableKind::Delimited(_))) => named,
            (b'\n' | b' ', _) => TableKind::CSV,
            (separator, _) => TableKind::Delimited(separator),
        };
        lines.advance((first.line - lines.number(0)) as usize);
        let header = header::read(first, titles, kind, options, lines.path(), run)?;
        if !options.no_header {
            sample.dialect.take_row(&mut lines)?;
        }
        let dialect = Dialect { width: Some(header.names.len()), ..sample.dialect };
        Ok(Self { lines, dialect, header: header.into() })
    }

    /// The next row, with exactly one cell for each column.
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(mut row) = self.dialect.take_row(&mut self.lines)? else { return Ok(None) };
        let width = self.dialect.width.unwrap_or(1);
        if row.used() > width {
            let problem = format!(
                "this row has {} cells but the table has {width} columns; put a text that holds {:?} in \
                 double quotes, and double the quotes inside it",
                row.used(),
                char::from(self.dialect.separator),
            );
            return Err(Error::line(self.lines.path(), row.line, problem));
        }
        row.fields.resize(width, String::new());
        Ok(Some(row))
    }

    /// The next row's text, and all its cells.
    pub fn next_record(&mut self) -> Result<Option<(String, Cells)>> {
        let Some(Row { mut fields, .. }) = self.next_row()? else { return Ok(None) };
        fields.iter_mut().for_each(unescape);
        let text = fields[self.header.text_column].clone();
        Ok(Some((
            text,
            Cells::Listed(fields.into_iter().map(|text| Cell { text, kind: CellKind::Untyped }).collect()),
        )))
    }
}
