//! Reads one sheet of an xlsx file.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::limits::{Growth, too_large};
use super::rows::{Dialect, Row};
use super::sniff::{SAMPLE_ROWS, Sample};
use super::typed::{RowStream, TypedRow, TypedTable};
use super::{InputOptions, columns, header};
use crate::table::{Cell, CellKind, Header, TableKind};
use crate::{Error, Result, Run};

const MOST_COLUMNS: u32 = 16_384;
/// Over a hundred cells that are as full as Excel lets them be.
const LARGEST_ROW: usize = 4 << 20;

type Workbook = Xlsx<BufReader<File>>;

pub(super) fn open(
    path: &Path,
    options: &InputOptions,
    bytes_read: Arc<AtomicU64>,
    run: &Run,
) -> Result<TypedTable> {
    let (mut workbook, size) = open_workbook(path)?;
    let (sheet, own_path) = (choose_sheet(&mut workbook, path, options, run)?, path.to_owned());
    let own_run = run.clone();
    let mut rows = RowStream::spawn(path, size, move |send| {
        let mut rounded = None;
        read_rows(&mut workbook, &own_path, &sheet, &mut |row| {
            rounded = rounded.or_else(|| row.1.iter().any(is_rounded).then_some(row.0));
            send(row)
        })?;
        if let Some(row) = rounded {
            own_run.note(format_args!(
                "{}, row {row}: a sheet keeps only 15 digits of a number; save long ids as text",
                own_path.display()
            ));
        }
        bytes_read.fetch_add(size, Ordering::Relaxed);
        Ok(())
    });
    rows.fill(SAMPLE_ROWS)?;
    let sample = sample(rows.ahead.iter().take(SAMPLE_ROWS));
    let titles = header::locate(std::slice::from_ref(&sample), options).map_or(0, |(_, titles)| titles);
    let header = match sample.rows.into_iter().nth(titles) {
        Some(first) => header::read(first, titles, TableKind::Workbook, options, path, run)?,
        None => Header { names: Vec::new(), is_written: false, kind: TableKind::Workbook, text_column: 0 },
    };
    rows.ahead.drain(..titles + usize::from(header.is_written));
    Ok(TypedTable { rows, header: header.into() })
}

/// The rows of the first sheet that has any, for a table that has no option to name its sheet.
pub(super) fn first_sheet(path: &Path) -> Result<RowStream> {
    let ((mut workbook, size), own_path) = (open_workbook(path)?, path.to_owned());
    Ok(RowStream::spawn(path, size, move |send| {
        let mut is_read = false;
        for sheet in visible_sheets(&workbook) {
            let mut send_first = |row| {
                is_read = true;
                send(row)
            };
            read_rows(&mut workbook, &own_path, &sheet, &mut send_first)?;
            if is_read {
                break;
            }
        }
        Ok(())
    }))
}

/// The workbook, and the size of its file.
fn open_workbook(path: &Path) -> Result<(Workbook, u64)> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let (size, mut file) = (file.metadata().map_err(Error::reading(path))?.len(), BufReader::new(file));
    // The zip reader holds each part to the size that it declares. If this is no zip file, calamine says why.
    if let Ok(mut archive) = zip::ZipArchive::new(&mut file) {
        let sizes = (0..archive.len()).filter_map(|part| Some(archive.by_index_raw(part).ok()?.size()));
        Growth::HELD
            .check(sizes.fold(0, u64::saturating_add), size)
            .map_err(|why| Error::content(path, why))?;
    }
    file.rewind().map_err(Error::reading(path))?;
    Ok((Xlsx::new(file).map_err(|error| damaged(path, error))?, size))
}

fn visible_sheets(workbook: &Workbook) -> Vec<String> {
    let sheets = workbook.sheets_metadata().iter();
    let visible =
        sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    visible.map(|sheet| sheet.name.clone()).collect()
}

fn is_rounded(cell: &Cell) -> bool {
    cell.kind == CellKind::Number
        && cell.text.len() > 15
        && cell.text.bytes().all(|byte| byte.is_ascii_digit())
}

fn damaged(path: &Path, error: XlsxError) -> Error {
    Error::content(
        path,
        format!("this is not a whole xlsx workbook ({error}); save it again as .xlsx, with no password"),
    )
}

/// Rows as a delimited file would hold them, all of one width.
fn sample<'a>(rows: impl Iterator<Item = &'a TypedRow> + Clone) -> Sample {
    let width = rows.clone().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let row = |(line, cells): &TypedRow| {
        let texts = cells.iter().map(|cell| cell.text.clone()).chain(std::iter::repeat(String::new()));
        Row { line: *line, fields: texts.take(width).collect() }
    };
    Sample { dialect: Dialect::new(b'\t'), rows: rows.map(row).collect() }
}

