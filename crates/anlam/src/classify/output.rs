//! A classifier's answers as columns, and as JSON.

use anlam_classify::{Prediction, Reason};
use anlam_io::table::{Cell, CellKind, NewColumn};
use serde::Serialize;
use serde_json::{Map, Value};

use super::ClassifyOptions;

/// What goes before the names of the new columns, if the table has such names already.
pub const TAKEN_PREFIX: &str = "predicted_";

/// The reasons for a decision, as one cell of a table.
pub fn explanation(reasons: &[Reason]) -> String {
    reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join(" | ")
}

/// All that is said of one text.
pub(super) struct Answer {
    pub prediction: Prediction,
    pub is_sure: bool,
    pub reasons: Option<Vec<Reason>>,
}

/// What the user asked to see.
pub(super) struct Shown<'a> {
    pub labels: &'a [String],
    pub options: &'a ClassifyOptions,
}

#[derive(Serialize, Default)]
struct Object<'a> {
    label: Option<&'a str>,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<Vec<Object<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a [Reason]>,
}

fn rounded(probability: f32) -> f64 {
    (f64::from(probability) * 1e6).round() / 1e6
}

impl Shown<'_> {
    fn top(&self) -> usize {
        self.options.top.map_or(1, |count| self.labels.len().min(count as usize))
    }

    pub fn columns(&self) -> Vec<NewColumn> {
        let mut columns = vec![NewColumn::text("label"), NewColumn::numbers("score")];
        for rank in 2..=self.top() {
            columns.extend([
                NewColumn::text(format!("label_{rank}")),
                NewColumn::numbers(format!("score_{rank}")),
            ]);
        }
        columns.extend(
            self.labels
                .iter()
                .filter(|_| self.options.all)
                .map(|label| NewColumn::numbers(format!("p_{label}"))),
        );
        columns.extend(self.options.explain.then(|| NewColumn::text("explanation")));
        columns
    }

    /// The cells of [`Self::columns`], row after row.
    pub fn cells(&self, answers: &[Answer]) -> Vec<Cell> {
        let number = |probability: f32| Cell::new(CellKind::Number, rounded(probability));
        let mut cells = Vec::with_capacity(2 * answers.len());
        for Answer { prediction, is_sure, reasons } in answers {
            let label = if *is_sure { self.labels[prediction.class].clone().into() } else { Cell::default() };
            cells.extend([label, number(prediction.score())]);
            if self.top() > 1 {
                for &class in &prediction.ranking()[1..self.top()] {
                    cells
                        .extend([self.labels[class].clone().into(), number(prediction.probabilities[class])]);
                }
            }
            cells.extend(prediction.probabilities.iter().filter(|_| self.options.all).copied().map(number));
            cells.extend(reasons.iter().map(|reasons| explanation(reasons).into()));
        }
        cells
    }

    /// A line of JSON for each answer.
    pub fn objects(&self, answers: &[Answer]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for Answer { prediction, is_sure, reasons } in answers {
            let of = |class: usize| Object {
                label: Some(&self.labels[class]),
                score: rounded(prediction.probabilities[class]),
                ..Object::default()
            };
            let all = || {
                self.labels
                    .iter()
                    .cloned()
                    .zip(prediction.probabilities.iter().map(|&probability| rounded(probability).into()))
                    .collect()
            };
            let object = Object {
                label: is_sure.then(|| &self.labels[prediction.class][..]),
                top: self
                    .options
                    .top
                    .map(|_| prediction.ranking().into_iter().take(self.top()).map(of).collect()),
                scores: self.options.all.then(all),
                explanation: reasons.as_deref(),
                ..of(prediction.class)
            };
            serde_json::to_writer(&mut bytes, &object).expect("strings and numbers serialise");
            bytes.push(b'\n');
        }
        bytes
    }
}
