//! Streams the rows of a workbook or a Parquet file. Their readers borrow from their files, so each gets a thread.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use crate::table::{Cell, Cells, Header};
use crate::{Error, Result};

const BATCH_ROWS: usize = 512;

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
    /// Starts `read`, which hands over each row and is told whether more are wanted.
    pub fn spawn(
        path: &Path,
        read: impl FnOnce(&mut dyn FnMut(TypedRow) -> bool) -> Result<()> + Send + 'static,
    ) -> Self {
        let (sender, batches) = sync_channel(4);
        let reader = std::thread::spawn(move || {
            let mut batch = Vec::new();
            read(&mut |row| {
                batch.push(row);
                batch.len() < BATCH_ROWS || sender.send(std::mem::take(&mut batch)).is_ok()
            })?;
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
}

/// A table whose header has been taken from its rows.
pub(super) struct TypedTable {
    pub rows: RowStream,
    pub header: Arc<Header>,
}

impl TypedTable {
    /// The next row's text, and all its cells.
    pub fn next_record(&mut self) -> Result<Option<(String, Cells)>> {
        self.rows.fill(1)?;
        let Some((number, mut cells)) = self.rows.ahead.pop_front() else { return Ok(None) };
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
