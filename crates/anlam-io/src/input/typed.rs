//! Streams the rows of a workbook or a Parquet file. Their readers borrow from their files, so each gets a thread.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use super::limits::{Growth, LARGEST_RECORD, too_large};
use crate::table::{Cell, Cells, Header};
use crate::{Error, Result};

const BATCH_ROWS: usize = 512;
const BATCH_BYTES: usize = 1 << 20;

/// A row's number in its file, and its cells.
pub(super) type TypedRow = (u64, Vec<Cell>);

pub(super) struct RowStream {
    path: PathBuf,
    /// Rows that have arrived and are not taken yet.
    pub ahead: VecDeque<TypedRow>,
    batches: Receiver<Vec<TypedRow>>,
    reader: Option<JoinHandle<Result<()>>>,
}

impl RowStream {
    /// Starts `read` on a file of `size` bytes. It hands over each row and is told whether more are wanted.
    pub fn spawn(
        path: &Path,
        size: u64,
        read: impl FnOnce(&mut dyn FnMut(TypedRow) -> bool) -> Result<()> + Send + 'static,
    ) -> Self {
        let ((sender, batches), own_path) = (sync_channel(4), path.to_owned());
        let reader = std::thread::spawn(move || {
            let (mut batch, mut batch_bytes, mut unpacked, mut verdict) = (Vec::new(), 0, 0, Ok(()));
            read(&mut |row| {
                // Both formats store a repeated text once, so a small file can stand for any amount.
                let bytes: usize = row.1.iter().map(|cell| cell.text.len()).sum();
                unpacked += bytes as u64 + 1;
                verdict = if bytes > LARGEST_RECORD {
                    Err(row_too_large(row.0))
                } else {
                    Growth::STREAMED.check(unpacked, size)
                };
                batch_bytes += bytes + size_of_val(&row.1[..]);
                batch.push(row);
                if verdict.is_err() || batch.len() < BATCH_ROWS && batch_bytes < BATCH_BYTES {
                    return verdict.is_ok();
                }
                batch_bytes = 0;
                sender.send(std::mem::take(&mut batch)).is_ok()
            })?;
            verdict.map_err(|problem| Error::content(&own_path, problem))?;
            // Nobody listens any more if the job has ended.
            let _ = sender.send(batch);
            Ok(())
        });
        Self { path: path.to_owned(), ahead: VecDeque::new(), batches, reader: Some(reader) }
    }

    /// Waits until `count` rows are ahead, or the file has ended.
    pub fn fill(&mut self, count: usize) -> Result<()> {
        while self.ahead.len() < count {
            let Ok(batch) = self.batches.recv() else {
                let outcome = self.reader.take().map_or(Ok(Ok(())), JoinHandle::join);
                return outcome.unwrap_or_else(|_| {
                    Err(Error::content(&self.path, "it is damaged, or has a column of an unknown type"))
                });
            };
            self.ahead.extend(batch);
        }
        Ok(())
    }

    pub fn next_row(&mut self) -> Result<Option<TypedRow>> {
        self.fill(1)?;
        Ok(self.ahead.pop_front())
    }
}

fn row_too_large(number: u64) -> String {
    too_large(&format!("row {number}"), LARGEST_RECORD, "give a text that long as a plain text file")
}

/// A table whose header has been taken from its rows.
pub(super) struct TypedTable {
    pub rows: RowStream,
    pub header: Arc<Header>,
}

impl TypedTable {
    /// The next row's text, and all its cells.
    pub fn next_record(&mut self) -> Result<Option<(String, Cells)>> {
        let Some((number, mut cells)) = self.rows.next_row()? else { return Ok(None) };
        if cells.len() > self.header.names.len() {
            let problem = format!(
                "row {number} has a value to the right of the last column; give that column a header"
            );
            return Err(Error::content(&self.rows.path, problem));
        }
        cells.resize(self.header.names.len(), Cell::default());
        Ok(Some((cells[self.header.text_column].text.clone(), Cells::Listed(cells))))
    }
}
