//! Trains a classifier by any method.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use anlam_eval::stratified_folds;
use anlam_io::{Checkpoint, Run};
use anlam_nn::Backend;
use anlam_text::Preprocessing;
use anlam_vectors::documents::{TermKind, Terms};
use anlam_vectors::{Card, Vectors};
use rayon::prelude::*;
use serde_json::json;

use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::classifier::Model;
use crate::dataset::signature;
use crate::encoders::{FrozenEncoder, Head, Tuned};
use crate::ensemble::Ensemble;
use crate::linear::{BLOCKS, Linear, Meanings};
use crate::neighbors::Neighbors;
use crate::{BaseEncoder, Classifier, ClassifierOptions, Error, Example, Method, Result, WordList};

/// The most texts that are held out to calibrate on.
pub(crate) const MOST_HELD_OUT: usize = 5000;
/// Above this many labels, each must have two texts on average.
const MANY_LABELS: usize = 50;
/// Enough words to tell one model of vectors from another.
const HASHED_WORDS: usize = 1000;

/// What every classifier of one job is made with.
pub struct Trainer {
    /// What `head`, `lora` and `full` start from.
    pub encoder: Option<BaseEncoder>,
    /// Classifiers whose scores an ensemble reads besides its members'.
    pub bases: Vec<Arc<Classifier>>,
    /// What an ensemble matches texts against.
    pub words: Option<WordList>,
    frozen: OnceLock<Arc<FrozenEncoder>>,
    vectors: Vectors,
    meanings: OnceLock<Meanings>,
    terms: Terms,
    backend: Backend,
    seed: u64,
}

/// What one classifier learns from.
pub(crate) struct Lesson<'a> {
    pub examples: &'a [&'a Example],
    pub labels: &'a [String],
    /// How much a text of each class counts; 1 on average.
    pub weights: Vec<f32>,
    pub options: &'a ClassifierOptions,
    pub seed: u64,
    pub run: &'a Run,
}

impl Lesson<'_> {
    pub fn texts(&self) -> Vec<&str> {
        self.examples.iter().map(|example| &example.text[..]).collect()
    }

    /// Each example's fold, among `count` that keep repeats together.
    pub fn folds(&self, count: usize) -> Vec<usize> {
        let items: Vec<_> = self.examples.iter().map(|example| (example.class, example.group)).collect();
        stratified_folds(&items, count, Some(self.seed))
    }

    /// Each example's part, among at least `parts` that are each few enough to hold out.
    pub fn parts(&self, parts: usize) -> Vec<usize> {
        self.folds(parts.max(self.examples.len().div_ceil(MOST_HELD_OUT)))
    }
}

impl Trainer {
    /// `linear` and `bilstm` read words with `vectors`. `neighbors` takes the stop words and lemmatizer of `terms`.
    pub fn new(vectors: Vectors, terms: Terms, backend: Backend, seed: u64) -> Self {
        let (encoder, bases, words, frozen, meanings) = Default::default();
        Self { encoder, bases, words, frozen, vectors, meanings, terms, backend, seed }
    }

    fn base_encoder(&self) -> Result<&BaseEncoder> {
        self.encoder.as_ref().ok_or_else(|| Error::Setting("this method needs --encoder".into()))
    }

    fn frozen(&self) -> Result<Arc<FrozenEncoder>> {
        if let Some(frozen) = self.frozen.get() {
            return Ok(frozen.clone());
        }
        let opened = Arc::new(FrozenEncoder::open(self.base_encoder()?, &self.backend)?);
        Ok(self.frozen.get_or_init(|| opened).clone())
    }

    /// Adds to `hash` what its classifiers read texts with.
    pub(crate) fn hash_readers(&self, hash: &mut impl Hasher) {
        let (words, mut row) = (self.vectors.vocabulary().len(), vec![0.0; self.vectors.dim()]);
        for word in (0..words).step_by(words / HASHED_WORDS + 1) {
            self.vectors.table().copy_row(word, &mut row);
            hash.write(bytemuck::cast_slice(&row));
        }
        let encoder = self.encoder.as_ref().map(|encoder| (&encoder.pin.name, &encoder.pin.commit));
        (words, &self.terms.stop_words, encoder).hash(hash);
    }

    /// Does now what all folds of `examples` can share, and returns the seconds that this took for each text.
    pub(crate) fn prepare(
        &self,
        examples: &[&Example],
        options: &ClassifierOptions,
        run: &Run,
    ) -> Result<f64> {
        if !options.uses(Method::Head) {
            return Ok(0.0);
        }
        let head = ClassifierOptions { method: Method::Head, ..options.clone() };
        let texts: Vec<_> =
            examples.iter().map(|example| head.preprocessing().prepare(&example.text)).collect();
        self.frozen()?.remember(&texts.iter().map(|text| &text[..]).collect::<Vec<_>>(), run)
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
        let prepare = |example: &&Example| Example {
            text: options.preprocessing().prepare(&example.text).into(),
            ..(*example).clone()
        };
        let prepared: Option<Vec<_>> = (options.preprocessing() == Preprocessing::Tweet)
            .then(|| examples.par_iter().map(prepare).collect());
        let prepared: Option<Vec<_>> = prepared.as_ref().map(|prepared| prepared.iter().collect());
        let lesson = Lesson {
            examples: prepared.as_deref().unwrap_or(examples),
            labels,
            weights: counts.iter().map(weight).collect(),
            options,
            seed: self.seed,
            run,
        };
        let mut card = Card { preprocessing: options.preprocessing(), ..Card::default() };
        card.settings.extend([
            ("method".into(), json!(options.method)),
            ("balanced".into(), json!(!options.unbalanced)),
        ]);
        if let Some(encoder) = self.encoder.as_ref().filter(|_| options.uses_encoder()) {
            card.settings.insert("encoder".into(), json!(encoder.pin.short_name()));
        }
        let (model, held_out) = match options.method {
            Method::Linear => {
                let fewer = options.features.map(|most| Meanings::new(&self.vectors, most / BLOCKS));
                let all = || self.meanings.get_or_init(|| Meanings::new(&self.vectors, usize::MAX));
                let meanings = fewer.as_ref().unwrap_or_else(all);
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
            Method::Head => {
                let (model, held_out) = Head::train(&lesson, self.frozen()?, &mut card, checkpoint)?;
                (Model::Head(model), held_out)
            }
            Method::Lora | Method::Full => {
                let (model, held_out) =
                    Tuned::train(&lesson, self.base_encoder()?, &self.backend, &mut card, checkpoint)?;
                (Model::Tuned(model.into()), held_out)
            }
            Method::Ensemble => {
                let (model, held_out) = Ensemble::train(&lesson, self, &mut card, checkpoint)?;
                (Model::Ensemble(model.into()), held_out)
            }
        };
        card.settings.extend([("seed".into(), self.seed.into()), ("texts".into(), texts.into())]);
        let shares = counts.iter().map(|count| count / texts as f32).collect();
        let mut taught: Vec<_> = examples.par_iter().map(|example| signature(&example.text)).collect();
        taught.par_sort_unstable();
        taught.dedup();
        Ok(Classifier {
            taught: Some(taught.into()),
            card,
            labels: labels.to_vec(),
            shares,
            calibration: Calibration::fit(&held_out, labels.len()),
            model,
        })
    }
}
