//! Reads result files, and keeps apart what only looks alike in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anlam_io::input::{name_of, read_text};
use anlam_io::{Error, Result};
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use super::{grouped, subject};
use crate::results::FORMAT_VERSION;
use crate::{Listing, Results, Score, number_repeats, without_extension};

/// The scores and the listings in `paths`, each once.
pub(super) fn read(paths: &[PathBuf]) -> Result<(Vec<Score>, Vec<Listing>)> {
    let (mut runs, mut listed) = (Vec::new(), Vec::new());
    for path in paths {
        let name = without_extension(&path.to_string_lossy()).to_owned();
        for Results { scores, listings, .. } in read_runs(path)? {
            listed.extend(listings.into_iter().map(|listing| (runs.len(), listing)));
            runs.push((name.clone(), scores));
        }
    }
    number_repeats(runs.iter_mut().map(|(name, _)| name));
    tell_tasks_apart(&mut runs);
    let (ambiguous, mut listings) = (tell_models_apart(&mut runs), Vec::new());
    for (run, mut listing) in listed {
        if ambiguous.contains(&listing.model) {
            listing.model = format!("{} ({})", listing.model, runs[run].0);
        }
        if !listing.columns.is_empty() && !listings.contains(&listing) {
            listings.push(listing);
        }
    }
    let mut seen = HashSet::new();
    let scores = runs.into_iter().flat_map(|(_, scores)| scores);
    Ok((scores.filter(|score| seen.insert((score.model.clone(), subject(score)))).collect(), listings))
}

/// A file holds several runs if they were appended to it.
fn read_runs(path: &Path) -> Result<Vec<Results>> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::content(
            name_of(path),
            format!("not a result file ({cause}); save one with 'anlam eval ... -o RESULT.json'"),
        )
    };
    let parse = |value: serde_json::Result<Value>| {
        let value = value.map_err(|error| refuse(&error))?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format > FORMAT_VERSION.into()) {
            return Err(Error::content(
                path,
                format!("result format {format} is newer than this anlam; upgrade anlam"),
            ));
        }
        Results::deserialize(value).map_err(|error| refuse(&error))
    };
    let text = read_text(path, None)?;
    let runs: Vec<Results> = Deserializer::from_str(&text).into_iter().map(parse).collect::<Result<_>>()?;
    if runs.iter().all(|run| run.scores.is_empty()) { Err(refuse(&"it has no scores")) } else { Ok(runs) }
}

/// Test sets of one name but different sizes get their size as a condition.
fn tell_tasks_apart(runs: &mut [(String, Vec<Score>)]) {
    let by_task = runs.iter_mut().flat_map(|(_, scores)| grouped(scores, |score| score.title()));
    let size = |scores: &[&mut Score]| scores.iter().map(|score| score.items).max().unwrap_or(0);
    for namesakes in grouped(by_task, |scores| scores[0].title()) {
        if namesakes.iter().any(|scores| size(scores) != size(&namesakes[0])) {
            for scores in namesakes {
                let condition = format!("{} items", size(&scores));
                scores.into_iter().for_each(|score| score.conditions.push(condition.clone()));
            }
        }
    }
}

/// Models of one name but different scores get their result file's name too. Returns those names.
fn tell_models_apart(runs: &mut [(String, Vec<Score>)]) -> HashSet<String> {
    let scores = runs.iter().flat_map(|(_, scores)| scores);
    let repeats = grouped(scores, |score| (score.model.clone(), subject(score)));
    let differ =
        |same: &&Vec<&Score>| same.iter().any(|score| score.estimate.value != same[0].estimate.value);
    let ambiguous: HashSet<String> =
        repeats.iter().filter(differ).map(|same| same[0].model.clone()).collect();
    for (run, scores) in runs {
        for score in scores.iter_mut().filter(|score| ambiguous.contains(&score.model)) {
            score.model = format!("{} ({run})", score.model);
        }
    }
    ambiguous
}
