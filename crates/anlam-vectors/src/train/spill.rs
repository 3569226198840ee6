//! An array on disk, for what would otherwise grow with the corpus.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anlam_io::{Error, Result};
use bytemuck::Pod;

/// A nameless temporary file of `T`s, which the system removes however the process ends.
/// It is read, not mapped, so that it never counts as the process's memory.
pub struct Spill<T> {
    /// The file and its number of items.
    state: Mutex<(File, u64)>,
    folder: PathBuf,
    items: PhantomData<T>,
}

impl<T: Pod> Spill<T> {
    pub fn new(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(Error::writing(&Self::name(folder)))?;
        Ok(Self { state: Mutex::new((file, 0)), folder: folder.to_owned(), items: PhantomData })
    }

    fn name(folder: &Path) -> PathBuf {
        folder.join("(temporary file)")
    }

    fn lock(&self) -> MutexGuard<'_, (File, u64)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn position(index: u64) -> SeekFrom {
        SeekFrom::Start(index * size_of::<T>() as u64)
    }

    pub fn len(&self) -> u64 {
        self.lock().1
    }

    /// Adds `items` at the end, and returns where they lie.
    pub fn append(&self, items: &[T]) -> Result<Range<u64>> {
        let (file, length) = &mut *self.lock();
        let span = *length..*length + items.len() as u64;
        let written =
            file.seek(Self::position(span.start)).and_then(|_| file.write_all(bytemuck::cast_slice(items)));
        written.map_err(|cause| Error::Write { path: Self::name(&self.folder), cause })?;
        *length = span.end;
        Ok(span)
    }

    /// The items in `span`, as far as there are any.
    pub fn read(&self, span: Range<u64>) -> Result<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(span.end.min(self.len()).saturating_sub(span.start) as usize);
        let file = &mut self.lock().0;
        let read = file
            .seek(Self::position(span.start))
            .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut items)));
        read.map_err(|cause| Error::Read { path: Self::name(&self.folder), cause })?;
        Ok(items)
    }

    /// All items in order, a few megabytes at a time.
    pub fn blocks(&self) -> impl Iterator<Item = Result<Vec<T>>> {
        const BLOCK: u64 = 1 << 18;
        (0..self.len().div_ceil(BLOCK)).map(|block| self.read(block * BLOCK..(block + 1) * BLOCK))
    }
}
