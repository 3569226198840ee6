//! How large input may be, so that a wrong or hostile file gets a message before it fills the memory.
//! `docs/limits.md` lists the same figures.

use std::io::{self, Read};

use super::bytes::BUFFER_BYTES;
use super::text::count_newlines;

/// A corpus in the style of text8 is one line, and its large form has 713 MB.
pub(super) const LONGEST_LINE: u64 = 1 << 30;
/// For jobs that hold the tokens of a whole line, which take many times its bytes. text8 has 100 MB.
pub(super) const LONGEST_ANSWERED_LINE: usize = 128 << 20;
/// A picture inside a web page is one word too.
pub(super) const LONGEST_WORD: u64 = 64 << 20;
/// The bytes of a table's row, a page or a sentence of CoNLL-U.
pub(super) const LARGEST_RECORD: usize = 64 << 20;
pub(super) const MOST_COLUMNS: usize = 100_000;
/// The groups and lists inside each other in a Parquet file. Its reader recurses on a stack of 2 MB.
pub(super) const DEEPEST_COLUMN: usize = 100;
/// The bytes and the rows of a file that a job holds whole.
pub(super) const LARGEST_HELD: usize = 1 << 30;
pub(super) const MOST_HELD_ROWS: usize = 20_000_000;

/// How far packed data may grow. Real text grows 3 to 30 times.
#[derive(Debug, Clone, Copy)]
pub(super) struct Growth {
    /// Up to this size, any ratio will do.
    free_bytes: u64,
    ratio: u64,
}

impl Growth {
    /// For data that passes through in bounded memory.
    pub const STREAMED: Self = Self { free_bytes: 1 << 30, ratio: 1000 };
    /// For the parts of workbooks and Parquet files, which their libraries may hold whole.
    pub const HELD: Self = Self { free_bytes: 256 << 20, ratio: 200 };

    pub fn check(self, unpacked: u64, packed: u64) -> Result<(), String> {
        if unpacked <= self.free_bytes.max(packed.saturating_mul(self.ratio)) {
            return Ok(());
        }
        Err(format!(
            "it unpacks to more than {} and over {} times its size, as no real text does; if you trust it, \
             give anlam its text unpacked",
            size(self.free_bytes),
            self.ratio
        ))
    }
}

fn size(bytes: u64) -> String {
    if bytes >= 1 << 30 { format!("{} GiB", bytes >> 30) } else { format!("{} MiB", bytes >> 20) }
}

/// What to say of a `record`, such as "this row", of more than `limit` bytes.
pub(super) fn too_large(record: &str, limit: usize, remedy: &str) -> String {
    format!("{record} has more than {}; {remedy}", size(limit as u64))
}

pub(super) fn too_many_columns() -> String {
    format!("there are more than {MOST_COLUMNS} columns; save only those that the job needs")
}

pub(super) fn too_many_rows() -> String {
    format!("it has more than {MOST_HELD_ROWS} rows, and this job holds them all in memory; give it a part")
}

/// Text that fails at a line or a word past its limit.
pub(super) struct Bounded<R> {
    text: R,
    lines: u64,
    line_bytes: u64,
    word_bytes: u64,
}

impl<R> Bounded<R> {
    pub fn new(text: R) -> Self {
        Self { text, lines: 0, line_bytes: 0, word_bytes: 0 }
    }
}

/// The length that the `open` run reaches in a chunk of `read` bytes, given the chunk's first and last gap.
fn extend(open: &mut u64, read: usize, gaps: Option<(usize, usize)>) -> u64 {
    let reached = *open + gaps.map_or(read, |(first, _)| first) as u64;
    *open = gaps.map_or(reached, |(_, last)| (read - last - 1) as u64);
    reached
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // No run that lies within so small a chunk can be too long.
        let room = buffer.len().min(BUFFER_BYTES);
        let read = self.text.read(&mut buffer[..room])?;
        let chunk = &buffer[..read];
        let newlines = memchr::memchr(b'\n', chunk).zip(memchr::memrchr(b'\n', chunk));
        let spaces =
            memchr::memchr3(b' ', b'\t', b'\n', chunk).zip(memchr::memrchr3(b' ', b'\t', b'\n', chunk));
        let problem = if extend(&mut self.line_bytes, read, newlines) > LONGEST_LINE {
            format!("is longer than {}; break it into lines, as `fold -s` does", size(LONGEST_LINE))
        } else if extend(&mut self.word_bytes, read, spaces) > LONGEST_WORD {
            format!("has more than {} without a space; check that this is the right file", size(LONGEST_WORD))
        } else {
            self.lines += count_newlines(chunk);
            return Ok(read);
        };
        Err(io::Error::new(io::ErrorKind::InvalidData, format!("line {} {problem}", self.lines + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pass(start: &[u8], filler: u8, count: u64) -> Result<u64, String> {
        let mut text = Bounded::new(start.chain(io::repeat(filler).take(count)).chain(&b"\n"[..]));
        io::copy(&mut text, &mut io::sink()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_line_or_a_word_may_reach_its_limit_and_not_pass_it() {
        assert_eq!(pass(b"a\nb ", b'c', LONGEST_WORD), Ok(LONGEST_WORD + 5));
        assert!(pass(b"a\nb", b'c', LONGEST_WORD).unwrap_err().starts_with("line 2 has more than 64 MiB"));
        assert_eq!(pass(b"a\n", b' ', LONGEST_LINE), Ok(LONGEST_LINE + 3));
        assert!(pass(b"a\n", b' ', u64::MAX).unwrap_err().starts_with("line 2 is longer than 1 GiB"));
    }

    #[test]
    fn only_what_is_both_large_and_packed_past_belief_is_refused() {
        assert!(Growth::STREAMED.check(1 << 30, 1).is_ok());
        assert!(Growth::STREAMED.check(1 << 40, 1 << 35).is_ok());
        assert!(Growth::STREAMED.check((1 << 30) + 1, 1 << 20).is_err());
    }
}
