//! `config.json`, in the same terms for every architecture.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::Purpose;
use super::family::{Family, MODEL_TYPES};
use super::json::Settings;
use crate::ops::{Activation, Attention};
use crate::{Error, Result};

const MOST_LAYERS: usize = 1000;

/// An encoder's shape.
#[derive(Debug, Clone)]
pub struct Config {
    /// The architecture, as `transformers` names it.
    pub model_type: &'static str,
    /// The number of tokens.
    pub vocabulary: usize,
    /// The length of a state.
    pub hidden: usize,
    /// The number of layers.
    pub layers: usize,
    /// The most tokens in one sequence, special ones included.
    pub longest: usize,
    pub(super) family: Family,
    pub(super) class_prefix: &'static str,
    pub(super) embedding: usize,
    pub(super) intermediate: usize,
    /// The position of a sequence's first token.
    pub(super) first_position: usize,
    pub(super) attention: Attention,
    pub(super) activation: Activation,
    pub(super) epsilon: f32,
    pub(super) labels: Vec<String>,
    /// For the settings that only one architecture has.
    pub(super) settings: Settings,
}

impl Config {
    /// Reads the configuration of the model in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        if folder.is_dir() && !folder.join("config.json").exists() {
            return Err(Error::content(folder, "this folder holds no config.json, so it is not an encoder"));
        }
        if super::elmo::Elmo::is_in(folder) {
            return Err(Error::content(
                folder,
                "this is an ELMo, which only gives vectors; a transformer is needed here",
            ));
        }
        let settings = Settings::read(folder.join("config.json"))?;
        let name: String =
            settings.get(&["model_type"])?.ok_or_else(|| settings.fault("model_type is missing"))?;
        let known = MODEL_TYPES.into_iter().find(|known| known.0 == name);
        let (model_type, family, class_prefix) = known.ok_or_else(|| {
            let names = MODEL_TYPES.map(|known| known.0).join(", ");
            settings.fault(format_args!("model_type = {name} is not supported; anlam runs {names}"))
        })?;
        refuse_unsupported(&settings)?;

        let hidden = settings.size(&["hidden_size", "dim"])?;
        let layers = settings.size(&["num_hidden_layers", "n_layers"])?;
        let mut heads = settings.size(&["num_attention_heads", "n_heads"])?;
        let mut width = hidden;
        if family == Family::ConvBert {
            // The convolution makes the other half of the layer's output.
            (heads, width) = ((heads / settings.or(&["head_ratio"], 2usize)?.max(1)).max(1), hidden / 2);
        }
        let pair = if family == Family::ModernBert { 2 } else { 1 };
        if width == 0 || !width.is_multiple_of(heads * pair) || layers > MOST_LAYERS {
            return Err(settings
                .fault(format_args!("{layers} layers of {heads} heads cannot have the size {hidden}")));
        }
        let dropout = settings.rate(&["attention_probs_dropout_prob", "attention_dropout"], 0.0)?;
        let first_position = if family == Family::Roberta {
            usize::from(settings.or(&["pad_token_id"], 1u16)?) + 1
        } else {
            0
        };
        let is_factored = matches!(family, Family::Electra | Family::Albert | Family::ConvBert);
        Ok(Self {
            model_type,
            vocabulary: settings.size(&["vocab_size"])?,
            hidden,
            layers,
            longest: settings.size(&["max_position_embeddings"])?.saturating_sub(first_position),
            family,
            class_prefix,
            embedding: if is_factored { settings.size(&["embedding_size", "hidden_size"])? } else { hidden },
            intermediate: settings.size(&["intermediate_size", "hidden_dim"])?,
            first_position,
            attention: Attention { heads, head_dim: width / heads, reach: None, dropout },
            activation: activation(&settings, &["hidden_activation", "hidden_act", "activation"])?,
            epsilon: settings.or(
                &["norm_eps", "layer_norm_eps"],
                if family == Family::ModernBert { 1e-5 } else { 1e-12 },
            )?,
            labels: settings.or(&["id2label"], BTreeMap::<usize, String>::new())?.into_values().collect(),
            settings,
        })
    }

    /// What the head that was saved with the model is for.
    pub fn saved_purpose(&self) -> Result<Purpose> {
        let classes: Vec<String> = self.settings.or(&["architectures"], Vec::new())?;
        let is_saved =
            |purpose: &Purpose| classes.iter().any(|class| class.ends_with(purpose.class_ending()));
        Ok([Purpose::Texts, Purpose::Tokens, Purpose::MaskedTokens]
            .into_iter()
            .find(is_saved)
            .unwrap_or_default())
    }

    /// Whether a part has a bias. Only ModernBERT can leave them out, by the setting `name`.
    pub(super) fn has_bias(&self, name: &str) -> Result<bool> {
        Ok(self.family != Family::ModernBert || self.settings.or(&[name], name == "decoder_bias")?)
    }

    /// The dropout on states, for which ModernBERT has the setting `name` in each place.
    pub(super) fn dropout(&self, name: &str) -> Result<f32> {
        match self.family {
            Family::ModernBert => self.settings.rate(&[name], 0.0),
            _ => self.settings.rate(&["hidden_dropout_prob", "dropout"], 0.1),
        }
    }

    /// For one of ModernBERT's layers: how far it sees, and the base of its rotary positions.
    pub(super) fn locality(&self, layer: usize) -> Result<(Option<usize>, f32)> {
        let settings = &self.settings;
        let is_local = match settings.get::<Vec<String>>(&["layer_types"])? {
            Some(types) => types.get(layer).is_some_and(|kind| kind == "sliding_attention"),
            None => !layer.is_multiple_of(settings.or(&["global_attn_every_n_layers"], 3)?),
        };
        let (kind, older_name, usual) = match is_local {
            true => ("sliding_attention", "local_rope_theta", 10_000.0),
            false => ("full_attention", "global_rope_theta", 160_000.0),
        };
        let rope = &settings.or(&["rope_parameters"], Value::Null)?[kind];
        if let Some(other) = rope["rope_type"].as_str().filter(|&kind| kind != "default") {
            return Err(settings.unsupported("rope_type", other));
        }
        let base = rope["rope_theta"]
            .as_f64()
            .map_or_else(|| settings.or(&[older_name], usual), |base| Ok(base as f32))?;
        Ok((is_local.then_some(settings.or(&["local_attention"], 128usize)? / 2), base))
    }
}

fn refuse_unsupported(settings: &Settings) -> Result<()> {
    settings.allow_only("position_embedding_type", "absolute").or_else(|error| {
        // ModernBERT's files carry this setting with any value, and it is not read.
        settings.allow_only("model_type", "modernbert").map_err(|_| error)
    })?;
    for name in [
        "is_decoder",
        "add_cross_attention",
        "is_causal",
        "pruned_heads",
        "rope_scaling",
        "quantization_config",
    ] {
        settings.allow_only(name, false)?;
    }
    ["num_groups", "inner_group_num"].into_iter().try_for_each(|name| settings.allow_only(name, 1))
}

pub(super) fn activation(settings: &Settings, names: &[&str]) -> Result<Activation> {
    match settings.or(names, "gelu".to_owned())?.as_str() {
        "gelu" | "gelu_python" => Ok(Activation::Gelu),
        "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => Ok(Activation::GeluTanh),
        "relu" => Ok(Activation::Relu),
        "silu" | "swish" => Ok(Activation::Silu),
        "tanh" => Ok(Activation::Tanh),
        other => Err(settings.unsupported(
            names.iter().find(|&&name| settings.values.contains_key(name)).unwrap_or(&""),
            other,
        )),
    }
}
