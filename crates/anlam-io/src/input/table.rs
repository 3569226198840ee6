//! Delimited files as people save them: any separator, title rows above the header, blank rows anywhere.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use super::bytes::name_of;
use super::lines::Lines;
use super::rows::{Dialect, Row};
use super::sniff::{self, Sample};
use super::{Cells, Header, InputOptions, columns, open_text};
use crate::{Error, Result, Run, TableKind, table_output};

const MOST_TITLE_ROWS: usize = 20;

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
    text_column: usize,
    pub header: Arc<Header>,
}

impl Table {
    pub fn open(mut lines: Lines, options: &InputOptions, run: &Run) -> Result<Self> {
        let wanted = options.text_column.as_deref();
        let mut samples = sniff::samples(&mut lines)?;
        let named = if options.no_header { None } else { find_named_header(&samples, wanted) };
        let (mut sample, titles) = match named {
            Some((sample, titles)) => (samples.swap_remove(sample), titles),
            None => match find_first_row(&samples[0], options.no_header) {
                Some(titles) => (samples.swap_remove(0), titles),
                None => (Sample::peek(&mut lines, Dialect::ONE_COLUMN)?, 0),
            },
        };
        let Some(first) = sample.rows.get(titles) else {
            let header = Header { names: Vec::new(), is_written: false, kind: TableKind::Delimited(b',') };
            return Ok(Self { lines, dialect: sample.dialect, text_column: 0, header: header.into() });
        };
        let (line, mut names) = (first.line, first.fields.clone());
        if options.no_header {
            names.resize(names.len().max(sample.usual_width().0), String::new());
        } else if names.len() == 1 {
            // With one column, a comma is part of the text.
            sample.dialect = Dialect::ONE_COLUMN;
        }
        let text_column =
            columns::choose(&names, wanted).map_err(|why| Error::line(lines.path(), line, why))?;

        let path = lines.path().display();
        if titles > 0 {
            run.note(format_args!("{path}: skipped the title above the header on line {line}"));
        } else if !options.no_header
            && columns::find_named(&names, wanted).or(columns::find_named(&names, None)).is_none()
        {
            run.note(format_args!("{path}: took line {line} as the header; pass --no-header if it is data"));
        }
        lines.advance((line - lines.number(0)) as usize);
        if !options.no_header {
            sample.dialect.take_row(&mut lines)?;
        }
        let dialect = Dialect { width: Some(names.len()), ..sample.dialect };
        if options.no_header {
            names = (1..=names.len()).map(|number| number.to_string()).collect();
        }
        let kind = match dialect.separator {
            b'\n' | b' ' => {
                TableKind::named_by(lines.path()).ok().flatten().unwrap_or(TableKind::Delimited(b','))
            }
            separator => TableKind::Delimited(separator),
        };
        Ok(Self {
            lines,
            dialect,
            text_column,
            header: Header { names, is_written: !options.no_header, kind }.into(),
        })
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
        fields.iter_mut().for_each(table_output::unescape);
        Ok(Some((fields[self.text_column].clone(), Cells::Listed(fields))))
    }
}

/// The sample and the row in it that name the text column. The fullest such row wins, so that a title
/// which happens to be that name is not taken for the header.
fn find_named_header(samples: &[Sample], wanted: Option<&str>) -> Option<(usize, usize)> {
    let wanted = wanted.filter(|wanted| columns::number(wanted).is_none());
    let places = samples
        .iter()
        .enumerate()
        .flat_map(|(index, sample)| (0..sample.rows.len().min(MOST_TITLE_ROWS)).map(move |row| (index, row)));
    let headers = places.filter(|&(sample, row)| {
        let (above, header) = (&samples[sample].rows[..row], &samples[sample].rows[row]);
        // A row as full as this one is data, unless a blank line sets it apart or the user named the column.
        let is_apart = wanted.is_some() || above.last().is_some_and(|last| last.line + 1 < header.line);
        let is_title = |title: &Row| title.filled() < header.filled() || title.filled() <= 2 && is_apart;
        // With a wrong separator, `id;text` is one cell that may fold to a name.
        let is_whole = header.fields.len() > 1 || samples[0].split_rows() < samples[0].rows.len();
        is_whole && above.iter().all(is_title) && columns::find_named(&header.fields, wanted).is_some()
    });
    headers.min_by_key(|&(sample, row)| {
        let header = &samples[sample].rows[row];
        Reverse((header.filled(), header.fields.len()))
    })
}

/// Where the table starts, by its shape alone; `None` if the separator is just punctuation in one column.
fn find_first_row(sample: &Sample, no_header: bool) -> Option<usize> {
    let (width, regular) = sample.usual_width();
    if no_header {
        return (sample.split_rows() == sample.rows.len() || 10 * regular >= 9 * sample.rows.len())
            .then_some(0);
    }
    let is_header = |row: &Row| row.filled() > 1 && 2 * row.filled() > width;
    let first_is_split = sample.rows.first()?.fields.len() > 1;
    match sample.rows.iter().take(MOST_TITLE_ROWS).position(is_header) {
        Some(0) => Some(0),
        Some(titles) => {
            let rows = sample.rows.len() - titles;
            (rows > 1 && 10 * regular >= 9 * rows).then_some(titles).or(first_is_split.then_some(0))
        }
        None => first_is_split.then_some(0),
    }
}
