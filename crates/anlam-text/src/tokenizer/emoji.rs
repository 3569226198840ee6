//! Emoji sequences, after the grammar of Unicode Technical Standard 51, and emoticons.

use icu_properties::CodePointSetData;
use icu_properties::props::{Emoji, ExtendedPictographic};

use crate::characters::{EMOJI_STYLE, is_word_character};

/// A flag, a keycap, or pictographs with their skin tones, tags and zero-width joiners.
pub(super) fn emoji(text: &str) -> Option<usize> {
    let is_flag_letter = |letter| matches!(letter, '🇦'..='🇿');
    if let Some(tail) = text.strip_prefix(is_flag_letter) {
        return Some(text.len() - tail.strip_prefix(is_flag_letter).unwrap_or(tail).len());
    }
    let Some(mut tail) = after_pictograph(text) else {
        return keycap(text);
    };
    while let Some(shorter) = tail.strip_prefix('\u{200d}').and_then(after_pictograph) {
        tail = shorter;
    }
    Some(text.len() - tail.len())
}

fn after_pictograph(text: &str) -> Option<&str> {
    let tail = text.strip_prefix(|first: char| {
        !first.is_ascii()
            && (CodePointSetData::new::<Emoji>().contains(first)
                // Code points kept for emoji newer than our Unicode data.
                || (first >= '\u{1f300}' && CodePointSetData::new::<ExtendedPictographic>().contains(first)))
    })?;
    if text.starts_with(['©', '®', '™']) && !tail.starts_with(EMOJI_STYLE) {
        return None;
    }
    Some(tail.trim_start_matches(
        |next| matches!(next, '\u{fe0e}' | EMOJI_STYLE | '🏻'..='🏿' | '\u{e0020}'..='\u{e007f}'),
    ))
}

/// A digit, `#` or `*` drawn as a key.
pub(super) fn keycap(text: &str) -> Option<usize> {
    let tail = text.strip_prefix(|first| matches!(first, '0'..='9' | '#' | '*'))?;
    let tail = tail.strip_prefix(EMOJI_STYLE).unwrap_or(tail).strip_prefix('\u{20e3}')?;
    Some(text.len() - tail.len())
}

/// The face that the colon or semicolon at the start of `text` begins: `:)`, `;-)`, `:DD`.
pub(super) fn emoticon(text: &str) -> Option<usize> {
    let face = text[1..].strip_prefix('-').unwrap_or(&text[1..]);
    let mouth = face.chars().next().filter(|mouth| ")(DPpd".contains(*mouth))?;
    let tail = face.trim_start_matches(mouth);
    (mouth == ')' || !tail.starts_with(is_word_character)).then_some(text.len() - tail.len())
}
