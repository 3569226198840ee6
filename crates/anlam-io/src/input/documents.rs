//! Files whose markup spans lines, cut into whole pages: HTML, MediaWiki dumps and CoNLL-U.

use std::io::{BufRead, Read};
use std::path::PathBuf;

use super::limits::{LARGEST_RECORD, too_large};
use super::lines::Lines;
use super::records::{Batch, Layout};
use super::text::{TextStream, count_newlines};
use crate::{Error, Result};

const PAGE_END: &[u8] = b"</page>";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const DUMP_END: &[u8] = b"</mediawiki>";

pub(super) struct Document {
    layout: Layout,
    text: TextStream,
    path: PathBuf,
    line: u64,
    is_finished: bool,
}

impl Document {
    /// The kind of document that starts with `head`, if it is one.
    pub fn recognise(head: &[u8], extension: &str) -> Option<Layout> {
        let head = head.to_ascii_lowercase();
        let mut start = head.trim_ascii_start();
        while start.starts_with(b"<?xml") || start.starts_with(b"<!--") {
            start =
                start[memchr::memchr(b'>', start).map_or(start.len(), |end| end + 1)..].trim_ascii_start();
        }
        let is_html = start.starts_with(b"<!doctype html") || start.starts_with(b"<html");
        if start.starts_with(b"<mediawiki") {
            Some(Layout::WikiPages)
        } else {
            // A text file that only starts with a page may be a crawl of any size.
            (matches!(extension, "html" | "htm" | "xhtml") || is_html && extension != "txt")
                .then_some(Layout::WebPage)
        }
    }

    pub fn new(lines: Lines, layout: Layout) -> Self {
        Self { layout, path: lines.path().to_owned(), text: lines.into_text(), line: 1, is_finished: false }
    }

    /// Appends whole pages to `text`, up to at least `bytes`.
    pub fn next_batch(&mut self, bytes: usize, mut text: Vec<u8>) -> Result<Batch> {
        let mut ends = Vec::new();
        while !self.is_finished && text.len() < bytes {
            match self.layout {
                Layout::WikiPages => ends.extend(self.read_wiki_page(&mut text)?),
                Layout::Sentences => ends.extend(self.read_sentence(&mut text)?),
                _ => ends.push(self.read_web_page(&mut text)?),
            }
        }
        let first_line = self.line;
        self.line += count_newlines(&text);
        Ok(Batch {
            layout: self.layout,
            text,
            records: ends.len() as u64,
            ends: Some(ends),
            first_line,
            table: None,
        })
    }

    /// Reads through the next `</html>`, so that pages joined into one file stream too.
    fn read_web_page(&mut self, text: &mut Vec<u8>) -> Result<usize> {
        if !self.read_through(b"</html>", text)? {
            self.is_finished = true;
        }
        text.push(b' ');
        Ok(text.len() - 1)
    }

    fn read_sentence(&mut self, text: &mut Vec<u8>) -> Result<Option<usize>> {
        let first = text.len();
        loop {
            let line = text.len();
            self.is_finished = self.read_until(b'\n', text, first)? == 0;
            // Files that were joined keep their byte-order marks.
            if text[line..].starts_with(BYTE_ORDER_MARK) {
                text.drain(line..line + BYTE_ORDER_MARK.len());
            }
            if text[line..].trim_ascii().is_empty() {
                text.extend((text.len() > first && !text.ends_with(b"\n")).then_some(b'\n'));
                return Ok((text.len() > first).then(|| text.len() - 1));
            }
        }
    }

    /// Page text is escaped, so the closing tag cannot occur inside a page.
    fn read_wiki_page(&mut self, text: &mut Vec<u8>) -> Result<Option<usize>> {
        if self.read_through(PAGE_END, text)? {
            return Ok(Some(text.len() - 1));
        }
        self.is_finished = true;
        if text.trim_ascii_end().ends_with(DUMP_END) {
            return Ok(None);
        }
        Err(Error::content(
            &self.path,
            "the dump is cut short before </mediawiki>; copy or download it again",
        ))
    }

    /// Whether `tag` came before the end of the file.
    fn read_through(&mut self, tag: &[u8], text: &mut Vec<u8>) -> Result<bool> {
        let first = text.len();
        while self.read_until(b'>', text, first)? > 0 {
            if text[text.len().saturating_sub(tag.len())..].eq_ignore_ascii_case(tag) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Appends up to the byte `end` to the record that starts at `first`. Returns how many bytes.
    fn read_until(&mut self, end: u8, text: &mut Vec<u8>, first: usize) -> Result<usize> {
        let room = first + LARGEST_RECORD + 1 - text.len();
        let read =
            self.text.by_ref().take(room as u64).read_until(end, text).map_err(Error::reading(&self.path))?;
        if read < room {
            return Ok(read);
        }
        let (record, remedy) = match self.layout {
            Layout::Sentences => ("this sentence", "put a blank line after each sentence"),
            Layout::WikiPages => ("this page", "use a pages-articles dump, which has no history"),
            _ => ("this page", "end each page with </html>, or name the file .txt"),
        };
        Err(Error::line(
            &self.path,
            self.line + count_newlines(&text[..first]),
            too_large(record, LARGEST_RECORD, remedy),
        ))
    }
}
