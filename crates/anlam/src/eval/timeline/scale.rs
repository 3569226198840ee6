//! What each label counts for in a day's mean.

use std::collections::{BTreeMap, BTreeSet};

use anlam_io::input::parse_number;
use anlam_text::{first_letters, fold_to_ascii, lower};

use crate::classify::{NEGATIVE, NEUTRAL, POSITIVE};
use crate::{Error, Result};

const SENTIMENTS: [(&str, f64); 6] =
    [(POSITIVE, 1.0), ("pos poz", 1.0), (NEUTRAL, 0.0), ("neu yansiz", 0.0), (NEGATIVE, -1.0), ("neg", -1.0)];
const ABUSE: [(&str, f64); 2] = [
    ("offensive off hate hateful hatespeech saldirgan nefret nefretsoylemi yes evet", 1.0),
    ("notoffensive nonoffensive not nothate nonhate nohate none hicbiri saldirgandegil normal no hayir", 0.0),
];
const MOST_LISTED: usize = 8;
/// Beyond this a number is no label, and sums of such numbers could overflow.
const LARGEST_VALUE: f64 = 1e15;

/// A value for each label.
pub(super) struct Scale<'a> {
    pub values: BTreeMap<&'a str, f64>,
    /// What their mean is called.
    pub name: String,
    pub is_share: bool,
}

/// Makes `NÖTR`, `Nötr` and `notr` one label, and `not-offensive` and `not offensive` another.
fn plain(label: &str) -> String {
    fold_to_ascii(&lower(label)).replace([' ', '_', '-', '.'], "")
}

fn number(label: &str) -> Option<f64> {
    parse_number(label).filter(|number| number.abs() < LARGEST_VALUE)
}

fn known(table: &[(&str, f64)], label: &str) -> Option<f64> {
    let label = plain(label);
    table.iter().find(|(names, _)| names.split(' ').any(|name| name == label)).map(|&(_, value)| value)
}

/// Whether the user's `name` means `label`: in any case, and with `I` for either `i` or `ı`.
fn means(name: &str, label: &str) -> bool {
    match (number(name), number(label)) {
        (Some(name), Some(label)) => name == label,
        _ => lower(name.trim()) == lower(label) || name.trim().eq_ignore_ascii_case(label),
    }
}

fn list<'a>(labels: impl IntoIterator<Item = &'a &'a str>) -> String {
    let mut labels = labels.into_iter().map(|label| format!("{:?}", first_letters(label, 40)));
    let listed = labels.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    if labels.next().is_some() { listed + " and more" } else { listed }
}

/// Reads the `LABEL=NUMBER` of `--values`.
pub(super) fn parse_values(pairs: &[String]) -> Result<Vec<(&str, f64)>> {
    let wrong =
        |pair| Error::Usage(format!("--values takes LABEL=NUMBER, as in iyi=1,kötü=-0.5, not '{pair}'"));
    let mut values = Vec::new();
    for pair in pairs {
        let (label, value) = pair.rsplit_once('=').ok_or_else(|| wrong(pair))?;
        values.push((label, number(value).ok_or_else(|| wrong(pair))?));
    }
    Ok(values)
}

impl<'a> Scale<'a> {
    /// The share of the `wanted` among all `labels`.
    pub fn share(labels: &BTreeSet<&'a str>, wanted: &[String]) -> Result<Self> {
        if let Some(name) = wanted.iter().find(|name| !labels.iter().any(|label| means(name, label))) {
            return Err(Error::Usage(format!(
                "no row has the label '{name}'; the labels are {}",
                list(labels)
            )));
        }
        let value = |label| f64::from(wanted.iter().any(|name| means(name, label)));
        let values = labels.iter().map(|&label| (label, value(label))).collect();
        Ok(Self { values, name: format!("share of {}", wanted.join(" and ")), is_share: true })
    }

    /// The `given` values, and the usual ones for other labels.
    pub fn of(labels: &BTreeSet<&'a str>, given: &[(&str, f64)]) -> Result<Self> {
        if given.is_empty() && labels.iter().all(|label| known(&ABUSE, label).is_some()) {
            let values: BTreeMap<_, _> =
                labels.iter().filter_map(|&label| Some((label, known(&ABUSE, label)?))).collect();
            let counted: BTreeSet<_> =
                values.iter().filter(|(_, value)| **value > 0.0).map(|(label, _)| label.to_owned()).collect();
            let names =
                if counted.is_empty() { "abuse".into() } else { Vec::from_iter(counted).join(" and ") };
            return Ok(Self { values, name: format!("share of {names}"), is_share: true });
        }
        let value = |label: &str| {
            let own = given.iter().find(|(name, _)| means(name, label)).map(|&(_, value)| value);
            own.or_else(|| known(&SENTIMENTS, label)).or_else(|| number(label))
        };
        let values: BTreeMap<_, _> =
            labels.iter().filter_map(|&label| Some((label, value(label)?))).collect();
        if values.len() < labels.len() {
            return Err(Error::Usage(format!(
                "no value is known for {}; give each one with --values LABEL=NUMBER, or plot how common some \
                 labels are with --share LABEL",
                list(labels.iter().filter(|label| !values.contains_key(*label)))
            )));
        }
        let is_sentiment = labels.iter().any(|label| known(&SENTIMENTS, label).is_some());
        let name = if is_sentiment { "mean sentiment" } else { "mean value" };
        Ok(Self { values, name: name.to_owned(), is_share: false })
    }
}
