//! Plots labelled texts by day.

mod scale;

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_eval::{Day, Extreme, Timeline};
use anlam_io::input::{Calendar, DailyLabels, DatedOptions, Inputs, count_daily_labels};
use anlam_io::table::{Cell, CellKind, Cells, Header, NewColumn, Piece, TableKind, TableWriter};
use anlam_io::{Compression, Destination, Run};

use super::plot::is_png;
use crate::{Error, Result};
use scale::{Scale, parse_values};

/// What [`plot_timeline`] draws.
#[derive(Debug, Clone, clap::Args)]
pub struct PlotTimelineOptions {
    /// Tables with a date and a label in each row, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The picture to write
    #[arg(long, short, value_name = "OUT.svg|png")]
    pub output: Option<PathBuf>,
    /// Write the series to this .csv, .tsv, .xlsx, .jsonl or .parquet file instead of standard output
    #[arg(long, value_name = "OUT")]
    pub table: Option<PathBuf>,
    /// What labels count for; the usual Turkish and English ones are known, and a number counts for itself
    #[arg(long, value_name = "LABEL=NUMBER", value_delimiter = ',', allow_hyphen_values = true)]
    pub values: Vec<String>,
    /// Plot the share of these labels instead of a mean
    #[arg(
        long,
        value_name = "LABEL",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "values"
    )]
    pub share: Vec<String>,
    /// The zone whose midnight ends a day: a name, or an offset such as +03:00
    #[arg(long, value_name = "ZONE", default_value = "Europe/Istanbul", allow_hyphen_values = true)]
    pub time_zone: String,
    /// The zone of times that are written without an offset [default: --time-zone]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub input_time_zone: Option<String>,
    /// How dates are written, in the notation of strftime, if not in a known way: %m/%d/%Y
    #[arg(long, value_name = "FORMAT")]
    pub date_format: Option<String>,
    /// How many days to mark on each side of the mean [default: one for every ten days, from 1 to 3]
    #[arg(long, value_name = "N")]
    pub extremes: Option<u8>,
    /// Mark no day with fewer texts [default: half of the median day's, at most 30]
    #[arg(long, value_name = "N")]
    pub min_texts: Option<u64>,
    /// The picture's heading
    #[arg(long)]
    pub title: Option<String>,
    /// How to find the dates and labels.
    #[command(flatten)]
    pub input: DatedOptions,
}

/// Finds each day's mean or share, and writes the picture and the table if they are named.
pub fn plot_timeline(options: &PlotTimelineOptions, run: &Run) -> Result<Timeline> {
    let (written_in, format) = (options.input_time_zone.as_deref(), options.date_format.as_deref());
    let calendar = Calendar::new(&options.time_zone, written_in, format).map_err(Error::Usage)?;
    let (values, inputs) = (parse_values(&options.values)?, Inputs::resolve(&options.files)?);
    let picture = match &options.output {
        Some(path) => Some((is_png(path)?, Destination::file(path, inputs.paths())?)),
        None => None,
    };
    let table = match &options.table {
        Some(path) => Some((table_kind(path)?, Destination::file(path, inputs.paths())?)),
        None => None,
    };

    let first = inputs.paths().first().cloned().unwrap_or_default();
    let labels = count_daily_labels(inputs, &options.input, &calendar, run)?;
    let timeline = series(&labels, &values, options)?
        .ok_or_else(|| anlam_io::Error::content(&first, "no row has both a date and a label"))?;
    for (count, blank) in [(timeline.without_date, "date"), (timeline.without_label, "label")] {
        if count > 0 {
            run.note(format_args!("rows without a {blank}, left out: {count}"));
        }
    }

    if let Some((is_png, destination)) = picture {
        destination.write(|file| if is_png { timeline.write_png(file) } else { timeline.write_svg(file) })?;
    }
    if let Some((kind, destination)) = table {
        let mut file = destination.create()?;
        write_table(&timeline, kind, &mut file, destination.path(), &destination.scratch_folder())?;
        file.commit()?;
    }
    Ok(timeline)
}

fn series(
    labels: &DailyLabels,
    values: &[(&str, f64)],
    options: &PlotTimelineOptions,
) -> Result<Option<Timeline>> {
    let names = labels.counts.keys().map(|(_, label)| label.as_str()).collect();
    let scale = if options.share.is_empty() {
        Scale::of(&names, values)?
    } else {
        Scale::share(&names, &options.share)?
    };
    let mut sums = Vec::new();
    for ((date, label), &count) in &labels.counts {
        let value = count as f64 * scale.values[label.as_str()];
        match sums.last_mut() {
            Some((last, texts, sum)) if last == date => (*texts, *sum) = (*texts + count, *sum + value),
            _ => sums.push((*date, count, value)),
        }
    }
    let Some(plain) = Timeline::new(&sums) else { return Ok(None) };
    let mut timeline = Timeline {
        title: options.title.clone().unwrap_or_else(|| format!("Daily {}", scale.name)),
        is_share: scale.is_share,
        time_zone: options.time_zone.clone(),
        without_date: labels.without_date,
        without_label: labels.without_label,
        min_texts: options.min_texts.unwrap_or(plain.min_texts),
        ..plain
    };
    timeline.mark_extremes(options.extremes.map_or((sums.len() / 10).clamp(1, 3), usize::from));
    Ok(Some(timeline))
}

fn table_kind(path: &Path) -> Result<TableKind> {
    TableKind::named_by(path)?.filter(|_| Compression::named_by(path).is_none()).ok_or_else(|| {
        Error::Usage(format!("{} must end in .csv, .tsv, .xlsx, .jsonl or .parquet", path.display()))
    })
}

/// The series as a table with tabs between its cells.
pub fn timeline_table(timeline: &Timeline) -> Result<Vec<u8>> {
    let (mut table, name) = (Vec::new(), Path::new("standard output"));
    write_table(timeline, TableKind::Delimited(b'\t'), &mut table, name, Path::new(""))?;
    Ok(table)
}

fn write_table(
    timeline: &Timeline,
    kind: TableKind,
    out: &mut (dyn Write + Send),
    name: &Path,
    scratch: &Path,
) -> Result<()> {
    let header =
        Header { names: vec!["date".into()], is_written: true, kind: TableKind::CSV, text_column: 0 };
    let [texts, value, deviation] = ["texts", "value", "deviation"].map(NewColumn::numbers);
    let columns = [texts, value, deviation, NewColumn::text("extreme")];
    let cells = |day: &Day| {
        // Adding zero turns a rounded -0 into 0.
        let number =
            |value: f64| Cell::new(CellKind::Number, format!("{:.4}", (value * 1e4).round() / 1e4 + 0.0));
        let side = day.extreme.map(|side| if side == Extreme::High { "high" } else { "low" });
        let extreme = side.map(|side| Cell::new(CellKind::Text, side)).unwrap_or_default();
        [Cell::new(CellKind::Number, day.texts), number(day.value), number(day.deviation), extreme]
    };
    let dates: Vec<_> =
        timeline.days.iter().map(|day| Cells::Listed(vec![day.date.to_string().into()])).collect();
    let values: Vec<_> = timeline.days.iter().flat_map(cells).collect();
    let mut writer = TableWriter::new(out, name, scratch);
    writer.push(Piece::table(kind, name, (&header, &dates), &columns, &values)?)?;
    Ok(writer.finish()?)
}
