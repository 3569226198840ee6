//! The text that TurkishBERTweet was trained on. Its weights have learned the faults of its makers'
//! preprocessing, so each one is kept here.

mod urls;

use std::borrow::Cow;
use std::path::Path;

use anlam_io::Error;
use hashbrown::HashMap;
use icu_normalizer::ComposingNormalizer;
use serde::Deserialize;

use crate::characters::{EMOJI_STYLE, is_mark};

/// The escapes that Python reads without their semicolon, as far as they start other words too.
const OPEN_ESCAPES: [&str; 16] = [
    "amp", "lt", "gt", "quot", "AMP", "LT", "GT", "QUOT", "nbsp", "copy", "reg", "para", "not", "sect",
    "deg", "times",
];

/// Each address costs a pass over the whole text.
const MOST_ADDRESSES: usize = 1000;
/// How many times its length the tags of addresses may make a text.
const MOST_GROWTH: usize = 64;

/// Prepares tweets for TurkishBERTweet and its adapters. For any other use, take [`super::normalize`].
#[derive(Debug, Clone)]
pub struct BertweetPreprocessor {
    /// Each emoji with its name, and each start of one without.
    emoji: HashMap<String, Option<String>>,
}

#[derive(Deserialize)]
struct Names {
    tr: String,
}

impl BertweetPreprocessor {
    /// Reads the model's emoji table, `emojis_tr_twitter.json`.
    pub fn open(path: &Path) -> anlam_io::Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        let table: std::collections::HashMap<String, Names> =
            serde_json::from_slice(&bytes).map_err(|cause| {
                Error::content(path, format!("this is not TurkishBERTweet's emoji table: {cause}"))
            })?;
        Ok(Self::new(table.into_iter().map(|(emoji, names)| (emoji, names.tr))))
    }

    /// Takes each emoji with its name as that table writes it, between colons.
    pub fn new(table: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut emoji = HashMap::new();
        for (spelling, name) in table {
            for (end, _) in spelling.char_indices().skip(1) {
                emoji.entry_ref(&spelling[..end]).or_insert(None);
            }
            let mut name = name.chars();
            name.next();
            name.next_back();
            emoji.insert(spelling, Some(name.collect()));
        }
        Self { emoji }
    }

    /// `tweet` as the model expects it.
    pub fn apply(&self, tweet: &str) -> String {
        let text = ComposingNormalizer::new_nfc().normalize(&unescape(tweet)).into_owned();
        let text = urls::tag_urls(&tag_emails(&text));
        let text = replace_signed(&text, '#', |name| format!(" <hashtag> {name} </hashtag> "));
        let text = replace_signed(&text, '$', |name| format!(" <cashtag> {name} </cashtag> "));
        let text = self.name_emoji(&replace_signed(&text, '@', |_| " @user ".to_owned()));
        text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    /// Follows the table as far as it goes, and never falls back to a shorter emoji.
    fn name_emoji(&self, mut text: &str) -> String {
        let mut named = String::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let ends = text.char_indices().map(|(at, character)| at + character.len_utf8());
            let length = match ends.map_while(|end| Some((end, self.emoji.get(&text[..end])?))).last() {
                Some((end, Some(name))) => {
                    named.extend([" <emoji> ", name, " </emoji> "]);
                    end
                }
                _ => {
                    named.extend(Some(first).filter(|first| !matches!(*first, '\u{fe0e}' | EMOJI_STYLE)));
                    first.len_utf8()
                }
            };
            text = &text[length..];
        }
        named
    }
}

/// Python's `\s`.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1c}'..='\u{1f}')
}

/// Python's `\w`.
fn is_word(character: char) -> bool {
    character == '_' || (character.is_alphanumeric() && !is_mark(character))
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escape = format!("&{piece}");
        let open = OPEN_ESCAPES.iter().find_map(|name| Some((name, piece.strip_prefix(name)?)));
        match (html_escape::decode_html_entities(&escape), open) {
            (Cow::Borrowed(_), Some((name, rest))) => {
                plain.extend([&html_escape::decode_html_entities(&format!("&{name};")), rest]);
            }
            (decoded, _) => plain.push_str(&decoded),
        }
    }
    plain
}

fn tag_emails(text: &str) -> String {
    let (mut emails, mut searched) = (Vec::new(), 0);
    for (at, _) in text.match_indices('@') {
        let Some(before) = text.get(searched..at) else { continue };
        let start = searched + before.trim_end_matches(|last| is_word(last) || ".+-".contains(last)).len();
        let name = text[at + 1..].trim_start_matches(|next| is_word(next) || next == '-');
        let after = name.trim_start_matches(|next| is_word(next) || ".-".contains(next));
        let has_name = text.len() - name.len() > at + 1;
        if start < at && has_name && name.starts_with('.') && name.len() - after.len() > 1 {
            searched = text.len() - after.len();
            emails.push((&text[start..searched], " <email> ".to_owned()));
        }
    }
    replace_each(text, emails.into_iter())
}

/// Replaces each address wherever it stands, also within an earlier one's tag, as the makers did. Addresses that
/// hold one another would double the text at every step, so those past either limit stay as they are.
fn replace_each<'a>(text: &str, addresses: impl Iterator<Item = (&'a str, String)>) -> String {
    let (mut replaced, longest) = (text.to_owned(), MOST_GROWTH * text.len());
    for (address, tag) in addresses.take(MOST_ADDRESSES) {
        if replaced.len() + replaced.matches(address).count() * tag.len() <= longest {
            replaced = replaced.replace(address, &tag);
        }
    }
    replaced
}

/// Replaces each `sign` and all that follows it up to the next space.
fn replace_signed(mut text: &str, sign: char, replace: impl Fn(&str) -> String) -> String {
    let mut replaced = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once(sign) {
        let (name, rest) = after.split_at(after.find(is_space).unwrap_or(after.len()));
        replaced.push_str(before);
        if name.is_empty() {
            replaced.push(sign)
        } else {
            replaced.push_str(&replace(name))
        }
        text = rest;
    }
    replaced + text
}