/// The sheet that was asked for, or else the only one with cells, or else the only one with a text column.
fn choose_sheet(workbook: &mut Workbook, path: &Path, options: &InputOptions, run: &Run) -> Result<String> {
    let (sheets, names) = (visible_sheets(workbook), workbook.sheet_names());
    let unclear = |problem: &str| Error::content(path, columns::ask(problem, "--sheet", &names));
    if let Some(wanted) = &options.sheet {
        let found = names.iter().position(|name| name == wanted).or_else(|| columns::pick(&names, wanted));
        return Ok(names[found.ok_or_else(|| unclear(&format!("there is no sheet \"{wanted}\"")))?].clone());
    }
    let (mut filled, mut with_texts) = (Vec::new(), Vec::new());
    for sheet in &sheets {
        let mut rows = Vec::new();
        let mut keep = |row| {
            rows.push(row);
            rows.len() < SAMPLE_ROWS
        };
        read_rows(workbook, path, sheet, &mut keep)?;
        let is_header = |row: &Row| {
            columns::find_named(&row.fields, options.text_column.as_deref(), options.main).is_some()
        };
        filled.extend((!rows.is_empty()).then_some(sheet));
        with_texts.extend(sample(rows.iter()).rows.iter().any(is_header).then_some(sheet));
    }
    match (&filled[..], &with_texts[..]) {
        ([], _) => names.first().cloned().ok_or_else(|| Error::content(path, "this workbook has no sheets")),
        (&[only], _) => Ok(only.clone()),
        (_, &[only]) => {
            run.note(format_args!("{}: read the sheet \"{only}\"; --sheet chooses another", path.display()));
            Ok(only.clone())
        }
        _ => Err(unclear(&format!("cannot tell which sheet holds {}", options.main.described().0))),
    }
}

/// Hands over each row that is not blank, up to its last filled cell.
fn read_rows(
    workbook: &mut Workbook,
    path: &Path,
    sheet: &str,
    send: &mut dyn FnMut(TypedRow) -> bool,
) -> Result<()> {
    let damaged = |error| damaged(path, error);
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut line, mut cells, mut bytes) = (0, Vec::<Cell>::new(), 0);
    loop {
        let next = reader.next_cell_with_formula().map_err(damaged)?;
        let next_line = next.as_ref().map_or(0, |cell| u64::from(cell.pos.0) + 1);
        if next_line != line {
            bytes = 0;
            let mut row = std::mem::take(&mut cells);
            row.truncate(
                row.iter().rposition(|cell| !cell.text.trim().is_empty()).map_or(0, |last| last + 1),
            );
            if !row.is_empty() && !send((line, row)) {
                return Ok(());
            }
        }
        let Some(next) = next else { return Ok(()) };
        let column = next.pos.1;
        if column >= MOST_COLUMNS {
            return Err(damaged(XlsxError::Unexpected("a cell lies past the last column")));
        }
        cells.resize(cells.len().max(column as usize + 1), Cell::default());
        line = next_line;
        cells[column as usize] = match (&next.value, next.formula) {
            // A workbook that a program wrote has formulas with no values yet.
            (DataRef::Empty, Some(formula)) => format!("={formula}").into(),
            (value, _) => cell(value),
        };
        bytes += cells[column as usize].text.len();
        if bytes > LARGEST_ROW {
            return Err(Error::content(
                path,
                too_large(&format!("row {line}"), LARGEST_ROW, "save the sheet as CSV"),
            ));
        }
    }
}

fn cell(value: &DataRef) -> Cell {
    match value {
        DataRef::Empty => Cell::default(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone().into(),
        DataRef::SharedString(text) => Cell::new(CellKind::Text, text),
        DataRef::Error(error) => Cell::new(CellKind::Text, error),
        DataRef::Int(number) => Cell::new(CellKind::Number, number),
        DataRef::Float(number) => {
            Cell::new(if number.is_finite() { CellKind::Number } else { CellKind::Text }, number)
        }
        DataRef::Bool(truth) => Cell::new(CellKind::Truth, truth),
        DataRef::DateTimeIso(text) => Cell::new(CellKind::Date, text),
        DataRef::DateTime(date) => date_cell(date),
    }
}

fn date_cell(value: &ExcelDateTime) -> Cell {
    const LAST_DAY: f64 = 2_958_466.0;
    if value.is_duration() || !(0.0..LAST_DAY).contains(&value.as_f64()) {
        return cell(&DataRef::Float(value.as_f64()));
    }
    let (year, month, day, hour, minute, second, thousandths) = value.to_ymd_hms_milli();
    let fraction = if thousandths > 0 { format!(".{thousandths:03}") } else { String::new() };
    let (date, time) =
        (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}{fraction}"));
    let text = match value.as_f64() {
        ..1.0 => time,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {time}"),
    };
    Cell { text, kind: CellKind::Date }
}
