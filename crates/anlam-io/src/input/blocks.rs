//! Hands the records of all inputs to the thread pool, a block at a time.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::bytes::{is_standard_input, name_of, open_counted};
use super::lines::Lines;
use super::records::{Batch, Layout, Records};
use super::text::{check_utf8, decode};
use super::{InputOptions, Inputs, map_in_order, parquet, workbook};
use crate::table::{Cells, Header, TableKind};
use crate::{Error, Result, Run, Unit};

/// A job that is over sooner prints its results without a bar flashing between them.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Consecutive whole records of one file. Where blocks start depends on the input alone.
#[derive(Debug, Clone, Copy)]
pub struct TextBlock<'a> {
    path: &'a Path,
    first_record: u64,
    layout: Layout,
    text: &'a str,
    ends: Option<&'a [usize]>,
    first_line: u64,
    table: Option<(&'a Header, &'a [Cells])>,
}

impl<'a> TextBlock<'a> {
    /// Each line without its ending, or each row's text cell, which may hold newlines. Empty ones count.
    pub fn records(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = self.text;
        let mut listed = self.ends.map(|ends| ends.iter().copied());
        let mut newlines = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut start = 0;
        std::iter::from_fn(move || {
            let end = listed.as_mut().map_or_else(|| newlines.next(), Iterator::next)?;
            Some(&text[std::mem::replace(&mut start, end + 1)..end])
        })
    }

    /// What the records are.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// All records in one string. Lines and cells are each followed by a newline.
    pub fn as_str(&self) -> &'a str {
        self.text
    }

    /// The file they come from, as messages name it.
    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// The line of its file that it starts on, unless it is from a table.
    pub fn first_line(&self) -> u64 {
        self.first_line
    }

    /// The table that the records are from, with their whole rows if the job asked for those.
    pub fn table(&self) -> Option<(&'a Header, &'a [Cells])> {
        self.table
    }

    /// How many records of all inputs come before this block.
    pub fn first_record(&self) -> u64 {
        self.first_record
    }
}

impl Inputs {
    /// Reads blocks of records, maps them in parallel and consumes the results in input order, in
    /// bounded memory. A line typed into a terminal is a block of its own. `stage` labels the progress bar.
    pub fn map_blocks<T, E>(
        &self,
        options: &InputOptions,
        run: &Run,
        stage: &'static str,
        map: impl Fn(&TextBlock) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E>
    where
        T: Send,
        E: From<Error> + Send,
    {
        self.note_skipped(run);
        let bytes_read = Arc::new(AtomicU64::new(0));
        let mut reader = Reader::new(self, options, run, bytes_read.clone());
        let progress = (!self.paths().iter().any(|path| is_typed(path)))
            .then(|| run.progress(stage, self.stored_bytes(), Unit::Bytes));
        let started = Instant::now();
        map_in_order(
            std::iter::from_fn(|| reader.next_block().map_err(E::from).transpose()),
            |Block { path, first_record, batch }| {
                let text = check_utf8(&batch.text, path, batch.first_line)?;
                Ok(map(&TextBlock {
                    path,
                    first_record,
                    layout: batch.layout,
                    text,
                    ends: batch.ends.as_deref(),
                    first_line: batch.first_line,
                    table: batch.table.as_ref().map(|(header, rows)| (&**header, &rows[..])),
                }))
            },
            |mapped| {
                consume(mapped)?;
                if let Some(progress) = progress.as_ref().filter(|_| started.elapsed() > PROGRESS_DELAY) {
                    progress.advance(bytes_read.swap(0, Ordering::Relaxed));
                }
                Ok(())
            },
        )
    }

    /// Whether they hold more than `limit` records. A pipe can be read only once, so it counts as holding none.
    pub fn exceed(&self, limit: u64, options: &InputOptions) -> Result<bool> {
        if self.stored_bytes().is_none() {
            return Ok(false);
        }
        let silent = Run::default();
        let mut reader = Reader::new(self, options, &silent, Arc::default());
        while reader.records <= limit && reader.next_block()?.is_some() {}
        Ok(reader.records > limit)
    }
}

fn is_typed(path: &Path) -> bool {
    is_standard_input(path) && std::io::stdin().is_terminal()
}

struct Block<'a> {
    path: &'a Path,
    first_record: u64,
    batch: Batch,
}

/// Walks through the files, one open at a time.
struct Reader<'a> {
    paths: std::slice::Iter<'a, PathBuf>,
    open: Option<(&'a Path, Records)>,
    options: &'a InputOptions,
    inputs: &'a Inputs,
    run: &'a Run,
    bytes_read: Arc<AtomicU64>,
    records: u64,
    /// Whether the open file has given no block yet.
    is_new: bool,
}

impl<'a> Reader<'a> {
    fn new(inputs: &'a Inputs, options: &'a InputOptions, run: &'a Run, bytes_read: Arc<AtomicU64>) -> Self {
        Self {
            paths: inputs.paths().iter(),
            open: None,
            options,
            inputs,
            run,
            bytes_read,
            records: 0,
            is_new: false,
        }
    }

    fn open(&self, path: &Path) -> Result<Records> {
        let (options, run, count) = (self.options, self.run, self.bytes_read.clone());
        match TableKind::of_path(path) {
            Some(TableKind::Workbook) => workbook::open(path, options, count, run).map(Records::Typed),
            Some(TableKind::Parquet) => {
                parquet::open(path, options, self.inputs.keeps_cells, count).map(Records::Typed)
            }
            _ => {
                let text = decode(open_counted(path, count)?, options.encoding.as_deref(), name_of(path))?;
                Records::open(
                    Lines::new(text, name_of(path), is_typed(path))?,
                    path,
                    options,
                    self.inputs,
                    run,
                )
            }
        }
    }

    fn next_block(&mut self) -> Result<Option<Block<'a>>> {
        loop {
            self.run.check()?;
            if let Some((path, records)) = &mut self.open {
                let batch = records
                    .next_batch(if is_typed(path) { 1 } else { self.inputs.block_bytes }, self.inputs)?;
                // A table of no rows still has columns to write.
                let has_columns = batch.table.as_ref().is_some_and(|(header, _)| !header.names.is_empty());
                if batch.records > 0
                    || std::mem::take(&mut self.is_new) && self.inputs.keeps_cells && has_columns
                {
                    self.is_new = false;
                    let first_record = self.records;
                    self.records += batch.records;
                    return Ok(Some(Block { path: name_of(path), first_record, batch }));
                }
            }
            let Some(path) = self.paths.next() else { return Ok(None) };
            (self.is_new, self.open) = (true, Some((path.as_path(), self.open(path)?)));
        }
    }
}
