//! CoNLL-U, parsed without a copy so that it can be written back as it came.

use std::path::Path;

use crate::{Error, Result};

/// The column of a word's spelling, from 0.
pub const FORM: usize = 1;
/// The column of its lemma.
pub const LEMMA: usize = 2;
/// The column of its universal part of speech.
pub const UPOS: usize = 3;
/// The column of its features.
pub const FEATS: usize = 5;
/// The column of everything else.
pub const MISC: usize = 9;

/// What a line stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Id {
    /// A word, numbered from 1.
    Word(u32),
    /// A token made of the words from the first number to the second.
    Range(u32, u32),
    /// An empty node, such as `8.1`.
    Empty,
}

/// A line that is not a comment.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// What it stands for.
    pub id: Id,
    /// Its columns.
    pub fields: [&'a str; 10],
}

impl<'a> Line<'a> {
    /// The value of an attribute in the last column.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.fields[MISC].split('|').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }
}

/// A sentence. One that has only comments has no lines.
#[derive(Debug, Clone, Default)]
pub struct Sentence<'a> {
    /// Its comments, each with its `#`.
    pub comments: Vec<&'a str>,
    /// Its other lines.
    pub lines: Vec<Line<'a>>,
}

/// Whether a file is CoNLL-U, by its name or by how it starts.
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let is_comment = |line: &[u8]| {
        [&b"# sent_id"[..], b"# text =", b"# newdoc", b"# global.columns"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_word = |line: &[u8]| {
        (line.starts_with(b"1\t") || line.starts_with(b"1-"))
            && line.iter().filter(|&&byte| byte == b'\t').count() >= 7
    };
    let first = lines.find(|line| is_comment(line) || !line.starts_with(b"#"));
    crate::input::extension(path) == "conllu" || first.is_some_and(|line| is_comment(line) || is_word(line))
}

/// The sentences of `text`, which starts on line `first_line` of the file at `path`.
pub fn parse<'a>(text: &'a str, path: &Path, first_line: u64) -> Result<Vec<Sentence<'a>>> {
    let (mut sentences, mut sentence) = (Vec::new(), Sentence::default());
    let (mut words, mut token_end) = (0, 0);
    for (line, number) in text.lines().chain([""]).zip(first_line..) {
        let fault = |problem: String| Err(Error::line(path, number, problem));
        // A spreadsheet pads every line to the width of the widest.
        let line = line.trim_end_matches(['\t', ' ', '\r']);
        if line.is_empty() {
            if token_end > words {
                return fault(format!(
                    "the sentence ends before word {token_end}, which a multiword token names"
                ));
            }
            if !sentence.lines.is_empty() || !sentence.comments.is_empty() {
                sentences.push(std::mem::take(&mut sentence));
            }
            (words, token_end) = (0, 0);
        } else if line.starts_with('#') && sentence.lines.is_empty() {
            sentence.comments.push(line);
        } else if line.starts_with('#') {
            return fault("a comment stands inside a sentence; a blank line may be missing before it".into());
        } else {
            let line = match parse_line(line) {
                Ok(line) => line,
                Err(problem) => return fault(problem),
            };
            match line.id {
                Id::Word(id) if id == words + 1 => words = id,
                Id::Range(start, end) if start == words + 1 && start > token_end && end > start => {
                    token_end = end
                }
                Id::Empty => {}
                _ => {
                    return fault(format!(
                        "the id is {}, but word {} comes next; a word or a blank line may be missing",
                        line.fields[0],
                        words + 1
                    ));
                }
            }
            sentence.lines.push(line);
        }
    }
    Ok(sentences)
}

fn parse_line(line: &str) -> Result<Line<'_>, String> {
    let fields: Vec<_> = line.split('\t').collect();
    let count = fields.len();
    let fields: [&str; 10] = fields
        .try_into()
        .map_err(|_| format!("CoNLL-U has 10 columns with tabs between them, and this line has {count}"))?;
    if let Some(column) = fields.iter().position(|field| field.is_empty()) {
        return Err(format!("column {} is empty; write _ for no value", column + 1));
    }
    let numbers = |separator| {
        fields[0].split_once(separator).and_then(|(a, b)| a.parse::<u32>().ok().zip(b.parse().ok()))
    };
    let id = fields[0]
        .parse()
        .ok()
        .map(Id::Word)
        .or(numbers('-').map(|(start, end)| Id::Range(start, end)))
        .or(numbers('.').map(|_| Id::Empty));
    Ok(Line { id: id.ok_or_else(|| format!("'{:.20}' is not a word's id", fields[0]))?, fields })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(ids: &str) -> String {
        let line = |id| {
            if ["", "#"].contains(&id) { format!("{id}\n") } else { format!("{id}\tev{}\n", "\t_".repeat(8)) }
        };
        ids.split(' ').map(line).collect()
    }

    #[test]
    fn ranges_and_empty_nodes_are_told_from_words() {
        let text = lines("# 1-2 1 2 2.1 3   1");
        let sentences = parse(&text, Path::new("f"), 1).unwrap();
        let ids: Vec<_> = sentences[0].lines.iter().map(|line| line.id).collect();
        assert_eq!(
            (sentences.len(), ids),
            (2, vec![Id::Range(1, 2), Id::Word(1), Id::Word(2), Id::Empty, Id::Word(3)])
        );
    }

    #[test]
    fn every_fault_names_its_line() {
        for text in ["1 2 1", "1 2 4", "1 2 #", "1-3 1 ", "1 2 x", "1 2 3-3"]
            .map(lines)
            .into_iter()
            .chain([lines("1 2") + "3\tev\n"])
        {
            assert!(parse(&text, Path::new("f"), 11).unwrap_err().to_string().contains("line 13:"), "{text}");
        }
    }
}
