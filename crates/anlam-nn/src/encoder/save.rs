//! Writes encoders as `transformers` reads them, and adapters as PEFT does.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anlam_io::{ModelWriter, NewFolder};
use serde_json::{Map, Value, json};

use super::adapter::{self, TASK_TYPES};
use super::{Encoder, Purpose};
use crate::{Error, Result, Source, Stored, Weight};

/// The files besides weights that make up a model, in its folder or in a sentence-transformers module's.
const SETTINGS_FILES: [&str; 14] = [
    "config.json",
    adapter::CONFIG,
    adapter::LABELS,
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "bpe.codes",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
];

/// A file's folder and name, if it lies in the model's own folder or in a numbered module's.
fn split(file: &str) -> Option<(&str, &str)> {
    let (folder, name) = file.split_once('/').unwrap_or(("", file));
    let is_module = folder.split_once('_').is_some_and(|(number, _)| number.parse::<u8>().is_ok());
    ((folder.is_empty() || is_module)
        && !name.contains('/')
        && !file.contains('\\')
        && !file.starts_with('/'))
    .then_some((folder, name))
}

fn is_weights(name: &str, ending: &str) -> bool {
    let is_named = ["model", "pytorch_model", "adapter_model"].iter().any(|start| {
        name.strip_prefix(start).is_some_and(|rest| rest.starts_with('.') || rest.starts_with("-0"))
    });
    is_named && name.trim_end_matches(".index.json").ends_with(ending)
}

/// Whether a file with this name within a folder is a part of an encoder or an adapter.
pub fn is_model_file(file: &Path) -> bool {
    let file = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    split(&file).is_some_and(|(_, name)| {
        SETTINGS_FILES.contains(&name) || is_weights(name, ".safetensors") || is_weights(name, ".bin")
    })
}

/// Of a repository's files, those that anlam reads. Pickles are left where there are safetensors.
pub fn wanted_files(files: &[String]) -> Vec<&str> {
    let places = || files.iter().filter_map(|file| split(file));
    let has_safetensors =
        |folder: &str| places().any(|place| place.0 == folder && is_weights(place.1, ".safetensors"));
    let is_spare = |file: &str| {
        split(file).is_some_and(|(folder, name)| is_weights(name, ".bin") && has_safetensors(folder))
    };
    files
        .iter()
        .map(String::as_str)
        .filter(|file| is_model_file(Path::new(file)) && !is_spare(file))
        .collect()
}

impl Encoder {
    /// What its head is for.
    pub fn purpose(&self) -> Purpose {
        self.head.as_ref().map_or(Purpose::States, |head| head.purpose)
    }

    fn saved_name(&self, name: &str) -> String {
        if self.head.is_some() { self.config.family.with_prefix(name) } else { name.to_owned() }
    }

    /// Writes the whole model with its tokenizer. An adapter that is being trained must be saved as one.
    pub fn save(&self, folder: &NewFolder) -> Result<()> {
        if self.lora.is_some() {
            return Err(Error::Setting("save the adapter, then open it frozen to merge it".into()));
        }
        let mut tensors = stored(self.weights.iter())?;
        if self.scratch.is_none() {
            let (_, original) = Self::read(&self.folder)?;
            for name in original.names().filter(|&name| name.starts_with("pooler.")) {
                if self.weights.iter().all(|weight| weight.name() != name) {
                    tensors.extend(original.tensor(name)?.map(|tensor| (name.to_owned(), tensor)));
                }
            }
        }
        write_tensors(folder, "model.safetensors", &tensors, |name| self.saved_name(name))?;

        let class = self.purpose().class_ending();
        let mut config = self.config.settings.values.clone();
        config.retain(|name, _| {
            !["_name_or_path", "torch_dtype", "dtype", "id2label", "label2id", "num_labels"]
                .contains(&name.as_str())
        });
        config.insert("architectures".into(), json!([format!("{}{class}", self.config.class_prefix)]));
        if self.purpose().classifier(self.config.family).is_some() {
            let labels = || self.labels.iter().enumerate();
            config.insert(
                "id2label".into(),
                labels().map(|(id, label)| (id.to_string(), label.as_str())).collect(),
            );
            config.insert("label2id".into(), labels().map(|(id, label)| (label, id)).collect());
        }
        write_json(folder, "config.json", &config.into())?;
        self.copy_companions(folder)
    }

