//! The one interface of every method.

use anlam_io::Tensor;
use anlam_kernels::math::best;
use anlam_nn::Backend;
use anlam_nn::encoder::{Encoder, Learned};
use anlam_text::Preprocessing;
use anlam_vectors::Card;
use rayon::prelude::*;
use serde_json::json;

use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::dataset::signature;
use crate::encoders::{Head, Tuned};
use crate::ensemble::Ensemble;
use crate::linear::Linear;
use crate::neighbors::Neighbors;
use crate::{BaseEncoder, Error, Result};

pub(crate) enum Model {
    Linear(Box<Linear>),
    Neighbors(Box<Neighbors>),
    Bilstm(Box<Bilstm>),
    Head(Head),
    Tuned(Box<Tuned>),
    Ensemble(Box<Ensemble>),
}

impl Model {
    /// Each text's score for each class, unless the model sees nothing in it.
    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        match self {
            Self::Linear(model) => Ok(model.scores(texts)),
            Self::Neighbors(model) => model.scores(texts),
            Self::Bilstm(model) => model.scores(texts),
            Self::Head(model) => model.scores(texts),
            Self::Tuned(model) => model.scores(texts),
            Self::Ensemble(model) => model.scores(texts),
        }
    }
}

/// A trained classifier.
pub struct Classifier {
    /// What the model says about itself.
    pub card: Card,
    pub(crate) labels: Vec<String>,
    /// Each label's share of the training texts, which answers for a text that says nothing.
    pub(crate) shares: Vec<f32>,
    pub(crate) calibration: Calibration,
    /// The sorted signatures of its training texts, if anlam trained it.
    pub(crate) taught: Option<Tensor<u32>>,
    pub(crate) model: Model,
}

/// What a classifier says of one text.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The place of its label.
    pub class: usize,
    /// The probability of each label. The chosen one's is the highest.
    pub probabilities: Vec<f32>,
}

impl Prediction {
    /// The probability of its label.
    pub fn score(&self) -> f32 {
        self.probabilities[self.class]
    }

    /// Every class, the likeliest first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut classes: Vec<_> = (0..self.probabilities.len()).collect();
        classes.sort_by(|&a, &b| self.probabilities[b].total_cmp(&self.probabilities[a]));
        classes
    }
}

impl Classifier {
    /// A classifier that `transformers` or PEFT saved: the encoder `base`, with what was `learned` over it.
    /// With no `labels`, it has those that were saved. Its probabilities are its makers'.
    pub fn foreign(
        base: BaseEncoder,
        learned: Learned,
        labels: &[String],
        backend: &Backend,
    ) -> Result<Self> {
        let mut card = Card::default();
        card.settings.insert("encoder".into(), json!(base.pin.name));
        let model = Tuned::open(base, learned, labels, backend)?;
        let (labels, method) = (model.encoder.labels().to_vec(), model.method());
        if labels.len() < 2 {
            return Err(Error::OneOutput);
        }
        card.settings.insert("method".into(), json!(method));
        let (shares, calibration) =
            (vec![(labels.len() as f32).recip(); labels.len()], Calibration::fit(&[], labels.len()));
        Ok(Self { card, labels, shares, calibration, taught: None, model: Model::Tuned(model.into()) })
    }

    /// The names of its classes.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The encoder of a `lora` or `full` classifier, with all that was learned merged in.
    pub fn tuned_encoder(&self) -> Option<&Encoder> {
        if let Model::Tuned(model) = &self.model { Some(&model.encoder) } else { None }
    }

    fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        if self.card.preprocessing != Preprocessing::Tweet {
            return self.model.scores(texts);
        }
        let prepared: Vec<_> = texts.par_iter().map(|text| self.card.preprocessing.prepare(text)).collect();
        self.model.scores(&prepared.iter().map(|text| &text[..]).collect::<Vec<_>>())
    }

    /// A decision about each text. It does not depend on the other texts.
    pub fn predict(&self, texts: &[&str]) -> Result<Vec<Prediction>> {
        let decide = |scores: Option<Vec<f32>>| {
            let by_shares = || (best(&self.shares), self.shares.clone());
            let (class, probabilities) =
                scores.map_or_else(by_shares, |scores| self.calibration.apply(&scores));
            let is_sound = probabilities.iter().all(|probability| probability.is_finite());
            is_sound.then_some(Prediction { class, probabilities }).ok_or(anlam_nn::Error::NotFinite.into())
        };
        self.scores(texts)?.into_iter().map(decide).collect()
    }

    /// For each text, each label's probability, with no favour to the one that [`Self::predict`] would choose.
    pub(crate) fn opinions(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let opinion = |scores: Option<Vec<f32>>| {
            scores.map_or_else(|| self.shares.clone(), |scores| self.calibration.scaled(&scores))
        };
        Ok(self.scores(texts)?.into_iter().map(opinion).collect())
    }

    /// Whether it keeps a record of its training texts for [`Self::has_seen`].
    pub fn knows_its_texts(&self) -> bool {
        self.taught.is_some()
    }

    /// Whether it, or a classifier within it, is known to have learned from a text with the letters of `text`.
    pub fn has_seen(&self, text: &str) -> bool {
        self.taught.as_ref().is_some_and(|taught| taught.binary_search(&signature(text)).is_ok())
            || matches!(&self.model, Model::Ensemble(model) if model.parts().any(|part| part.has_seen(text)))
    }

    /// How many bytes of text to take at once: few enough that answers come soon, and a cancel is soon heard.
    pub fn block_bytes(&self, explains: bool) -> usize {
        if explains || self.is_slow() { 8 << 10 } else { 128 << 10 }
    }

    /// Whether an encoder runs for each text, which takes milliseconds.
    fn is_slow(&self) -> bool {
        match &self.model {
            Model::Head(_) | Model::Tuned(_) => true,
            Model::Ensemble(model) => model.parts().any(Self::is_slow),
            _ => false,
        }
    }

    /// Lets a `neighbors` model take a vote of another size, without training it again.
    pub(crate) fn set_voters(&mut self, count: Option<usize>) {
        if let Model::Neighbors(model) = &mut self.model {
            self.calibration = Calibration::fit(&model.set_voters(count), self.labels.len());
        }
    }
}
