//! Numbered lines that can be looked at before they are taken.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use super::limits::{LARGEST_HELD, LARGEST_RECORD, MOST_HELD_ROWS, too_large};
use super::text::{HEAD_BYTES, TextStream, check_utf8, count_newlines, refuse_binary};
use crate::{Error, Result};

pub(super) struct Lines {
    text: TextStream,
    path: PathBuf,
    ahead: VecDeque<String>,
    bytes_ahead: usize,
    /// The number of the next line to be taken, from 1.
    number: u64,
    buffer: Vec<u8>,
    head: Vec<u8>,
}

impl Lines {
    /// Fails if `text` starts as a binary file does. Text that is being `typed` is not read ahead for that.
    pub fn new(mut text: TextStream, path: &Path, typed: bool) -> Result<Self> {
        let mut head = Vec::new();
        if !typed {
            text.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(Error::reading(path))?;
            refuse_binary(&head, path)?;
            text = Box::new(std::io::Cursor::new(head.clone()).chain(text));
        }
        Ok(Self {
            text,
            path: path.to_owned(),
            ahead: VecDeque::new(),
            bytes_ahead: 0,
            number: 1,
            buffer: Vec::new(),
            head,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's first bytes.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The whole text, for a format that has no lines. Nothing must have been peeked at.
    pub fn into_text(self) -> TextStream {
        self.text
    }

    /// The number of the line that `peek(index)` shows.
    pub fn number(&self, index: usize) -> u64 {
        self.number + index as u64
    }

    /// The line that comes `index` lines after the next one, without its ending.
    pub fn peek(&mut self, index: usize) -> Result<Option<&str>> {
        while self.ahead.len() <= index {
            self.buffer.clear();
            let mut text = self.text.by_ref().take(LARGEST_RECORD as u64 + 1);
            if text.read_until(b'\n', &mut self.buffer).map_err(Error::reading(&self.path))? == 0 {
                return Ok(None);
            }
            let (line, number) =
                (self.buffer.strip_suffix(b"\n").unwrap_or(&self.buffer), self.number(self.ahead.len()));
            if line.len() > LARGEST_RECORD {
                let remedy = "break it up, or give a text that long as a plain text file";
                return Err(Error::line(&self.path, number, too_large("this row", LARGEST_RECORD, remedy)));
            }
            if self.ahead.len() == MOST_HELD_ROWS || self.bytes_ahead > LARGEST_HELD {
                let problem = format!(
                    "no row ends within {} lines; remove blank lines and stray quotes",
                    self.ahead.len()
                );
                return Err(Error::line(&self.path, self.number, problem));
            }
            // Files that were joined keep their byte-order marks.
            let line = check_utf8(line, &self.path, number)?.trim_start_matches('\u{feff}');
            self.bytes_ahead += line.len();
            self.ahead.push_back(line.to_owned());
        }
        Ok(Some(&self.ahead[index]))
    }

    /// A line that was peeked at before.
    pub fn peeked(&self, index: usize) -> &str {
        &self.ahead[index]
    }

    /// Takes `count` lines that were peeked at.
    pub fn advance(&mut self, count: usize) {
        self.bytes_ahead -= self.ahead.drain(..count).map(|line| line.len()).sum::<usize>();
        self.number += count as u64;
    }

    /// The whole text, checked, unless it has more than `limit` bytes. Nothing must have been peeked at.
    pub fn take_all(self, limit: usize, remedy: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.text.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(Error::reading(&self.path))?;
        if bytes.len() > limit {
            return Err(Error::content(&self.path, too_large("it", limit, remedy)));
        }
        Ok(check_utf8(&bytes, &self.path, 1)?.to_owned())
    }

    /// Takes whole lines up to at least `bytes`, unchecked and each with its newline. Returns how many.
    /// Nothing must have been peeked at.
    pub fn take_bulk(&mut self, bytes: usize, longest_line: usize, into: &mut Vec<u8>) -> Result<u64> {
        let failed = Error::reading(&self.path);
        while into.len() < bytes {
            let buffered = self.text.fill_buf().map_err(failed)?;
            let taken = buffered.len().min(bytes - into.len());
            if taken == 0 {
                break;
            }
            into.extend_from_slice(&buffered[..taken]);
            self.text.consume(taken);
        }
        let is_open = |text: &[u8]| text.last().is_some_and(|&last| last != b'\n');
        if is_open(into) {
            let start = memchr::memrchr(b'\n', into).map_or(0, |end| end + 1);
            let room = longest_line.saturating_add(1) - (into.len() - start);
            self.text.by_ref().take(room as u64).read_until(b'\n', into).map_err(failed)?;
            into.extend(is_open(into).then_some(b'\n'));
            if into.len() - start - 1 > longest_line {
                let problem = too_large("this line", longest_line, "break it into lines, as `fold -s` does");
                return Err(Error::line(&self.path, self.number + count_newlines(&into[..start]), problem));
            }
        }
        let count = count_newlines(into);
        self.number += count;
        Ok(count)
    }
}
