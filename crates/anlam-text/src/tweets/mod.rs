//! Tweets, with their mentions, addresses, hashtags, cashtags and emoji in TurkishBERTweet's tags.

mod bertweet;
mod emoji_names;
mod entities;
mod escapes;
mod hashtags;
mod runs;
pub(crate) mod words;

pub use bertweet::BertweetPreprocessor;
use entities::{Entity, Part, for_each_part};
pub use hashtags::HashtagSplitter;
use runs::{Run, for_each_run};

use crate::characters::{is_gap, is_invisible};
use crate::preprocessing::is_learned;
use crate::tokens;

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

/// `tweet` unescaped, after `edit` has seen all of it but its cashtags. Stemming and restoring letters leave
/// the other entities alone by themselves, but would take a ticker or an escape for a word.
pub fn edit_words(tweet: &str, edit: impl Fn(&str) -> String) -> String {
    let tweet = escapes::cleaned(tweet);
    let (mut edited, mut words) = (String::new(), String::new());
    for_each_part(&tweet, |part| match part {
        Part::Entity(Entity::Cashtag, cashtag) => {
            edited.extend([&edit(&std::mem::take(&mut words)), cashtag])
        }
        Part::Entity(_, text) | Part::Text(text) => words.push_str(text),
    });
    edited + &edit(&words)
}

/// Whether `tweet` passes on another's: `RT @name: ...`.
pub fn is_retweet(tweet: &str) -> bool {
    let start = tweet.trim_start_matches(|first| is_gap(first) || first == '"');
    start
        .split_at_checked(2)
        .is_some_and(|(mark, rest)| mark.eq_ignore_ascii_case("RT") && rest.trim_start().starts_with('@'))
}

/// How many words, numbers and entities `tweet` has.
pub fn length(tweet: &str) -> usize {
    tokens(&escapes::cleaned(tweet)).filter(|token| is_learned(token.kind)).count()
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
