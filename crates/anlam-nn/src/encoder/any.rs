//! A transformer or an ELMo, for the jobs that only read their states.

use std::ops::Range;
use std::path::Path;

use super::elmo::{Elmo, ElmoEmbedder};
use super::embed::TransformerEmbedder;
use super::{Encoder, Pooling, Setup, Tuning};
use crate::{Backend, Error, Result};

/// A model that gives words their vectors in context.
#[allow(missing_docs, reason = "each variant's type documents it")]
pub enum AnyEncoder {
    Transformer(Box<Encoder>),
    Elmo(Box<Elmo>),
}

impl From<Encoder> for AnyEncoder {
    fn from(encoder: Encoder) -> Self {
        Self::Transformer(encoder.into())
    }
}

impl AnyEncoder {
    /// Opens whichever is in `folder`. An ELMo takes nothing from the `setup`, and cannot be tuned.
    pub fn open(folder: &Path, setup: Setup, backend: &Backend) -> Result<Self> {
        match (Elmo::is_in(folder), &setup.tuning) {
            (false, _) => Ok(Encoder::open(folder, setup, backend)?.into()),
            (true, Tuning::Frozen) => Ok(Self::Elmo(Elmo::open(folder)?.into())),
            (true, _) => Err(Error::Setting("an ELMo stays frozen; leave out --tuned-epochs".into())),
        }
    }

    /// The length of a word's vector.
    pub fn dim(&self) -> usize {
        match self {
            Self::Transformer(encoder) => encoder.config.hidden,
            Self::Elmo(elmo) => elmo.dim(),
        }
    }

    /// Some numbers of its weights, which tell it from any other.
    pub fn sample(&self) -> &[f32] {
        match self {
            Self::Transformer(encoder) => encoder.sample(),
            Self::Elmo(elmo) => elmo.sample(),
        }
    }

    /// As [`Embedder::new`]. With no `layer`, an ELMo gives the mean of all its layers.
    pub fn embedder<'a>(
        &'a self,
        backend: &'a Backend,
        layer: Option<isize>,
        pooling: Option<Pooling>,
    ) -> Result<Embedder<'a>> {
        let elmo = match self {
            Self::Transformer(encoder) => return Embedder::new(encoder, backend, layer, pooling),
            Self::Elmo(elmo) => elmo,
        };
        let last = elmo.shape.layers;
        let layers = chosen(layer, last)?.map_or(0..last + 1, |layer| layer..layer + 1);
        Ok(Embedder(Kind::Elmo(ElmoEmbedder { elmo, backend, layers, pooling: pooling.unwrap_or_default() })))
    }
}

/// The layer that a user's number means.
fn chosen(layer: Option<isize>, last: usize) -> Result<Option<usize>> {
    let find = |layer: isize| {
        let index = if layer < 0 { (last + 1).checked_add_signed(layer) } else { Some(layer as usize) };
        let wrong =
            || Error::Setting(format!("--layer must be from 0 to {last}, or from -1 to -{}", last + 1));
        index.filter(|&index| index <= last).ok_or_else(wrong)
    };
    layer.map(find).transpose()
}

/// Pools an encoder's states into vectors.
pub struct Embedder<'a>(Kind<'a>);

enum Kind<'a> {
    Transformer(TransformerEmbedder<'a>),
    Elmo(ElmoEmbedder<'a>),
}

impl<'a> Embedder<'a> {
    /// `layer` counts from the embeddings at 0, or back from the last at -1. With neither a layer nor a pooling
    /// given, a sentence-transformers model makes its texts' vectors in its own way.
    pub fn new(
        encoder: &'a Encoder,
        backend: &'a Backend,
        layer: Option<isize>,
        pooling: Option<Pooling>,
    ) -> Result<Self> {
        let layer = chosen(layer, encoder.config.layers)?.unwrap_or(encoder.config.layers);
        Ok(Self(Kind::Transformer(TransformerEmbedder::new(encoder, backend, layer, pooling)?)))
    }

    /// The length of a text's vector.
    pub fn text_dim(&self) -> usize {
        match &self.0 {
            Kind::Transformer(embedder) => embedder.text_dim(),
            Kind::Elmo(embedder) => embedder.elmo.dim(),
        }
    }

    /// A vector for each text, end to end.
    pub fn texts(&self, texts: &[&str]) -> Result<Vec<f32>> {
        match &self.0 {
            Kind::Transformer(embedder) => embedder.texts(texts),
            Kind::Elmo(embedder) => embedder.texts(texts),
        }
    }

    /// A vector for each word of each text, end to end. A word is a range of its text's bytes; one that the
    /// tokenizer drops, such as a control character, gets zeros.
    pub fn words(&self, texts: &[&str], words: &[Vec<Range<usize>>]) -> Result<Vec<f32>> {
        match &self.0 {
            Kind::Transformer(embedder) => embedder.words(texts, words),
            Kind::Elmo(embedder) => embedder.words(texts, words),
        }
    }
}
