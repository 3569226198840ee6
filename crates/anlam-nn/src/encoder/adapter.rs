//! PEFT's LoRA adapters.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::family::{Family, is_in_body};
use super::json::{Settings, read_json};
use super::tensors::Tensors;
use super::{Config, Purpose};
use crate::{Error, Result, Source, Weight};

pub(super) const CONFIG: &str = "adapter_config.json";
/// PEFT keeps no label names, so anlam writes them beside its files.
pub(super) const LABELS: &str = "labels.json";
pub(super) const TASK_TYPES: [(&str, Purpose); 2] =
    [("SEQ_CLS", Purpose::Texts), ("TOKEN_CLS", Purpose::Tokens)];

/// Settings that change nothing once an adapter is saved, or that are read below. PEFT keeps adding others,
/// and any of those that is switched on is refused.
const UNDERSTOOD: &str = "alpha_pattern auto_mapping base_model_name_or_path bias exclude_modules inference_mode \
    init_lora_weights layers_pattern layers_to_transform lora_alpha lora_dropout megatron_core modules_to_save \
    peft_type peft_version qalora_group_size r rank_pattern revision target_modules task_type use_rslora";

/// The shape of a LoRA adapter, under PEFT's names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoraSettings {
    /// The rank of each update.
    pub r: usize,
    /// An update is scaled by this over the rank.
    pub lora_alpha: f32,
    /// The dropout on an update's input.
    pub lora_dropout: f32,
    /// Divide by the rank's square root instead.
    pub use_rslora: bool,
    /// The endings of the projections to adapt, or a regular expression; if null, the query and the value.
    pub target_modules: Value,
    /// Other ranks, for the projections whose names end in these expressions.
    pub rank_pattern: BTreeMap<String, usize>,
    /// Other alphas, likewise.
    pub alpha_pattern: BTreeMap<String, f32>,
    /// The layers to adapt, if not all.
    pub layers_to_transform: Value,
    /// The projections to leave out.
    pub exclude_modules: Value,
}

impl Default for LoraSettings {
    fn default() -> Self {
        let (target_modules, layers_to_transform, exclude_modules) = Default::default();
        let (rank_pattern, alpha_pattern) = Default::default();
        Self {
            r: 8,
            lora_alpha: 16.0,
            lora_dropout: 0.1,
            use_rslora: false,
            target_modules,
            rank_pattern,
            alpha_pattern,
            layers_to_transform,
            exclude_modules,
        }
    }
}

fn matches(expression: &str, module: &str, family: Family) -> bool {
    let expression = regex::Regex::new(&format!("^(?:{expression})$"));
    expression.is_ok_and(|expression| {
        expression.is_match(module) || expression.is_match(&family.with_prefix(module))
    })
}

fn names(modules: &Value, module: &str, family: Family) -> bool {
    let whole = format!(".{}", family.with_prefix(module));
    match modules {
        Value::String(expression) => matches(expression, module, family),
        Value::Array(endings) => {
            endings.iter().filter_map(Value::as_str).any(|ending| whole.ends_with(&format!(".{ending}")))
        }
        _ => false,
    }
}

impl LoraSettings {
    /// The same, for every projection in the layers of the encoder in `folder`.
    pub fn on_every_projection(self, folder: &Path) -> Result<Self> {
        let names = Config::read(folder)?.family.layer_names();
        let modules = [names.query_key_value, &[names.attention_output, names.widen, names.narrow]].concat();
        Ok(Self { target_modules: modules.into(), ..self })
    }

    pub(super) fn targets(&self, family: Family) -> Value {
        if self.target_modules.is_null() { family.lora_targets().into() } else { self.target_modules.clone() }
    }

    /// Whether the projection `module` of a layer is adapted.
    pub(super) fn adapts(&self, module: &str, family: Family) -> bool {
        let layer = module.split('.').find_map(|part| part.parse::<u64>().ok());
        let is_chosen = match &self.layers_to_transform {
            Value::Array(layers) if !layers.is_empty() => {
                layers.iter().any(|chosen| chosen.as_u64() == layer)
            }
            Value::Number(chosen) => chosen.as_u64() == layer,
            _ => true,
        };
        layer.is_some()
            && is_chosen
            && names(&self.targets(family), module, family)
            && !names(&self.exclude_modules, module, family)
    }