    /// Copies the tokenizer, and sentence-transformers' settings and modules.
    fn copy_companions(&self, folder: &NewFolder) -> Result<()> {
        let list = |path: &Path| {
            std::fs::read_dir(path)
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|entry| entry.file_name().into_string().ok())
                .collect::<Vec<_>>()
        };
        let within = |module: String| {
            list(&self.folder.join(&module)).into_iter().map(move |name| format!("{module}/{name}"))
        };
        let modules =
            list(&self.folder).into_iter().flat_map(within).filter(|file| is_model_file(Path::new(file)));
        let own = SETTINGS_FILES[3..]
            .iter()
            .map(|&name| name.to_owned())
            .filter(|name| self.folder.join(name).exists());
        for name in own.chain(modules) {
            let bytes = anlam_io::Bytes::open(&self.folder.join(&name))?;
            folder.write(&name, |file| file.write_all(&bytes))?;
        }
        Ok(())
    }

    /// Writes the LoRA adapter that is being trained, with its head. `base` is the hub id or the path of the model
    /// under it, and `revision` that model's commit on the hub.
    pub fn save_adapter(&self, folder: &NewFolder, base: &str, revision: Option<&str>) -> Result<()> {
        let settings =
            self.lora.as_ref().ok_or_else(|| Error::Setting("this encoder has no adapter to save".into()))?;
        let learners = || self.weights.iter().filter(|weight| weight.learns());
        let name = |name: &str| format!("base_model.model.{}", self.saved_name(name));
        write_tensors(folder, "adapter_model.safetensors", &stored(learners())?, name)?;

        let module = |weight: &Weight| match weight.name().rsplit_once('.') {
            Some((module, _)) if !module.starts_with("classifier") => {
                self.saved_name(&format!("{module}.")).trim_end_matches('.').to_owned()
            }
            _ => "classifier".to_owned(),
        };
        let whole: BTreeSet<_> = learners().filter(|weight| !adapter::is_lora(weight)).map(module).collect();
        let task = TASK_TYPES.iter().find(|task| task.1 == self.purpose()).map(|task| task.0);
        let mut config: Map<_, _> = serde_json::from_value(json!(settings)).unwrap_or_default();
        let own = [
            ("peft_type", json!("LORA")),
            ("task_type", json!(task)),
            ("base_model_name_or_path", json!(base)),
            ("revision", json!(revision)),
            ("target_modules", settings.targets(self.config.family)),
            ("modules_to_save", json!((!whole.is_empty()).then_some(whole))),
        ];
        config.extend(own.map(|(name, value)| (name.to_owned(), value)));
        write_json(folder, adapter::CONFIG, &config.into())?;
        if task.is_some() { write_json(folder, adapter::LABELS, &json!(self.labels)) } else { Ok(()) }
    }
}

pub(super) fn stored<'a>(weights: impl Iterator<Item = &'a Weight>) -> Result<Vec<(String, Stored)>> {
    let store = |weight: &Weight| {
        Ok((
            weight.name().to_owned(),
            Stored { shape: weight.shape().to_vec(), values: weight.matrix().to_floats()? },
        ))
    };
    weights.map(store).collect()
}

pub(super) fn write_tensors(
    folder: &NewFolder,
    file: &str,
    tensors: &[(String, Stored)],
    rename: impl Fn(&str) -> String,
) -> Result<()> {
    let mut writer = ModelWriter::default();
    tensors.iter().for_each(|(name, tensor)| writer.tensor(&rename(name), &tensor.values, &tensor.shape));
    Ok(folder.write(file, |file| writer.write_safetensors(("format", "pt".into()), file))?)
}

pub(super) fn write_json(folder: &NewFolder, file: &str, value: &Value) -> Result<()> {
    Ok(folder.write(file, |file| writeln!(file, "{value:#}"))?)
}
