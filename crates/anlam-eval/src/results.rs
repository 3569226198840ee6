//! The result file: a flat list of scores that suits any kind of model and task.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Estimate;

pub(crate) const FORMAT_VERSION: u32 = 1;

/// The scores of one evaluation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    format: u32,
    /// The scores. The first metric of a task is its main one.
    pub scores: Vec<Score>,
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
        Self { format: FORMAT_VERSION, scores }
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
    const EXTENSIONS: [&str; 8] = ["txt", "csv", "tsv", "json", "gz", "zst", "xz", "bz2"];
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
