//! How a model turns text into words. It is stored in the model, so training and use agree.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::casing::push_lower;
use crate::characters::{is_apostrophe, is_invisible, is_word_character};
use crate::{TokenKind, compose, tokens, tweets};

/// The way from text to a model's words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "tokenizer", rename_all = "kebab-case")]
pub enum Preprocessing {
    /// Split on ASCII white space and change nothing: pretokenized text and foreign models.
    #[default]
    Whitespace,
    /// anlam's tokenizer without punctuation; words lower-cased, in NFC, with straight apostrophes.
    Turkish,
    /// As `Turkish`, with the tags, hosts and emoji names of [`tweets::normalize`] as words.
    Tweet,
}

impl Preprocessing {
    /// `text` for a model that splits it by itself, as an encoder does. [`Self::for_each_token`] does not need it.
    pub fn prepare(self, text: &str) -> Cow<'_, str> {
        if self == Self::Tweet { tweets::normalize(text).into() } else { text.into() }
    }

    /// Calls `visit` with each token of `line` that a model learns from, as it is spelled there.
    #[inline]
    pub fn for_each_token<'a>(self, line: &'a str, mut visit: impl FnMut(&'a str)) {
        match self {
            Self::Whitespace => line.split_ascii_whitespace().for_each(visit),
            Self::Turkish => {
                tokens(line).filter(|token| is_learned(token.kind)).for_each(|token| visit(token.text(line)))
            }
            Self::Tweet => tweets::words::for_each_token(line, &mut visit),
        }
    }

    /// Appends to `word` the form that `token` has in a vocabulary.
    pub fn push_word(self, token: &str, word: &mut String) {
        match self {
            Self::Whitespace => word.push_str(token),
            // Addresses are not Turkish: `@Ilgaz` and `@ilgaz` are one account.
            Self::Turkish if is_address(token) => word.push_str(&token.to_ascii_lowercase()),
            Self::Turkish if token.contains(needs_respelling) => push_lower(&respell(token), word),
            Self::Turkish => push_lower(token, word),
            Self::Tweet => tweets::words::push_word(token, word),
        }
    }
}

#[inline]
pub(crate) fn is_learned(kind: TokenKind) -> bool {
    !matches!(kind, TokenKind::Punctuation | TokenKind::Symbol | TokenKind::Emoticon | TokenKind::Suffix)
}

/// A token in NFC, with plain hyphens and without invisible characters.
pub fn visible_spelling(token: &str) -> Cow<'_, str> {
    if token.is_ascii() {
        token.into()
    } else if token.contains(|character| is_invisible(character) || is_hyphen(character))
        && token.contains(is_word_character)
    {
        compose(&respell(token)).into_owned().into()
    } else {
        compose(token)
    }
}

fn is_address(token: &str) -> bool {
    token.is_ascii() && token.bytes().any(|byte| matches!(byte, b'@' | b'/'))
}

fn needs_respelling(character: char) -> bool {
    character != '\'' && (is_apostrophe(character) || is_invisible(character) || is_hyphen(character))
}

fn is_hyphen(character: char) -> bool {
    matches!(character, '\u{2010}' | '\u{2011}' | '−')
}

fn respell(token: &str) -> String {
    // The zero-width joiner is part of an emoji's spelling, but not of a word's.
    let is_emoji = !token.contains(is_word_character);
    let is_kept = |&character: &char| !is_invisible(character) || (is_emoji && character == '\u{200d}');
    let plain = |character| match character {
        _ if is_apostrophe(character) => '\'',
        _ if is_hyphen(character) => '-',
        _ => character,
    };
    token.chars().filter(is_kept).map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(preprocessing: Preprocessing, line: &str) -> String {
        let mut words = String::new();
        preprocessing.for_each_token(line, |token| {
            preprocessing.push_word(token, &mut words);
            words.push(' ');
        });
        words.trim_end().to_owned()
    }

    /// Saved models depend on these: a change needs a new variant of `Preprocessing`.
    #[test]
    fn turkish_words_are_fixed() {
        let cases = [
            ("IĞDIR'IN ÜZÜMÜ, İYİ!", "ığdır'ın üzümü iyi"),
            ("5 GB'lık 5 GB’lık SİVAS´TAN", "5 gb'lık 5 gb'lık sivas'tan"),
            ("I\u{307}NCİR i\u{307}ki s\u{327}eker kâğıt", "incir iki şeker kâğıt"),
            ("@Ilgaz'a #Deneme'de ornek.com'dan", "@ilgaz #deneme ornek.com"),
            ("\u{feff}ki\u{ad}tap\u{200b}lar\u{200b} e\u{2011}posta", "kitaplar e-posta"),
            ("Dr. Kaya 4. oldu: %12,5 + € :)", "dr. kaya 4. oldu %12,5"),
            ("❤️❤ 👩‍💻", "❤ ❤ 👩‍💻"),
            ("\"Nutuk\"u (TBMM)'nin", "nutuk tbmm"),
        ];
        for (line, expected) in cases {
            assert_eq!(words(Preprocessing::Turkish, line), expected);
        }
    }

    #[test]
    fn whitespace_changes_nothing() {
        assert_eq!(words(Preprocessing::Whitespace, " Ali’nin,\tEVİ\u{a0}. "), "Ali’nin, EVİ\u{a0}.");
    }
}
