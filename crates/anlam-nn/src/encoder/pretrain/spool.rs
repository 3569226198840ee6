//! A corpus left on disk as numbers, so that memory does not grow with it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::marker::PhantomData;
use std::path::Path;

use anlam_io::{Bytes, Element, Error, Result, Tensor};
use anlam_kernels::MappedFile;
use xxhash_rust::xxh3::Xxh3;

/// A file with no name, which is gone when the process is.
pub(in crate::encoder) struct Spool<'a, T> {
    file: BufWriter<File>,
    folder: &'a Path,
    hash: Xxh3,
    numbers: PhantomData<T>,
}

impl<'a, T: Element> Spool<'a, T> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let file = BufWriter::new(tempfile::tempfile_in(folder).map_err(Error::writing(folder))?);
        Ok(Self { file, folder, hash: Xxh3::new(), numbers: PhantomData })
    }

    pub fn extend(&mut self, numbers: &[T]) -> Result<()> {
        self.hash.update(bytemuck::cast_slice(numbers));
        self.file.write_all(bytemuck::cast_slice(numbers)).map_err(Error::writing(self.folder))
    }

    /// All that was written, mapped, and a hash of it.
    pub fn finish(self) -> Result<(Tensor<T>, u64)> {
        let map = || MappedFile::new(&self.file.into_inner()?);
        let bytes = Bytes::new(map().map_err(Error::writing(self.folder))?);
        Ok((Tensor::from_bytes(&bytes, 0..bytes.len()), self.hash.digest()))
    }
}
