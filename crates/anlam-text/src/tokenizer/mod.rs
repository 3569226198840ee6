//! Splits text into tokens that point at their spans of it.
//!
//! Each rule takes the text from a token's start onwards and returns a length in bytes. Rules look a
//! bounded number of words ahead, so time is linear on any input.

mod addresses;
mod emoji;
pub(crate) mod full_stop;
mod numbers;
mod words;

use serde::Serialize;

use crate::characters::{is_apostrophe, is_gap, is_mark, is_punctuation, is_word_character};

/// What a token is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TokenKind {
    /// A word or abbreviation, with its suffix: `Sivas'tan`, `Dr.`, `3G`.
    Word,
    /// A number, date, time or ordinal, with its suffix: `%12,5`, `14.30'da`, `XII.`.
    Number,
    /// A punctuation mark, or a run such as `...` and `?!`.
    Punctuation,
    /// Any other sign: `€`, `+`.
    Symbol,
    /// A web address, with or without its scheme.
    Url,
    /// An e-mail address.
    Email,
    /// `@name`.
    Mention,
    /// `#topic`.
    Hashtag,
    /// One emoji, however many code points it has.
    Emoji,
    /// A face made of punctuation: `:)`.
    Emoticon,
    /// The suffix of an address, mention, hashtag or quotation: the `'a` of `@name'a`.
    Suffix,
}

/// A span of the text that was tokenized.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset after the last byte.
    pub end: usize,
    /// What the token is.
    pub kind: TokenKind,
}

impl Token {
    /// The token's spelling in `text`, which it came from.
    #[inline]
    pub fn text(self, text: &str) -> &str {
        &text[self.start..self.end]
    }

    /// Whether no space follows it in `text`. `next` is the token after it, unless its sentence ends.
    pub fn touches(self, next: Option<&Self>, text: &str) -> bool {
        text[self.end..].starts_with(|next: char| !next.is_whitespace())
            && next.is_none_or(|next| next.start == self.end)
    }
}

/// The tokens of `text` in order. Only spaces, control and invisible characters lie between them.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    Tokens { text, at: 0, entity_end: None }
}

struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// Where the last token that keeps its suffix apart ended.
    entity_end: Option<usize>,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        self.next_plain().or_else(|| self.next_by_rules())
    }
}

impl Tokens<'_> {
    /// Nine tokens in ten are plain words, commas and full stops, to which no rule applies.
    #[inline(always)]
    fn next_plain(&mut self) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let (start, kind) = match bytes[self.at..] {
            [b' ', ..] => (self.at + 1, TokenKind::Word),
            [b',', ..] | [b'.', b' ', ..] | [b'.'] => (self.at, TokenKind::Punctuation),
            _ if self.at == 0 => (0, TokenKind::Word),
            _ => return None,
        };
        self.at = start + if kind == TokenKind::Word { words::plain(&bytes[start..])? } else { 1 };
        Some(Token { start, end: self.at, kind })
    }

    fn next_by_rules(&mut self) -> Option<Token> {
        use TokenKind::{Email, Emoji, Hashtag, Mention, Suffix, Url};
        let rest = self.text[self.at..].trim_start_matches(is_gap);
        let start = self.text.len() - rest.len();
        self.at = start;
        let before = &self.text[..start];
        let first = rest.chars().next()?;
        let (length, kind) = match words::detached_suffix(before, rest, self.entity_end == Some(start)) {
            Some(length) => (length, Suffix),
            None if is_word_character(first) => alphanumeric(before, rest),
            None => sign(before, rest, first),
        };
        self.at += length;
        if matches!(kind, Url | Email | Mention | Hashtag | Emoji) {
            self.entity_end = Some(self.at);
        }
        Some(Token { start, end: self.at, kind })
    }
}

/// The token at the start of `rest`, which is a letter or digit.
fn alphanumeric(before: &str, rest: &str) -> (usize, TokenKind) {
    if let Some(length) = emoji::keycap(rest) {
        return (length, TokenKind::Emoji);
    }
    let run = words::run(rest);
    if let Some(address) = addresses::address(rest, run) {
        return address;
    }
    let (length, kind) = match numbers::number(rest) {
        Some(length) => numbers::with_unit(rest, length),
        None => (words::compound(rest, run), TokenKind::Word),
    };
    let (length, kind) = full_stop::attach(before, rest, length, kind);
    (words::with_suffixes(rest, length), kind)
}

/// The token at the start of `rest`, whose `first` character is no letter or digit.
fn sign(before: &str, rest: &str, first: char) -> (usize, TokenKind) {
    let run_of = |marks: &[char]| (rest.len() - rest.trim_start_matches(marks).len(), TokenKind::Punctuation);
    let found = match first {
        ',' => Some((1, TokenKind::Punctuation)),
        '.' | '…' => Some(run_of(&['.', '…'])),
        '!' | '?' => Some(run_of(&['!', '?', '.', '…'])),
        ':' | ';' => emoji::emoticon(rest).map(|length| (length, TokenKind::Emoticon)),
        '@' | '#' => addresses::tag(rest),
        '%' | '‰' | '-' | '−' | '+' => numbers::signed(before, rest)
            .map(|length| (words::with_suffixes(rest, length), TokenKind::Number)),
        _ => None,
    };
    found.or_else(|| emoji::emoji(rest).map(|length| (length, TokenKind::Emoji))).unwrap_or_else(|| {
        let is_symbol = "%‰#@&*".contains(first) || !(is_punctuation(first) || is_apostrophe(first));
        // A rule of dashes is one token, but doubled brackets and quotes each close something.
        let repeats = "-_*=~'".contains(first);
        let tail =
            rest[first.len_utf8()..].trim_start_matches(|next| (repeats && next == first) || is_mark(next));
        (rest.len() - tail.len(), if is_symbol { TokenKind::Symbol } else { TokenKind::Punctuation })
    })
}

#[cfg(test)]
mod tests;
