//! Finds a delimited file's separator from its first rows.

use std::cmp::Reverse;

use super::lines::Lines;
use super::rows::{Dialect, Row};
use crate::Result;

/// Of two that fit equally well the earlier wins, since it is rarer inside a cell.
const SEPARATORS: [u8; 4] = *b"\t;|,";
pub(super) const SAMPLE_ROWS: usize = 64;
/// A sample of huge rows ends sooner.
pub(super) const SAMPLE_BYTES: usize = 16 << 20;

/// The first rows that are not blank, as one separator splits them.
pub(super) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Row>,
}

impl Sample {
    pub fn peek(lines: &mut Lines, dialect: Dialect) -> Result<Self> {
        let (mut rows, mut line, mut bytes) = (Vec::new(), 0, 0);
        while rows.len() < SAMPLE_ROWS
            && bytes < SAMPLE_BYTES
            && let Some((row, next)) = dialect.peek_row(lines, line)?
        {
            if row.used() > 0 {
                bytes += row.fields.iter().map(String::len).sum::<usize>();
                rows.push(row);
            }
            line = next;
        }
        Ok(Self { dialect, rows })
    }

    /// How many rows the separator splits at all.
    pub fn split_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.fields.len() > 1).count()
    }

    /// The commonest number of cells among the split rows, and how many have it.
    pub fn usual_width(&self) -> (usize, usize) {
        let widths = || self.rows.iter().map(|row| row.fields.len()).filter(|&width| width > 1);
        let counted = widths().map(|width| (width, widths().filter(|&other| other == width).count()));
        counted.min_by_key(|&(_, count)| Reverse(count)).unwrap_or((1, 0))
    }

    /// How many rows are split only where a decimal comma could stand.
    pub fn rows_split_in_numbers(&self) -> usize {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let is_decimal =
            |[whole, part]: &[String; 2]| whole.ends_with(is_digit) && part.starts_with(is_digit);
        let split = self.rows.iter().filter(|row| self.dialect.separator == b',' && row.fields.len() > 1);
        split.filter(|row| row.fields.array_windows().all(is_decimal)).count()
    }

    /// Cells that were cut through their quoting, as a wrong separator leaves them.
    fn broken_cells(&self) -> usize {
        let cells = self.rows.iter().flat_map(|row| &row.fields);
        cells.filter(|cell| cell.starts_with('"') != cell.ends_with('"')).count()
    }
}

/// A sample for each possible separator, the likeliest first. Takes a `sep=;` line, which leaves only one.
pub(super) fn samples(lines: &mut Lines) -> Result<Vec<Sample>> {
    if let Some(separator) = lines.peek(0)?.and_then(declared_separator) {
        lines.advance(1);
        return Ok(vec![Sample::peek(lines, Dialect::new(separator))?]);
    }
    let samples = SEPARATORS.iter().map(|&separator| Sample::peek(lines, Dialect::new(separator)));
    let mut samples = samples.collect::<Result<Vec<_>>>()?;
    samples.sort_by_cached_key(|sample| {
        let fit = sample.split_rows() + sample.usual_width().1 - sample.rows_split_in_numbers();
        (Reverse(fit), sample.broken_cells())
    });
    Ok(samples)
}

fn declared_separator(line: &str) -> Option<u8> {
    let (key, value) = line.trim_matches('"').split_once('=')?;
    let separator = value.bytes().next().filter(|byte| byte.is_ascii_punctuation() || *byte == b'\t')?;
    (key.eq_ignore_ascii_case("sep") && value.bytes().all(|byte| byte == separator)).then_some(separator)
}
