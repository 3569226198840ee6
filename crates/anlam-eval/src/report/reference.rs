//! Reads published scores and finds the results that they belong to.

use std::collections::HashMap;
use std::path::Path;

use anlam_io::input::{Row, parse_number, read_rows};
use anlam_io::{Error, Result, Run};
use anlam_text::{fold_to_ascii, lower};

use super::{Comparison, Report, grouped, metric_family};
use crate::{Score, without_extension};

const WHOLE_TASK: [&str; 8] = ["", "overall", "total", "all", "average", "genel", "toplam", "ortalama"];
const MAIN_METRIC: [&str; 6] = ["", "value", "score", "deger", "puan", "skor"];

/// One number of a reference file, with its names as [`key`]s.
struct Entry {
    line: u64,
    /// A task, a category, both, or neither.
    names: Vec<String>,
    metric: String,
    value: f64,
}

/// A name without the case, punctuation, extension and Turkish letters that people vary.
fn key(name: &str) -> String {
    fold_to_ascii(&lower(without_extension(name))).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Gives the scores in `report` the references that the file at `path` has for them.
pub(super) fn apply(path: &Path, encoding: Option<&str>, report: &mut Report, run: &Run) -> Result<()> {
    let entries = entries(path, &read_rows(path, encoding)?)?;
    let mut targets = targets(report);
    let file_name = key(&path.file_name().unwrap_or_default().to_string_lossy());
    let implied_task = implied_task(&file_name, &entries, &targets);
    let mut unused = Vec::new();
    for row in entries.chunk_by(|a, b| a.line == b.line) {
        let mut is_used = false;
        for entry in row {
            for target in
                targets.iter_mut().filter(|target| target.is_meant_by(entry, implied_task.as_deref()))
            {
                target.accept(entry.value).map_err(|problem| Error::line(path, entry.line, problem))?;
                is_used = true;
            }
        }
        unused.extend((!is_used).then_some(row[0].line));
    }
    if let Some(first) = unused.first() {
        let (path, count) = (path.display(), unused.len());
        run.note(format!("{path}: {count} row(s) match no task, category and metric in the results; the first is line {first}"));
    }
    Ok(())
}

fn number(field: &str) -> Option<f64> {
    let percent = field.strip_suffix('%').or(field.strip_prefix('%'));
    percent
        .map_or(parse_number(field), |percent| Some(parse_number(percent.trim())? / 100.0))
        .filter(|n| n.is_finite())
}

/// A row names its subject in text and gives numbers under the metrics that the header names.
fn entries(path: &Path, rows: &[Row]) -> Result<Vec<Entry>> {
    let has_number = |row: &Row| row.fields.iter().skip(1).any(|field| number(field).is_some());
    let Some(start) = rows.iter().position(has_number) else {
        return Err(Error::content(
            path,
            "has no scores; expected a header such as 'category,mrr' and rows under it",
        ));
    };
    let header = rows[..start].last().filter(|header| header.fields.len() > 1);
    let heading = |column: usize| header.and_then(|header| header.fields.get(column)).map(|name| key(name));
    let mut entries = Vec::new();
    for Row { line, fields } in &rows[start..] {
        let (mut names, mut values, mut named_metric) = (Vec::new(), Vec::new(), None);
        for (column, field) in fields.iter().enumerate() {
            match (heading(column).as_deref(), number(field).filter(|_| column > 0)) {
                (Some("metric" | "olcut"), _) => named_metric = Some(key(field)),
                (None, Some(_)) if header.is_some() || !values.is_empty() => {
                    let problem = "a number has no heading; name each column, and quote decimal commas";
                    return Err(Error::line(path, *line, problem));
                }
                (heading, Some(value)) => {
                    values.push((
                        heading.unwrap_or_default().replace("reference", "").replace("referans", ""),
                        value,
                    ));
                }
                (heading, None)
                    if column == 0
                        || matches!(heading, None | Some("task" | "category" | "gorev" | "kategori")) =>
                {
                    names.push(key(field));
                }
                _ => {}
            }
        }
        if values.is_empty() {
            return Err(Error::line(path, *line, "has no score; give it a number or remove the row"));
        }
        names.retain(|name| !WHOLE_TASK.contains(&name.as_str()));
        for (heading, value) in values {
            let is_unnamed = MAIN_METRIC.contains(&heading.as_str());
            let metric = if is_unnamed { named_metric.clone().unwrap_or_default() } else { heading };
            entries.push(Entry { line: *line, names: names.clone(), metric, value });
        }
    }
    Ok(entries)
}

/// A score that may get a reference, with its names as [`key`]s.
struct Target<'a> {
    task: String,
    category: Option<String>,
    metric_names: Vec<String>,
    comparison: &'a mut Comparison,
}

