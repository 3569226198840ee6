//! Trains a classifier by any method.

use std::sync::OnceLock;

use anlam_eval::stratified_folds;
use anlam_io::{Checkpoint, Run};
use anlam_nn::Backend;
use anlam_text::Preprocessing;
use anlam_vectors::documents::{TermKind, Terms};
use anlam_vectors::{Card, Vectors};
use serde_json::json;

use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::classifier::Model;
use crate::linear::{Linear, Meanings};
use crate::neighbors::Neighbors;
use crate::{Classifier, ClassifierOptions, Error, Example, Method, Result};

/// The most texts that are held out to calibrate on.
pub(crate) const MOST_HELD_OUT: usize = 5000;
/// Above this many labels, each must have two texts on average.
const MANY_LABELS: usize = 50;

/// What every classifier of one job is made with.
pub struct Trainer {
    vectors: Vectors,
    meanings: OnceLock<Meanings>,
    terms: Terms,
    backend: Backend,
    seed: u64,
}

/// What one classifier learns from.
pub(crate) struct Lesson<'a> {
    pub examples: &'a [&'a Example],
    /// How much a text of each class counts; 1 on average.
    pub weights: Vec<f32>,
    pub options: &'a ClassifierOptions,
    pub seed: u64,
    pub run: &'a Run,
}

impl Lesson<'_> {
    /// Each example's part, among at least `parts` that keep repeats together.
    pub fn parts(&self, parts: usize) -> Vec<usize> {
        let items: Vec<_> = self.examples.iter().map(|example| (example.class, example.group)).collect();
        stratified_folds(&items, parts.max(items.len().div_ceil(MOST_HELD_OUT)), Some(self.seed))
    }
}

impl Trainer {
    /// `linear` and `bilstm` read words with `vectors`. `neighbors` takes the stop words and lemmatizer of `terms`.
    pub fn new(vectors: Vectors, terms: Terms, backend: Backend, seed: u64) -> Self {
        Self { vectors, meanings: OnceLock::new(), terms, backend, seed }
    }

    /// A classifier for `labels`, which the examples' classes count through.
    pub fn train(
        &self,
        examples: &[&Example],
        labels: &[String],
        options: &ClassifierOptions,
        checkpoint: Option<&mut Checkpoint>,
        run: &Run,
    ) -> Result<Classifier> {
        let (mut counts, texts) = (vec![0.0f32; labels.len()], examples.len());
        examples.iter().for_each(|example| counts[example.class] += 1.0);
        let met = counts.iter().filter(|&&count| count > 0.0).count();
        if met < 2 {
            return Err(Error::TooFewLabels(met));
        } else if met > MANY_LABELS && 2 * met > texts {
            return Err(Error::TooManyLabels { texts, labels: met });
        }
        let weight =
            |count: &f32| if options.unbalanced { 1.0 } else { texts as f32 / (met as f32 * count.max(1.0)) };
        let lesson =
            Lesson { examples, weights: counts.iter().map(weight).collect(), options, seed: self.seed, run };
        let mut card = Card { preprocessing: Preprocessing::Turkish, ..Card::default() };
        card.settings.extend([
            ("method".into(), json!(options.method)),
            ("balanced".into(), json!(!options.unbalanced)),
        ]);
        let (model, held_out) = match options.method {
            Method::Linear => {
                let meanings = self.meanings.get_or_init(|| Meanings::new(&self.vectors));
                Linear::train(&lesson, meanings, &mut card)
                    .map(|(model, held_out)| (Model::Linear(model.into()), held_out))?
            }
            Method::Neighbors => {
                let kind = options.terms.unwrap_or_default();
                let lemmatizer = self.terms.lemmatizer.clone().filter(|_| kind == TermKind::Lemmas);
                let terms = Terms { kind, stop_words: self.terms.stop_words.clone(), lemmatizer };
                let (model, held_out) = Neighbors::train(&lesson, terms, &mut card, checkpoint)?;
                (Model::Neighbors(model.into()), held_out)
            }
            Method::Bilstm => {
                let (model, held_out) =
                    Bilstm::train(&lesson, &self.vectors, &self.backend, &mut card, checkpoint)?;
                (Model::Bilstm(model.into()), held_out)
            }
        };
        card.settings.extend([("seed".into(), self.seed.into()), ("texts".into(), texts.into())]);
        let shares = counts.iter().map(|count| count / texts as f32).collect();
        Ok(Classifier {
            card,
            labels: labels.to_vec(),
            shares,
            calibration: Calibration::fit(&held_out, labels.len()),
            model,
        })
    }
}
