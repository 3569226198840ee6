//! Read-only file mappings.

use std::fs::File;
use std::io;
use std::ops::Deref;

use memmap2::Mmap;

/// A file's bytes, paged in as they are touched.
#[derive(Debug)]
pub struct MappedFile(Mmap);

impl MappedFile {
    /// Maps the whole of `file`.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the mapping is sound while nobody rewrites the file in place. anlam never does:
        // it replaces files by renaming, which leaves the mapped inode as it was. Another program that
        // writes over a model in use is beyond any reader's control; `cp` does, and `mv` does not.
        unsafe { Mmap::map(file) }.map(Self)
    }
}

impl Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
