//! Splits the lines of a delimited file into rows.
//!
//! Half of all TSV files are written without quoting, and their texts may start with a quotation mark. A
//! strict CSV parser then swallows the rows that follow. Here a mark opens a quoted cell only if the cell
//! also closes properly; otherwise it is text.

use super::limits::{LARGEST_RECORD, MOST_COLUMNS, too_many_columns};
use super::lines::Lines;
use crate::{Error, Result};

/// One row of a delimited file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line it starts on, from 1.
    pub line: u64,
    /// Its cells, without their quoting.
    pub fields: Vec<String>,
}

impl Row {
    /// How many cells hold more than white space.
    pub(super) fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.trim().is_empty()).count()
    }

    /// The number of cells up to the last filled one.
    pub(super) fn used(&self) -> usize {
        self.fields.iter().rposition(|field| !field.trim().is_empty()).map_or(0, |last| last + 1)
    }
}

/// Reads a finite number with a decimal point or a decimal comma.
pub fn parse_number(text: &str) -> Option<f64> {
    let plain = text.trim().replace(',', ".").replace('\u{2212}', "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// How a file writes its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Dialect {
    /// An ASCII character. A space stands for any run of spaces, and a newline for a single column.
    pub separator: u8,
    /// The number of columns, once it is known.
    pub width: Option<usize>,
}

/// A place in the lines ahead.
#[derive(Clone, Copy)]
struct Place {
    line: usize,
    byte: usize,
}

impl Dialect {
    pub const ONE_COLUMN: Self = Self::new(b'\n');
    pub const SPACES: Self = Self::new(b' ');

    pub const fn new(separator: u8) -> Self {
        Self { separator, width: None }
    }

    /// Takes the next row that is not blank.
    pub fn take_row(self, lines: &mut Lines) -> Result<Option<Row>> {
        while let Some((row, next)) = self.peek_row(lines, 0)? {
            if row.fields.len() > MOST_COLUMNS {
                return Err(Error::line(lines.path(), row.line, too_many_columns()));
            }
            // With nothing but separators after it, `""` is an empty text rather than a blank row.
            let rest = lines.peeked(0).strip_prefix("\"\"").filter(|_| self.width.is_some());
            let is_empty_text = rest.is_some_and(|rest| rest.bytes().all(|byte| byte == self.separator));
            lines.advance(next);
            if row.used() > 0 || is_empty_text {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// The row that starts `line` lines ahead, and the line after it. It is cut one cell past the most columns.
    pub fn peek_row(self, lines: &mut Lines, line: usize) -> Result<Option<(Row, usize)>> {
        if lines.peek(line)?.is_none() {
            return Ok(None);
        }
        let mut row = Row { line: lines.number(line), fields: Vec::with_capacity(self.width.unwrap_or(0)) };
        let mut place = Place { line, byte: 0 };
        loop {
            if self.separator == b' ' {
                place.byte += leading_spaces(&lines.peeked(place.line)[place.byte..]);
            }
            let (field, end) = match self.quoted_cell(lines, place)? {
                Some(cell) => cell,
                None => {
                    let rest = &lines.peeked(place.line)[place.byte..];
                    let length = memchr::memchr(self.separator, rest.as_bytes()).unwrap_or(rest.len());
                    (rest[..length].to_owned(), Place { byte: place.byte + length, ..place })
                }
            };
            row.fields.push(field);
            if end.byte == lines.peeked(end.line).len() || row.fields.len() > MOST_COLUMNS {
                return Ok(Some((row, end.line + 1)));
            }
            place = Place { byte: end.byte + 1, ..end };
        }
    }

    /// The properly quoted cell at `start`, if there is one, and the separator or line end after it.
    fn quoted_cell(self, lines: &mut Lines, start: Place) -> Result<Option<(String, Place)>> {
        let rest = &lines.peeked(start.line)[start.byte..];
        let indent = leading_spaces(rest);
        if !rest[indent..].starts_with('"') {
            return Ok(None);
        }
        let mut cell = String::new();
        let mut place = Place { byte: start.byte + indent + 1, ..start };
        while let Some(line) = lines.peek(place.line)? {
            let Some((text, after)) = line[place.byte..].split_once('"') else {
                cell.extend([&line[place.byte..], "\n"]);
                place = Place { line: place.line + 1, byte: 0 };
                if cell.len() > LARGEST_RECORD {
                    break;
                }
                continue;
            };
            cell.push_str(text);
            place.byte += text.len() + 1;
            if after.starts_with('"') {
                cell.push('"');
                place.byte += 1;
                continue;
            }
            if self.separator != b' ' {
                place.byte += leading_spaces(after);
            }
            let closes = line.as_bytes().get(place.byte).is_none_or(|&next| next == self.separator);
            let is_cell = closes && !self.joins_whole_rows(&cell, lines, [start.line, place.line]);
            return Ok(is_cell.then_some((cell, place)));
        }
        Ok(None)
    }

    /// Whether two stray marks in an unquoted TSV only seem to enclose `cell`, between these two lines.
    fn joins_whole_rows(self, cell: &str, lines: &Lines, ends: [usize; 2]) -> bool {
        let columns = |line| lines.peeked(line).split('\t').count();
        self.separator == b'\t'
            && cell.contains('\t')
            && match self.width {
                Some(width) => ends.iter().all(|&line| columns(line) == width),
                None => ends[0] != ends[1],
            }
    }
}

fn leading_spaces(text: &str) -> usize {
    text.len() - text.trim_start_matches(' ').len()
}
