//! Arranges a report as tables, which each kind of document then only has to spell.

use super::{Comparison, Report, Standing, grouped};
use crate::Listing;

pub(super) const TITLE: &str = "Evaluation report";
pub(super) const LEGEND: &str = "Bold is the best score of its row, and ± is half the width of the 95% \
    bootstrap interval. ≈ after a score says that its gap to the best is within noise; after a change, \
    that the reference lies inside the interval. Coverage is the share of items that a model could answer.";

/// The summary, or one task.
pub(super) struct Section<'a> {
    pub title: String,
    pub tables: Vec<Table<'a>>,
}

/// Scores with a line for each subject and a group of columns for each model.
pub(super) struct Table<'a> {
    /// The heading of the first column, which says what the scores are.
    pub heading: String,
    /// Each model's number within the whole report, and its name.
    pub models: Vec<(usize, &'a str)>,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub label: String,
    /// One for each of the table's models.
    pub scores: Vec<Option<&'a Comparison>>,
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub text: String,
    pub is_bold: bool,
}

impl Cell {
    /// The header and the rows of a listing.
    pub fn of_listing(listing: &Listing) -> Vec<Vec<Self>> {
        let row = |row: Vec<String>| row.into_iter().map(|text| Self { text, is_bold: false }).collect();
        listing.cells().into_iter().map(row).collect()
    }
}

pub(super) fn sections(report: &Report) -> Vec<Section<'_>> {
    let by_model = grouped(&report.scores, |it| it.score.model.clone());
    let models: Vec<&str> = by_model.iter().map(|scores| scores[0].score.model.as_str()).collect();
    let (mut headline, mut sections) = (Vec::new(), Vec::new());
    for task in grouped(&report.scores, |it| it.score.title()) {
        let title = task[0].score.title();
        let by_metric = grouped(task.iter().copied(), |it| it.score.metric.clone());
        headline.extend(by_metric[0].iter().filter(|it| it.score.category.is_none()));
        let tables = if task.iter().all(|it| it.score.category.is_none()) {
            vec![Table::new("all metrics".into(), &task, &models, metric_label)]
        } else {
            let by_category = |mut scores: Vec<_>| {
                scores.sort_by_key(|it: &&Comparison| it.score.category.is_none());
                let label = |it: &Comparison| it.score.category.clone().unwrap_or_else(|| "overall".into());
                Table::new(metric_label(scores[0]), &scores, &models, label)
            };
            by_metric.into_iter().map(by_category).collect()
        };
        sections.push(Section { title, tables });
    }
    if sections.len() > 1 && !headline.is_empty() {
        let label = |it: &Comparison| format!("{}: {}", it.score.title(), metric_label(it));
        let tables = vec![Table::new("main metrics".into(), &headline, &models, label)];
        sections.insert(0, Section { title: "Summary".into(), tables });
    }
    sections
}

fn metric_label(it: &Comparison) -> String {
    format!("{}{}", it.score.metric, if it.score.lower_is_better { " (lower is better)" } else { "" })
}

impl<'a> Table<'a> {
    fn new(
        heading: String,
        scores: &[&'a Comparison],
        models: &[&'a str],
        label: fn(&Comparison) -> String,
    ) -> Self {
        let of_model = |scores: &[&'a Comparison], model: &str| {
            scores.iter().copied().find(|it| it.score.model == model)
        };
        let models =
            models.iter().copied().enumerate().filter(|(_, model)| of_model(scores, model).is_some());
        let models: Vec<_> = models.collect();
        let line = |scores: Vec<&'a Comparison>| Line {
            label: label(scores[0]),
            scores: models.iter().map(|(_, model)| of_model(&scores, model)).collect(),
        };
        let lines =
            grouped(scores.iter().copied(), |it| super::subject(&it.score)).into_iter().map(line).collect();
        Self { heading, models, lines }
    }

    pub fn has_references(&self) -> bool {
        self.lines.iter().any(|line| line.reference().is_some())
    }

    /// The header and the rows, with the columns of the models in `range`.
    pub fn cells(&self, range: std::ops::Range<usize>) -> Vec<Vec<Cell>> {
        let has_references = self.has_references();
        // The line's columns and each model's are three, and the middle one concerns the reference.
        let trio = |[first, middle, last]: [Cell; 3]| {
            [Some(first), has_references.then_some(middle), Some(last)].into_iter().flatten()
        };
        let plain = |text: &str| Cell { text: text.to_owned(), is_bold: false };
        let headings = self.models[range.clone()]
            .iter()
            .flat_map(|&(_, name)| trio([name, "change", "coverage"].map(plain)));
        let mut rows = vec![trio([&self.heading, "reference", "items"].map(plain)).chain(headings).collect()];
        for line in &self.lines {
            let items = line.scores.iter().flatten().next().map(|it| it.score.items.to_string());
            let reference = line.reference().map(|reference| format!("{reference:.3}"));
            let shared = [&line.label, &reference.unwrap_or_default(), &items.unwrap_or_default()]
                .map(|text| plain(text));
            let scores = line.scores[range.clone()]
                .iter()
                .flat_map(|it| trio(it.map(score_cells).unwrap_or_default()));
            rows.push(trio(shared).chain(scores).collect());
        }
        rows
    }
}

impl Line<'_> {
    pub fn reference(&self) -> Option<f64> {
        self.scores.iter().flatten().find_map(|it| it.reference)
    }
}

/// The value, the change against the reference, and the coverage.
fn score_cells(it: &Comparison) -> [Cell; 3] {
    let mark = |is_within_noise: bool| if is_within_noise { " ≈" } else { "" };
    let value = it.score.estimate.value.map_or("n/a".into(), |value| {
        let spread = it.score.estimate.half_width().map(|half| format!(" ±{half:.3}")).unwrap_or_default();
        format!(
            "{value:.*}{spread}{}",
            if value < 100.0 { 3 } else { 0 },
            mark(it.standing == Some(Standing::WithinNoise))
        )
    });
    let change = it.change.zip(it.reference).map(|(change, reference)| {
        let amount = if reference == 0.0 {
            format!("{change:+.3}")
        } else {
            format!("{:+.1}%", 100.0 * change / reference.abs())
        };
        amount + mark(it.change_within_noise == Some(true))
    });
    [
        Cell { text: value, is_bold: it.standing == Some(Standing::Best) },
        Cell { text: change.unwrap_or_default(), is_bold: false },
        Cell { text: format!("{:.1}%", 100.0 * it.score.coverage), is_bold: false },
    ]
}
