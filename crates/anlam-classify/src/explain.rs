//! The words, or the training texts, behind a decision.

use std::fmt;

use anlam_text::tokens;
use serde::Serialize;

use crate::classifier::Model;
use crate::{Classifier, Result};

/// The most words that explain a decision.
const REASONS: usize = 8;
/// A word is left out of a stretch of this many tokens, not of its whole text, which keeps the work linear.
const STRETCH: usize = 48;

/// Something that spoke for a decision.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Reason {
    /// A word of the text, and how far it raises the label's score above the others'.
    Word { word: String, weight: f32 },
    /// A training text that voted: its row, its label, its cosine and how it starts.
    Document { row: u64, label: String, score: f32, text: String },
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word { word, weight } => write!(out, "{word} ({weight:.2})"),
            Self::Document { row, label, score, text } => {
                write!(out, "row {row} ({label}, {score:.2}): {text}")
            }
        }
    }
}

impl Classifier {
    /// The words of `text` that speak most for `class`, or the training texts that voted.
    pub fn explain(&self, text: &str, class: usize) -> Result<Vec<Reason>> {
        let text = &*self.card.preprocessing.prepare(text);
        let words = match &self.model {
            Model::Neighbors(model) => return model.voters(text, &self.labels),
            Model::Linear(model) => model.word_scores(text),
            Model::Bilstm(model) => model.word_scores(text)?,
            _ => self.losses_without_each_word(text)?,
        };
        let lead = |scores: &[f32]| {
            scores[class] - (scores.iter().sum::<f32>() - scores[class]) / (scores.len() - 1) as f32
        };
        let mut words: Vec<_> = words
            .into_iter()
            .map(|(word, scores)| (word, lead(&scores)))
            .filter(|word| word.1 > 0.0)
            .collect();
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(words
            .into_iter()
            .take(REASONS)
            .map(|(word, weight)| Reason::Word { word: word.to_owned(), weight })
            .collect())
    }

    /// For each different word of `text`, how much lower each class scores without it.
    fn losses_without_each_word<'a>(&self, text: &'a str) -> Result<Vec<(&'a str, Vec<f32>)>> {
        let mut losses = Vec::<(&str, Vec<f32>)>::new();
        for stretch in tokens(text).collect::<Vec<_>>().chunks(STRETCH) {
            let (start, end) = (stretch[0].start, stretch[stretch.len() - 1].end);
            let without: Vec<_> = stretch
                .iter()
                .map(|token| [&text[start..token.start], &text[token.end..end]].concat())
                .collect();
            let all: Vec<_> = without.iter().map(String::as_str).chain([&text[start..end]]).collect();
            let mut scores = self.model.scores(&all)?;
            let Some(whole) = scores.pop().flatten() else { continue };
            for (token, without) in stretch.iter().zip(scores) {
                let without = without.unwrap_or_else(|| vec![0.0; whole.len()]);
                losses.push((
                    token.text(text),
                    whole.iter().zip(without).map(|(with, without)| with - without).collect(),
                ));
            }
        }
        losses.sort_by_key(|loss| loss.0);
        losses.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1.iter_mut().zip(&later.1).filter(|_| is_same).for_each(|(sum, loss)| *sum += loss);
            is_same
        });
        Ok(losses)
    }
}
