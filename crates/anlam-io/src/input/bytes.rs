//! Opens a file or standard input, and decompresses it if its first bytes say so.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::limits::Growth;
use crate::{Compression, Error, Result};

pub(super) const BUFFER_BYTES: usize = 64 << 10;
const LONGEST_MAGIC: usize = 10;

pub(super) type Stream = Box<dyn Read + Send>;

/// Whether `bytes` start as a gzip, zstd, xz or bzip2 file does.
pub fn is_compressed(bytes: &[u8]) -> bool {
    Compression::of(bytes).is_some()
}

/// Opens `path`, or standard input for `-`, decompressed if it is compressed.
pub fn open_bytes(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, open_counted(path, Arc::default())?)))
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call `path`.
pub fn name_of(path: &Path) -> &Path {
    if is_standard_input(path) { Path::new("standard input") } else { path }
}

/// As [`open_bytes`] without the buffer. Adds the bytes it takes from the file to `count`.
pub(super) fn open_counted(path: &Path, count: Arc<AtomicU64>) -> Result<Stream> {
    let open = || -> io::Result<Stream> {
        let stream: Stream =
            if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let packed = Arc::new(AtomicU64::new(0));
        let mut source = Source { stream, counts: [count, packed.clone()], ended: false };
        let head = read_head(&mut source)?;
        let compression = Compression::of(&head);
        let whole = Cursor::new(head).chain(source);
        Ok(match compression {
            Some(compression) => {
                let decoder = compression.decoder(BufReader::with_capacity(BUFFER_BYTES, whole))?;
                Box::new(Archive { decoder, packed, unpacked: 0 })
            }
            None => Box::new(whole),
        })
    };
    open().map_err(Error::reading(name_of(path)))
}

/// Enough to tell the format. No magic holds a newline, so a short typed line is enough too.
fn read_head(source: &mut Source) -> io::Result<Vec<u8>> {
    let mut head = vec![0; 4096];
    let mut filled = 0;
    while filled < LONGEST_MAGIC && !source.ended && !head[..filled].contains(&b'\n') {
        filled += source.read(&mut head[filled..])?;
    }
    head.truncate(filled);
    Ok(head)
}

/// Counts what it reads and remembers the end, which a terminal reports only once.
struct Source {
    stream: Stream,
    /// One for the progress bar, which resets it, and one for the archive.
    counts: [Arc<AtomicU64>; 2],
    ended: bool,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.ended && !buffer.is_empty() {
            match self.stream.read(buffer) {
                Ok(0) => self.ended = true,
                Ok(read) => {
                    for count in &self.counts {
                        count.fetch_add(read as u64, Ordering::Relaxed);
                    }
                    return Ok(read);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(0)
    }
}

/// Unpacks within bounds.
struct Archive {
    decoder: Stream,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Archive {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(explained)?;
        self.unpacked += read as u64;
        Growth::STREAMED
            .check(self.unpacked, self.packed.load(Ordering::Relaxed))
            .map_err(io::Error::other)?;
        Ok(read)
    }
}

/// Gives a decoder's terse error a cause and a remedy.
fn explained(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() {
        return error;
    }
    // zstd tells its errors apart by their text alone.
    let problem = if error.to_string().contains("memory") {
        format!(
            "unpacking it takes more than 2 GiB of memory, or more than is free ({error}); unpack it first"
        )
    } else {
        format!("the compressed data is cut short or damaged ({error}); copy or download it again")
    };
    io::Error::new(io::ErrorKind::InvalidData, problem)
}
