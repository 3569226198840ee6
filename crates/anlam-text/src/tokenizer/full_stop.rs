//! Decides whether a full stop belongs to the word before it: abbreviations, initials and ordinals.

use super::{TokenKind, words};
use crate::casing::push_lower;
use crate::characters::is_apostrophe;
use crate::compose;

/// In bytes. No Roman numeral that takes a full stop is longer either.
pub(super) const LONGEST_ABBREVIATION: usize = 7;

/// How an abbreviation stands in a sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Abbreviation {
    /// Comes before a name or a number, so it ends no sentence: `Dr.`, `bkz.`.
    Leading,
    /// As `Leading`, but an ordinary word unless it has a capital: `Av.`, `Sok.`.
    Capitalised,
    /// Comes after what it describes, so it may end a sentence: `vb.`, `Şti.`.
    Trailing,
    /// A unit or an ordinary word, whose full stop usually does end the sentence: `kg.`, `say.`.
    Doubtful,
}

/// What `word`, without its full stop, abbreviates.
pub(crate) fn abbreviation(word: &str) -> Option<Abbreviation> {
    if word.len() > LONGEST_ABBREVIATION {
        return None;
    }
    let mut lowered = String::with_capacity(2 * LONGEST_ABBREVIATION);
    push_lower(word, &mut lowered);
    Some(match lowered.as_str() {
        "dr" | "prof" | "doç" | "yrd" | "yard" | "öğr" | "arş" | "uzm" | "dt" | "ecz" | "müh" | "sn"
        | "hz" | "mr" | "mrs" | "st" | "korg" | "tümg" | "tuğg" | "alb" | "yb" | "bnb" | "yzb" | "ütğm"
        | "tğm" | "astsb" | "bçvş" | "çvş" | "gnkur" | "bşk" | "bkz" | "bk" | "krş" | "örn" | "ör"
        | "çev" | "mah" | "mh" | "cad" | "cd" | "sk" | "blv" | "apt" | "ltd" | "tic" | "md" | "mad"
        | "sf" | "ss" | "nr" | "vol" | "fak" | "üniv" | "ünv" | "müd" | "gn" | "şb" | "opr" | "ord"
        | "op" | "mö" | "inş" => Abbreviation::Leading,
        "av" | "org" | "yay" | "gör" | "gen" | "sok" | "bul" | "san" | "no" | "tel" | "haz" | "ed"
        | "vet" | "kur" | "ora" | "tar" | "ing" | "yük" | "nu" | "alm" | "fr" | "ar" | "lat" | "osm" => {
            Abbreviation::Capitalised
        }
        "vb" | "vs" | "vd" | "şti" | "yy" | "age" | "agm" | "inc" | "co" | "corp" | "jr" | "etc" => {
            Abbreviation::Trailing
        }
        "kg" | "gr" | "mg" | "km" | "cm" | "mm" | "lt" | "ml" | "dk" | "sa" | "tl" | "ytl" | "mt" | "max"
        | "maks" | "min" | "ort" | "yak" | "böl" | "şub" | "ağu" | "eyl" => Abbreviation::Doubtful,
        _ => return None,
    })
}

/// Words that start sentences and follow no ordinal or initial.
pub(crate) fn starts_with_opener(text: &str) -> bool {
    const OPENERS: [&str; 44] = [
        "Bu", "Bunu", "Bunun", "Buna", "Bunlar", "Burada", "Böyle", "Böylece", "Şu", "Şimdi", "O", "Onu",
        "Onun", "Ben", "Sen", "Biz", "Siz", "Ama", "Ancak", "Fakat", "Çünkü", "Yani", "Ve", "Ayrıca", "Oysa",
        "Hatta", "Eğer", "Sonra", "Daha", "Her", "Hem", "Ne", "Neden", "Nasıl", "Peki", "Evet", "Hayır",
        "İşte", "Bir", "Çok", "En", "Artık", "Zaten", "Yine",
    ];
    OPENERS.contains(&&*compose(&text[..words::run(text)]))
}

/// Extends the word or number `rest[..end]` over a full stop that is part of it.
pub(super) fn attach(before: &str, rest: &str, end: usize, kind: TokenKind) -> (usize, TokenKind) {
    let word = &rest[..end];
    let Some(tail) = rest[end..].strip_prefix('.').filter(|tail| !tail.starts_with('.')) else {
        return (end, kind);
    };
    if kind == TokenKind::Word
        && let Some(length) = dotted_letters(rest)
    {
        return (length, kind);
    }
    let next = tail.trim_start_matches([' ', '\t', '\u{a0}']);
    let has_suffix =
        tail.strip_prefix(is_apostrophe).is_some_and(|suffix| suffix.starts_with(char::is_lowercase));
    // The sentence plainly goes on after the full stop.
    let goes_on = has_suffix || next.starts_with(|first: char| first.is_lowercase() || ",;:".contains(first));
    let number_follows = next.starts_with(|first: char| first.is_ascii_digit());
    let name_follows = || next.starts_with(char::is_uppercase) && !starts_with_opener(next);
    if kind == TokenKind::Number || is_roman(word) {
        // A year, an amount or a score before a capital ends its sentence, unlike `1. Dünya Savaşı`.
        let is_score =
            before.strip_suffix('-').is_some_and(|left| left.ends_with(|last: char| last.is_ascii_digit()));
        let is_whole = word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_small = is_whole && (word.len() <= 3 || kind == TokenKind::Word) && !is_score;
        let is_list_number = before.trim_end().is_empty() && !next.is_empty();
        let is_ordinal =
            (goes_on && is_whole) || (is_small && (is_list_number || number_follows || name_follows()));
        return if is_ordinal { (end + 1, TokenKind::Number) } else { (end, kind) };
    }
    let is_capitalised = word.starts_with(char::is_uppercase);
    let belongs = match abbreviation(word) {
        Some(Abbreviation::Leading | Abbreviation::Trailing) => true,
        Some(Abbreviation::Capitalised) if is_capitalised => goes_on || number_follows || name_follows(),
        Some(Abbreviation::Capitalised) => has_suffix || (number_follows && matches!(word, "no" | "tel")),
        Some(Abbreviation::Doubtful) => goes_on,
        None if !is_one_letter(word) => false,
        None if is_capitalised => goes_on || number_follows || name_follows(),
        None => word != "o" && (goes_on || number_follows),
    };
    (end + usize::from(belongs), kind)
}

fn is_one_letter(word: &str) -> bool {
    word.len() <= 3 && word.starts_with(char::is_alphabetic) && compose(word).chars().count() == 1
}

/// Two or more single letters with full stops between them: `T.C.`, `A.Ş`, `a.g.e.`.
fn dotted_letters(text: &str) -> Option<usize> {
    let (mut end, mut letters) = (0, 0);
    loop {
        let length = words::run(&text[end..]);
        if !is_one_letter(&text[end..end + length]) {
            break;
        }
        (end, letters) = (end + length, letters + 1);
        if !text[end..].starts_with('.') || text[end..].starts_with("..") {
            break;
        }
        end += 1;
    }
    (letters >= 2).then_some(end)
}

/// The numerals of centuries, rulers and chapters. Those with L, C, D or M are more often initials.
fn is_roman(word: &str) -> bool {
    let units = word.trim_start_matches('X');
    ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"].contains(&units)
        && word.len() - units.len() <= 3
}
