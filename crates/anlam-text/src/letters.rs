//! Cuts words by letters.

/// The start of `text`, or all of it if it has no more than `letters` characters.
#[inline]
pub fn first_letters(text: &str, letters: usize) -> &str {
    &text[..text.char_indices().nth(letters).map_or(text.len(), |(place, _)| place)]
}
