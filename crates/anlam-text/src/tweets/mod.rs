//! Tweets, with their mentions, addresses, hashtags, cashtags and emoji in TurkishBERTweet's tags.

mod bertweet;
mod emoji_names;
mod entities;
mod escapes;
mod runs;
pub(crate) mod words;

pub use bertweet::BertweetPreprocessor;
use entities::{Entity, Part, for_each_part};
use runs::{Run, for_each_run};

use crate::characters::{is_gap, is_invisible};

/// Every tag that [`normalize`] writes. A subword tokenizer should keep each one whole.
pub const TAGS: [&str; 10] = [
    "@user",
    "<email>",
    "<http>",
    "</http>",
    "<hashtag>",
    "</hashtag>",
    "<cashtag>",
    "</cashtag>",
    "<emoji>",
    "</emoji>",
];

/// `tweet` in NFC and with single spaces, its entities in [`TAGS`]. Its own words keep their case.
///
/// ```
/// let tagged = anlam_text::tweets::normalize("@ali'ye: #Seçim'de 🇹🇷");
/// assert_eq!(tagged, "@user 'ye: <hashtag> Seçim </hashtag> 'de <emoji> bayrak_türkiye </emoji>");
/// ```
pub fn normalize(tweet: &str) -> String {
    normalize_with(tweet, |hashtag, out| out.push_str(hashtag))
}

/// As [`normalize`], but `push_hashtag` appends what stands between a hashtag's tags.
pub fn normalize_with(tweet: &str, push_hashtag: impl Fn(&str, &mut String)) -> String {
    let mut out = String::with_capacity(tweet.len() + 96);
    for_each_run(tweet, |run| {
        end_word(&mut out);
        match run {
            Run::Plain(text) | Run::Tag(text) | Run::Tagged(text) => out.push_str(text),
            Run::Marked(text) => for_each_part(&escapes::cleaned(text), |part| match part {
                Part::Text(text) => push_text(text, &mut out),
                Part::Entity(entity, spelling) => push_entity(entity, spelling, &push_hashtag, &mut out),
            }),
        }
    });
    out.truncate(out.trim_end_matches(' ').len());
    out
}

fn end_word(out: &mut String) {
    if !out.is_empty() && !out.ends_with(' ') {
        out.push(' ');
    }
}

fn push_text(text: &str, out: &mut String) {
    for character in text.chars().filter(|&character| !is_invisible(character)) {
        if is_gap(character) { end_word(out) } else { out.push(character) }
    }
}

fn push_entity(entity: Entity, spelling: &str, push_hashtag: impl Fn(&str, &mut String), out: &mut String) {
    end_word(out);
    let (opening, closing) = entity.tags();
    out.push_str(opening);
    if let Some(closing) = closing {
        out.push(' ');
        match entity {
            Entity::Hashtag => push_hashtag(&spelling[1..], out),
            _ => entity.push_content(spelling, out),
        }
        end_word(out);
        out.push_str(closing);
    }
    out.push(' ');
}

#[cfg(test)]
mod tests;
