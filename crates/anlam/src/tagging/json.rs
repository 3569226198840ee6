//! Tagged sentences as JSON. A place counts characters, is written as `start` and `end`, and is unknown in CoNLL-U.

use std::ops::Range;

use anlam_io::conllu;
use anlam_tag::{Sentence, Word, entities};
use serde::Serialize;

use super::Row;
use crate::text::Offsets;

/// A sentence as `tag --json` writes it.
#[derive(Serialize)]
pub struct JsonSentence<'a> {
    /// Where it is in its text.
    #[serde(flatten)]
    pub place: Option<Range<usize>>,
    /// Its tokens.
    pub tokens: Vec<JsonToken<'a>>,
    /// Its entities, if they were looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entities: Option<Vec<JsonEntity<'a>>>,
}

/// A token of a [`JsonSentence`].
#[derive(Serialize)]
pub struct JsonToken<'a> {
    /// Its spelling.
    pub text: &'a str,
    /// Where it is in its text.
    #[serde(flatten)]
    pub place: Option<Range<usize>>,
    /// One word, or several.
    pub words: &'a [Word],
}

/// An entity of a [`JsonSentence`].
#[derive(Serialize)]
pub struct JsonEntity<'a> {
    /// Its spelling.
    pub text: String,
    /// Its type.
    pub label: &'a str,
    /// Where it is in its text.
    #[serde(flatten)]
    pub place: Option<Range<usize>>,
    /// Its first token, and the one after its last.
    pub tokens: [usize; 2],
}

impl<'a> JsonSentence<'a> {
    fn new(
        sentence: &'a Sentence,
        places: Option<&[Range<usize>]>,
        quote: impl Fn(Range<usize>) -> String,
    ) -> Self {
        let place = |tokens: Range<usize>| {
            places.map(|places| places[tokens.start].start..places[tokens.end - 1].end)
        };
        let token = |(index, token): (usize, &'a anlam_tag::Token)| JsonToken {
            text: &token.form,
            place: place(index..index + 1),
            words: &token.words,
        };
        let entity = |anlam_tag::Entity { label, tokens }| JsonEntity {
            text: quote(tokens.clone()),
            label,
            place: place(tokens.clone()),
            tokens: [tokens.start, tokens.end],
        };
        let has_entities = sentence.tokens.iter().any(|token| token.entity.is_some());
        Self {
            place: place(0..sentence.tokens.len()),
            tokens: sentence.tokens.iter().enumerate().map(token).collect(),
            entities: has_entities.then(|| entities(sentence).into_iter().map(entity).collect()),
        }
    }
}

fn push_json(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, value).expect("memory takes any line");
    out.push(b'\n');
}

impl Row<'_> {
    /// Its sentences, with every place.
    pub fn sentences(&self) -> Vec<JsonSentence<'_>> {
        let mut offsets = Offsets::new(self.text);
        let describe = |(sentence, spans): (_, &Vec<anlam_text::Token>)| {
            let places: Vec<_> = spans.iter().map(|&span| offsets.of(span)).collect();
            JsonSentence::new(sentence, Some(&places), |tokens| self.quote(spans, tokens).to_owned())
        };
        self.sentences.iter().zip(self.spans).map(describe).collect()
    }

    pub(super) fn write_json(&self, out: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct JsonRow<'a> {
            row: u64,
            text: &'a str,
            sentences: Vec<JsonSentence<'a>>,
        }
        push_json(&JsonRow { row: self.number, text: self.text, sentences: self.sentences() }, out);
    }
}

pub(super) fn write_given_json(given: &conllu::Sentence, sentence: &Sentence, out: &mut Vec<u8>) {
    #[derive(Serialize)]
    struct Given<'a> {
        comments: &'a [&'a str],
        #[serde(flatten)]
        sentence: JsonSentence<'a>,
    }
    let quote = |tokens: Range<usize>| {
        sentence.tokens[tokens].iter().map(|token| token.form.as_str()).collect::<Vec<_>>().join(" ")
    };
    push_json(&Given { comments: &given.comments, sentence: JsonSentence::new(sentence, None, quote) }, out);
}
