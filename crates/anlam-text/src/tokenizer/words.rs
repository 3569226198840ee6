//! Words, their hyphens and their suffixes.

use super::full_stop::LONGEST_ABBREVIATION;
use crate::characters::{is_apostrophe, is_invisible, is_mark, is_word_character};
use crate::lower;

/// First parts that are no words by themselves.
const PREFIXES: [&str; 14] = [
    "anti", "sosyo", "psiko", "neo", "post", "pre", "pro", "ultra", "mikro", "makro", "jeo", "etno", "wi",
    "hi",
];
/// The links of Ottoman compounds, as in `Kanun-ı Esasi`.
const LINKS: [&str; 8] = ["i", "ı", "u", "ü", "yi", "yı", "ül", "ul"];

/// How many leading bytes surely belong to letters up to U+017F. It may stop inside a character.
#[inline(always)]
fn latin_run(bytes: &[u8]) -> usize {
    // Of the characters with lead bytes C3 to C5, only `×` and `÷` (C3 97, C3 B7) are no letters.
    let stops = |byte: u8| {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        let is_part = (byte.wrapping_sub(0x80) < 0x46) & (byte != 0xc2) & (byte | 0x20 != 0xb7);
        !(is_letter | is_part)
    };
    let mut length = 0;
    // Sixteen bytes at once compile to vector code, and spare most words a mispredicted branch.
    while let Some(chunk) = bytes[length..].first_chunk::<16>() {
        let flags = u128::from_le_bytes(chunk.map(|byte| 0u8.wrapping_sub(stops(byte).into())));
        length += flags.trailing_zeros() as usize / 8;
        if flags != 0 {
            return length;
        }
    }
    length + bytes[length..].iter().take_while(|&&byte| !stops(byte)).count()
}

/// A leading word of Latin letters, if what follows it cannot make it part of a longer token.
#[inline(always)]
pub(super) fn plain(bytes: &[u8]) -> Option<usize> {
    let end = latin_run(bytes);
    let is_plain = match bytes[end..] {
        [b' ' | b',' | b';' | b')' | b'"' | b'?' | b'!', ..] | [] => end > 0,
        [b'.', b' ', ..] | [b'.'] => end > LONGEST_ABBREVIATION,
        _ => false,
    };
    is_plain.then_some(end)
}

/// The leading letters, digits and marks, with the invisible characters and underscores between them.
pub(super) fn run(text: &str) -> usize {
    let start = text.floor_char_boundary(latin_run(text.as_bytes()));
    let mut end = start;
    for (at, character) in text[start..].char_indices() {
        if is_word_character(character) || (end > 0 && is_mark(character)) {
            end = start + at + character.len_utf8();
        } else if end == 0 || !(character == '_' || is_invisible(character)) {
            break;
        }
    }
    end
}

/// Extends the word `text[..end]` to `e-posta`, `Covid-19`, `AT&T` or `C++`. Whole words that a hyphen
/// joins, as in `Ankara-İzmir`, stay apart.
pub(super) fn compound(text: &str, end: usize) -> usize {
    if let Some(name) = ["C++", "c++", "C#", "c#", "F#"].iter().find(|&name| text.starts_with(name)) {
        return name.len();
    }
    let Some(tail) = text[end..].strip_prefix(['-', '\u{2010}', '\u{2011}', '&']) else {
        return end;
    };
    let (left, right) = (&text[..end], &tail[..run(tail)]);
    let joins = if text[end..].starts_with('&') {
        left.len() <= 2 && right.len() <= 2
    } else {
        left.chars().nth(1).is_none()
            || (left.starts_with(char::is_alphabetic)
                && right.starts_with(|first: char| first.is_ascii_digit()))
            || PREFIXES.contains(&lower(left).as_str())
            || LINKS.contains(&lower(right).as_str())
    };
    if !joins || right.is_empty() {
        return end;
    }
    // The digits of `A-1.5` are one number.
    text.len() - tail.len() + super::numbers::number(tail).unwrap_or(0).max(right.len())
}

/// Extends `text[..end]` over each apostrophe that letters follow: `Kur'an'ı`.
pub(super) fn with_suffixes(text: &str, mut end: usize) -> usize {
    while let Some(tail) = text[end..].strip_prefix(is_apostrophe)
        && tail.starts_with(|first: char| is_word_character(first) && !first.is_numeric())
    {
        end = text.len() - tail.len() + run(tail);
    }
    end
}

/// A suffix whose word is another token: after an entity, or as in `(TBMM)'nin` and `"Nutuk"u`.
pub(super) fn detached_suffix(before: &str, rest: &str, follows_entity: bool) -> Option<usize> {
    let closed = before
        .strip_suffix([')', ']', '"', '”', '»', '%'])
        .filter(|inside| inside.ends_with(is_word_character));
    let length = match rest.strip_prefix(is_apostrophe) {
        Some(_) if follows_entity || closed.is_some() => with_suffixes(rest, 0),
        None if closed.is_some() && before.ends_with(['"', '”', '»']) && is_suffix_like(rest) => run(rest),
        _ => 0,
    };
    (length > 0).then_some(length)
}

/// Tells the suffix of `"Nutuk"ta` from the missing space of `"Gel"dedi`.
fn is_suffix_like(text: &str) -> bool {
    const STARTS: [&str; 22] = [
        "nı", "ni", "nu", "nü", "nd", "yı", "yi", "yu", "yü", "yl", "yd", "sı", "si", "su", "sü", "lar",
        "ler", "dır", "dir", "tır", "tir", "ın",
    ];
    const WHOLE: [&str; 30] = [
        "a", "e", "ı", "i", "u", "ü", "in", "un", "ün", "ya", "ye", "na", "ne", "da", "de", "ta", "te",
        "dan", "den", "tan", "ten", "daki", "deki", "taki", "teki", "la", "le", "lı", "li", "dur",
    ];
    let word = &text[..run(text)];
    WHOLE.contains(&word) || (word.chars().count() <= 6 && STARTS.iter().any(|start| word.starts_with(start)))
}
