//! The one interface of every method.

use std::fmt;

use anlam_kernels::math::best;
use anlam_vectors::Card;
use serde::Serialize;

use crate::Result;
use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::linear::Linear;
use crate::neighbors::Neighbors;

/// The most words that explain a decision.
const REASONS: usize = 8;

pub(crate) enum Model {
    Linear(Box<Linear>),
    Neighbors(Box<Neighbors>),
    Bilstm(Box<Bilstm>),
}

/// A trained classifier.
pub struct Classifier {
    /// What the model says about itself.
    pub card: Card,
    pub(crate) labels: Vec<String>,
    /// Each label's share of the training texts, which answers for a text that says nothing.
    pub(crate) shares: Vec<f32>,
    pub(crate) calibration: Calibration,
    pub(crate) model: Model,
}

/// What a classifier says of one text.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The place of its label.
    pub class: usize,
    /// The probability of each label. The chosen one's is the highest.
    pub probabilities: Vec<f32>,
}

impl Prediction {
    /// The probability of its label.
    pub fn score(&self) -> f32 {
        self.probabilities[self.class]
    }

    /// Every class, the likeliest first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut classes: Vec<_> = (0..self.probabilities.len()).collect();
        classes.sort_by(|&a, &b| self.probabilities[b].total_cmp(&self.probabilities[a]));
        classes
    }
}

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
    /// The names of its classes.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// A decision about each text. It does not depend on the other texts.
    pub fn predict(&self, texts: &[&str]) -> Result<Vec<Prediction>> {
        let scores = match &self.model {
            Model::Linear(model) => model.scores(texts),
            Model::Neighbors(model) => model.scores(texts)?,
            Model::Bilstm(model) => model.scores(texts)?,
        };
        let decide = |scores: Option<Vec<f32>>| {
            let by_shares = || (best(&self.shares), self.shares.clone());
            let (class, probabilities) =
                scores.map_or_else(by_shares, |scores| self.calibration.apply(&scores));
            Prediction { class, probabilities }
        };
        Ok(scores.into_iter().map(decide).collect())
    }

    /// The words of `text` that speak most for `class`, or the training texts that voted.
    pub fn explain(&self, text: &str, class: usize) -> Result<Vec<Reason>> {
        let words = match &self.model {
            Model::Neighbors(model) => return model.voters(text, &self.labels),
            Model::Linear(model) => model.word_scores(text),
            Model::Bilstm(model) => model.word_scores(text)?,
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

    /// Lets a `neighbors` model take a vote of another size, without training it again.
    pub(crate) fn set_voters(&mut self, count: Option<usize>) {
        if let Model::Neighbors(model) = &mut self.model {
            self.calibration = Calibration::fit(&model.set_voters(count), self.labels.len());
        }
    }
}
