//! A foreign file as a stream, so that a compressed one is never held beside its vectors.

use std::fs::File;
use std::io::{self, BufRead, Cursor, ErrorKind, Read};
use std::path::Path;

use anlam_io::input::{is_compressed, open_bytes, open_text};
use anlam_io::{Error, Progress, Result, Run, Unit};
use bytemuck::Pod;

/// The most that is allocated on a header's word alone.
pub const STEP_BYTES: usize = 4 << 20;
const LONGEST_SIGNATURE: u64 = 16;
const LONGEST_WORD: usize = 1 << 20;

/// The unpacked bytes of one file.
pub struct Source<'a> {
    pub path: &'a Path,
    pub run: &'a Run,
    reader: Box<dyn BufRead + Send>,
    /// Known for an ordinary file that is not compressed.
    size: Option<u64>,
    position: u64,
    reported: u64,
    progress: Progress,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, run: &'a Run) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::content(path, "is a folder; name a file of vectors"));
        }
        let size = plain_size(path).map_err(Error::reading(path))?;
        let reader = open_bytes(path)?;
        let progress = run.progress("reading vectors", size, Unit::Bytes);
        Ok(Self { path, run, reader, size, position: 0, reported: 0, progress })
    }

    /// Whether this is an ordinary file as it lies on the disk.
    pub fn is_plain(&self) -> bool {
        self.size.is_some()
    }

    /// Up to `count` bytes, which stay unread.
    pub fn peek(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader.by_ref().take(count as u64).read_to_end(&mut head).map_err(|cause| self.failed(cause))?;
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    /// Starts again, as text in UTF-8 with Unix line ends.
    pub fn reopen_as_text(&mut self, encoding: Option<&str>) -> Result<()> {
        if !self.path.is_file() {
            return Err(
                self.fault("vectors from a pipe must be UTF-8 with no byte-order mark; name a file instead")
            );
        }
        self.reader = open_text(self.path, encoding)?;
        Ok(())
    }

    pub fn fault(&self, problem: impl ToString) -> Error {
        Error::content(self.path, problem)
    }

    pub fn damaged(&self, problem: impl std::fmt::Display) -> Error {
        self.fault(format!("the model is damaged: {problem}"))
    }

    pub fn cut_short(&self) -> Error {
        self.fault("the model is cut short; copy or download it again")
    }

    fn failed(&self, cause: io::Error) -> Error {
        if cause.kind() == ErrorKind::UnexpectedEof {
            self.cut_short()
        } else {
            Error::reading(self.path)(cause)
        }
    }

    fn advance(&mut self, count: usize) -> Result<()> {
        self.position += count as u64;
        if self.position - self.reported < STEP_BYTES as u64 {
            return Ok(());
        }
        self.progress.advance(self.position - self.reported);
        self.reported = self.position;
        self.run.check()
    }

    /// Fails at once if `rows` of at least `row_bytes` cannot follow.
    pub fn expect(&self, rows: usize, row_bytes: usize) -> Result<()> {
        let left = self.size.map_or(u64::MAX, |size| size.saturating_sub(self.position));
        let fits = (rows as u64).checked_mul(row_bytes as u64).is_some_and(|needed| needed <= left);
        // Ids have 32 bits, so no whole model has more rows.
        if fits && rows < u32::MAX as usize {
            return Ok(());
        }
        Err(self.fault(format!(
            "the model is cut short: it has no room for the {rows} rows that it announces; copy or download it again"
        )))
    }

    /// An empty vector, with room for `count` numbers if [`Self::expect`] could vouch for them.
    pub fn room_for(&self, count: usize) -> Vec<f32> {
        Vec::with_capacity(if self.is_plain() { count } else { 0 })
    }

    /// One little-endian number, or an array of them.
    pub fn value<T: Pod>(&mut self) -> Result<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.reader.read_exact(bytes).map_err(|cause| self.failed(cause))?;
        self.advance(bytes.len())
    }

    /// Appends `count` little-endian numbers, allocating only as they arrive.
    pub fn append<T: Pod>(&mut self, mut count: usize, values: &mut Vec<T>) -> Result<()> {
        while count > 0 {
            let (start, step) = (values.len(), count.min(STEP_BYTES / size_of::<T>()));
            values.resize(start + step, T::zeroed());
            self.fill(bytemuck::cast_slice_mut(&mut values[start..]))?;
            count -= step;
        }
        Ok(())
    }

    /// Appends `count` bytes, or as many as are left.
    pub fn append_up_to(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let read = self.reader.by_ref().take(count as u64).read_to_end(bytes);
        self.advance(read.map_err(|cause| self.failed(cause))?)
    }

    /// Appends the bytes up to and with the next `end`, or as many as are left.
    pub fn append_through(&mut self, end: u8, bytes: &mut Vec<u8>) -> Result<()> {
        let read = self.reader.read_until(end, bytes);
        self.advance(read.map_err(|cause| self.failed(cause))?)
    }

    /// Puts in `word` the bytes before the next `end`, which must come.
    pub fn word(&mut self, end: u8, word: &mut Vec<u8>) -> Result<()> {
        word.clear();
        let read = self.reader.by_ref().take(LONGEST_WORD as u64 + 1).read_until(end, word);
        self.advance(read.map_err(|cause| self.failed(cause))?)?;
        match word.pop() {
            last if last == Some(end) => Ok(()),
            _ if word.len() == LONGEST_WORD => Err(self.damaged("it has a word of more than 1 MiB")),
            _ => Err(self.cut_short()),
        }
    }

    /// Passes over `count` bytes, which must be there.
    pub fn skip(&mut self, mut count: usize) -> Result<()> {
        let mut scratch = vec![0; count.min(STEP_BYTES)];
        while count > 0 {
            let step = count.min(STEP_BYTES);
            self.fill(&mut scratch[..step])?;
            count -= step;
        }
        Ok(())
    }
}

fn plain_size(path: &Path) -> io::Result<Option<u64>> {
    if path == Path::new("-") || !path.is_file() {
        return Ok(None);
    }
    let (file, mut signature) = (File::open(path)?, Vec::new());
    (&file).take(LONGEST_SIGNATURE).read_to_end(&mut signature)?;
    Ok((!is_compressed(&signature)).then_some(file.metadata()?.len()))
}
