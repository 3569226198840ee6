//! From a text's states to one vector, as sentence-transformers' files ask if a model has them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::json::{Settings, read_json};
use super::tensors::Tensors;
use crate::ops::{Activation, Linear, Projection};
use crate::{Builder, Error, Matrix, Pass, Result};

/// How the states of several tokens become one vector.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Pooling {
    /// Their mean
    #[default]
    Mean,
    /// The first one: a text's special token, or a word's first piece
    #[value(alias = "first")]
    Cls,
    /// The largest number of each dimension
    Max,
}

/// A vector that states are pooled into.
pub(super) struct Pool {
    pooling: Pooling,
    values: Vec<f32>,
    weight: f32,
}

impl Pool {
    pub fn new(pooling: Pooling, dim: usize) -> Self {
        Self { pooling, values: vec![0.0; dim], weight: 0.0 }
    }

    pub fn add(&mut self, state: &[f32], weight: f32) {
        match self.pooling {
            Pooling::Max if self.weight == 0.0 => self.values.copy_from_slice(state),
            Pooling::Max => {
                self.values.iter_mut().zip(state).for_each(|(peak, value)| *peak = value.max(*peak))
            }
            Pooling::Mean | Pooling::Cls => anlam_kernels::add_scaled(&mut self.values, weight, state),
        }
        self.weight += weight;
    }

    pub fn merge(&mut self, other: Self) {
        let weight = self.weight + other.weight;
        self.add(&other.values, 1.0);
        self.weight = weight;
    }

    /// Zeros if nothing was added.
    pub fn finish(self) -> impl Iterator<Item = f32> {
        let divisor = if self.pooling == Pooling::Max || self.weight == 0.0 { 1.0 } else { self.weight };
        self.values.into_iter().map(move |value| value / divisor)
    }
}

impl Pooling {
    /// One vector for a word, from the `states` of its pieces.
    pub(super) fn of_word(self, states: &[&[f32]], dim: usize) -> impl Iterator<Item = f32> + use<> {
        let (mut pool, limit) = (Pool::new(self, dim), if self == Self::Cls { 1 } else { usize::MAX });
        states.iter().take(limit).for_each(|state| pool.add(state, 1.0));
        pool.finish()
    }
}

#[derive(Deserialize)]
struct Module {
    path: PathBuf,
    #[serde(rename = "type")]
    class: String,
}

/// What a sentence-transformers model does after its encoder.
#[derive(Default)]
pub(super) struct Recipe {
    pub pooling: Pooling,
    dense: Vec<(Linear, Option<Activation>)>,
    normalizes: bool,
}

impl Recipe {
    /// Plain mean pooling if the folder has no `modules.json`.
    pub fn read(folder: &Path, mut dim: usize) -> Result<Self> {
        let (path, mut recipe) = (folder.join("modules.json"), Self::default());
        if !path.exists() {
            return Ok(recipe);
        }
        Settings::read_optional(folder.join("config_sentence_transformers.json"))?
            .allow_only("default_prompt_name", "")?;
        for Module { path: part, class } in read_json::<Vec<Module>>(&path)? {
            let own = folder.join(part.file_name().unwrap_or_default());
            match class.rsplit('.').next() {
                Some("Transformer") => {}
                Some("Pooling") => recipe.pooling = pooling(&Settings::read(own.join("config.json"))?)?,
                Some("Normalize") => recipe.normalizes = true,
                Some("Dense") if !recipe.normalizes => recipe.dense.push(dense(&own, &mut dim)?),
                _ => return Err(Error::unsupported(&path, format_args!("the module {class}"))),
            }
        }
        Ok(recipe)
    }

    pub fn dim(&self) -> Option<usize> {
        self.dense.last().map(|(linear, _)| linear.outputs())
    }

    /// The steps after pooling.
    pub fn finish(&self, pass: &mut Pass, mut pooled: Matrix) -> Result<Vec<f32>> {
        for (linear, activation) in &self.dense {
            pooled = linear.forward(pass, &pooled)?;
            if let Some(activation) = activation {
                pooled = activation.apply(pass, pooled)?;
            }
        }
        let mut vectors = pooled.to_floats()?.into_vec();
        if self.normalizes {
            vectors
                .chunks_exact_mut(pooled.columns())
                .for_each(|vector| _ = anlam_kernels::normalize(vector));
        }
        Ok(vectors)
    }
}

fn pooling(settings: &Settings) -> Result<Pooling> {
    let switched_on = settings.values.iter().filter(|(_, value)| **value == true);
    let older: Vec<Value> =
        switched_on.filter_map(|(name, _)| name.strip_prefix("pooling_mode_")).map(Value::from).collect();
    let modes = settings.or(&["pooling_mode"], Value::from(older))?;
    match modes.as_array().filter(|modes| modes.len() == 1).map_or(&modes, |modes| &modes[0]).as_str() {
        Some("mean" | "mean_tokens") => Ok(Pooling::Mean),
        Some("cls" | "cls_token") => Ok(Pooling::Cls),
        Some("max" | "max_tokens") => Ok(Pooling::Max),
        _ => Err(settings.unsupported("pooling_mode", modes)),
    }
}

fn dense(folder: &Path, dim: &mut usize) -> Result<(Linear, Option<Activation>)> {
    let settings = Settings::read(folder.join("config.json"))?;
    settings.allow_only("use_residual", false)?;
    let activation = match settings.or(&["activation_function"], "Tanh".to_owned())?.rsplit('.').next() {
        Some("Tanh") => Some(Activation::Tanh),
        Some("Identity") => None,
        other => return Err(settings.unsupported("activation_function", other.unwrap_or_default())),
    };
    let tensors = Tensors::open(folder, ["model.safetensors", "pytorch_model.bin"])?;
    let shape = [std::mem::replace(dim, settings.size(&["out_features"])?), *dim];
    let projection =
        Projection::new(&mut Builder::reading(&tensors), "linear", shape, settings.or(&["bias"], true)?)?;
    Ok((Linear::joining(vec![projection]).sensitive(), activation))
}
