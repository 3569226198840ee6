//! Trains and tests classifiers on parts of a dataset, and scores their decisions.

mod findings;
mod splits;

use std::time::Instant;

use anlam_eval::Decision;
use anlam_io::{Run, Unit};
use rayon::prelude::*;

use crate::{Classifier, ClassifierOptions, Dataset, Example, Method, Result, Trainer};
pub use findings::Findings;
pub use splits::Split;

/// With more texts than this, folds take turns, so that memory holds one model.
const MOST_TEXTS_AT_ONCE: usize = 200_000;

/// What one classifier said of the test texts of one split.
#[derive(Debug, Clone)]
pub struct Trial {
    /// One for each text.
    pub decisions: Vec<Decision>,
    /// The time that they took.
    pub seconds: f64,
}

impl Trial {
    /// Lets `classifier` decide about `test`.
    pub fn run(classifier: &Classifier, test: &[&Example]) -> Result<Self> {
        let (texts, start) =
            (test.iter().map(|example| &example.text[..]).collect::<Vec<_>>(), Instant::now());
        let decisions = classifier.predict(&texts)?.into_iter().zip(test).map(|(said, example)| Decision {
            gold: example.class,
            predicted: said.class,
            confidence: said.score(),
            group: example.group,
        });
        Ok(Self { decisions: decisions.collect(), seconds: start.elapsed().as_secs_f64() })
    }
}

/// For each setting of `grid`, its trial on each of `splits`. Settings that differ only in `k` share their models.
pub fn cross_validate(
    trainer: &Trainer,
    dataset: &Dataset,
    splits: &[Split],
    grid: &[&ClassifierOptions],
    run: &Run,
) -> Result<Vec<Vec<Trial>>> {
    let progress = run.progress("testing", Some((grid.len() * splits.len()) as u64), Unit::Items("folds"));
    let (mut trials, quiet) = (vec![Vec::new(); grid.len()], run.quiet());
    let without_k = |setting: usize| ClassifierOptions { k: None, ..grid[setting].clone() };
    for first in 0..grid.len() {
        if !trials[first].is_empty() {
            continue;
        }
        let sharing: Vec<_> =
            (first..grid.len()).filter(|&other| without_k(other) == without_k(first)).collect();
        let met: Vec<_> = splits[0].train.iter().chain(&splits[0].test).copied().collect();
        let prepared_seconds = trainer.prepare(&met, grid[first], run)?;
        let test = |split: &Split| -> Result<Vec<_>> {
            let mut classifier = trainer.train(&split.train, &dataset.labels, grid[first], None, &quiet)?;
            let trial = |&setting: &usize| {
                if setting != first {
                    classifier.set_voters(grid[setting].k);
                }
                progress.advance(1);
                let trial = Trial::run(&classifier, &split.test)?;
                Ok(Trial { seconds: trial.seconds + prepared_seconds * split.test.len() as f64, ..trial })
            };
            sharing.iter().map(trial).collect()
        };
        // The other methods keep every thread busy by themselves.
        let is_parallel =
            grid[first].method == Method::Linear && dataset.examples.len() <= MOST_TEXTS_AT_ONCE;
        for splits in splits.chunks(if is_parallel { rayon::current_num_threads() } else { 1 }) {
            for own in splits.par_iter().map(test).collect::<Result<Vec<_>>>()? {
                sharing.iter().zip(own).for_each(|(&setting, trial)| trials[setting].push(trial));
            }
        }
    }
    Ok(trials)
}
