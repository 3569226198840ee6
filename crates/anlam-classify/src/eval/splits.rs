//! Which texts to train on, and which to test on.

use std::collections::HashSet;

use anlam_eval::stratified_folds;

use crate::{Error, Example, Result};

/// Texts to train on, and others to test on.
#[derive(Debug, Clone)]
pub struct Split<'a> {
    /// The fold's name.
    pub name: String,
    /// The texts to train on.
    pub train: Vec<&'a Example>,
    /// The texts to test on.
    pub test: Vec<&'a Example>,
}

impl<'a> Split<'a> {
    /// Tests on those of `examples` that `is_tested` picks, and trains on the rest.
    pub fn new(
        name: impl ToString,
        examples: &'a [Example],
        is_tested: impl Fn(usize, &Example) -> bool,
    ) -> Self {
        let mut places = 0..;
        let (test, train) =
            examples.iter().partition(|example| places.next().is_some_and(|place| is_tested(place, example)));
        Self { name: name.to_string(), train, test }
    }

    /// `count` stratified folds: shuffled if there is a `seed`, and with repeats in one fold if they `stay_together`.
    pub fn folds(
        examples: &'a [Example],
        count: usize,
        seed: Option<u64>,
        stay_together: bool,
    ) -> Result<Vec<Self>> {
        let items: Vec<_> = examples
            .iter()
            .enumerate()
            .map(|(place, example)| (example.class, if stay_together { example.group } else { place }))
            .collect();
        let texts = items.iter().map(|item| item.1).collect::<HashSet<_>>().len();
        if texts < count {
            return Err(Error::TooFewTexts { texts, folds: count });
        }
        let folds = stratified_folds(&items, count, seed);
        let splits = (0..count).map(|fold| Self::new(fold + 1, examples, |place, _| folds[place] == fold));
        Ok(splits.filter(|split| !split.test.is_empty()).collect())
    }

    /// The folds that the examples name. A text that names none is always trained on.
    pub fn given(examples: &'a [Example]) -> Result<Vec<Self>> {
        let mut names: Vec<_> =
            examples.iter().map(|example| &example.fold).filter(|fold| !fold.is_empty()).collect();
        names.sort_by_key(|name| (name.len(), *name));
        names.dedup();
        if names.is_empty() || names.len() > 100 {
            return Err(Error::Setting(format!(
                "--fold-column must name from 1 to 100 folds, and it names {}",
                names.len()
            )));
        }
        Ok(names
            .into_iter()
            .map(|name| Self::new(name, examples, |_, example| example.fold == *name))
            .collect())
    }

    /// Stops training on the texts that repeat a test text, and returns their number.
    pub fn drop_repeats(&mut self) -> usize {
        let tested: HashSet<_> = self.test.iter().map(|example| example.group).collect();
        self.train.extract_if(.., |example| tested.contains(&example.group)).count()
    }
}
