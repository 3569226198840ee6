//! Tokens and their entity labels as a spreadsheet or a data frame holds them, in the columns that a header names.

use std::path::Path;

use anlam_io::input::{Row, WORD_HEADINGS, find_header, split_rows};
use anlam_io::{Error, Result};

use super::labelled::bio_label;
use crate::{Sentence, Token};

const LABEL_HEADINGS: &[&str] =
    &["ner", "nertag", "nertags", "entity", "varlik", "bio", "label", "labels", "etiket", "tag", "tags"];
const SENTENCE_HEADINGS: &[&str] =
    &["sentenceid", "sentid", "sentenceno", "cumleno", "cumleid", "sentence", "cumle"];
/// The lines that may hold titles, the header and a row under it.
const HEAD_LINES: usize = 25;

struct Columns {
    word: usize,
    label: usize,
    sentence: Option<usize>,
}

fn columns(header: &Row) -> Option<Columns> {
    let (word, label) = (header.column_named(WORD_HEADINGS)?, header.column_named(LABEL_HEADINGS)?);
    Some(Columns { word, label, sentence: header.column_named(SENTENCE_HEADINGS) })
}

/// Whether a header says anything else than that the token comes first and the label last. Files of that usual form
/// are often written without quoting, so they are better not read as tables.
pub(super) fn needs_its_header(text: &str, path: &Path) -> bool {
    let head: String = text.split_inclusive('\n').take(HEAD_LINES).collect();
    let rows = split_rows(&head, path).unwrap_or_default();
    find_header(&rows, columns).is_some_and(|(at, Columns { word, label, sentence })| {
        word > 0 || label + 1 < rows[at].fields.len() || sentence.is_some()
    })
}

/// A sentence ends at a blank row, and where the column of sentences gets another value.
pub(super) fn parse(rows: &[Row], path: &Path) -> Result<Vec<Sentence>> {
    let (body, columns) = match find_header(rows, columns) {
        Some((at, columns)) => (&rows[at + 1..], columns),
        None => (rows, Columns { word: 0, label: 1, sentence: None }),
    };
    let (mut sentences, mut next_line, mut sentence) = (Vec::<Sentence>::new(), None, None);
    for Row { line, fields } in body {
        let filled = |column: usize| fields.get(column).filter(|cell| !cell.is_empty());
        let form = filled(columns.word).filter(|form| !form.contains('\n'));
        let Some((form, label)) = form.zip(filled(columns.label).and_then(|label| bio_label(label))) else {
            let problem = "a row must hold a token and a label such as B-PER, I-PER or O, under a header such as `word` and `label`";
            return Err(Error::line(path, *line, problem));
        };
        let own_sentence = columns.sentence.and_then(filled).or(sentence);
        let token = Token { entity: Some(label), ..Token::new(form) };
        match sentences.last_mut() {
            Some(last) if next_line == Some(*line) && own_sentence == sentence => last.tokens.push(token),
            _ => sentences.push(Sentence { tokens: vec![token], ..Sentence::default() }),
        }
        (next_line, sentence) = (Some(line + 1), own_sentence);
    }
    Ok(sentences)
}
