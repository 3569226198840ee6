//! Annotated files: CoNLL-U, a token and its BIO label on each line or in a table, or sentences with `[TYPE bracketed names ]`.

mod label_map;
mod labelled;
mod table;

use std::path::Path;

use anlam_io::conllu::{self, Id};
use anlam_io::input::{name_of, read_rows, read_text, split_rows};
use anlam_io::table::TableKind;

use crate::sentence::sorted_features;
use crate::{Result, Sentence, Token, Word};
pub use label_map::LabelMap;

/// The attribute of CoNLL-U's last column that holds a token's entity label.
pub const ENTITY_ATTRIBUTE: &str = "NER";

/// The sentences of a file in any of the formats.
pub fn read(path: &Path, encoding: Option<&str>, labels: &mut LabelMap) -> Result<Vec<Sentence>> {
    let mut sentences = if TableKind::of_path(path).is_some_and(|kind| !kind.is_text()) {
        table::parse(&read_rows(path, encoding)?, path)?
    } else {
        // Files that were joined keep their byte-order marks.
        parse(&read_text(path, encoding)?.replace("\n\u{feff}", "\n"), name_of(path))?
    };
    if sentences.is_empty() {
        return Err(anlam_io::Error::content(name_of(path), "this file holds no sentences").into());
    }
    if sentences.iter().flat_map(|sentence| &sentence.tokens).any(|token| token.entity.is_some()) {
        labels.apply(path, &mut sentences);
    }
    Ok(sentences)
}

fn parse(text: &str, path: &Path) -> anlam_io::Result<Vec<Sentence>> {
    if conllu::recognises(path, text.as_bytes()) {
        Ok(from_conllu(&conllu::parse(text, path, 1)?))
    } else if table::needs_its_header(text, path) {
        table::parse(&split_rows(text, path)?, path)
    } else {
        labelled::parse(text, path)
    }
}

/// Parsed CoNLL-U as sentences. A column that is `_` throughout counts as not annotated.
pub fn from_conllu(parsed: &[conllu::Sentence]) -> Vec<Sentence> {
    let words =
        || parsed.iter().flat_map(|sentence| &sentence.lines).filter(|line| matches!(line.id, Id::Word(_)));
    let [has_lemmas, has_feats] =
        [conllu::LEMMA, conllu::FEATS].map(|column| words().any(|line| line.fields[column] != "_"));
    let convert = |sentence: &conllu::Sentence| {
        let (mut tokens, mut token_end) = (Vec::<Token>::new(), 0);
        for line in &sentence.lines {
            let (field, start) = (
                |column: usize| line.fields[column],
                match line.id {
                    Id::Range(_, end) => Some(end),
                    Id::Word(id) => (id > token_end).then_some(id),
                    Id::Empty => continue,
                },
            );
            if let Some(end) = start {
                token_end = end;
                tokens.push(Token {
                    form: field(conllu::FORM).to_owned(),
                    touches_next: line.attribute("SpaceAfter") == Some("No"),
                    ..Token::default()
                });
            }
            let Some(token) = tokens.last_mut() else { continue };
            token.entity = token
                .entity
                .take()
                .or_else(|| line.attribute(ENTITY_ATTRIBUTE).and_then(labelled::bio_label));
            token.words.extend(matches!(line.id, Id::Word(_)).then(|| Word {
                form: field(conllu::FORM).to_owned(),
                lemma: has_lemmas.then(|| field(conllu::LEMMA).to_owned()),
                upos: Some(field(conllu::UPOS)).filter(|&upos| upos != "_").map(str::to_owned),
                feats: has_feats.then(|| sorted_features(field(conllu::FEATS))),
            }));
        }
        let starts_paragraph = sentence
            .comments
            .iter()
            .any(|comment| comment.starts_with("# newpar") || comment.starts_with("# newdoc"));
        Sentence { tokens, starts_paragraph }
    };
    parsed.iter().map(convert).collect()
}
