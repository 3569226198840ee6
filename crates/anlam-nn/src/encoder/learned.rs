//! What fine-tuning changed in an encoder, as an adapter that an anlam model file can hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anlam_io::{ModelFile, ModelWriter};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::save::stored;
use super::{Adapter, Encoder, LoraSettings, Purpose};
use crate::{Result, Source, Stored};

const PREFIX: &str = "tuned.";

/// The header of [`Learned`] in a model file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LearnedHeader {
    /// The shape of the LoRA updates among the tensors, if there are any.
    pub lora: Option<LoraSettings>,
    tensors: Vec<String>,
}

/// Tensors that replace an encoder's or are added to them, unrounded.
#[derive(Clone, Default)]
pub struct Learned {
    /// The shape of the LoRA updates among them, if there are any.
    pub lora: Option<LoraSettings>,
    path: PathBuf,
    tensors: BTreeMap<String, Stored>,
}

impl Source for Learned {
    fn path(&self, _name: &str) -> &Path {
        &self.path
    }

    fn tensor(&self, name: &str) -> Result<Option<Stored>> {
        Ok(self.tensors.get(name).cloned())
    }
}

impl Learned {
    /// The weights of `encoder` that training may change, as they are now.
    pub fn of_encoder(encoder: &Encoder) -> Result<Self> {
        let tensors =
            stored(encoder.weights().iter().filter(|weight| weight.learns()))?.into_iter().collect();
        Ok(Self { lora: encoder.lora.clone(), tensors, ..Self::default() })
    }

    /// The tensors of an adapter's folder.
    pub fn of_adapter(adapter: &Adapter) -> Result<Self> {
        let mut tensors = BTreeMap::new();
        for name in &adapter.names {
            tensors.extend(adapter.tensors.tensor(name)?.map(|tensor| (name.clone(), tensor)));
        }
        Ok(Self { lora: Some(adapter.settings.clone()), path: adapter.tensors.path("").to_owned(), tensors })
    }

    /// The tensors that [`Self::write`] put in `file`.
    pub fn read(file: &ModelFile, header: LearnedHeader) -> Result<Self> {
        let mut tensors = BTreeMap::new();
        for name in header.tensors {
            let saved = [PREFIX, &name].concat();
            let values = file.tensor(&saved)?;
            tensors.insert(name, Stored { shape: file.shape(&saved).unwrap_or_default().to_vec(), values });
        }
        Ok(Self { lora: header.lora, path: file.path().to_owned(), tensors })
    }

    /// Adds the tensors to a model file, whose header must then hold what this returns.
    pub fn write<'a>(&'a self, writer: &mut ModelWriter<'a>) -> LearnedHeader {
        for (name, Stored { shape, values }) in &self.tensors {
            writer.tensor(&[PREFIX, name].concat(), values, shape);
        }
        LearnedHeader { lora: self.lora.clone(), tensors: self.tensors.keys().cloned().collect() }
    }

    /// Them, laid over an encoder to give texts these `labels`. There is nothing to lay if there are no tensors.
    pub fn adapter(&self, labels: &[String]) -> Option<Adapter> {
        let adapts_nothing = || LoraSettings { target_modules: json!([]), ..LoraSettings::default() };
        (!self.tensors.is_empty()).then(|| Adapter {
            purpose: Purpose::Texts,
            labels: labels.to_vec(),
            names: self.tensors.keys().cloned().collect(),
            ..Adapter::within(self.lora.clone().unwrap_or_else(adapts_nothing), self.clone())
        })
    }
}
