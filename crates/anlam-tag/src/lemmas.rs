//! The lemmas that a word could have: its beginnings, with Turkish sound changes undone.

use anlam_text::{fold_circumflex, lower};

/// No stem is longer than this, so longer words are not cut beyond it.
const LONGEST_STEM: usize = 28;

/// The form in which words and lemmas are compared: lower case, one apostrophe, and no circumflex.
pub(crate) fn key_of(form: &str) -> String {
    fold_circumflex(&lower(form)).replace(['’', '‘', '`', '´', 'ʼ'], "'")
}

pub(crate) fn upper(form: &str) -> String {
    form.replace('i', "İ").to_uppercase()
}

/// How a lemma differs from the beginning of its word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    None,
    /// `kitabı` has the lemma `kitap`.
    Devoiced,
    /// `ağzı` has `ağız`, and `kaybı` has `kayıp`.
    VowelRestored,
    /// `diyor` has `de`.
    VowelLowered,
    /// The training data said so, as for `bana`.
    Irregular,
}

/// An edit script applied to a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Edit {
    pub lemma: String,
    /// Where in the word the suffixes start.
    pub cut: usize,
    pub change: Change,
}

pub(crate) fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'ı' | 'i' | 'o' | 'ö' | 'u' | 'ü')
}

pub(crate) fn is_front(vowel: char) -> bool {
    "eiöü".contains(vowel)
}

fn is_rounded(vowel: char) -> bool {
    "oöuü".contains(vowel)
}

fn devoiced(letter: char) -> Option<char> {
    [('b', 'p'), ('c', 'ç'), ('d', 't'), ('ğ', 'k'), ('g', 'k')]
        .into_iter()
        .find(|pair| pair.0 == letter)
        .map(|pair| pair.1)
}

/// Every lemma that the word with this `key` could have, each once.
pub(crate) fn edits(key: &str) -> Vec<Edit> {
    let mut edits = vec![Edit { lemma: key.to_owned(), cut: key.len(), change: Change::None }];
    let mut push = |lemma: String, cut, change| {
        if !lemma.is_empty() && edits.iter().all(|edit| edit.lemma != lemma) {
            edits.push(Edit { lemma, cut, change });
        }
    };
    let start = usize::from(key.starts_with('\''));
    let stem_end = key[start..].find('\'').map_or(key.len(), |place| start + place);
    push(key[start..stem_end].to_owned(), stem_end, Change::None);
    push(key[..key.rfind('\'').unwrap_or(0)].to_owned(), key.rfind('\'').unwrap_or(0), Change::None);
    if let Some(end) = key[stem_end..].starts_with('\'').then_some(stem_end + 1) {
        // One treebank leaves the apostrophe on its lemmas.
        push(key[start..end].to_owned(), end, Change::None);
    }
    // A number or an address keeps all that stands before its suffix.
    if !key[start..stem_end].chars().all(|letter| letter.is_alphabetic() || "-.".contains(letter)) {
        let is_number =
            key[..stem_end].chars().all(|letter| letter.is_ascii_digit() || "%.,:/-".contains(letter));
        return if is_number && stem_end < key.len() && edits.len() > 1 {
            edits.drain(1..2).collect()
        } else {
            edits
        };
    }
    let letters: Vec<(usize, char)> = key.char_indices().skip(start).take(LONGEST_STEM + 1).collect();
    for (index, &(cut, next)) in
        letters.iter().enumerate().skip(1).rev().filter(|(_, letter)| letter.0 <= stem_end)
    {
        let (last_place, last) = letters[index - 1];
        let (stem, shorter) = (&key[start..cut], &key[start..last_place]);
        push(stem.to_owned(), cut, Change::None);
        let next = if next == '\'' { letters.get(index + 1).map_or(next, |letter| letter.1) } else { next };
        let vowel_before = shorter.chars().rev().find(|&letter| is_vowel(letter));
        if next == 'y' && "ıiuü".contains(last) && key[cut + 1..].starts_with(is_vowel) {
            push(format!("{shorter}{}", if is_front(last) { 'e' } else { 'a' }), cut, Change::VowelLowered);
        }
        let Some(vowel_before) = vowel_before.filter(|_| is_vowel(next) && !is_vowel(last)) else { continue };
        // Loanwords break front and back harmony but never rounding: `macun` is no form of `maç`.
        if "ıiuü".contains(next) && is_rounded(next) != is_rounded(vowel_before) {
            continue;
        }
        if let Some(voiceless) = devoiced(last) {
            push(format!("{shorter}{voiceless}"), cut, Change::Devoiced);
        }
        if !shorter.ends_with(is_vowel) && !shorter.ends_with(last) {
            let vowel =
                [['ı', 'u'], ['i', 'ü']][usize::from(is_front(next))][usize::from(is_rounded(vowel_before))];
            [Some(last), devoiced(last)]
                .into_iter()
                .flatten()
                .for_each(|last| push(format!("{shorter}{vowel}{last}"), cut, Change::VowelRestored));
        }
    }
    edits
}

