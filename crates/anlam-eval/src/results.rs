//! The result file: a flat list of scores that suits any kind of model and task.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Estimate;

pub(crate) const FORMAT_VERSION: u32 = 1;

/// The scores of one evaluation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    format: u32,
    /// The scores. The first metric of a task is its main one.
    pub scores: Vec<Score>,
    /// What is worth showing beside them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub listings: Vec<Listing>,
}

/// A table about one model on one task, such as its confusion matrix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The model's name.
    pub model: String,
    /// The test set's name.
    pub task: String,
    /// What it shows.
    pub title: String,
    /// The heading of each column.
    pub columns: Vec<String>,
    /// Its rows, of numbers and text.
    pub rows: Vec<Vec<Value>>,
}

impl Listing {
    pub(crate) fn heading(&self) -> String {
        format!("{}: {} ({})", self.model, self.task, self.title)
    }

    /// The header and then the rows, as text.
    pub(crate) fn cells(&self) -> Vec<Vec<String>> {
        let text = |cell: Option<&Value>| match cell {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) if number.is_f64() => {
                format!("{:.4}", number.as_f64().unwrap_or_default())
            }
            None | Some(Value::Null) => "n/a".into(),
            Some(other) => other.to_string(),
        };
        let row = |row: &Vec<Value>| (0..self.columns.len()).map(|column| text(row.get(column))).collect();
        [self.columns.clone()].into_iter().chain(self.rows.iter().map(row)).collect()
    }

    /// Whether a column holds text, and so is set flush left.
    pub(crate) fn is_text(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.get(column).is_some_and(Value::is_string))
    }
}

/// One metric of one model on one task or category.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The model's name.
    pub model: String,
    /// The test set's name.
    pub task: String,
    /// How the run departed from the usual one. Only scores under the same conditions compare.
    #[serde(default)]
    pub conditions: Vec<String>,
    /// The part of the task, or none for all of it.
    pub category: Option<String>,
    /// What was measured, such as `mrr@10`.
    pub metric: String,
    /// Whether the metric counts mistakes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lower_is_better: bool,
    /// The number of items in the test set or category.
    pub items: usize,
    /// The share of those that the model could answer.
    pub coverage: f64,
    /// For a correlation, the chance of one as strong between unrelated values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_value: Option<f64>,
    /// The value and its interval.
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// A score's value in the first draws of a bootstrap.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Resamples {
    /// Names the test set and the seed: two scores with one name saw the same draws.
    pub draws: String,
    /// The value in each draw, where it is defined.
    pub values: Vec<Option<f64>>,
}

impl Results {
    /// Results in this release's format.
    pub fn new(scores: Vec<Score>) -> Self {
        Self { format: FORMAT_VERSION, scores, listings: Vec::new() }
    }
}

impl Score {
    /// The task with its conditions, as a heading.
    pub fn title(&self) -> String {
        match self.conditions.as_slice() {
            [] => self.task.clone(),
            conditions => format!("{} ({})", self.task, conditions.join(", ")),
        }
    }
}

/// A task's or category's name from its file's. Only the extensions of text files go, since a name
/// such as `1. tekil kişi` has dots of its own.
pub fn without_extension(file_name: &str) -> &str {
    const EXTENSIONS: [&str; 13] = [
        "txt", "csv", "tsv", "json", "jsonl", "xlsx", "parquet", "conll", "conllu", "gz", "zst", "xz", "bz2",
    ];
    match file_name.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) => {
            without_extension(stem)
        }
        _ => file_name,
    }
}

/// Tells equal names apart: the second `verb` becomes `verb 2`.
pub fn number_repeats<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let mut taken = HashSet::new();
    for name in names {
        let first = name.clone();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            *name = format!("{first} {number}");
        }
    }
}
