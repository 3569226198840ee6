//! Groups tokens into sentences.

use crate::tokenizer::full_stop::{Abbreviation, abbreviation, starts_with_opener};
use crate::{Token, TokenKind, tokens};

/// These open a sentence instead of making one: `Eyvah! Geç kaldık.`
const INTERJECTIONS: [&str; 12] =
    ["Ah", "Oh", "Of", "Ay", "Vay", "Vah", "Eyvah", "Aman", "Yahu", "Hey", "Ey", "Hah"];

/// Calls `visit` with the tokens of each sentence of `text`. A line break always ends a sentence.
pub fn for_each_sentence(text: &str, mut visit: impl FnMut(&[Token])) {
    let mut sentence: Vec<Token> = Vec::with_capacity(64);
    // The last token that could end the sentence, while only closing marks have followed it.
    let mut stop: Option<Token> = None;
    let has_lines = text.contains('\n');
    for token in tokens(text) {
        if let Some(&last) = sentence.last() {
            let gap = &text.as_bytes()[last.end..token.start];
            let mut ends = has_lines && gap.contains(&b'\n');
            if let Some(mark) = stop.filter(|_| !ends && !trails(text, token, gap.is_empty())) {
                ends = ends_sentence(text, &sentence, mark, token);
                stop = None;
            }
            if ends {
                visit(&sentence);
                sentence.clear();
                stop = None;
            }
        }
        if is_stop(text, token) {
            stop = Some(token);
        }
        sentence.push(token);
    }
    if !sentence.is_empty() {
        visit(&sentence);
    }
}

#[inline]
fn is_stop(text: &str, token: Token) -> bool {
    match token.kind {
        TokenKind::Word => text.as_bytes()[token.end - 1] == b'.',
        // `(!)` marks irony and `(...)` a cut in a quotation.
        TokenKind::Punctuation => {
            token.text(text).starts_with(['.', '!', '?', '…']) && !text[..token.start].ends_with(['(', '['])
        }
        _ => false,
    }
}

/// Whether `token` stays with the sentence whose final mark it follows.
fn trails(text: &str, token: Token, touches: bool) -> bool {
    let spelling = token.text(text);
    match token.kind {
        TokenKind::Emoji | TokenKind::Emoticon => true,
        TokenKind::Punctuation if spelling.starts_with(['"', '\'']) => {
            let after = &text[token.end..];
            after.is_empty() || (touches && !after.starts_with(char::is_alphanumeric))
        }
        TokenKind::Punctuation => {
            spelling.starts_with([')', ']', '”', '’', '»']) || (touches && is_stop(text, token))
        }
        _ => false,
    }
}

fn ends_sentence(text: &str, sentence: &[Token], stop: Token, next: Token) -> bool {
    let (mark, following) = (stop.text(text), &text[next.start..]);
    if stop.kind == TokenKind::Word {
        return match abbreviation(&mark[..mark.len() - 1]) {
            Some(Abbreviation::Trailing) => following.starts_with(char::is_uppercase),
            Some(_) => false,
            None => starts_with_opener(following),
        };
    }
    if next.kind == TokenKind::Suffix || following.starts_with([',', ';', ':']) {
        return false;
    }
    let is_bare = sentence.last() == Some(&stop);
    let word_before =
        sentence.len().checked_sub(2).filter(|_| is_bare).map_or("", |at| sentence[at].text(text));
    if next.kind != TokenKind::Word || !following.starts_with(char::is_lowercase) {
        let is_interjection = mark == "!" && sentence.len() == 2 && INTERJECTIONS.contains(&word_before);
        return !is_interjection && (next.start > stop.end || next.kind != TokenKind::Number);
    }
    if !is_bare || next.start == stop.end || reports_speech(next.text(text)) {
        return false;
    }
    // A small letter follows. That means little from a writer who uses no capitals.
    if text[sentence[0].start..].starts_with(char::is_lowercase) {
        return mark == "." || mark.starts_with(['?', '!']);
    }
    let is_unlisted_abbreviation =
        word_before.starts_with(char::is_uppercase) && word_before.chars().nth(3).is_none();
    mark == "." && !is_unlisted_abbreviation && !is_spelled_number(word_before)
}

/// With a full stop, such a word is an ordinal: `onyedi. yüzyıl`.
fn is_spelled_number(mut word: &str) -> bool {
    const PARTS: [&str; 21] = [
        "bir", "iki", "üç", "dört", "beş", "altı", "yedi", "sekiz", "dokuz", "on", "yirmi", "otuz", "kırk",
        "elli", "altmış", "yetmiş", "seksen", "doksan", "yüz", "bin", "milyon",
    ];
    while let Some(rest) = PARTS.iter().find_map(|part| word.strip_prefix(part)) {
        word = rest;
    }
    word.is_empty()
}

/// The words that tie a quotation with no quotes to its sentence: `Geldin mi? diye sordu.`
fn reports_speech(word: &str) -> bool {
    ["diye", "dedi", "diyor", "demiş", "derken", "deyip"].iter().any(|verb| word.starts_with(verb))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case has a `|` where a sentence ends.
    #[test]
    fn sentences_end_where_marked() {
        let cases = [
            "Takım 4. sıraya çıktı.| Sevindik.",
            "Doç. Dr. Kaya XII. bölümü okudu.",
            "II. Mahmut ve M. Kemal 1. Dünya Savaşı'nı görmedi mi?| Bilmem!",
            "Yıl 1923.| Cumhuriyet kuruldu.| Maç 2-1.| Fener yendi.| Yaşı 45.| Ama genç.",
            "Elma, armut vb. meyveler aldı.| Kalem, silgi vb.| Hepsi burada.",
            "Koç Holding A.Ş. Genel Müdürü T.C. Merkez Bankası'na gitti.",
            "Ağırlığı 5 kg.| Boyu 2 m. kadar.",
            "Bunu bul.| Av. Ayşe Kaya geldi.",
            "\"Geliyor musun?\" diye sordu.| \"Evet.\"| Gitti.",
            "Su var mı? diye sordu.| Şey... bilmem ki...| Belki.",
            "Çok zeki (!) biri (bkz. s. 12).| (Öyle derler.)| Peki.",
            "çok güzel.| tavsiye ederim!| alın",
            "Harika! 😀😀| Yine gelin :)",
            "Film bitti.|Sonra çıktık.| izledim.ve sevdim",
            "Eyvah! Geç kaldık.| Merhaba!| Bu onyedi. yüzyıldan, Yun. bir söz.| çok eski",
            "1. Giriş|\n2. Yöntem",
        ];
        for case in cases {
            let text = case.replace('|', "");
            let mut marked = text.clone();
            let mut ends = Vec::new();
            for_each_sentence(&text, |sentence| ends.push(sentence[sentence.len() - 1].end));
            ends.iter().rev().skip(1).for_each(|&end| marked.insert(end, '|'));
            assert_eq!(marked, case);
        }
    }
}