/// How a lemma is capitalised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Lower,
    Title,
    AsWritten,
}

impl Case {
    pub const ALL: [Self; 3] = [Self::Lower, Self::Title, Self::AsWritten];

    pub fn of(lemma: &str) -> Self {
        match (lemma.starts_with(char::is_uppercase), lemma.chars().skip(1).any(char::is_uppercase)) {
            (_, true) => Self::AsWritten,
            (true, false) => Self::Title,
            (false, false) => Self::Lower,
        }
    }

    /// Spells a lower-case `lemma`, taking from `typed` the letters that the two share. `key` is the typed word's,
    /// which may have had its Turkish letters restored; a capitalised lemma keeps to what was typed.
    pub fn spell(self, lemma: &str, typed: &str, key: &str) -> String {
        let (mut written, mut is_shared) = (typed.chars().zip(key.chars()), true);
        let mut spelled = String::with_capacity(lemma.len() + 1);
        for (place, (letter, plain)) in lemma.chars().zip(fold_circumflex(lemma).chars()).enumerate() {
            let next = written.next();
            let own = next.filter(|&(_, keyed)| is_shared && keyed == plain).map(|pair| pair.0);
            is_shared = own.is_some();
            match own {
                Some(own)
                    if self == Self::AsWritten
                        || self == Self::Title && place == 0
                        || !own.is_alphabetic() =>
                {
                    spelled.push(own)
                }
                Some(own) if "âîûÂÎÛ".contains(own) => spelled.extend(own.to_lowercase()),
                _ if self == Self::AsWritten && next.is_some_and(|pair| pair.0.is_uppercase()) => {
                    spelled.push_str(&upper(letter.encode_utf8(&mut [0; 4])))
                }
                _ => spelled.push(letter),
            }
        }
        spelled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_changes_are_undone() {
        let pairs = "kitabı kitap, ağzı ağız, diyor de, yiyecek ye, söylüyor söyle, anlıyor anla, burnu burun, vakti vakit, \
                     kaybı kayıp, oğluna oğul, rengi renk, gidiyor git, hakkı hak, ağacı ağaç, bakanlığı'na bakanlık, 'lik lik";
        for (word, lemma) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(edits(word).iter().any(|edit| edit.lemma == lemma), "{word}");
        }
        assert!(edits("macunu").iter().all(|edit| edit.lemma != "maç"));
    }

    #[test]
    fn a_number_keeps_its_value_and_a_long_word_has_few_edits() {
        assert_eq!(edits("14.30'da").iter().map(|edit| edit.lemma.as_str()).collect::<Vec<_>>(), ["14.30"]);
        assert!(edits(&"ab".repeat(2500)).len() < 3 * LONGEST_STEM);
    }

    #[test]
    fn capitals_and_circumflexes_come_from_what_was_typed() {
        let spell = |case: Case, lemma, typed| case.spell(lemma, typed, &key_of(typed));
        assert_eq!(spell(Case::AsWritten, "ıbm", "IBM'in"), "IBM");
        assert_eq!(spell(Case::AsWritten, "birlik", "BİRLİĞİ'NİN"), "BİRLİK");
        assert_eq!(spell(Case::Title, "sivas", "SİVAS'TAN"), "Sivas");
        assert_eq!(spell(Case::Lower, "kağıt", "Kâğıdı"), "kâğıt");
        assert_eq!(Case::AsWritten.spell("inegöl", "Inegol'den", "inegöl'den"), "Inegol");
    }
}
