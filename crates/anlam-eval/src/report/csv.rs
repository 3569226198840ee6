//! A report as CSV, one row for each score and for each cell of a listing.

use super::{Comparison, Report, Standing};
use crate::Listing;
use crate::drawing::printable;

const HEADER: [&str; 15] = [
    "model",
    "task",
    "conditions",
    "category",
    "metric",
    "value",
    "low",
    "high",
    "items",
    "coverage",
    "p_value",
    "standing",
    "reference",
    "change",
    "change_within_noise",
];

pub(super) fn render(report: &Report) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows = report.scores.iter().map(row).chain(report.listings.iter().flat_map(listed));
    for row in [HEADER.map(String::from)].into_iter().chain(rows) {
        writer.write_record(row).expect("rows of one length go into memory");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every byte")).expect("only text was written")
}

fn row(it: &Comparison) -> [String; 15] {
    let (score, interval) = (&it.score, it.score.estimate.interval);
    let number = |value: Option<f64>| value.map(|value| format!("{value:.6}")).unwrap_or_default();
    let standing = it.standing.map_or("", |standing| match standing {
        Standing::Best => "best",
        Standing::WithinNoise => "within_noise",
        Standing::Behind => "behind",
    });
    [
        inert(&score.model),
        inert(&score.task),
        inert(&score.conditions.join(", ")),
        inert(score.category.as_deref().unwrap_or("overall")),
        inert(&score.metric),
        number(score.estimate.value),
        number(interval.map(|[low, _]| low)),
        number(interval.map(|[_, high]| high)),
        score.items.to_string(),
        number(Some(score.coverage)),
        score.p_value.map(|p| format!("{p:.3e}")).unwrap_or_default(),
        standing.into(),
        number(it.reference),
        number(it.change),
        it.change_within_noise.map(|within| within.to_string()).unwrap_or_default(),
    ]
}

fn listed(listing: &Listing) -> Vec<[String; 15]> {
    let (cells, mut rows) = (listing.cells(), Vec::new());
    for line in &cells[1..] {
        for (column, cell) in listing.columns.iter().zip(line).skip(1) {
            let known = [&listing.model, &listing.task, &listing.title, &line[0], column, cell];
            rows.push(std::array::from_fn(|place| {
                known.get(place).map(|text| inert(text)).unwrap_or_default()
            }));
        }
    }
    rows
}

/// Keeps a spreadsheet from taking text such as `-den eki` for a formula. In a Turkish locale it
/// starts a new cell at each semicolon, so those parts count too.
pub fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    printable(text).collect::<String>().split(';').map(guard).collect::<Vec<_>>().join(";")
}
