//! The words of `Preprocessing::Tweet`: those of the normalised tweet, found without writing it.

use super::entities::{Entity, Part, first_entity, for_each_part};
use super::escapes::is_escape;
use super::runs::{Run, for_each_run};
use crate::preprocessing::is_learned;
use crate::{Preprocessing, tokens};

pub(crate) fn for_each_token<'a>(tweet: &'a str, visit: &mut dyn FnMut(&'a str)) {
    for_each_run(tweet, |run| match run {
        Run::Plain(text) => for_each_word(text, visit),
        Run::Tag(text) | Run::Tagged(text) => visit(text),
        Run::Marked(text) => for_each_part(text, |part| match part {
            Part::Text(text) => for_each_word(text, visit),
            Part::Entity(entity, spelling) => match entity.tags() {
                (opening, Some(closing)) => [opening, spelling, closing].into_iter().for_each(&mut *visit),
                (tag, None) => visit(tag),
            },
        }),
    });
}

fn for_each_word<'a>(text: &'a str, visit: &mut dyn FnMut(&'a str)) {
    tokens(text)
        .filter(|token| is_learned(token.kind) && !is_escape(&text[..token.start], &text[token.end..]))
        .for_each(|token| visit(token.text(text)));
}

pub(crate) fn push_word(token: &str, word: &mut String) {
    match first_entity(token).filter(|&(start, end, _)| start == 0 && end == token.len()) {
        Some((.., Entity::Hashtag)) => Preprocessing::Turkish.push_word(&token[1..], word),
        Some((.., entity)) => entity.push_content(token, word),
        None => Preprocessing::Turkish.push_word(token, word),
    }
}
