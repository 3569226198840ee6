//! Reads published scores and finds the results that they belong to.

use std::collections::HashMap;
use std::path::Path;

use anlam_io::input::{Row, parse_number, read_rows};
use anlam_io::{Error, Result, Run};
use anlam_text::{fold_to_ascii, lower};

use super::{Comparison, Report, grouped, metric_family};
use crate::{Score, without_extension};

const WHOLE_TASK: [&str; 8] = ["", "overall", "total", "all", "average", "genel", "toplam", "ortalama"];
const NAME_HEADINGS: [&str; 8] =
    ["task", "benchmark", "category", "filename", "label", "gorev", "kategori", "dosya"];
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
    let (entries, mut unused) = entries(path, &read_rows(path, encoding)?)?;
    let mut targets = targets(report);
    let file_name = key(&path.file_name().unwrap_or_default().to_string_lossy());
    let implied_task = implied_task(&file_name, &entries, &targets);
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
    if let Some(first) = unused.iter().min() {
        let (path, count) = (path.display(), unused.len());
        run.note(format!("{path}: {count} row(s) have no score for a task or category of the results; the first is line {first}"));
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
/// Also returns the lines that have no number.
fn entries(path: &Path, rows: &[Row]) -> Result<(Vec<Entry>, Vec<u64>)> {
    let has_number =
        |row: &Row| row.fields.len() > 1 && row.fields.iter().any(|field| number(field).is_some());
    let Some(start) = rows.iter().position(has_number) else {
        return Err(Error::content(
            path,
            "has no scores; expected a header such as 'category,mrr' and rows under it",
        ));
    };
    // Failing a known heading: titles are narrower than the header, and rows with no score follow it.
    let is_known = |heading: &String| NAME_HEADINGS.contains(&key(heading).as_str());
    let likelihood = |&at: &usize| (rows[at].fields.iter().any(is_known), rows[at].fields.len());
    let header = (0..start).rev().filter(|&at| rows[at].fields.len() > 1).max_by_key(likelihood);
    let headings: Vec<String> =
        header.iter().flat_map(|&at| &rows[at].fields).map(|name| key(name)).collect();
    let name_column = rows[start].fields.iter().position(|field| number(field).is_none()).unwrap_or(0);
    let has_name_heading = headings.iter().any(is_known);
    let (mut entries, mut blank) = (Vec::new(), Vec::new());
    for Row { line, fields } in &rows[header.map_or(start, |at| at + 1)..] {
        let (mut names, mut values, mut named_metric) = (Vec::new(), Vec::new(), String::new());
        for (column, field) in fields.iter().enumerate() {
            let heading = headings.get(column).map(String::as_str);
            if column == 0 && heading == Some("") && has_name_heading {
                // The row numbers that pandas and R write.
                continue;
            } else if matches!(heading, Some("metric" | "olcut")) {
                named_metric = key(field);
            } else if heading.is_some_and(|it| NAME_HEADINGS.contains(&it))
                || (!has_name_heading && column == name_column)
            {
                names.push(key(field));
            } else if let Some(value) = number(field) {
                if heading.is_none() && (header.is_some() || !values.is_empty()) {
                    return Err(Error::line(
                        path,
                        *line,
                        "a number has no heading; name each column, and quote decimal commas",
                    ));
                }
                values.push((without_reference(heading.unwrap_or_default()), value));
            } else if header.is_none() {
                names.push(key(field));
            }
        }
        blank.extend(values.is_empty().then_some(line));
        names.retain(|name| !WHOLE_TASK.contains(&name.as_str()));
        for (heading, value) in values {
            let metric = if MAIN_METRIC.contains(&heading.as_str()) { named_metric.clone() } else { heading };
            entries.push(Entry { line: *line, names: names.clone(), metric, value });
        }
    }
    Ok((entries, blank))
}

fn without_reference(key: &str) -> String {
    key.replace("reference", "").replace("referans", "")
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
    let stem = without_reference(file_name);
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
                (both @ [_, _], Some(category)) => both.contains(&self.task) && both.contains(category),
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
