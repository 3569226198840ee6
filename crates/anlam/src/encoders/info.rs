//! Describes an encoder.

use anlam_nn::Weight;
use anlam_nn::encoder::{AnyEncoder, Encoder, elmo};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Located;

/// An encoder's shape.
#[derive(Debug, Clone, Serialize)]
pub struct EncoderInfo {
    /// `encoder`, or `adapter` for a LoRA adapter over one.
    pub kind: &'static str,
    /// The architecture, as `transformers` names it.
    pub architecture: &'static str,
    /// The encoder's hub id or folder.
    pub base: String,
    /// Its commit, if it is from the hub.
    pub revision: Option<String>,
    /// The number of layers.
    pub layers: usize,
    /// The length of a state.
    pub dim: usize,
    /// The size of its vocabulary, which for an ELMo is of characters.
    pub tokens: usize,
    /// The most tokens in one sequence, if there is a limit.
    pub positions: Option<usize>,
    /// The numbers in its weights.
    pub parameters: usize,
    /// The names of its head's outputs, if it classifies.
    pub labels: Vec<String>,
    /// Its settings, sources and scores, if anlam pretrained it.
    #[serde(flatten)]
    pub card: Map<String, Value>,
}

/// The numbers in `weights`.
pub(crate) fn parameters(weights: &[Weight]) -> usize {
    weights.iter().map(|weight| weight.shape().iter().product::<usize>()).sum()
}

fn fields(card: Option<&Value>) -> Map<String, Value> {
    card.and_then(Value::as_object).cloned().unwrap_or_default()
}

impl EncoderInfo {
    /// Describes an encoder that was opened from `located`.
    pub fn of(located: &Located, encoder: &AnyEncoder) -> Self {
        match encoder {
            AnyEncoder::Transformer(encoder) => Self::of_transformer(located, encoder),
            AnyEncoder::Elmo(elmo) => Self {
                kind: "encoder",
                architecture: elmo::MODEL_TYPE,
                base: located.name.clone(),
                revision: located.commit.clone(),
                layers: elmo.shape.layers,
                dim: elmo.dim(),
                tokens: elmo.characters(),
                positions: None,
                parameters: parameters(elmo.weights()),
                labels: Vec::new(),
                card: fields(elmo.card.as_ref()),
            },
        }
    }

    /// The same, for a transformer.
    pub fn of_transformer(located: &Located, encoder: &Encoder) -> Self {
        Self {
            kind: if located.adapter.is_some() { "adapter" } else { "encoder" },
            architecture: encoder.config.model_type,
            base: located.name.clone(),
            revision: located.commit.clone(),
            layers: encoder.config.layers,
            dim: encoder.config.hidden,
            tokens: encoder.config.vocabulary,
            positions: Some(encoder.config.longest),
            parameters: parameters(encoder.weights()),
            labels: encoder.labels().to_vec(),
            card: fields(encoder.card()),
        }
    }
}
