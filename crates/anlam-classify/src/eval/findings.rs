//! From decisions to scores and tables.

use std::hash::Hash;

use anlam_eval::{ClassScorer, Decision, Estimate, Listing, Results, Score};
use anlam_vectors::documents::excerpt;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use super::{Split, Trial};
use crate::{Example, Repeats};

const NO_LABEL: &str = "(unreadable)";
/// The most rows in a list of errors or conflicts.
const LISTED: usize = 10;
/// With more labels, only the pairs that were confused are listed.
const WIDEST_MATRIX: usize = 30;
/// With more models, only the best gets its classes and tables.
const MOST_DETAILED: usize = 4;

/// One test set, and how it was used.
pub struct Findings<'a> {
    /// Its name.
    pub task: String,
    /// How it was split.
    pub conditions: Vec<String>,
    /// The names of the classes.
    pub labels: &'a [String],
    /// Its parts.
    pub splits: &'a [Split<'a>],
    /// Seeds the intervals.
    pub seed: u64,
}

impl Findings<'_> {
    /// Adds to `results` what each named model's trials on the splits show.
    pub fn report(&self, models: &[(&str, &[Trial])], results: &mut Results) {
        let tested: Vec<&Example> = self.splits.iter().flat_map(|split| split.test.iter().copied()).collect();
        let mut fingerprint = Xxh3::new();
        tested.hash(&mut fingerprint);
        let groups = tested.iter().map(|example| example.group + 1).max().unwrap_or(0);
        let scorer = ClassScorer::new(self.labels, groups, fingerprint.digest(), self.seed);
        let pooled = |trials: &[Trial]| -> Vec<Decision> {
            trials.iter().flat_map(|trial| trial.decisions.iter().copied()).collect()
        };
        let main = |trials: &[Trial]| ClassScorer::plain(&pooled(trials), self.labels.len())[0];
        let best = models.iter().map(|model| main(model.1)).fold(0.0, f64::max);
        let mut list = |model: &str, title: &str, (columns, rows): (Vec<&str>, Vec<Vec<Value>>)| {
            let (model, title, columns) =
                (model.into(), title.into(), columns.into_iter().map(String::from).collect());
            results.listings.extend((!rows.is_empty()).then(|| Listing {
                model,
                task: self.task.clone(),
                title,
                columns,
                rows,
            }));
        };
        for &(model, trials) in models {
            let decisions = pooled(trials);
            let [mut scores, mut by_class] = scorer.scores(&decisions);
            let plain = |metric: &str, value| Score {
                metric: metric.into(),
                estimate: Estimate { value: Some(value), ..Estimate::default() },
                ..scores[0].clone()
            };
            let speed = plain(
                "texts/s",
                (decisions.len() as f64 / trials.iter().map(|trial| trial.seconds).sum::<f64>().max(1e-9))
                    .round(),
            );
            // A chat model whose answers were all resumed has not been timed.
            scores.extend(trials.iter().any(|trial| trial.seconds > 0.0).then_some(speed));
            if models.len() <= MOST_DETAILED || main(trials) == best {
                list(model, "confusion matrix", self.confusions(&decisions));
                list(model, "most confident errors", self.errors(&decisions, &tested));
                list(model, "folds", self.spread(trials));
            } else {
                by_class.clear();
            }
            let named = |score: Score| Score {
                model: model.into(),
                task: self.task.clone(),
                conditions: self.conditions.clone(),
                ..score
            };
            let apart = |score: Score| Score {
                conditions: [&self.conditions[..], &["by label".into()]].concat(),
                ..named(score)
            };
            results.scores.extend(scores.into_iter().map(named).chain(by_class.into_iter().map(apart)));
        }
        let Repeats { count, conflicts } = Repeats::among(tested.iter().copied());
        let totals = (count > 0).then(|| vec![json!(tested.len()), json!(count), json!(conflicts.len())]);
        list(
            "data",
            "repeats",
            (vec!["texts", "repeats", "texts with conflicting labels"], totals.into_iter().collect()),
        );
        let conflict = |(text, places): &(&str, Vec<(u64, usize)>)| {
            let places: Vec<_> = places
                .iter()
                .take(LISTED)
                .map(|&(row, class)| format!("{row} {}", self.labels[class]))
                .collect();
            vec![json!(places.join(", ")), json!(excerpt(text))]
        };
        list(
            "data",
            "conflicting labels",
            (vec!["rows and labels", "text"], conflicts.iter().take(LISTED).map(conflict).collect()),
        );
    }

    fn confusions(&self, decisions: &[Decision]) -> (Vec<&str>, Vec<Vec<Value>>) {
        let none = decisions.iter().any(|decision| decision.predicted == Decision::NONE).then_some(NO_LABEL);
        let chosen: Vec<_> = self.labels.iter().map(String::as_str).chain(none).collect();
        let mut counts = vec![vec![0u64; chosen.len()]; self.labels.len()];
        decisions
            .iter()
            .for_each(|decision| counts[decision.gold][decision.predicted.min(self.labels.len())] += 1);
        let rows = self.labels.iter().zip(&counts);
        if self.labels.len() <= WIDEST_MATRIX {
            let columns = ["gold \\ predicted"].into_iter().chain(chosen);
            return (
                columns.collect(),
                rows.map(|(gold, counts)| {
                    [json!(gold)].into_iter().chain(counts.iter().map(|count| json!(count))).collect()
                })
                .collect(),
            );
        }
        let cells = rows.flat_map(|(gold, counts)| {
            chosen.iter().zip(counts).map(move |(&predicted, &count)| (count, gold, predicted))
        });
        let mut cells: Vec<_> =
            cells.filter(|&(count, gold, predicted)| count > 0 && gold != predicted).collect();
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.0));
        (
            vec!["gold", "predicted", "texts"],
            cells
                .into_iter()
                .map(|(count, gold, predicted)| vec![json!(gold), json!(predicted), json!(count)])
                .collect(),
        )
    }

    fn errors(&self, decisions: &[Decision], tested: &[&Example]) -> (Vec<&str>, Vec<Vec<Value>>) {
        let mut errors: Vec<_> = decisions
            .iter()
            .zip(tested)
            .filter(|(decision, _)| decision.gold != decision.predicted)
            .collect();
        errors.sort_by(|a, b| b.0.confidence.total_cmp(&a.0.confidence));
        let row = |(decision, example): (&Decision, &&Example)| {
            let [gold, predicted] = [decision.gold, decision.predicted]
                .map(|class| json!(self.labels.get(class).map_or(NO_LABEL, String::as_str)));
            vec![
                json!(example.row),
                gold,
                predicted,
                json!(decision.confidence),
                json!(excerpt(&example.text)),
            ]
        };
        (
            vec!["row", "gold", "predicted", "score", "text"],
            errors.into_iter().take(LISTED).map(row).collect(),
        )
    }

    fn spread(&self, trials: &[Trial]) -> (Vec<&str>, Vec<Vec<Value>>) {
        let (columns, count) =
            (["fold"].into_iter().chain(ClassScorer::METRICS).collect(), trials.len() as f64);
        if trials.len() < 2 {
            return (columns, Vec::new());
        }
        let figures: Vec<_> =
            trials.iter().map(|trial| ClassScorer::plain(&trial.decisions, self.labels.len())).collect();
        let mean: [f64; 3] =
            std::array::from_fn(|metric| figures.iter().map(|fold| fold[metric]).sum::<f64>() / count);
        let deviation = std::array::from_fn(|metric| {
            (figures.iter().map(|fold| (fold[metric] - mean[metric]).powi(2)).sum::<f64>() / (count - 1.0))
                .sqrt()
        });
        let rows = self
            .splits
            .iter()
            .map(|split| &split.name[..])
            .zip(figures)
            .chain([("mean", mean), ("standard deviation", deviation)]);
        (
            columns,
            rows.map(|(name, figures)| [json!(name)].into_iter().chain(figures.map(Value::from)).collect())
                .collect(),
        )
    }
}
