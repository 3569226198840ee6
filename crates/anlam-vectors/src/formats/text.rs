//! word2vec and GloVe text: a word and its numbers on each line.

use anlam_io::{Error, Result};
use rayon::prelude::*;

use super::collector::Collector;
use super::source::{STEP_BYTES, Source};
use super::text_layout::{TextLayout, is_gap, number, trailing_numbers};
use crate::Vectors;

/// The rows read so far.
struct Rows {
    dim: usize,
    limit: usize,
    words: Collector,
    values: Vec<f32>,
    lines: u64,
    header_pending: bool,
    /// Lines whose word ends in a number, and so may have a number too many instead.
    doubtful: Vec<u64>,
}

/// A line that is not a row.
struct BadLine {
    line: u64,
    numbers: usize,
    unfinished: bool,
}

pub fn read(source: &mut Source, layout: TextLayout, limit: usize) -> Result<Vectors> {
    let TextLayout { rows: announced, dim } = layout;
    let expected = announced.map_or(0, |rows| rows.min(limit));
    source.expect(expected, dim.saturating_mul(2))?;
    let values = source.room_for(expected * dim);
    let (words, header_pending) = (Collector::default(), announced.is_some());
    let mut rows = Rows { dim, limit, words, values, lines: 0, header_pending, doubtful: Vec::new() };

    let (mut block, mut next) = (Vec::new(), Vec::new());
    read_block(source, &mut block)?;
    while !block.is_empty() {
        let (read, parsed) = rayon::join(|| read_block(source, &mut next), || rows.add(&block));
        parsed.map_err(|bad| bad.explain(dim, source))?;
        if rows.words.rows() == limit {
            break;
        }
        read?;
        std::mem::swap(&mut block, &mut next);
    }

    let (found, path) = (rows.words.rows(), source.path.display());
    if found < expected {
        return Err(source.fault(format!(
            "the model is cut short: it announces {expected} rows and has {found}; copy or download it again, \
             or correct its first line"
        )));
    }
    // GloVe's header does not count its last row, `<unk>`.
    if let Some(announced) = announced.filter(|&announced| found > announced + 1) {
        source.run.note(format_args!("warning: {path} announces {announced} rows; all {found} were read"));
    }
    if let Some(line) = rows.doubtful.first() {
        source.run.note(format_args!(
            "warning: {path}: rows with more than {dim} numbers: {}, the first on line {line}; \
             the extra ones were read as part of the word",
            rows.doubtful.len()
        ));
    }
    rows.words.into_vectors(rows.values, dim, source)
}

fn read_block(source: &mut Source, block: &mut Vec<u8>) -> Result<()> {
    block.clear();
    source.append_up_to(STEP_BYTES, block)?;
    source.append_through(b'\n', block)
}

impl Rows {
    fn add(&mut self, block: &[u8]) -> Result<(), BadLine> {
        let dim = self.dim;
        let unfinished = (block.last() != Some(&b'\n')).then_some(block.len());
        let bad = |&(line, text, end): &(u64, &[u8], usize)| BadLine {
            line,
            numbers: trailing_numbers(text),
            unfinished: Some(end) == unfinished,
        };
        let (mut lines, mut start, mut too_short) = (Vec::new(), 0, None);
        for end in memchr::memchr_iter(b'\n', block).chain(unfinished) {
            let text = block[start..end].trim_ascii_end();
            (start, self.lines) = (end + 1, self.lines + 1);
            if text.is_empty() || std::mem::take(&mut self.header_pending) {
                continue;
            } else if self.words.rows() + lines.len() == self.limit {
                break;
            } else if text.len() / 2 < dim {
                // Stopping here keeps the allocation below in proportion to the block.
                too_short = Some(bad(&(self.lines, text, end)));
                break;
            }
            lines.push((self.lines, text, end));
        }

        let first = self.values.len();
        self.values.resize(first + lines.len() * dim, 0.0);
        let targets = self.values[first..].par_chunks_mut(dim).zip(&lines);
        let words: Vec<_> = targets
            .map(|(row, &(_, text, _))| parse_usual_row(text, row).or_else(|| parse_any_row(text, row)))
            .collect();
        for (word, line) in words.into_iter().zip(&lines) {
            let word = word.ok_or_else(|| bad(line))?;
            if trailing_numbers(word) > 0 {
                self.doubtful.push(line.0);
            }
            self.words.push(word, None);
        }
        too_short.map_or(Ok(()), Err)
    }
}

impl BadLine {
    fn explain(self, dim: usize, source: &Source) -> Error {
        let remedy = match self.unfinished {
            true => "the model is cut short; copy or download it again",
            false => "correct or remove the line",
        };
        let problem = format!("expected a word and {dim} numbers, but the line ends in {}", self.numbers);
        Error::line(source.path, self.line, format!("{problem}; {remedy}"))
    }
}

/// Fills `row` and returns the word, if single gaps separate a word and just enough numbers.
fn parse_usual_row<'a>(line: &'a [u8], row: &mut [f32]) -> Option<&'a [u8]> {
    let (word, mut rest) = line.split_at(line.iter().position(is_gap)?);
    for value in row {
        let (_, digits) = rest.split_first().filter(|(gap, _)| is_gap(gap))?;
        let (number, length) = fast_float2::parse_partial(digits).ok()?;
        (*value, rest) = (number, &digits[length..]);
    }
    rest.is_empty().then_some(word)
}

/// Fills `row` from the last fields, and returns all before them as the word.
fn parse_any_row<'a>(mut line: &'a [u8], row: &mut [f32]) -> Option<&'a [u8]> {
    for value in row.iter_mut().rev() {
        let gap = line.iter().rposition(is_gap)?;
        *value = number(&line[gap + 1..])?;
        line = line[..gap].trim_ascii_end();
    }
    Some(line.trim_ascii_start())
}

/// Appends a line of the shortest numbers that read back exactly, after `word` if there is one.
pub fn push_line(word: Option<&[u8]>, row: &[f32], gap: u8, out: &mut Vec<u8>) {
    if let Some(word) = word {
        out.extend_from_slice(word);
        out.push(gap);
    }
    let mut digits = zmij::Buffer::new();
    for &value in row {
        out.extend_from_slice(digits.format(value).as_bytes());
        out.push(gap);
    }
    out.pop();
    out.push(b'\n');
}
