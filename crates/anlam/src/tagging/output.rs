//! Tagged sentences as CoNLL-U, as JSON Lines and as a table's cells.

use std::io::Write;
use std::ops::Range;

use anlam_io::conllu::{self, Id};
use anlam_io::table::Cell;
use anlam_tag::read::ENTITY_ATTRIBUTE;
use anlam_tag::{Sentence, Word, entities};
use serde::Serialize;

use crate::text::{Offsets, write_comments};

/// The columns of [`Row::cells`].
pub(super) const TABLE_COLUMNS: [&str; 5] = ["words", "lemmas", "upos", "feats", "entities"];

/// A row of raw text, with its sentences and where their tokens are.
pub(super) struct Row<'a> {
    pub number: u64,
    pub text: &'a str,
    pub sentences: &'a [Sentence],
    pub spans: &'a [Vec<anlam_text::Token>],
}

fn or_blank(field: &Option<String>) -> &str {
    field.as_deref().filter(|field| !field.is_empty()).unwrap_or("_")
}

fn push_line(fields: [&str; 10], out: &mut Vec<u8>) {
    for (column, field) in fields.into_iter().enumerate() {
        out.extend_from_slice(field.as_bytes());
        out.push(if column == conllu::MISC { b'\n' } else { b'\t' });
    }
}

fn push_json(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, value).expect("memory takes any line");
    out.push(b'\n');
}

impl Row<'_> {
    /// Each annotation of all its words with spaces between, and its entities as `TYPE: name; TYPE: name`.
    pub fn cells(&self) -> [Cell; 5] {
        let spaced = |field: fn(&Word) -> &str| {
            self.sentences.iter().flat_map(Sentence::words).map(field).collect::<Vec<_>>().join(" ")
        };
        let names = self.sentences.iter().zip(self.spans).flat_map(|(sentence, spans)| {
            entities(sentence).into_iter().map(|name| {
                format!(
                    "{}: {}",
                    name.label,
                    &self.text[spans[name.tokens.start].start..spans[name.tokens.end - 1].end]
                )
            })
        });
        [
            spaced(|word| &word.form),
            spaced(|word| or_blank(&word.lemma)),
            spaced(|word| or_blank(&word.upos)),
            spaced(|word| or_blank(&word.feats)),
            names.collect::<Vec<_>>().join("; "),
        ]
        .map(Cell::from)
    }

    pub fn write_conllu(&self, out: &mut Vec<u8>) {
        let mut offsets = Offsets::new(self.text);
        for ((sentence, spans), index) in self.sentences.iter().zip(self.spans).zip(1..) {
            write_comments(self.number, index, self.text, spans, out);
            let mut id = 0;
            for (token, &span) in sentence.tokens.iter().zip(spans) {
                let Range { start, end } = offsets.of(span);
                let entity = token
                    .entity
                    .as_ref()
                    .map(|label| format!("{ENTITY_ATTRIBUTE}={label}|"))
                    .unwrap_or_default();
                let misc = format!(
                    "{entity}{}TokenRange={start}:{end}",
                    if token.touches_next { "SpaceAfter=No|" } else { "" }
                );
                let is_split = token.words.len() > 1;
                if is_split {
                    _ = writeln!(
                        out,
                        "{}-{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{misc}",
                        id + 1,
                        id + token.words.len(),
                        token.form
                    );
                }
                for Word { form, lemma, upos, feats } in &token.words {
                    id += 1;
                    push_line(
                        [
                            &id.to_string(),
                            form,
                            or_blank(lemma),
                            or_blank(upos),
                            "_",
                            or_blank(feats),
                            "_",
                            "_",
                            "_",
                            if is_split { "_" } else { &misc },
                        ],
                        out,
                    );
                }
            }
            out.push(b'\n');
        }
    }

    pub fn write_json(&self, out: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct JsonRow<'a> {
            row: u64,
            text: &'a str,
            sentences: Vec<JsonSentence<'a>>,
        }
        let mut offsets = Offsets::new(self.text);
        let describe = |(sentence, spans): (_, &Vec<anlam_text::Token>)| {
            let places: Vec<_> = spans.iter().map(|&span| offsets.of(span)).collect();
            let quote = |tokens: Range<usize>| {
                self.text[spans[tokens.start].start..spans[tokens.end - 1].end].to_owned()
            };
            JsonSentence::new(sentence, Some(&places), quote)
        };
        push_json(
            &JsonRow {
                row: self.number,
                text: self.text,
                sentences: self.sentences.iter().zip(self.spans).map(describe).collect(),
            },
            out,
        );
    }
}

/// Writes `given` with the columns that were predicted in `sentence`, and all else as it was.
pub(super) fn rewrite(given: &conllu::Sentence, sentence: &Sentence, out: &mut Vec<u8>) {
    given.comments.iter().for_each(|comment| _ = writeln!(out, "{comment}"));
    let (mut words, mut tokens, mut token_end) = (sentence.words(), sentence.tokens.iter(), 0);
    for line in &given.lines {
        let (mut fields, starts_token) = (
            line.fields,
            match line.id {
                Id::Range(_, end) => std::mem::replace(&mut token_end, end) < end,
                Id::Word(id) => id > token_end,
                Id::Empty => false,
            },
        );
        if let Some(word) = matches!(line.id, Id::Word(_)).then(|| words.next()).flatten() {
            for (column, field) in
                [(conllu::LEMMA, &word.lemma), (conllu::UPOS, &word.upos), (conllu::FEATS, &word.feats)]
            {
                fields[column] = if field.is_some() { or_blank(field) } else { fields[column] };
            }
        }
        let misc = starts_token.then(|| tokens.next()?.entity.as_ref()).flatten().map(|label| {
            let others = line.fields[conllu::MISC]
                .split('|')
                .filter(|&entry| entry != "_" && entry.split('=').next() != Some(ENTITY_ATTRIBUTE));
            others.fold(format!("{ENTITY_ATTRIBUTE}={label}"), |misc, entry| format!("{misc}|{entry}"))
        });
        fields[conllu::MISC] = misc.as_deref().unwrap_or(fields[conllu::MISC]);
        push_line(fields, out);
    }
    out.push(b'\n');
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

/// `Range` serialises as `start` and `end`.
#[derive(Serialize)]
struct JsonSentence<'a> {
    #[serde(flatten)]
    place: Option<Range<usize>>,
    tokens: Vec<JsonToken<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entities: Option<Vec<JsonEntity<'a>>>,
}

#[derive(Serialize)]
struct JsonToken<'a> {
    text: &'a str,
    #[serde(flatten)]
    place: Option<Range<usize>>,
    words: &'a [Word],
}

#[derive(Serialize)]
struct JsonEntity<'a> {
    text: String,
    label: &'a str,
    #[serde(flatten)]
    place: Option<Range<usize>>,
    tokens: [usize; 2],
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
