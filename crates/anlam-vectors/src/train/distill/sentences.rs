//! Cuts text into the sentences that a teacher reads.

use std::ops::Range;

use anlam_text::{Preprocessing, for_each_sentence, is_damaged};

/// A longer sentence is cut, since the mean of more words says little about any of them.
const MOST_WORDS: usize = 64;

/// Sentences, one a line, with an empty line after each of the text's own lines.
#[derive(Default)]
pub struct Sentences {
    pub text: String,
    pub damaged: u64,
}

impl Sentences {
    pub fn new<'a>(records: impl Iterator<Item = &'a str>, preprocessing: Preprocessing) -> Self {
        let mut sentences = Self::default();
        for line in records.flat_map(str::lines) {
            let before = sentences.text.len();
            if preprocessing == Preprocessing::Whitespace {
                sentences.add(line, preprocessing);
            } else {
                for_each_sentence(line, |tokens| {
                    sentences.add(&line[tokens[0].start..tokens[tokens.len() - 1].end], preprocessing);
                });
            }
            if sentences.text.len() > before {
                sentences.text.push('\n');
            }
        }
        sentences
    }

    fn add(&mut self, sentence: &str, preprocessing: Preprocessing) {
        let words = word_spans(sentence, preprocessing);
        let parts = words.len().div_ceil(MOST_WORDS);
        let start = |part: usize| match part {
            0 => 0,
            _ if part == parts => sentence.len(),
            _ => words[part * words.len() / parts].start,
        };
        for part in (0..parts).map(|part| sentence[start(part)..start(part + 1)].trim_ascii()) {
            if is_damaged(part) {
                self.damaged += 1;
            } else {
                self.text.extend([part, "\n"]);
            }
        }
    }
}

/// Where the words that a model learns lie in `sentence`.
pub fn word_spans(sentence: &str, preprocessing: Preprocessing) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    preprocessing.for_each_token(sentence, |token| {
        let start = token.as_ptr().addr() - sentence.as_ptr().addr();
        spans.push(start..start + token.len());
    });
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_keep_their_case_and_marks_and_wordless_or_damaged_ones_go() {
        let records = ["Ali geldi. Ki\u{FFFD}tap yok. Gitti mi?", "", "...", "bir\r\niki"];
        let sentences = Sentences::new(records.into_iter(), Preprocessing::Turkish);
        assert_eq!((&*sentences.text, sentences.damaged), ("Ali geldi.\nGitti mi?\n\nbir\n\niki\n\n", 1));
    }

    #[test]
    fn a_long_sentence_is_cut_evenly_and_loses_no_word() {
        let sentences = Sentences::new([&*"ev ".repeat(130)].into_iter(), Preprocessing::Whitespace);
        let lengths: Vec<_> = sentences.text.lines().map(|line| line.split_whitespace().count()).collect();
        assert_eq!(lengths, [43, 43, 44, 0]);
    }
}
