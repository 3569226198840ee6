//! Turkish inflection as a small automaton: which suffixes can follow which.
//!
//! It need not be a full analyser. It only proposes splits, and the corpus chooses among them.

use std::sync::LazyLock;

/// A place in a chain of suffixes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Noun,
    Plural,
    Possessed,
    /// After a third-person possessive or `-ki`, where cases take an `n`.
    Pronominal,
    /// After the locative or genitive, where `-ki` may follow.
    Located,
    /// Where a copula or a person may follow.
    Predicate,
    Verb,
    Able,
    Negated,
    /// After `-dI` or `-sA`, which take the short person endings.
    Past,
    End,
}

use State::*;

const NOMINAL: &[State] = &[Noun, Plural, Possessed];
const PREDICATIVE: &[State] = &[Noun, Plural, Possessed, Pronominal, Located, Predicate];
const VERBAL: &[State] = &[Verb, Able, Negated];

/// A suffix: its name, its form, the states that it can follow and the state that it leads to.
///
/// In a form, `A` is a or e; `I` is ı, i, u or ü; `D` is d or t; `C` is c or ç; `K` is k or ğ. A
/// letter in brackets appears only where it keeps two vowels or two consonants apart.
pub struct Suffix(pub &'static str, &'static str, &'static [State], State);

#[rustfmt::skip]
pub const SUFFIXES: &[Suffix] = &[
    Suffix("plural", "lAr", &[Noun], Plural),
    Suffix("my", "(I)m", &[Noun, Plural], Possessed),
    Suffix("your", "(I)n", &[Noun, Plural], Possessed),
    Suffix("its", "(s)I", &[Noun, Plural], Pronominal),
    Suffix("our", "(I)mIz", &[Noun, Plural], Possessed),
    Suffix("your (plural)", "(I)nIz", &[Noun, Plural], Possessed),
    Suffix("accusative", "(y)I", NOMINAL, End),
    Suffix("accusative", "nI", &[Pronominal], End),
    Suffix("dative", "(y)A", NOMINAL, End),
    Suffix("dative", "nA", &[Pronominal], End),
    Suffix("locative", "DA", NOMINAL, Located),
    Suffix("locative", "ndA", &[Pronominal], Located),
    Suffix("ablative", "DAn", NOMINAL, Predicate),
    Suffix("ablative", "ndAn", &[Pronominal], Predicate),
    Suffix("genitive", "(n)In", &[Noun, Plural, Possessed, Pronominal], Located),
    Suffix("instrumental", "(y)lA", &[Noun, Plural, Possessed, Pronominal], Predicate),
    Suffix("equative", "CA", NOMINAL, End),
    Suffix("equative", "ncA", &[Pronominal], End),
    Suffix("which is", "ki", &[Located], Pronominal),
    Suffix("which are", "kiler", &[Located], Plural),

    Suffix("was", "(y)DI", PREDICATIVE, Past),
    Suffix("if", "(y)sA", PREDICATIVE, Past),
    Suffix("if", "ysA", &[Past], End),
    Suffix("was", "ydI", &[Past], Past),
    Suffix("reportedly", "(y)mIş", PREDICATIVE, Predicate),
    Suffix("is", "DIr", PREDICATIVE, End),
    Suffix("are", "DIrlAr", PREDICATIVE, End),
    Suffix("while", "(y)ken", PREDICATIVE, End),
    Suffix("I", "(y)Im", PREDICATIVE, End),
    Suffix("you", "sIn", PREDICATIVE, End),
    Suffix("we", "(y)Iz", PREDICATIVE, End),
    Suffix("you (plural)", "sInIz", PREDICATIVE, End),
    Suffix("they", "lAr", &[Located, Predicate, Past], Predicate),
    Suffix("I", "m", &[Past], End),
    Suffix("you", "n", &[Past], End),
    Suffix("we", "k", &[Past], End),
    Suffix("you (plural)", "nIz", &[Past], End),

    Suffix("can", "(y)Abil", &[Verb, Negated], Able),
    Suffix("not", "mA", &[Verb], Negated),
    Suffix("cannot", "(y)AmA", &[Verb], Negated),
    Suffix("past", "DI", VERBAL, Past),
    Suffix("conditional", "sA", VERBAL, Past),
    Suffix("perfect", "mIş", VERBAL, Predicate),
    Suffix("progressive", "(I)yor", &[Verb, Able], Predicate),
    Suffix("not progressive", "mIyor", &[Verb], Predicate),
    Suffix("cannot progressive", "(y)AmIyor", &[Verb], Predicate),
    Suffix("future", "(y)AcAK", VERBAL, Noun),
    Suffix("aorist", "(A)r", &[Verb], Predicate),
    Suffix("aorist", "Ir", &[Verb, Able], Predicate),
    Suffix("negative aorist", "z", &[Negated], Predicate),
    Suffix("I", "m", &[Negated], End),
    Suffix("we", "yIz", &[Negated], End),
    Suffix("continuous", "mAktA", VERBAL, Predicate),
    Suffix("must", "mAlI", VERBAL, Predicate),
    Suffix("let it", "sIn", VERBAL, End),
    Suffix("let them", "sInlAr", VERBAL, End),
    Suffix("let me", "(y)AyIm", VERBAL, End),
    Suffix("let us", "(y)AlIm", VERBAL, End),
    Suffix("imperative", "(y)In", VERBAL, End),
    Suffix("formal imperative", "(y)InIz", VERBAL, End),
    Suffix("infinitive", "mAK", VERBAL, Noun),
    Suffix("verbal noun", "mA", VERBAL, Noun),
    Suffix("participle", "(y)An", VERBAL, Noun),
    Suffix("past participle", "DIK", VERBAL, Noun),
    Suffix("and", "(y)Ip", VERBAL, End),
    Suffix("by", "(y)ArAk", VERBAL, End),
    Suffix("when", "(y)IncA", VERBAL, End),
];

/// One way to read a word's ending: indices into [`SUFFIXES`], in order.
pub type Chain = Vec<u8>;

pub fn is_front(letter: char) -> bool {
    matches!(letter, 'e' | 'i' | 'ö' | 'ü' | 'î')
}

pub fn is_vowel(letter: char) -> bool {
    is_front(letter) || matches!(letter, 'a' | 'ı' | 'o' | 'u' | 'â' | 'û')
}

/// A suffix's form, parsed.
struct Form {
    index: u8,
    buffer: Option<char>,
    symbols: Vec<char>,
}

/// For each state, the forms that can follow it.
static FOLLOWERS: LazyLock<[Vec<Form>; End as usize + 1]> = LazyLock::new(|| {
    let mut followers: [Vec<Form>; _] = Default::default();
    for (Suffix(_, form, from, _), index) in SUFFIXES.iter().zip(0..) {
        let (buffer, symbols) = form.split_once(')').unwrap_or(("", form));
        for &state in *from {
            followers[state as usize].push(Form {
                index,
                buffer: buffer.chars().last(),
                symbols: symbols.chars().collect(),
            });
        }
    }
    followers
});

/// Where `form` ends if it stands at `word[at..]`. Stems may break vowel harmony; suffixes may not.
fn match_form(form: &Form, word: &[char], mut at: usize, stem_end: usize) -> Option<usize> {
    let buffer = form.buffer.filter(|buffer| buffer.is_uppercase() != is_vowel(word[at - 1]));
    let start = at;
    for symbol in buffer.into_iter().chain(form.symbols.iter().copied()) {
        let letter = *word.get(at)?;
        let last_vowel = || word[stem_end..at].iter().rev().find(|&&letter| is_vowel(letter));
        let harmonious = || last_vowel().is_none_or(|&vowel| is_front(vowel) == is_front(letter));
        let after_voiceless = matches!(word[at - 1], 'ç' | 'f' | 'h' | 'k' | 'p' | 's' | 'ş' | 't');
        let fits = match symbol {
            'A' => matches!(letter, 'a' | 'e') && harmonious(),
            'I' => matches!(letter, 'ı' | 'i' | 'u' | 'ü') && harmonious(),
            'D' => letter == if after_voiceless { 't' } else { 'd' },
            'C' => letter == if after_voiceless { 'ç' } else { 'c' },
            'K' => letter == if word.get(at + 1).is_some_and(|&next| is_vowel(next)) { 'ğ' } else { 'k' },
            _ => letter == symbol,
        };
        if !fits || (at == start && is_vowel(letter) && is_vowel(word[at - 1])) {
            return None;
        }
        at += 1;
    }
    Some(at)
}

/// Every chain that leads from `start` through all of `word[stem_end..]`. The stem is not empty.
pub fn chains(word: &[char], stem_end: usize, start: State) -> Vec<Chain> {
    const LONGEST_CHAIN: usize = 7;
    let (mut found, mut open) = (Vec::new(), vec![(stem_end, start, Chain::new())]);
    while let Some((at, state, chain)) = open.pop() {
        if at == word.len() {
            found.push(chain);
        } else if chain.len() < LONGEST_CHAIN {
            for form in &FOLLOWERS[state as usize] {
                if let Some(end) = match_form(form, word, at, stem_end) {
                    open.push((
                        end,
                        SUFFIXES[usize::from(form.index)].3,
                        [&chain[..], &[form.index]].concat(),
                    ));
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readings(stem: &str, ending: &str, start: State) -> Vec<String> {
        let word: Vec<char> = stem.chars().chain(ending.chars()).collect();
        let names = |chain: Chain| {
            chain.iter().map(|&suffix| SUFFIXES[usize::from(suffix)].0).collect::<Vec<_>>().join(", ")
        };
        chains(&word, stem.chars().count(), start).into_iter().map(names).collect()
    }

    #[test]
    fn endings_are_read_through_their_sound_changes() {
        assert_eq!(readings("kitap", "tan", Noun), ["ablative"]);
        assert_eq!(readings("ev", "lerimizdeki", Noun), ["plural, our, locative, which is"]);
        assert_eq!(readings("oku", "yacağız", Verb), ["future, we"]);
        assert_eq!(readings("gel", "emiyordum", Verb), ["cannot progressive, was, I"]);
    }

    #[test]
    fn broken_harmony_and_missing_buffers_are_not_read() {
        for (stem, ending) in [("kitap", "dan"), ("ev", "lerdan"), ("konu", "a"), ("ev", "ye")] {
            assert_eq!(readings(stem, ending, Noun), [""; 0], "{stem}{ending}");
        }
    }
}
