//! Turkish letter case, normal form and folding.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::langid;
use icu_normalizer::ComposingNormalizer;

const DOT_ABOVE: char = '\u{307}';

/// Puts `text` in NFC, and drops the second dot that locale-blind lower-casing leaves on an `i`.
pub fn compose(text: &str) -> Cow<'_, str> {
    let composed = ComposingNormalizer::new_nfc().normalize(text);
    if !composed.contains(DOT_ABOVE) {
        return composed;
    }
    let mut repaired = String::with_capacity(composed.len());
    for letter in composed.chars() {
        match (repaired.chars().next_back(), letter) {
            (Some('i' | 'İ'), DOT_ABOVE) => {}
            (Some('ı'), DOT_ABOVE) => repaired.replace_range(repaired.len() - 'ı'.len_utf8().., "i"),
            _ => repaired.push(letter),
        }
    }
    // Without the dot, another mark may now compose with the `i`.
    Cow::Owned(ComposingNormalizer::new_nfc().normalize(&repaired).into_owned())
}

/// Lower-cases `text` the Turkish way, in the form that [`compose`] gives.
pub fn lower(text: &str) -> String {
    let mut lowered = String::with_capacity(text.len() + text.len() / 8);
    push_lower(text, &mut lowered);
    lowered
}

/// Appends [`lower`] of `text` to `out`.
pub(crate) fn push_lower(text: &str, out: &mut String) {
    let start = out.len();
    for letter in text.chars() {
        // These never compose, and their case does not depend on their neighbours.
        if matches!(letter, ..'\u{300}' | '\u{2010}'..='\u{205f}') {
            out.push(lower_letter(letter));
        } else {
            out.truncate(start);
            return out.push_str(&lower_any_script(text));
        }
    }
}

/// The Turkish lower case of one Latin letter.
#[inline]
pub(crate) fn lower_letter(letter: char) -> char {
    match letter {
        'I' => 'ı',
        ..'\u{80}' => letter.to_ascii_lowercase(),
        'ß'..='ÿ' | 'ğ' | 'ı' | 'ş' => letter,
        'İ' => 'i',
        _ => letter.to_lowercase().next().unwrap_or(letter),
    }
}

/// The Turkish upper case of one Latin letter.
pub(crate) fn upper_letter(letter: char) -> char {
    if letter == 'i' { 'İ' } else { letter.to_uppercase().next().unwrap_or(letter) }
}

fn lower_any_script(text: &str) -> String {
    compose(&CaseMapper::new().lowercase_to_string(&compose(text), &langid!("tr"))).into_owned()
}

/// Drops the circumflex: `kâğıt` becomes `kağıt`.
pub fn fold_circumflex(text: &str) -> String {
    text.chars().map(without_circumflex).collect()
}

/// Spells `text` as a keyboard without Turkish letters would: `öğretmen` becomes `ogretmen`.
pub fn fold_to_ascii(text: &str) -> String {
    text.chars().map(ascii_letter).collect()
}

fn without_circumflex(letter: char) -> char {
    match letter {
        'â' => 'a',
        'î' => 'i',
        'û' => 'u',
        'Â' => 'A',
        'Î' => 'İ',
        'Û' => 'U',
        _ => letter,
    }
}

pub(crate) fn ascii_letter(letter: char) -> char {
    match without_circumflex(letter) {
        'ç' => 'c',
        'ğ' => 'g',
        'ı' => 'i',
        'ö' => 'o',
        'ş' => 's',
        'ü' => 'u',
        'Ç' => 'C',
        'Ğ' => 'G',
        'İ' => 'I',
        'Ö' => 'O',
        'Ş' => 'S',
        'Ü' => 'U',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn dotted_and_dotless_i_stay_apart() {
        assert_eq!(lower("IĞDIR'IN ÜZÜMÜ İYİ"), "ığdır'ın üzümü iyi");
        assert_eq!(lower("KIR KİR"), "kır kir");
    }

    #[test]
    fn combining_marks_are_composed_or_repaired() {
        assert_eq!(lower("I\u{307}NCİR i\u{307} s\u{327}eker"), "incir i şeker");
        assert_eq!(compose("I\u{307}zmi\u{307}r ı\u{307}ki g\u{306}"), "İzmir iki ğ");
    }

    #[test]
    fn other_scripts_keep_their_own_rules() {
        assert_eq!(lower("ΟΔΟΣ МИР IRMAK"), "οδος мир ırmak");
    }

    #[test]
    fn folding_keeps_case() {
        assert_eq!(fold_circumflex("kâğıtları MİLLÎ"), "kağıtları MİLLİ");
        assert_eq!(fold_to_ascii("Öğretmen İŞÇİ kâğıt"), "Ogretmen ISCI kagit");
    }

    #[test]
    fn every_letter_of_the_fast_path_agrees_with_icu() {
        for letter in ('\0'..'\u{300}').chain('\u{2010}'..='\u{205f}') {
            let text = format!("I{letter}a{letter}");
            assert_eq!(lower(&text), lower_any_script(&text), "{letter:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lower_agrees_with_icu_and_is_stable(text in "([a-zA-ZIİıÇĞŞ ’]|[\u{80}-\u{330}]|Σ){0,12}") {
            let lowered = lower(&text);
            prop_assert_eq!(&lowered, &lower_any_script(&text));
            prop_assert_eq!(&lower(&lowered), &lowered);
        }
    }
}
