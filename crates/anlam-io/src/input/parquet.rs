//! Reads the rows of a Parquet file.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::limits::{DEEPEST_COLUMN, Growth, LARGEST_RECORD, MOST_COLUMNS, too_large, too_many_columns};
use super::parquet_depth::nests_deeper;
use super::typed::{RowStream, TypedTable};
use super::{InputOptions, columns};
use crate::table::{Cell, CellKind, Header, TableKind};
use crate::{Error, Result};

/// Unless the job `keeps_cells`, only the text column is read.
pub(super) fn open(
    path: &Path,
    options: &InputOptions,
    keeps_cells: bool,
    bytes_read: Arc<AtomicU64>,
) -> Result<TypedTable> {
    let own_path = path.to_owned();
    let damaged =
        move |error: ParquetError| Error::content(&own_path, format!("cannot read it as Parquet ({error})"));
    let file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    if nests_deeper(&file, DEEPEST_COLUMN) == Some(true) {
        let problem =
            format!("its columns nest more than {DEEPEST_COLUMN} deep; save only those that the job needs");
        return Err(Error::content(path, problem));
    }
    let reader = SerializedFileReader::new(file).map_err(&damaged)?;
    let (schema, count) =
        (reader.metadata().file_metadata().schema(), reader.metadata().file_metadata().num_rows());
    let mut fields = schema.get_fields().to_vec();
    let mut names: Vec<_> = fields.iter().map(|field| field.name().to_owned()).collect();
    let mut text_column = columns::choose(&names, options.text_column.as_deref(), options.main)
        .map_err(|why| Error::content(path, why))?;
    if fields[text_column].is_group() {
        let problem = format!(
            "\"{}\" holds lists or objects; give --text-column a column with text",
            names[text_column]
        );
        return Err(Error::content(path, problem));
    }
    if !keeps_cells {
        (fields, names, text_column) =
            (vec![fields.swap_remove(text_column)], vec![names.swap_remove(text_column)], 0);
    }
    check_sizes(reader.metadata(), &names).map_err(|problem| Error::content(path, problem))?;
    let projection =
        Type::group_type_builder(schema.name()).with_fields(fields.clone()).build().map_err(&damaged)?;
    let rows = RowStream::spawn(path, size, move |send| {
        for (row, number) in reader.get_row_iter(Some(projection)).map_err(&damaged)?.zip(1..) {
            let values = row.map_err(&damaged)?.into_columns().into_iter().zip(&fields);
            bytes_read.fetch_add(size / count.max(1) as u64, Ordering::Relaxed);
            if !send((number, values.map(|((_, value), field)| cell(value, field)).collect())) {
                break;
            }
        }
        Ok(())
    });
    Ok(TypedTable {
        rows,
        header: Header { names, is_written: true, kind: TableKind::Parquet, text_column }.into(),
    })
}

/// A page is unpacked whole and a row is built whole, so the footer's sizes of the columns `read` are checked first.
fn check_sizes(metadata: &ParquetMetaData, read: &[String]) -> Result<(), String> {
    if read.len() > MOST_COLUMNS {
        return Err(too_many_columns());
    }
    let read: HashSet<_> = read.iter().collect();
    for group in metadata.row_groups() {
        for chunk in group.columns().iter().filter(|chunk| read.contains(&chunk.column_path().parts()[0])) {
            let [unpacked, packed, values, rows] =
                [chunk.uncompressed_size(), chunk.compressed_size(), chunk.num_values(), group.num_rows()]
                    .map(i64::unsigned_abs);
            Growth::HELD.check(unpacked, packed)?;
            if unpacked.max(values.saturating_mul(size_of::<Field>() as u64)) / rows.max(1)
                > LARGEST_RECORD as u64
            {
                let column = format!("in the column {}, a row", chunk.column_path());
                return Err(too_large(&column, LARGEST_RECORD, "save the table without it"));
            }
        }
    }
    Ok(())
}

fn cell(value: Field, field: &Type) -> Cell {
    if let Some(LogicalType::Timestamp(stamp)) = field.get_basic_info().logical_type_ref() {
        let text = match value {
            Field::Null => return Cell::default(),
            Field::Long(time) => Field::TimestampMicros(match stamp.unit {
                TimeUnit::NANOS => time.div_euclid(1000),
                TimeUnit::MICROS => time,
                TimeUnit::MILLIS => time.saturating_mul(1000),
            }),
            other => other,
        }
        .to_string();
        let zone = if stamp.is_adjusted_to_u_t_c { "+00:00" } else { "" };
        let time = text.trim_end_matches(" +00:00").trim_end_matches('0').trim_end_matches('.');
        return Cell::new(CellKind::Date, [time, zone].concat());
    }
    match value {
        Field::Str(text) => text.into(),
        // Some writers do not mark their strings as such.
        Field::Bytes(ref bytes) if let Ok(text) = bytes.as_utf8() => Cell::new(CellKind::Text, text),
        Field::Float(number) if number.is_finite() => Cell::new(CellKind::Number, number),
        Field::Date(_) => Cell::new(CellKind::Date, value),
        other => other.to_json_value().into(),
    }
}
