//! Reads the rows of a Parquet file.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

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
    let projection =
        Type::group_type_builder(schema.name()).with_fields(fields.clone()).build().map_err(&damaged)?;
    let rows = RowStream::spawn(path, move |send| {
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
