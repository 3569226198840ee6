//! Writes one row's tokens in each format.

use std::io::{Result, Write};
use std::ops::Range;

use anlam_text::{Preprocessing, Token, TokenKind, for_each_sentence};
use serde::Serialize;

/// Turns the byte offsets of a row's tokens, taken in order, into offsets in characters.
pub(crate) struct Offsets<'a> {
    row: &'a str,
    bytes: usize,
    characters: usize,
}

impl<'a> Offsets<'a> {
    pub fn new(row: &'a str) -> Self {
        Self { row, bytes: 0, characters: 0 }
    }

    pub fn of(&mut self, token: Token) -> Range<usize> {
        self.of_bytes(token.start..token.end)
    }

    pub fn of_bytes(&mut self, bytes: Range<usize>) -> Range<usize> {
        let start = self.characters + self.row[self.bytes..bytes.start].chars().count();
        (self.bytes, self.characters) = (bytes.end, start + self.row[bytes].chars().count());
        start..self.characters
    }
}

/// Appends the tokens with one space between them, or only where `is_apart` says so.
fn push_spaced(row: &str, tokens: &[Token], out: &mut Vec<u8>, is_apart: impl Fn(&Token, &Token) -> bool) {
    let row = row.as_bytes();
    // Tokens that already have one space between them are copied together.
    for run in tokens.chunk_by(|one, next| row[one.end..next.start] == *b" " || !is_apart(one, next)) {
        out.extend_from_slice(&row[run[0].start..run[run.len() - 1].end]);
        out.push(b' ');
    }
    out.pop();
    out.push(b'\n');
}

pub(super) fn text(_number: u64, row: &str, out: &mut Vec<u8>) -> Result<()> {
    let length = out.len();
    for_each_sentence(row, |tokens| push_spaced(row, tokens, out, |_, _| true));
    if out.len() == length {
        out.push(b'\n');
    }
    Ok(())
}

/// Appends the comments of CoNLL-U for the sentence `index` of the row `number`.
pub(crate) fn write_comments(number: u64, index: usize, row: &str, tokens: &[Token], out: &mut Vec<u8>) {
    out.extend_from_slice(format!("# sent_id = {number}-{index}\n# text = ").as_bytes());
    push_spaced(row, tokens, out, |one, next| one.end < next.start);
}

pub(super) fn conllu(number: u64, row: &str, out: &mut Vec<u8>) -> Result<()> {
    let mut offsets = Offsets::new(row);
    let mut sentences = 0;
    let mut write_sentence = |tokens: &[Token]| {
        sentences += 1;
        write_comments(number, sentences, row, tokens, out);
        for (id, &token) in (1..).zip(tokens) {
            let spacing = if token.touches(tokens.get(id), row) { "SpaceAfter=No|" } else { "" };
            let (form, Range { start, end }) = (token.text(row), offsets.of(token));
            writeln!(out, "{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{spacing}TokenRange={start}:{end}")?;
        }
        writeln!(out)
    };
    let mut written = Ok(());
    for_each_sentence(row, |tokens| {
        if written.is_ok() {
            written = write_sentence(tokens);
        }
    });
    written
}

#[derive(Serialize)]
struct JsonRow<'a> {
    row: u64,
    text: &'a str,
    sentences: Vec<JsonSentence<'a>>,
}

#[derive(Serialize)]
struct JsonSentence<'a> {
    start: usize,
    end: usize,
    tokens: Vec<JsonToken<'a>>,
}

#[derive(Serialize)]
struct JsonToken<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    kind: TokenKind,
    norm: String,
}

/// Appends the line that `tokenize --json` writes for the row `number`.
pub fn jsonl(number: u64, row: &str, out: &mut Vec<u8>) -> Result<()> {
    let mut offsets = Offsets::new(row);
    let mut describe = |&token: &Token| {
        let (text, Range { start, end }) = (token.text(row), offsets.of(token));
        let mut norm = String::with_capacity(text.len());
        Preprocessing::Turkish.push_word(text, &mut norm);
        JsonToken { text, start, end, kind: token.kind, norm }
    };
    let mut sentences = Vec::new();
    for_each_sentence(row, |tokens| {
        let tokens: Vec<_> = tokens.iter().map(&mut describe).collect();
        sentences.push(JsonSentence { start: tokens[0].start, end: tokens[tokens.len() - 1].end, tokens });
    });
    serde_json::to_writer(&mut *out, &JsonRow { row: number, text: row, sentences })?;
    writeln!(out)
}
