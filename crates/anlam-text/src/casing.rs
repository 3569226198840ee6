//! Turkish letter case and folding.

/// Lower-cases `text` the Turkish way, in NFC.
pub fn lower(text: &str) -> String {
    let text = icu_normalizer::ComposingNormalizer::new_nfc().normalize(text);
    icu_casemap::CaseMapper::new().lowercase_to_string(&text, &icu_locale_core::langid!("tr")).into_owned()
}

/// Drops the circumflex: `kâğıt` becomes `kağıt`.
pub fn fold_circumflex(text: &str) -> String {
    replace_letters(text, "âîûÂÎÛ", "aiuAİU")
}

/// Spells `text` as a keyboard without Turkish letters would: `öğretmen` becomes `ogretmen`.
pub fn fold_to_ascii(text: &str) -> String {
    replace_letters(text, "çğıöşüâîûÇĞİÖŞÜÂÎÛ", "cgiosuaiuCGIOSUAIU")
}

fn replace_letters(text: &str, from: &str, to: &str) -> String {
    let replace = |letter| from.chars().zip(to.chars()).find(|pair| pair.0 == letter);
    text.chars().map(|letter| replace(letter).map_or(letter, |pair| pair.1)).collect()
}