    pub(super) fn rank_and_scale(&self, module: &str, family: Family) -> (usize, f32) {
        let applies = |pattern: &String| matches(&format!(r"(?:.*\.)?(?:{pattern})"), module, family);
        let rank =
            self.rank_pattern.iter().find(|(pattern, _)| applies(pattern)).map_or(self.r, |found| *found.1);
        let alpha = self
            .alpha_pattern
            .iter()
            .find(|(pattern, _)| applies(pattern))
            .map_or(self.lora_alpha, |found| *found.1);
        (rank, alpha / if self.use_rslora { (rank as f32).sqrt() } else { rank as f32 })
    }
}

/// A saved adapter.
pub struct Adapter {
    /// The hub id or the path of the model that it was trained on.
    pub base: Option<String>,
    /// That model's revision on the hub.
    pub revision: Option<String>,
    /// What its head is for.
    pub purpose: Purpose,
    /// The names of its head's outputs, if they were saved.
    pub labels: Vec<String>,
    pub(super) settings: LoraSettings,
    pub(super) tensors: Box<dyn Source + Send + Sync>,
    pub(super) names: Vec<String>,
}

impl Adapter {
    /// Whether `folder` holds an adapter.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(CONFIG).exists()
    }

    /// Opens a folder that PEFT or anlam saved.
    pub fn open(folder: &Path) -> Result<Self> {
        let config = Settings::read(folder.join(CONFIG))?;
        config.allow_only("peft_type", "LORA")?;
        config.allow_only("bias", "none")?;
        // The other ways of starting, such as PiSSA's, also change the base model.
        let starts = [Value::from(false), "gaussian".into(), "orthogonal".into(), "eva".into()];
        starts.into_iter().fold(config.allow_only("init_lora_weights", true), |found, start| {
            found.or(config.allow_only("init_lora_weights", start))
        })?;
        for name in
            config.values.keys().filter(|name| !UNDERSTOOD.split_whitespace().any(|known| known == *name))
        {
            config.allow_only(name, false)?;
        }
        let present = config
            .values
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.clone(), value.clone()));
        let mut settings: LoraSettings =
            serde_json::from_value(present.collect()).map_err(|error| config.fault(error))?;
        settings.lora_dropout = config.rate(&["lora_dropout"], 0.0)?;
        let task: String = config.or(&["task_type"], String::new())?;
        let tensors = Tensors::open(folder, ["adapter_model.safetensors", "adapter_model.bin"])?;
        Ok(Self {
            base: config.get(&["base_model_name_or_path"])?,
            revision: config.get(&["revision"])?,
            purpose: TASK_TYPES.iter().find(|known| known.0 == task).map_or(Purpose::States, |known| known.1),
            settings,
            labels: if folder.join(LABELS).exists() { read_json(&folder.join(LABELS))? } else { Vec::new() },
            names: tensors.names().map(str::to_owned).collect(),
            tensors: Box::new(tensors),
        })
    }

    /// An adapter with no head, whose tensors another model's file holds under the names of [`super::Encoder::weights`].
    pub fn within(settings: LoraSettings, tensors: impl Source + Send + Sync + 'static) -> Self {
        let (base, revision, purpose, labels, names) = Default::default();
        Self { base, revision, purpose, settings, labels, tensors: Box::new(tensors), names }
    }

    pub(super) fn holds_tensor(&self, name: &str) -> bool {
        self.names.iter().any(|held| held == name)
    }

    pub(super) fn holds(&self, weight: &Weight) -> bool {
        self.holds_tensor(weight.name())
    }

    /// Fails if it changes a part of the body that none of `weights` stands for.
    pub(super) fn check_used(&self, weights: &[Weight]) -> Result<()> {
        let is_used = |name: &String| weights.iter().any(|weight| weight.name() == name);
        match self
            .names
            .iter()
            .find(|name| is_in_body(name) && !name.starts_with("pooler.") && !is_used(name))
        {
            Some(name) => {
                Err(Error::tensor(self.tensors.path(name), name, "fits no projection of the base model"))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn is_lora(weight: &Weight) -> bool {
    weight.name().contains(".lora_")
}
