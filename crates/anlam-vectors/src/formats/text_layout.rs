//! Works out from its first lines whether a file is word2vec binary, word2vec text or GloVe text.

use std::collections::BTreeMap;

const SAMPLE_ROWS: usize = 200;

/// What the first line of a word2vec file announces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub rows: usize,
    pub dim: usize,
}

/// The shape of a text file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextLayout {
    /// The count in the header, if there is one.
    pub rows: Option<usize>,
    pub dim: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Layout {
    Binary(Header),
    Text(TextLayout),
}

/// Only these split a row: a word can hold a no-break space.
pub fn is_gap(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// A whole field as a number, with a decimal point or comma.
pub fn number(field: &[u8]) -> Option<f32> {
    fast_float2::parse(field).ok().or_else(|| {
        let comma = memchr::memchr(b',', field)?;
        fast_float2::parse([&field[..comma], b".", &field[comma + 1..]].concat()).ok()
    })
}

fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.trim_ascii().split(is_gap).filter(|field| !field.is_empty())
}

/// How many numbers end `line`, leaving its first field for the word.
pub fn trailing_numbers(line: &[u8]) -> usize {
    let mut fields = fields(line);
    fields.next();
    fields.rev().take_while(|field| number(field).is_some()).count()
}

fn header(line: &[u8]) -> Option<Header> {
    let integers: Option<Vec<usize>> =
        fields(line).map(|field| str::from_utf8(field).ok()?.parse().ok()).collect();
    match integers?[..] {
        [rows, dim @ (1..)] => Some(Header { rows, dim }),
        _ => None,
    }
}

/// The most common number of numbers in a row, so that one odd row is the one that gets blamed.
fn usual_dim(rows: &[&[u8]]) -> usize {
    let mut votes = BTreeMap::<usize, usize>::new();
    rows.iter().for_each(|row| *votes.entry(trailing_numbers(row)).or_default() += 1);
    votes.into_iter().max_by_key(|&(_, votes)| votes).map_or(0, |(dim, _)| dim)
}

/// Whether the first record of `body` has raw floats where text would have digits.
fn holds_raw_floats(body: &[u8], dim: usize) -> bool {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let mut floats = body.iter().skip_while(|&&byte| byte != b' ').take(dim.saturating_mul(4));
    body.iter().any(is_control) || (str::from_utf8(body).is_err() && floats.any(|byte| !byte.is_ascii()))
}

/// The layout of the file that starts with `head`, or why it has none. `whole` says that nothing follows.
pub fn recognise(head: &[u8], whole: bool) -> Result<Layout, String> {
    let complete = memchr::memrchr(b'\n', head).filter(|_| !whole).map_or(head, |end| &head[..end]);
    let lines = complete.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let lines: Vec<&[u8]> = lines.take(SAMPLE_ROWS).collect();
    let (first, rest) = lines.split_first().ok_or("the file is empty")?;
    let text = |rows, dim| Ok(Layout::Text(TextLayout { rows, dim }));

    if let Some(header @ Header { rows, dim }) = header(first) {
        let body = head.get(first.len() + 1..).unwrap_or_default();
        let starts_as_text = rest.first().is_some_and(|row| trailing_numbers(row) >= dim);
        if !starts_as_text && holds_raw_floats(body, dim) {
            return Ok(Layout::Binary(header));
        }
        return match usual_dim(rest) {
            found if found > dim && rest.iter().all(|row| trailing_numbers(row) > dim) => {
                Err(format!("its first line announces {dim} numbers a row, but the rows have {found}"))
            }
            // The first line was a word and its single number.
            1 if dim > 1 && rest.len() > 1 && rest.len() != rows => text(None, 1),
            _ => text(Some(rows), dim),
        };
    }

    let dim = usual_dim(&lines);
    // Integers alone can be names, as a graph's nodes are.
    let words = || lines.iter().filter_map(|line| fields(line).next());
    let lacks_words = words().all(|word| number(word).is_some()) && words().any(|word| word.contains(&b'.'));
    let is_sentence = |line: &&&[u8]| fields(line).count() > 2;
    if dim == 0 || (dim == 1 && 2 * lines.iter().filter(is_sentence).count() > lines.len()) {
        Err("not word vectors: anlam reads its own models, word2vec binary, fastText .bin, and text with a \
             word and its numbers on each line, separated by spaces"
            .into())
    } else if lacks_words {
        Err("its rows hold numbers but no words; put each row's word in front of it".into())
    } else {
        text(None, dim)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_shape(content: &str) -> (Option<usize>, usize) {
        match recognise(content.as_bytes(), true) {
            Ok(Layout::Text(layout)) => (layout.rows, layout.dim),
            other => panic!("{content}: {other:?}"),
        }
    }

    #[test]
    fn two_integers_are_a_header_only_if_the_rows_agree() {
        assert_eq!(text_shape("2 1\nev 1\nsu 2\n"), (Some(2), 1));
        assert_eq!(text_shape("1923 7\nev 1\nsu 2\n"), (None, 1));
        assert_eq!(text_shape("1923 7 8\nev 1 2\n"), (None, 2));
        assert!(recognise(b"2 2\nev 1 2 3\nsu 4 5 6\n", true).unwrap_err().contains("rows have 3"));
    }

    #[test]
    fn one_odd_row_does_not_set_the_dimension() {
        assert_eq!(text_shape("ilk 11 1 2\nev 1 2\nsu 3 4\n"), (None, 2));
        assert_eq!(text_shape("at 1\nev 1 2\nsu 3 4\n"), (None, 2));
    }

    #[test]
    fn floats_that_look_like_a_line_are_still_binary() {
        let binary = recognise(b"1 2\nev 1\n\x80?\0\0\0@", true);
        assert_eq!(binary, Ok(Layout::Binary(Header { rows: 1, dim: 2 })));
    }

    #[test]
    fn other_tables_and_prose_are_refused() {
        for content in ["ev araba 7.25\nsu çay 3\n", "Bugün hava güzel.\n", "0.5\t0.25\n0.1\t0.2\n", " \n"]
        {
            assert!(recognise(content.as_bytes(), true).is_err(), "{content}");
        }
    }
}
