//! Tagged sentences as CoNLL-U and as a table's cells.

use std::io::Write;
use std::ops::Range;

use anlam_io::conllu::{self, Id};
use anlam_io::table::Cell;
use anlam_tag::read::ENTITY_ATTRIBUTE;
use anlam_tag::{Sentence, Word, entities};

use crate::text::{Offsets, write_comments};

/// The columns of [`Row::cells`].
pub(super) const TABLE_COLUMNS: [&str; 5] = ["words", "lemmas", "upos", "feats", "entities"];

/// A row of raw text, with its sentences and where their tokens are.
pub struct Row<'a> {
    pub(super) number: u64,
    pub(super) text: &'a str,
    pub(super) sentences: &'a [Sentence],
    pub(super) spans: &'a [Vec<anlam_text::Token>],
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

impl Row<'_> {
    /// The text from the first to the last of some `tokens` of the sentence with these `spans`.
    pub(super) fn quote(&self, spans: &[anlam_text::Token], tokens: Range<usize>) -> &str {
        &self.text[spans[tokens.start].start..spans[tokens.end - 1].end]
    }

    /// Each annotation of all its words with spaces between, and its entities as `TYPE: name; TYPE: name`.
    pub(super) fn cells(&self) -> [Cell; 5] {
        let spaced = |field: fn(&Word) -> &str| {
            self.sentences.iter().flat_map(Sentence::words).map(field).collect::<Vec<_>>().join(" ")
        };
        let names = self.sentences.iter().zip(self.spans).flat_map(|(sentence, spans)| {
            entities(sentence)
                .into_iter()
                .map(|name| format!("{}: {}", name.label, self.quote(spans, name.tokens)))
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

    pub(super) fn write_conllu(&self, out: &mut Vec<u8>) {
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
