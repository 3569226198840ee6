//! What the platform, and the way from it, left in a tweet: HTML escapes and invisible characters.

use std::borrow::Cow;

use crate::characters::{EMOJI_STYLE, is_invisible};
use crate::compose;

/// Exports escape a text twice or three times, never more.
const MOST_ESCAPINGS: usize = 4;

/// `text` unescaped and in NFC. Of invisible characters it keeps only those that emoji are made of.
pub(super) fn cleaned(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    if text.contains('&') {
        for _ in 0..MOST_ESCAPINGS {
            let Cow::Owned(decoded) = html_escape::decode_html_entities(&text) else { break };
            text = decoded.into();
        }
    }
    if text.is_ascii() {
        return text;
    }
    let is_noise = |character| is_invisible(character) && !matches!(character, '\u{200d}' | EMOJI_STYLE);
    if text.contains(is_noise) {
        text = text.replace(is_noise, "").into();
    }
    match compose(&text) {
        Cow::Owned(composed) => composed.into(),
        Cow::Borrowed(_) => text,
    }
}

/// Whether the word between `before` and `after` is the name or number of an escape.
pub(super) fn is_escape(before: &str, after: &str) -> bool {
    after.starts_with(';') && (before.ends_with('&') || before.ends_with("&#"))
}
