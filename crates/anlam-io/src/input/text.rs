//! Turns bytes into UTF-8 with `\n` at the end of each line.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::bytes::{BUFFER_BYTES, Stream, name_of, open_counted};
use super::limits::{Bounded, LARGEST_HELD};
use super::lines::Lines;
use crate::{Error, ModelFile, Result};

pub(super) type TextStream = Box<dyn BufRead + Send>;

/// How much of a file's start tells what it holds.
pub(super) const HEAD_BYTES: usize = 4096;

/// Opens `path` as [`open_bytes`](super::open_bytes) does and decodes it: a byte-order mark decides, else
/// `encoding`, else UTF-8. CRLF and CR become LF. Bytes that should be UTF-8 already pass unchecked.
pub fn open_text(path: &Path, encoding: Option<&str>) -> Result<Box<dyn BufRead + Send>> {
    decode(open_counted(path, Default::default())?, encoding, name_of(path))
}

/// The whole text of a small file, as [`open_text`] gives it, but checked.
pub fn read_text(path: &Path, encoding: Option<&str>) -> Result<String> {
    Lines::new(open_text(path, encoding)?, name_of(path), false)?
        .take_all(LARGEST_HELD, "this job holds it all in memory, so give it a part")
}

pub(super) fn decode(bytes: Stream, label: Option<&str>, path: &Path) -> Result<TextStream> {
    let find = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let remedy = "give --encoding a name such as utf-8, windows-1254, iso-8859-9 or utf-16le";
            Error::content(path, format!("\"{label}\" is not a known encoding; {remedy}"))
        })
    };
    let encoding = label.map(find).transpose()?.filter(|&encoding| encoding != UTF_8);
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(encoding.is_none())
        .build(bytes);
    let text = Bounded::new(UnixLines { text: decoded, after_return: false });
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// `bytes`, which start on `first_line` of `path`, as text.
pub(super) fn check_utf8<'a>(bytes: &'a [u8], path: &Path, first_line: u64) -> Result<&'a str> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let line = first_line + count_newlines(&bytes[..error.valid_up_to()]);
        Error::line(
            path,
            line,
            "this is not UTF-8; save it as UTF-8, or if every input is Turkish text from Windows, pass --encoding windows-1254",
        )
    })
}

pub(super) fn count_newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Whether a file that starts with `bytes` is something else than text. A stray control byte is not enough.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let controls = head.iter().filter(|byte| matches!(byte, 0..=0x08 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    ModelFile::recognises(head) || head.starts_with(b"%PDF-") || controls > (head.len() / 50).max(3)
}

pub(super) fn refuse_binary(bytes: &[u8], path: &Path) -> Result<()> {
    if !is_binary(bytes) {
        return Ok(());
    }
    let problem = if ModelFile::recognises(bytes) {
        "this is a model, not text"
    } else {
        "this is not text; unpack an archive, save a document or a list as text, give a table of texts a name that ends in .xlsx or .parquet, \
         or pass --encoding utf-16le for UTF-16 without a byte-order mark"
    };
    Err(Error::content(path, problem))
}

/// Rewrites CRLF and CR as LF.
struct UnixLines<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if read == 0 {
                return Ok(0);
            }
            let (mut from, mut kept) = (0, 0);
            while from < read {
                if std::mem::take(&mut self.after_return) && buffer[from] == b'\n' {
                    from += 1;
                }
                let found = memchr::memchr(b'\r', &buffer[from..read]);
                let end = found.map_or(read, |offset| from + offset + 1);
                if kept < from {
                    buffer.copy_within(from..end, kept);
                }
                kept += end - from;
                from = end;
                if found.is_some() {
                    buffer[kept - 1] = b'\n';
                    self.after_return = true;
                }
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_become_newlines_wherever_a_read_stops() {
        let text = b"a\r\nb\rc\n\r\n\r\rd\r";
        for cut in 0..text.len() {
            let mut unix = String::new();
            let mut reader = UnixLines { text: text[..cut].chain(&text[cut..]), after_return: false };
            reader.read_to_string(&mut unix).unwrap();
            assert_eq!(unix, "a\nb\nc\n\n\n\nd\n", "cut at {cut}");
        }
    }
}
