//! Web and e-mail addresses, mentions and hashtags.

use super::{TokenKind, words};
use crate::characters::{is_apostrophe, is_gap, is_word_character};

/// Endings that make a domain of bare text. The full list would not do: `.ve`, `.de`, `.ne`, `.film`
/// and many more are also words that follow a full stop with no space.
const ENDINGS: [&str; 16] =
    ["com", "org", "gov", "edu", "tr", "info", "io", "co", "uk", "eu", "fr", "ru", "nl", "ai", "app", "xyz"];
/// Turkish words too, but so common as endings that they count after a name in ASCII.
const WORD_ENDINGS: [&str; 1] = ["net"];
const MOST_LABELS: usize = 8;
const LONGEST_MAILBOX: usize = 64;

/// The address that starts with the word `text[..run]`.
pub(super) fn address(text: &str, run: usize) -> Option<(usize, TokenKind)> {
    let tail = &text[run..];
    if let Some(location) = tail.strip_prefix("://") {
        let is_url = text[..run].is_ascii() && !location.starts_with(is_gap) && !location.is_empty();
        return is_url.then(|| (with_path(text, run + "://".len()), TokenKind::Url));
    }
    if !tail
        .strip_prefix(['.', '-', '+', '_', '@'])?
        .starts_with(|next| next == '@' || is_word_character(next))
    {
        return None;
    }
    let url = || Some((with_path(text, bare_domain(text)?), TokenKind::Url));
    email(text).map(|length| (length, TokenKind::Email)).or_else(url)
}

fn email(text: &str) -> Option<usize> {
    let is_mailbox = |character| is_word_character(character) || ".-+_".contains(character);
    let (at, _) =
        text.char_indices().take(LONGEST_MAILBOX + 1).find(|&(_, character)| !is_mailbox(character))?;
    let host = text[at..].strip_prefix('@').filter(|_| !text[..at].ends_with('.'))?;
    Some(at + 1 + any_domain(host, 2)?)
}

/// Each dotted part of the host name at the start of `text`, with the offset of its end.
fn labels(text: &str) -> impl Iterator<Item = (&str, usize)> {
    const LONGEST_LABEL: usize = 63;
    let mut next = Some(0);
    let label = move || {
        let start = next?;
        let letters = text[start..].chars().take_while(|&letter| letter == '-' || is_word_character(letter));
        let length: usize = letters.take(LONGEST_LABEL).map(char::len_utf8).sum();
        let label = text[start..start + length].trim_end_matches('-');
        let end = start + label.len();
        next = text[end..].starts_with('.').then_some(end + 1);
        (!label.is_empty()).then_some((label, end))
    };
    std::iter::from_fn(label).fuse().take(MOST_LABELS)
}

/// Letters in one case: `Sonra` after a full stop starts a sentence.
fn could_be_ending(label: &str) -> bool {
    let all = |test: fn(&u8) -> bool| label.as_bytes().iter().all(test);
    label.len() >= 2 && (all(u8::is_ascii_lowercase) || all(u8::is_ascii_uppercase))
}

/// A host name with any ending, for where `@` or `www.` has shown that one follows.
fn any_domain(text: &str, fewest_labels: usize) -> Option<usize> {
    labels(text)
        .skip(fewest_labels - 1)
        .filter(|(label, _)| could_be_ending(label))
        .last()
        .map(|(_, end)| end)
}

fn bare_domain(text: &str) -> Option<usize> {
    if text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www.")) {
        return any_domain(text, 3);
    }
    let is_ending = |&(label, end): &(&str, usize)| {
        let is_among = |endings: &[&str]| endings.iter().any(|ending| ending.eq_ignore_ascii_case(label));
        // Link shorteners such as `bit.ly/x` use any country's ending, but `ve/veya` is Turkish.
        let has_path = label.len() == 2
            && !is_among(&["ve", "ya", "km"])
            && text[end..].strip_prefix('/').is_some_and(|path| path.starts_with(is_word_character));
        could_be_ending(label)
            && (is_among(&ENDINGS) || ((has_path || is_among(&WORD_ENDINGS)) && text[..end].is_ascii()))
    };
    labels(text).skip(1).filter(is_ending).last().map(|(_, end)| end)
}

/// Extends the scheme or host `text[..end]` over the rest of its URL, without the suffix and the
/// punctuation that follow it.
fn with_path(text: &str, end: usize) -> usize {
    let tail = &text[end..];
    let continues = match tail.as_bytes() {
        [b'/', ..] => true,
        [b':', next, ..] => next.is_ascii_digit(),
        [b'?', ..] => tail[1..][words::run(&tail[1..])..].starts_with('='),
        _ => false,
    };
    if !continues && !text[..end].ends_with('/') {
        return end;
    }
    let (mut length, mut open_brackets) = (0, 0usize);
    for (at, character) in tail.char_indices() {
        match character {
            '(' | '[' => open_brackets += 1,
            ')' | ']' if open_brackets > 0 => open_brackets -= 1,
            ')' | ']' | '"' | '<' | '>' => break,
            _ if is_apostrophe(character)
                || !(character.is_ascii_graphic() || is_word_character(character)) =>
            {
                break;
            }
            _ => {}
        }
        if !".,;:!?([*".contains(character) {
            length = at + character.len_utf8();
        }
    }
    end + length
}

/// The mention or hashtag that the `@` or `#` at the start of `rest` begins.
pub(super) fn tag(rest: &str) -> Option<(usize, TokenKind)> {
    let name = rest[1..].trim_start_matches('_');
    let run = Some(words::run(name)).filter(|&run| run > 0)?;
    let length = rest.len() - name[run..].trim_start_matches('_').len();
    if rest.starts_with('@') {
        return Some((length, TokenKind::Mention));
    }
    // `#1` is a rank.
    name[..run].contains(char::is_alphabetic).then_some((length, TokenKind::Hashtag))
}
