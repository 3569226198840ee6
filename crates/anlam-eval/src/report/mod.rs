//! Saved results side by side, as documents.

mod chart;
mod csv;
mod html;
mod latex;
mod markdown;
mod noise;
mod reference;
mod saved;
mod tables;

use std::path::{Path, PathBuf};

use anlam_io::{Result, Run};
use serde::Serialize;

use crate::{Listing, Score};
pub use csv::inert;

/// A kind of document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    /// Pipe tables
    #[value(alias = "md")]
    Markdown,
    /// A whole document for pdflatex
    #[value(alias = "tex")]
    Latex,
    /// One row for each score
    Csv,
    /// One page with charts, which needs no other file
    #[value(alias = "htm")]
    Html,
}

/// A score, and how it stands against the other models and the reference.
#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    /// The score.
    #[serde(flatten)]
    pub score: Score,
    /// Its place among the models, if it has rivals.
    pub standing: Option<Standing>,
    /// The score to compare it with.
    pub reference: Option<f64>,
    /// The score minus the reference.
    pub change: Option<f64>,
    /// Whether the reference lies inside the score's interval.
    pub change_within_noise: Option<bool>,
}

/// A score's place among those of other models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// No model does better.
    Best,
    /// Behind the best by no more than chance would give.
    WithinNoise,
    /// Behind the best, and not known to be within noise.
    Behind,
}

/// The scores of any number of models.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// Every score, in the order of the result files.
    pub scores: Vec<Comparison>,
    /// What the files show beside their scores.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listings: Vec<Listing>,
}

impl Report {
    /// Compares the scores in result files with each other and with those in reference files.
    pub fn read(
        results: &[PathBuf],
        references: &[PathBuf],
        encoding: Option<&str>,
        run: &Run,
    ) -> Result<Self> {
        let (scores, listings) = saved::read(results)?;
        let mut report = Self { listings, ..Self::new(scores) };
        for path in references {
            reference::apply(path, encoding, &mut report, run)?;
        }
        reference::add_overall_means(&mut report);
        Ok(report)
    }

    fn new(scores: Vec<Score>) -> Self {
        let standings: Vec<_> = noise::standings(&scores);
        let compare = |(mut score, standing): (Score, _)| {
            score.estimate.resamples = None;
            Comparison { score, standing, reference: None, change: None, change_within_noise: None }
        };
        Self { scores: scores.into_iter().zip(standings).map(compare).collect(), listings: Vec::new() }
    }

    /// The report as a document.
    pub fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Markdown => markdown::render(&tables::sections(self), &self.listings),
            ReportFormat::Latex => latex::render(&tables::sections(self), &self.listings),
            ReportFormat::Html => html::render(&tables::sections(self), &self.listings),
            ReportFormat::Csv => csv::render(self),
        }
    }
}

impl ReportFormat {
    /// The format that `path`'s extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

impl Comparison {
    fn set_reference(&mut self, reference: f64) {
        let estimate = &self.score.estimate;
        self.reference = Some(reference);
        self.change = estimate.value.map(|value| value - reference);
        self.change_within_noise = estimate.interval.map(|[low, high]| low <= reference && reference <= high);
    }
}

/// `items` by key, in the order in which the keys first appear.
fn grouped<T, K: std::hash::Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (std::collections::HashMap::new(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

/// What a score measures. Scores that agree in this can be compared.
fn subject(score: &Score) -> (String, Option<String>, String) {
    (score.title(), score.category.clone(), score.metric.clone())
}

/// A metric's name without its cut-off or case: `mrr` for `MRR@10`.
pub fn metric_family(metric: &str) -> String {
    metric.split('@').next().unwrap_or_default().to_lowercase()
}
