//! Pairs gold words with predicted ones over the same text, as the CoNLL 2018 shared task defines it.

use std::ops::Range;

use crate::{Sentence, Word};

/// Sentences with the place of each token in their text.
pub(super) struct Placed<'a> {
    pub sentences: &'a [Sentence],
    /// The bytes of each token, through all sentences.
    pub tokens: Vec<Range<usize>>,
}

/// A word, with the bytes of its token.
#[derive(Clone)]
pub(super) struct PlacedWord<'a> {
    pub word: &'a Word,
    pub bytes: Range<usize>,
    is_part: bool,
}

impl<'a> Placed<'a> {
    /// Writes out the text that `sentences` stand for.
    pub fn with_text(sentences: &'a [Sentence]) -> (Self, String) {
        let (mut text, mut tokens) = (String::new(), Vec::new());
        for sentence in sentences {
            if sentence.starts_paragraph {
                text.push('\n');
            }
            for (index, token) in sentence.tokens.iter().enumerate() {
                tokens.push(text.len()..text.len() + token.form.len());
                text.extend([
                    token.form.as_str(),
                    if token.touches_next && index + 1 < sentence.tokens.len() { "" } else { " " },
                ]);
            }
        }
        (Self { sentences, tokens }, text)
    }

    /// The bytes of each sentence's tokens.
    pub fn by_sentence(&self) -> impl Iterator<Item = &[Range<usize>]> {
        let mut rest = &self.tokens[..];
        self.sentences.iter().filter_map(move |sentence| rest.split_off(..sentence.tokens.len()))
    }

    pub fn words(&self) -> Vec<PlacedWord<'a>> {
        let tokens = self.sentences.iter().flat_map(|sentence| &sentence.tokens).zip(&self.tokens);
        tokens
            .flat_map(|(token, bytes)| {
                token.words.iter().map(|word| PlacedWord {
                    word,
                    bytes: bytes.clone(),
                    is_part: token.words.len() > 1,
                })
            })
            .collect()
    }
}

/// For each gold word, the predicted word that stands for it. Whole tokens must cover the same bytes. Where
/// multiword tokens are involved, the longest common sequence of lower-cased forms decides.
pub(super) fn align<'a>(gold: &[PlacedWord], predicted: &[PlacedWord<'a>]) -> Vec<Option<&'a Word>> {
    let (sides, mut next, mut pairs) = ([gold, predicted], [0, 0], vec![None; gold.len()]);
    while let (Some(one), Some(other)) = (gold.get(next[0]), predicted.get(next[1])) {
        if !one.is_part && !other.is_part {
            if one.bytes == other.bytes {
                pairs[next[0]] = Some(other.word);
                next[1] += 1;
            }
            next[usize::from(one.bytes.start > other.bytes.start)] += 1;
            continue;
        }
        let (opener, follower) = if one.is_part { (one, 1) } else { (other, 0) };
        let first = &sides[follower][next[follower]];
        next[follower] += usize::from(!first.is_part && first.bytes.start < opener.bytes.start);
        let (starts, mut end) = (next, opener.bytes.end);
        let is_within = |word: &PlacedWord, end| {
            if word.is_part { word.bytes.start < end } else { word.bytes.end <= end }
        };
        while (0..2).any(|side| sides[side].get(next[side]).is_some_and(|word| is_within(word, end))) {
            let start = |side: usize| sides[side].get(next[side]).map_or(usize::MAX, |word| word.bytes.start);
            let side = usize::from(start(0) > start(1));
            let word = &sides[side][next[side]];
            end = if word.is_part { end.max(word.bytes.end) } else { end };
            next[side] += 1;
        }
        let [ours, theirs] = [0, 1].map(|side| {
            sides[side][starts[side]..next[side]]
                .iter()
                .map(|word| word.word.form.to_lowercase())
                .collect::<Vec<_>>()
        });
        for (one, other) in common_sequence(&ours, &theirs) {
            pairs[starts[0] + one] = Some(predicted[starts[1] + other].word);
        }
    }
    pairs
}

fn common_sequence(a: &[String], b: &[String]) -> Vec<(usize, usize)> {
    let mut lengths = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        lengths[i][j] =
            if a[i] == b[j] { lengths[i + 1][j + 1] + 1 } else { lengths[i + 1][j].max(lengths[i][j + 1]) };
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < a.len() && j < b.len() {
        if a[i] == b[j] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if lengths[i][j] == lengths[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}
