//! The part that each character plays in Turkish text.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// Asks for the emoji form of the character before it.
pub(crate) const EMOJI_STYLE: char = '\u{fe0f}';

/// Every mark that people type for an apostrophe.
pub(crate) fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’' | '‘' | 'ʼ' | '´' | '`' | '′')
}

/// Soft hyphens, zero-width characters, direction marks and style selectors.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
    )
}

/// What lies between tokens.
pub(crate) fn is_gap(character: char) -> bool {
    character.is_whitespace() || character.is_control() || is_invisible(character)
}

/// A letter or digit. U+FFFD counts too: it stands for a lost letter, and must not cut its word in two.
#[inline]
pub(crate) fn is_word_character(character: char) -> bool {
    match character {
        ..'\u{80}' => character.is_ascii_alphanumeric(),
        '×' | '÷' | 'ʼ' | 'ℹ' | '\u{2000}'..='\u{206f}' => false,
        'À'..='ɏ' | char::REPLACEMENT_CHARACTER => true,
        _ => is_in(character, GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number)),
    }
}

pub(crate) fn is_mark(character: char) -> bool {
    character >= '\u{300}' && !is_invisible(character) && is_in(character, GeneralCategoryGroup::Mark)
}

pub(crate) fn is_punctuation(character: char) -> bool {
    is_in(character, GeneralCategoryGroup::Punctuation)
}

fn is_in(character: char, group: GeneralCategoryGroup) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}
