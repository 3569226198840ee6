//! Snowball's Turkish stems, in running text.

use std::cell::RefCell;

use hashbrown::HashMap;
use snowball_stemmers_rs::{Algorithm, Stemmer};

use crate::casing::{lower_letter, upper_letter};
use crate::characters::{is_apostrophe, is_invisible};
use crate::{TokenKind, compose, lower, tokens};

/// Longer than any real word. The stemmer's time is not linear in the length.
const LONGEST_WORD: usize = 200;
/// A thread's memory of stems starts afresh at this many words.
const MOST_REMEMBERED: usize = 1 << 16;

thread_local! {
    static STEMS: RefCell<HashMap<Box<str>, Box<str>>> = RefCell::default();
}

/// Replaces each word of `text` by its stem, and keeps case, spacing and punctuation.
/// A name, number or address loses the suffix after its apostrophe and nothing else.
pub fn stem(text: &str) -> String {
    let text = &*compose(text);
    let mut stemmed = String::with_capacity(text.len());
    let mut copied = 0;
    for token in tokens(text) {
        stemmed.push_str(&text[copied..token.start]);
        copied = token.end;
        let spelling = token.text(text);
        match token.kind {
            TokenKind::Suffix => {}
            TokenKind::Word | TokenKind::Number if spelling.contains(is_apostrophe) => {
                stemmed.push_str(without_suffix(spelling));
            }
            TokenKind::Word if spelling.len() <= LONGEST_WORD => push_stem(spelling, &mut stemmed),
            _ => stemmed.push_str(spelling),
        }
    }
    stemmed + &text[copied..]
}

fn without_suffix(word: &str) -> &str {
    let Some((name, suffix)) = word.rsplit_once(is_apostrophe) else {
        return word;
    };
    let is_capitalised = suffix.starts_with(char::is_uppercase) && suffix.contains(char::is_lowercase);
    // The apostrophes of `O'Neill`, `n'olur` and `Kur'an` start no suffix.
    if is_capitalised || matches!((&*lower(name), &*lower(suffix)), ("kur", "an")) || name == "n" {
        word
    } else {
        name
    }
}

fn push_stem(word: &str, out: &mut String) {
    STEMS.with_borrow_mut(|stems| {
        if stems.len() >= MOST_REMEMBERED {
            stems.clear();
        }
        match stems.get(word) {
            Some(stem) => out.push_str(stem),
            None => out.push_str(stems.entry(word.into()).or_insert(stem_of(word))),
        }
    });
}

fn stem_of(word: &str) -> Box<str> {
    let letters = || word.chars().filter(|&letter| !is_invisible(letter));
    let lowered: String = letters().map(lower_letter).collect();
    let stem = Stemmer::create(Algorithm::Turkish).stem(&lowered);
    // The stemmer leaves one letter or none of some short words.
    if stem.chars().nth(1).is_none() {
        return word.into();
    }
    let in_own_case = |(new, old): (char, char)| match old {
        _ if new == lower_letter(old) => old,
        _ if old.is_uppercase() => upper_letter(new),
        _ => new,
    };
    stem.chars().zip(letters()).map(in_own_case).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_keep_case_spacing_and_punctuation() {
        assert_eq!(stem("Kitapları,  KİTABI\t(okul\u{ad}larda)!"), "Kitap,  KİTAP\t(okul)!");
    }

    #[test]
    fn names_lose_only_their_suffix() {
        assert_eq!(
            stem("Ankara'dan İNEGÖL’DE 1990'lı O'Neill'in O'Neill Kur'an"),
            "Ankara İNEGÖL 1990 O'Neill O'Neill Kur'an"
        );
        assert_eq!(stem("@kitaplar'a #evler ornek.com/evler'den"), "@kitaplar #evler ornek.com/evler");
    }

    #[test]
    fn no_word_vanishes() {
        assert_eq!(stem("leri ları o"), "leri ları o");
    }
}
