//! Writes an xlsx file of one sheet.

use std::io::{self, Write};
use std::path::Path;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};

use super::writer::Layout;
use super::{Cell, CellKind, system_error};

/// The rows of a sheet, its header among them.
pub const MOST_SHEET_ROWS: u64 = 1 << 20;
/// A spreadsheet keeps no more digits of a number.
const EXACT_DIGITS: usize = 15;
/// It shows a longer one with an exponent.
const PLAIN_DIGITS: usize = 11;

pub(super) struct WorkbookWriter {
    workbook: Workbook,
    rows: u32,
    /// For a date, a time, and both.
    formats: [Format; 3],
}

/// The cell as a number, unless a spreadsheet would change how it is spelled, as it would an id or `007`.
fn number(Cell { text, kind }: &Cell) -> Option<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite())?;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    match kind {
        CellKind::Number => digits <= EXACT_DIGITS || text.contains(['.', 'e']),
        CellKind::Untyped => digits <= PLAIN_DIGITS && number.to_string() == *text,
        _ => false,
    }
    .then_some(number)
}

impl WorkbookWriter {
    pub fn new(layout: &Layout, scratch: &Path) -> io::Result<Self> {
        let mut workbook = Workbook::new();
        workbook
            .set_tempdir(scratch)
            .and_then(Workbook::add_worksheet_with_constant_memory)
            .map_err(system_error)?;
        let formats =
            ["yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss"].map(|form| Format::new().set_num_format(form));
        let mut writer = Self { workbook, rows: 0, formats };
        if layout.is_written {
            writer.push(layout.names.iter().cloned().map(Cell::from).collect())?;
        }
        Ok(writer)
    }

    pub fn push(&mut self, cells: Vec<Cell>) -> io::Result<()> {
        let row = self.rows;
        self.rows += 1;
        self.write_row(row, cells).map_err(|error| {
            let limit = match error {
                XlsxError::MaxStringLengthExceeded => {
                    "has a text longer than the 32,767 characters that a cell holds"
                }
                XlsxError::RowColumnLimitError => {
                    "is past the 1,048,576 rows or 16,384 columns that a sheet holds"
                }
                other => return system_error(other),
            };
            io::Error::other(format!("row {} {limit}; write .csv or .parquet instead", row + 1))
        })
    }

    fn write_row(&mut self, row: u32, cells: Vec<Cell>) -> Result<(), XlsxError> {
        let sheet = self.workbook.worksheet_from_index(0)?;
        for (cell, column) in cells.into_iter().zip(0..=u16::MAX).filter(|(cell, _)| !cell.text.is_empty()) {
            // A sheet has no time zones, so a time with one stays text.
            let is_local = cell.kind == CellKind::Date && !cell.text.contains('+');
            if let Some(number) = number(&cell) {
                sheet.write_number(row, column, number)
            } else if let Some(Ok(date)) = is_local.then(|| ExcelDateTime::parse_from_str(&cell.text)) {
                let format =
                    usize::from(cell.text.contains(':')) * (1 + usize::from(cell.text.contains('-')));
                sheet.write_datetime_with_format(row, column, date, &self.formats[format])
            } else if cell.kind == CellKind::Truth {
                sheet.write_boolean(row, column, cell.text == "true")
            } else {
                sheet.write_string(row, column, cell.text)
            }?;
        }
        Ok(())
    }

    pub fn finish(mut self, out: impl Write + Send) -> io::Result<()> {
        self.workbook.save_to_writer(out).map_err(system_error)
    }
}
