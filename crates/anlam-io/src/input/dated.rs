//! Counts a table's labels by day.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::{Calendar, InputOptions, Inputs, MainColumn, TextBlock, columns};
use crate::{Error, Result, Run};

/// How to find the dates and labels of a table.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DatedOptions {
    /// The column with the dates: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    pub date_column: Option<String>,
    /// The column with the labels: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// The table's first row is data, not column names
    #[arg(long)]
    pub no_header: bool,
    /// The sheet of a workbook: a name, or a number from 1 [default: the one with dates]
    #[arg(long, value_name = "SHEET")]
    pub sheet: Option<String>,
    /// The encoding of text that has no byte-order mark; UTF-8 if `None`.
    #[arg(skip)]
    pub encoding: Option<String>,
}

/// How often each label occurs on each day.
#[derive(Debug, Clone, Default)]
pub struct DailyLabels {
    /// By day, and by label as it was written.
    pub counts: BTreeMap<(Date, String), u64>,
    /// The rows whose date is blank.
    pub without_date: u64,
    /// The other rows whose label is blank.
    pub without_label: u64,
}

#[derive(Default)]
struct Counted {
    path: PathBuf,
    rows: u64,
    /// The names of the two columns.
    columns: [String; 2],
    labels: DailyLabels,
    /// The first row of the block with a date that cannot be read, and that date.
    unreadable: Option<(u64, String)>,
    /// Whether some date shows that the day comes before the month.
    is_order_clear: bool,
}

/// Reads every row of the tables of `inputs`.
pub fn count_daily_labels(
    inputs: Inputs,
    options: &DatedOptions,
    calendar: &Calendar,
    run: &Run,
) -> Result<DailyLabels> {
    let DatedOptions { date_column, label_column, no_header, sheet, encoding } = options.clone();
    let input = InputOptions { encoding, text_column: date_column, no_header, sheet, main: MainColumn::Date };
    let (mut all, mut file, mut rows_before) = (DailyLabels::default(), PathBuf::new(), 0);
    let mut is_order_clear = false;
    let count = |block: &TextBlock| count_block(block, label_column.as_deref(), calendar);
    inputs.with_labels().map_blocks(&input, run, "reading", count, |counted| {
        let counted = counted?;
        if counted.path != file {
            let [dates, labels] = &counted.columns;
            (file, rows_before) = (counted.path, 0);
            run.note(format_args!("{}: dates from \"{dates}\", labels from \"{labels}\"", file.display()));
        }
        if let Some((row, text)) = counted.unreadable {
            return Err(unreadable(&file, rows_before + row, &text));
        }
        rows_before += counted.rows;
        is_order_clear |= counted.is_order_clear;
        all.without_date += counted.labels.without_date;
        all.without_label += counted.labels.without_label;
        for (key, count) in counted.labels.counts {
            *all.counts.entry(key).or_default() += count;
        }
        Ok(())
    })?;
    if !is_order_clear && !all.counts.is_empty() {
        run.note("read dates such as 05/06/2023 with the day first; if the month is first, pass --date-format %m/%d/%Y");
    }
    Ok(all)
}

fn unreadable(path: &Path, row: u64, text: &str) -> Error {
    let problem = format!(
        "data row {row} has \"{text:.60}\" for a date; write it like 14.05.2023 or 2023-05-14, name another \
         --date-column, or give the spelling with --date-format, such as %m/%d/%Y for the month first"
    );
    Error::content(path, problem)
}

fn count_block(block: &TextBlock, label_column: Option<&str>, calendar: &Calendar) -> Result<Counted> {
    let unclear = |why: String| Error::content(block.path(), why);
    let (header, rows) = block.table().ok_or_else(|| unclear("this is not a table with dates".into()))?;
    let label =
        columns::choose_predicted(&header.names, label_column, header.text_column).map_err(unclear)?;
    let columns = [header.text_column, label].map(|column| header.names[column].clone());
    let mut counted = Counted { path: block.path().to_owned(), columns, ..Counted::default() };
    for (date, row) in block.records().map(str::trim).zip(rows) {
        counted.rows += 1;
        let label = row.listed(header).0[label].text.trim().to_owned();
        if date.is_empty() {
            counted.labels.without_date += 1;
        } else if label.is_empty() {
            counted.labels.without_label += 1;
        } else if let Some(day) = calendar.day(date) {
            *counted.labels.counts.entry((day, label)).or_default() += 1;
            counted.is_order_clear |= !calendar.is_ambiguous(date);
        } else {
            counted.unreadable = Some((counted.rows, date.to_owned()));
            break;
        }
    }
    Ok(counted)
}
