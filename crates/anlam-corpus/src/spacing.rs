//! One plain space between words, and no characters that cannot be seen.

use std::borrow::Cow;

/// Soft hyphens, zero-width spaces, direction marks and stray byte-order marks. Joiners stay: emoji need them.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    )
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || character.is_control()
}

/// Whether [`tidy`] would leave nothing.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|character| is_space(character) || is_invisible(character))
}

/// `line` trimmed, with each run of white space or control characters as one space.
pub fn tidy(line: &str) -> Cow<'_, str> {
    let line = line.trim_matches(is_space);
    if !may_be_untidy(line.as_bytes()) {
        return Cow::Borrowed(line);
    }
    let mut tidied = String::with_capacity(line.len());
    for word in line.split(is_space).filter(|word| !is_blank(word)) {
        tidied.extend(word.split(is_invisible));
        tidied.push(' ');
    }
    tidied.pop();
    Cow::Owned(tidied)
}

/// Looks for the first bytes of every such character. With no early exit, the loop vectorises.
fn may_be_untidy(bytes: &[u8]) -> bool {
    let from = |start| bytes.get(start..).unwrap_or_default();
    let triples = bytes.iter().zip(from(1)).zip(from(2));
    let in_middle = triples.fold(false, |found, ((&first, &second), &third)| {
        let is_control = (first < b' ') | (first == 0x7f);
        let is_double = (first == b' ') & (second == b' ');
        let is_latin1 = (first == 0xc2) & (second <= 0xad);
        // U+2010 to U+2027 are dashes, quotes and the ellipsis.
        let is_visible = (second == 0x80) & (third.wrapping_sub(0x90) < 0x18);
        let is_general = (first == 0xe2) & (second <= 0x81) & !is_visible;
        found
            | is_control
            | is_double
            | is_latin1
            | is_general
            | (first == 0xe1)
            | (first == 0xe3)
            | (first == 0xef)
    });
    in_middle || matches!(bytes, [.., 0xc2, 0xad] | [.., 0..0x20 | 0x7f, _])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_space_and_invisible_character_is_caught_anywhere() {
        for odd in ('\0'..='\u{ffff}').filter(|&odd| is_space(odd) || is_invisible(odd)) {
            let between = if is_space(odd) { "a b" } else { "ab" };
            assert_eq!(tidy(&format!("a{odd}b")), between, "{odd:?}");
            assert_eq!(tidy(&format!("{odd}a {odd}b")), "a b", "{odd:?}");
            assert_eq!(tidy(&format!("a b{odd}")), "a b", "{odd:?}");
        }
        let visible = "“Ali’nin” — 👨\u{200d}🌾";
        assert_eq!(tidy(visible), visible);
    }
}