/// Of each task, the scores nearest the usual conditions, under which references are published.
fn targets(report: &mut Report) -> Vec<Target<'_>> {
    let mut targets = Vec::new();
    for task in grouped(&mut report.scores, |comparison| comparison.score.task.clone()) {
        let fewest = task.iter().map(|comparison| comparison.score.conditions.len()).min();
        let main = task[0].score.metric.clone();
        for comparison in task.into_iter().filter(|it| Some(it.score.conditions.len()) == fewest) {
            let Score { task, category, metric, .. } = &comparison.score;
            let mut metric_names = vec![key(metric), key(&metric_family(metric))];
            metric_names.extend((*metric == main).then(String::new));
            targets.push(Target {
                task: key(task),
                category: category.as_deref().map(key),
                metric_names,
                comparison,
            });
        }
    }
    targets
}

/// The task of rows that name none: the one that the file is named for, as `verb-reference.csv`
/// is, or else the only one that has their categories.
fn implied_task(file_name: &str, entries: &[Entry], targets: &[Target]) -> Option<String> {
    let stem = file_name.replace("reference", "").replace("referans", "");
    if targets.iter().any(|target| target.task == stem) {
        return Some(stem);
    }
    let names: Vec<&String> = entries.iter().flat_map(|entry| &entry.names).collect();
    let is_named =
        |target: &&Target| names.is_empty() || target.category.as_ref().is_some_and(|it| names.contains(&it));
    let tasks = grouped(targets.iter().filter(is_named), |target| target.task.clone());
    (tasks.len() == 1).then(|| tasks[0][0].task.clone())
}

impl Target<'_> {
    fn is_meant_by(&self, entry: &Entry, implied_task: Option<&str>) -> bool {
        let is_implied = implied_task == Some(&self.task);
        self.metric_names.contains(&entry.metric)
            && match (entry.names.as_slice(), &self.category) {
                ([], None) => is_implied,
                ([task], None) => *task == self.task,
                ([name], Some(category)) => name == category && (is_implied || implied_task.is_none()),
                ([task, name], Some(category)) => *task == self.task && name == category,
                _ => false,
            }
    }

    fn accept(&mut self, value: f64) -> Result<(), String> {
        let Comparison { score, reference, .. } = &self.comparison;
        let is_share = !score.lower_is_better && score.estimate.value.is_some_and(|own| own.abs() <= 1.0);
        if is_share && value.abs() > 1.0 {
            return Err(format!(
                "{} is at most 1; write {value} as a fraction, or as {value}%",
                score.metric
            ));
        }
        if let Some(earlier) = reference.filter(|&earlier| earlier != value) {
            return Err(format!(
                "an earlier row gave this score the reference {earlier}; keep one of the two"
            ));
        }
        self.comparison.set_reference(value);
        Ok(())
    }
}

/// Where every category has a reference, their mean by items is the whole task's. That holds only
/// for a metric which averages over items, as the models' own scores show.
pub(super) fn add_overall_means(report: &mut Report) {
    let table_of = |it: &Comparison| (it.score.title(), it.score.metric.clone());
    let mut means = HashMap::new();
    for scores in grouped(&report.scores, |it| (it.score.model.clone(), table_of(it))) {
        let (parts, whole): (Vec<&Comparison>, Vec<_>) =
            scores.iter().partition(|it| it.score.category.is_some());
        let mean = |value: fn(&Comparison) -> Option<f64>| {
            let sum: Option<f64> = parts.iter().map(|it| Some(value(it)? * it.score.items as f64)).sum();
            Some(sum? / parts.iter().map(|it| it.score.items as f64).sum::<f64>())
        };
        let own =
            whole.first().and_then(|it| it.score.estimate.value).zip(mean(|it| it.score.estimate.value));
        if own.is_some_and(|(whole, mean)| (whole - mean).abs() < 1e-9) {
            means.extend(mean(|it| it.reference).map(|mean| (table_of(scores[0]), mean)));
        }
    }
    for comparison in
        report.scores.iter_mut().filter(|it| it.score.category.is_none() && it.reference.is_none())
    {
        if let Some(&mean) = means.get(&table_of(comparison)) {
            comparison.set_reference(mean);
        }
    }
}
