//! Finds a table's header among its first rows.

use std::cmp::Reverse;
use std::path::Path;

use super::rows::Row;
use super::sniff::Sample;
use super::{InputOptions, columns};
use crate::table::{Header, TableKind};
use crate::{Error, Result, Run};

pub(super) const MOST_TITLE_ROWS: usize = 20;

/// Which of `samples` splits the table rightly, and how many title rows it starts with. `None` for one column.
pub(super) fn locate(samples: &[Sample], options: &InputOptions) -> Option<(usize, usize)> {
    let named = if options.no_header { None } else { find_named_header(samples, options) };
    named.or_else(|| Some((0, find_first_row(&samples[0], options.no_header)?)))
}

/// The header of a table whose `first` row is the one after some `titles`.
pub(super) fn read(
    Row { line, fields: mut names }: Row,
    titles: usize,
    kind: TableKind,
    options: &InputOptions,
    path: &Path,
    run: &Run,
) -> Result<Header> {
    let wanted = options.text_column.as_deref();
    let text_column =
        columns::choose(&names, wanted, options.main).map_err(|why| Error::line(path, line, why))?;
    if titles > 0 {
        run.note(format_args!("{}: skipped the title above the header on line {line}", path.display()));
    } else if !options.no_header && !columns::has_known_name(&names, wanted, options.main) {
        run.note(format_args!(
            "{}: took line {line} as the header; pass --no-header if it is data",
            path.display()
        ));
    }
    if options.no_header {
        names = (1..=names.len()).map(|number| number.to_string()).collect();
    }
    Ok(Header { names, is_written: !options.no_header, kind, text_column })
}

/// The sample and the row in it that name the text column. The fullest such row wins, so that a title
/// which happens to be that name is not taken for the header.
pub(super) fn find_named_header(samples: &[Sample], options: &InputOptions) -> Option<(usize, usize)> {
    let wanted = options.text_column.as_deref().filter(|wanted| columns::number(wanted).is_none());
    let places = samples
        .iter()
        .enumerate()
        .flat_map(|(index, sample)| (0..sample.rows.len().min(MOST_TITLE_ROWS)).map(move |row| (index, row)));
    let headers = places.filter(|&(sample, row)| {
        let (above, header) = (&samples[sample].rows[..row], &samples[sample].rows[row]);
        // A row as full as this one is data, unless a blank line sets it apart or the user named the column.
        let is_apart = wanted.is_some() || above.last().is_some_and(|last| last.line + 1 < header.line);
        // pandas leaves the first name of its header blank.
        let is_index_header = |row: &Row| {
            row.filled() > 1 && row.filled() + 1 == header.fields.len() && row.fields[0].is_empty()
        };
        let is_title = |title: &Row| {
            title.filled() < header.filled() && !is_index_header(title) || title.filled() <= 2 && is_apart
        };
        // With a wrong separator, `id;text` is one cell that may fold to a name.
        let is_whole = header.fields.len() > 1 || samples[0].split_rows() < samples[0].rows.len();
        is_whole
            && above.iter().all(is_title)
            && columns::find_named(&header.fields, wanted, options.main).is_some()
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
