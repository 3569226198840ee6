//! Annotated files: CoNLL-U, a token and its BIO label on each line, or sentences with `[TYPE bracketed names ]`.

mod labelled;

use std::collections::HashMap;
use std::path::Path;

use anlam_io::conllu::{self, Id};
use anlam_io::input::{read_rows, read_text};

use crate::entities::OUTSIDE;
use crate::sentence::sorted_features;
use crate::{Result, Sentence, Token, Word};

/// The attribute of CoNLL-U's last column that holds a token's entity label.
pub const ENTITY_ATTRIBUTE: &str = "NER";

/// New names for types of entity. One that becomes `O` is dropped.
#[derive(Debug, Clone, Default)]
pub struct LabelMap(HashMap<String, String>);

impl LabelMap {
    /// Reads a table whose rows are an old type and its new name.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let rows = read_rows(path, encoding)?;
        let start = rows.iter().position(|row| row.fields.len() > 1).unwrap_or(0);
        let pair = |row: &anlam_io::input::Row| match &row.fields[..] {
            [old, new] => {
                Ok((labelled::type_name(old), if new == "o" { OUTSIDE.to_owned() } else { new.clone() }))
            }
            _ => Err(anlam_io::Error::line(
                path,
                row.line,
                "a label map has two columns: a type, and its new name or O",
            )),
        };
        Ok(Self(rows[start..].iter().map(pair).collect::<Result<_, _>>()?))
    }

    fn apply(&self, sentence: &mut Sentence) {
        let mut labels = vec![OUTSIDE.to_owned(); sentence.tokens.len()];
        for entity in crate::entities(sentence) {
            let kind = self.0.get(&labelled::type_name(entity.label)).map_or(entity.label, String::as_str);
            for place in entity.tokens.clone().filter(|_| kind != OUTSIDE) {
                labels[place] = format!("{}-{kind}", if place == entity.tokens.start { 'B' } else { 'I' });
            }
        }
        sentence.tokens.iter_mut().zip(labels).for_each(|(token, label)| token.entity = Some(label));
    }
}

/// The sentences of a file in any of the three formats.
pub fn read(path: &Path, encoding: Option<&str>, labels: &LabelMap) -> Result<Vec<Sentence>> {
    let text = read_text(path, encoding)?;
    let mut sentences = if conllu::recognises(path, text.as_bytes()) {
        from_conllu(&conllu::parse(&text, path, 1)?)
    } else {
        labelled::parse(&text, path)?
    };
    if sentences.is_empty() {
        return Err(anlam_io::Error::content(path, "this file holds no sentences").into());
    }
    if sentences.iter().flat_map(|sentence| &sentence.tokens).any(|token| token.entity.is_some()) {
        sentences.iter_mut().for_each(|sentence| labels.apply(sentence));
    }
    Ok(sentences)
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
