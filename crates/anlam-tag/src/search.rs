//! Lemmas for a search index, which wants less analysis than a treebank.

use crate::Word;
use crate::lemmas::key_of;

/// The lemmas of conjunctions, particles, postpositions, pronouns and determiners, separated by white space.
pub const STOP_WORDS: &str = include_str!("stop_words.txt");

/// Suffixes that make a new word, with how they end before a vowel: without, -ness, little, with, and -er of nouns and of verbs.
const DERIVING: [&str; 48] = [
    "sız", "siz", "suz", "süz", "lık", "lik", "luk", "lük", "lığ", "liğ", "luğ", "lüğ", "cık", "cik", "cuk",
    "cük", "cığ", "ciğ", "cuğ", "cüğ", "çık", "çik", "çuk", "çük", "çığ", "çiğ", "çuğ", "çüğ", "lı", "li",
    "lu", "lü", "cı", "ci", "cu", "cü", "çı", "çi", "çu", "çü", "ıcı", "ici", "ucu", "ücü", "yıcı", "yici",
    "yucu", "yücü",
];

/// The lemma of a tagged word in lower case, without circumflexes, and with the suffixes that derive it.
pub fn search_lemma(word: &Word) -> String {
    let (key, mut lemma) = (key_of(&word.form), key_of(word.lemma.as_deref().unwrap_or(&word.form)));
    if word.upos.as_deref() == Some("PRON") && ["ban", "san"].contains(&&lemma[..]) {
        // BOUN often leaves the dative's vowel in these.
        return lemma.replace('a', "e");
    }
    if !matches!(word.upos.as_deref(), Some("NOUN" | "ADJ" | "ADV") | None) {
        return lemma;
    }
    // Treebanks cut such suffixes off some words and leave them on others.
    while let Some(suffix) =
        key.strip_prefix(&lemma).and_then(|rest| DERIVING.iter().find(|&suffix| rest.starts_with(suffix)))
    {
        lemma += &suffix.replace('ğ', "k");
    }
    lemma
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_words_stay_whole_whatever_the_treebank_cut() {
        for (form, lemma, expected) in [
            ("Kablosuz", "kablo", "kablosuz"),
            ("evsizliğe", "ev", "evsizlik"),
            ("gözlükçüler", "gözlük", "gözlükçü"),
            ("kâğıtları", "kâğıt", "kağıt"),
            ("kitapçığı", "kitap", "kitapçık"),
            ("kalıcı", "kal", "kalıcı"),
            ("evlerle", "ev", "ev"),
        ] {
            let word = Word { lemma: Some(lemma.into()), upos: Some("NOUN".into()), ..Word::new(form) };
            assert_eq!(search_lemma(&word), expected);
        }
    }
}
