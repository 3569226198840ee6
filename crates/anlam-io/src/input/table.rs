//! Delimited files as people save them: any separator, title rows above the header, blank rows anywhere.

use std::sync::Arc;

use super::columns::has_known_name;
use super::lines::Lines;
use super::rows::{Dialect, Row};
use super::sniff::{self, Sample};
use super::{InputOptions, MainColumn, header};
use crate::table::{Cell, CellKind, Cells, Header, TableKind, unescape};
use crate::{Error, Result, Run};

/// A table that streams its rows, past the header.
pub(super) struct Table {
    lines: Lines,
    dialect: Dialect,
    pub header: Arc<Header>,
    run: Run,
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
            return Ok(Self { lines, dialect: sample.dialect, header: header.into(), run: run.clone() });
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
        Ok(Self { lines, dialect, header: header.into(), run: run.clone() })
    }

    /// The next row that is not the header again, as it is in tables that were joined. Only a header with a usual name
    /// counts, since any other may be a row of data.
    fn next_data_row(&mut self) -> Result<Option<Row>> {
        let Header { names, is_written, .. } = &*self.header;
        while let Some(row) = self.dialect.take_row(&mut self.lines)? {
            if !(*is_written
                && names.len() > 1
                && row.fields == *names
                && has_known_name(names, None, MainColumn::Text))
            {
                return Ok(Some(row));
            }
            self.run.note(format_args!(
                "{}: skipped the repeated header on line {}",
                self.lines.path().display(),
                row.line
            ));
        }
        Ok(None)
    }

    /// The next row, with exactly one cell for each column.
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(mut row) = self.next_data_row()? else { return Ok(None) };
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
