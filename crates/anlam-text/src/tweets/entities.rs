//! Finds a tweet's entities with the tokenizer's rules, and says what stands for each.

use super::emoji_names;
use crate::characters::is_word_character;
use crate::{TokenKind, tokens};

const LONGEST_TICKER: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Entity {
    Mention,
    Email,
    Url,
    Hashtag,
    Cashtag,
    Emoji,
}

impl Entity {
    /// Its tag, and the closing one if it has content.
    pub fn tags(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Mention => ("@user", None),
            Self::Email => ("<email>", None),
            Self::Url => ("<http>", Some("</http>")),
            Self::Hashtag => ("<hashtag>", Some("</hashtag>")),
            Self::Cashtag => ("<cashtag>", Some("</cashtag>")),
            Self::Emoji => ("<emoji>", Some("</emoji>")),
        }
    }

    /// Appends what is kept of an entity that is written `spelling`.
    pub fn push_content(self, spelling: &str, out: &mut String) {
        let start = out.len();
        match self {
            Self::Mention | Self::Email => out.push_str(self.tags().0),
            Self::Hashtag => out.push_str(&spelling[1..]),
            Self::Emoji => emoji_names::push_name(spelling, out),
            Self::Url | Self::Cashtag => {
                out.push_str(if self == Self::Url { host(spelling) } else { &spelling[1..] });
                // These are not Turkish: `$BIST` is `bist`.
                out[start..].make_ascii_lowercase();
            }
        }
    }
}

/// A URL's host, without a user's name or a port.
fn host(url: &str) -> &str {
    let (first, path) = url.split_once('/').unwrap_or((url, ""));
    let location = path.strip_prefix('/').filter(|_| first.ends_with(':')).unwrap_or(first);
    let authority = location.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    host.split(':').next().unwrap_or_default()
}

pub(super) enum Part<'a> {
    Text(&'a str),
    Entity(Entity, &'a str),
}

/// Cuts `text` into entities and the text between them, which holds their suffixes.
pub(super) fn for_each_part<'a>(mut text: &'a str, mut visit: impl FnMut(Part<'a>)) {
    while let Some((start, end, entity)) = first_entity(text) {
        if start > 0 {
            visit(Part::Text(&text[..start]));
        }
        visit(Part::Entity(entity, &text[start..end]));
        text = &text[end..];
    }
    if !text.is_empty() {
        visit(Part::Text(text));
    }
}

pub(super) fn first_entity(text: &str) -> Option<(usize, usize, Entity)> {
    tokens(text).find_map(|token| {
        let before = &text[..token.start];
        let entity = match token.kind {
            TokenKind::Mention if !is_disguised_letter(before) => Entity::Mention,
            TokenKind::Email => Entity::Email,
            TokenKind::Url => Entity::Url,
            TokenKind::Hashtag => Entity::Hashtag,
            TokenKind::Emoji => Entity::Emoji,
            TokenKind::Symbol if token.text(text) == "$" && !before.ends_with(is_word_character) => {
                return Some((token.start, token.end + ticker(&text[token.end..])?, Entity::Cashtag));
            }
            _ => return None,
        };
        Some((token.start, token.end, entity))
    })
}

/// Whether an `@` after `before` is the `a` of a word, as in `s@lak`. After a longer word a space is missing.
fn is_disguised_letter(before: &str) -> bool {
    let letters = before.chars().rev().take_while(|&letter| is_word_character(letter)).take(3).count();
    matches!(letters, 1 | 2) && !before.ends_with("RT")
}

/// The length of the symbol that `text` starts with. `$5` is an amount, and `$imdi` a spelling of `şimdi`
/// that cannot be told from a symbol.
fn ticker(text: &str) -> Option<usize> {
    let length = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let is_ticker = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && length <= LONGEST_TICKER
        && !text[length..].starts_with(is_word_character);
    is_ticker.then_some(length)
}
