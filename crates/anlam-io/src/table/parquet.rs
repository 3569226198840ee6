//! Writes a Parquet file. The columns of a Parquet input are copied as they are stored, so every type survives.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{Type, TypePtr};

use super::writer::{Layout, distinct};
use super::{Cell, CellKind};

/// About how much text a row group of our own holds.
const GROUP_BYTES: usize = 32 << 20;

/// The rows of one column that wait for their group to fill.
#[derive(Default)]
struct Column {
    is_number: bool,
    /// 1 for each row that has a value, and 0 for the others.
    levels: Vec<i16>,
    /// The values end to end, and where each ends.
    text: String,
    ends: Vec<usize>,
}

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    /// The input's columns, if they are copied.
    copied: Option<Vec<TypePtr>>,
    /// The input that is being copied, and its row groups that are still to come, last first.
    source: Option<(File, Vec<RowGroupMetaData>)>,
}

fn open(path: &Path) -> Result<(File, ParquetMetaData)> {
    let file = File::open(path)?;
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file)?;
    Ok((file, metadata))
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, layout: &Layout, source: &Path) -> Result<Self> {
        let source = layout.copies.then(|| open(source)).transpose()?;
        let source = source.as_ref().map(|(_, metadata)| metadata.file_metadata());
        let copied = source.map(|metadata| metadata.schema().get_fields().to_vec());
        let (mut fields, mut columns) = (copied.clone().unwrap_or_default(), Vec::new());
        let own = layout.names.len() - layout.added.len();
        for (place, name) in distinct(layout.names.iter()).iter().enumerate().skip(fields.len()) {
            let is_number = place.checked_sub(own).is_some_and(|new| layout.added[new].is_number);
            let field = Type::primitive_type_builder(
                name,
                if is_number { Physical::DOUBLE } else { Physical::BYTE_ARRAY },
            );
            let field = field
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type((!is_number).then_some(LogicalType::String));
            fields.push(field.build()?.into());
            columns.push(Column { is_number, ..Column::default() });
        }
        // Arrow's own copy of the schema would lack the new columns.
        let notes = source.and_then(|metadata| metadata.key_value_metadata());
        let notes =
            notes.map(|notes| notes.iter().filter(|note| note.key != "ARROW:schema").cloned().collect());
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(notes);
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?;
        Ok(Self { file, columns, copied, source: None })
    }

    /// Adds rows from the file at `path`.
    pub fn push(&mut self, rows: Vec<Vec<Cell>>, path: &Path) -> Result<()> {
        for row in rows {
            if self.copied.is_some() && self.source.as_ref().is_none_or(|(_, groups)| groups.is_empty()) {
                self.start_copying(path)?;
            }
            for (column, cell) in self.columns.iter_mut().zip(row) {
                column.levels.push((cell.kind != CellKind::Missing).into());
                column.text.push_str(&cell.text);
                column.ends.extend((cell.kind != CellKind::Missing).then_some(column.text.len()));
            }
            let rows = self.columns[0].levels.len();
            let is_full = match &self.source {
                Some((_, groups)) => groups.last().is_some_and(|group| group.num_rows() == rows as i64),
                None => {
                    self.columns.iter().map(|column| column.text.len() + 32 * rows).sum::<usize>()
                        >= GROUP_BYTES
                }
            };
            if is_full {
                self.write_group()?;
            }
        }
        Ok(())
    }

    fn start_copying(&mut self, path: &Path) -> Result<()> {
        let (file, metadata) = open(path)?;
        if self.copied.as_deref() != Some(metadata.file_metadata().schema().get_fields()) {
            return Err(ParquetError::General(
                "the types of the inputs' columns differ; give one at a time".into(),
            ));
        }
        let groups = metadata.row_groups().iter().rev().filter(|group| group.num_rows() > 0);
        self.source = Some((file, groups.cloned().collect()));
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        if let Some((file, Some(given))) = self.source.as_mut().map(|(file, groups)| (&*file, groups.pop())) {
            for chunk in given.columns() {
                let copy = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: given.num_rows() as u64,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                group.append_column(file, copy)?;
            }
        }
        for column in &mut self.columns {
            let Some(mut writer) = group.next_column()? else { break };
            let Column { levels, text, ends, .. } =
                std::mem::replace(column, Column { is_number: column.is_number, ..Column::default() });
            let values = [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| &text[start..end]);
            match writer.untyped() {
                ColumnWriter::DoubleColumnWriter(numbers) => {
                    let values: Vec<_> = values.map(|value| value.parse().unwrap_or(f64::NAN)).collect();
                    numbers.write_batch(&values, Some(&levels), None)?
                }
                ColumnWriter::ByteArrayColumnWriter(texts) => texts.write_batch(
                    &values.map(ByteArray::from).collect::<Vec<_>>(),
                    Some(&levels),
                    None,
                )?,
                _ => unreachable!("new columns hold numbers or text"),
            };
            writer.close()?;
        }
        group.close().map(drop)
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.columns[0].levels.is_empty() {
            self.write_group()?;
        }
        self.file.close().map(drop)
    }
}
