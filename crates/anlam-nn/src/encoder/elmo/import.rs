//! Reads a folder of ELMoForManyLangs (Che and others, 2018). Its pickles are parsed as data and never run.

use std::collections::BTreeMap;
use std::path::Path;

use anlam_io::input::read_text;
use serde::Deserialize;

use super::symbols::{Lists, WORD};
use super::{Elmo, Shape, Symbols};
use crate::encoder::json::{Settings, read_json};
use crate::encoder::pretrain::Preset;
use crate::encoder::tensors::Tensors;
use crate::{Builder, Error, Result, Source, Stored};

const PICKLES: [&str; 2] = ["token_embedder.pkl", "encoder.pkl"];
/// The settings files that come with the package, and that its published models name without holding them.
const PACKAGED: [&str; 2] = ["cnn_50_100_512_4096_sample.json", "cnn_0_100_512_4096_sample.json"];

pub(super) fn is_in(folder: &Path) -> bool {
    PICKLES.iter().any(|name| folder.join(name).exists())
}

pub(super) fn open(folder: &Path) -> Result<Elmo> {
    let shape = shape(folder)?;
    let mut characters = list(&folder.join("char.dic"))?;
    // The package takes each of a word's two markers for the other, and its models were trained so.
    if let [Some(start), Some(end)] = WORD.map(|marker| characters.get(marker).copied()) {
        characters.extend([(WORD[0].to_owned(), end), (WORD[1].to_owned(), start)]);
    }
    let words = (shape.word_dim > 0).then(|| list(&folder.join("word.dic"))).transpose()?.unwrap_or_default();
    let symbols = Symbols::new(Lists { characters, words }, &shape, folder)?;
    let tensors = Renamed(Tensors::read(PICKLES.map(|name| folder.join(name)))?);
    Elmo::new(&mut Builder::reading(&tensors), shape, symbols)
}

#[derive(Deserialize)]
struct Network {
    encoder: Recurrent,
    token_embedder: Convolutional,
}

#[derive(Deserialize)]
struct Recurrent {
    projection_dim: usize,
    dim: usize,
    n_layers: usize,
    cell_clip: Option<f32>,
    proj_clip: Option<f32>,
}

#[derive(Deserialize)]
struct Convolutional {
    activation: String,
    filters: Vec<[usize; 2]>,
    n_highway: usize,
    word_dim: usize,
    char_dim: usize,
    max_characters_per_token: usize,
}

fn shape(folder: &Path) -> Result<Shape> {
    let config = Settings::read(folder.join("config.json"))?;
    let named: String =
        config.get(&["config_path"])?.ok_or_else(|| config.fault("config_path is missing"))?;
    // It is often a path on the machine that trained the model.
    let name = named.rsplit(['/', '\\']).next().unwrap_or_default();
    let places = [folder.join(&named), folder.join(name), folder.join("configs").join(name)];
    let Some(path) = places.into_iter().find(|path| path.is_file()) else {
        let packaged = Shape { character_dim: 50, word_dim: 100, ..Shape::of(Preset::Base) };
        let lost =
            || config.fault(format_args!("its config_path {named} is not there; put {name} in this folder"));
        return PACKAGED.contains(&name).then_some(packaged).ok_or_else(lost);
    };
    let settings = Settings::read(path.clone())?;
    for (part, supported) in [("encoder", "elmo"), ("token_embedder", "cnn")] {
        let kind = settings.values.get(part).and_then(|part| part["name"].as_str()).unwrap_or(supported);
        if !kind.eq_ignore_ascii_case(supported) {
            return Err(settings.unsupported(&format!("{part}.name"), kind));
        }
    }
    let Network { encoder, token_embedder: words } = read_json(&path)?;
    if !["relu", "tanh"].contains(&words.activation.as_str()) {
        return Err(settings.unsupported("activation", words.activation));
    }
    if words.char_dim == 0 {
        return Err(settings.unsupported("char_dim", 0));
    }
    let shape = Shape {
        character_dim: words.char_dim,
        longest_word: words.max_characters_per_token,
        filters: words.filters,
        tanh: words.activation == "tanh",
        highways: words.n_highway,
        word_dim: words.word_dim,
        layers: encoder.n_layers,
        cells: encoder.dim,
        projection: encoder.projection_dim,
        cell_clip: encoder.cell_clip.unwrap_or(0.0),
        projection_clip: encoder.proj_clip.unwrap_or(0.0),
        dropout: settings.rate(&["dropout"], 0.0)?,
    };
    shape.check().map_err(|problem| settings.fault(problem))?;
    Ok(shape)
}

/// A `.dic` file: a symbol, a tab and its row on each line.
fn list(path: &Path) -> Result<BTreeMap<String, u32>> {
    let entry = |(line, number): (&str, usize)| {
        // The package trims the line too, and takes a symbol that is then gone for the ideographic space.
        let (symbol, row) = line.trim().rsplit_once('\t').unwrap_or(("\u{3000}", line.trim()));
        let fault =
            |_| Error::content(path, format_args!("line {number} is not a symbol, a tab and a number"));
        Ok((symbol.to_owned(), row.parse().map_err(fault)?))
    };
    read_text(path, None)?.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(entry).collect()
}

/// The package's tensors, under anlam's names and in its order.
struct Renamed(Tensors);

fn theirs(name: &str) -> String {
    match name.split('.').collect::<Vec<_>>()[..] {
        ["characters"] => "char_emb_layer.embedding.weight".into(),
        ["words"] => "word_emb_layer.embedding.weight".into(),
        ["highways", index, part] => format!("highways._layers.{index}.{part}"),
        [side, index, "input", "weight"] => format!("{side}_layer_{index}.input_linearity.weight"),
        [side, index, "input", "bias"] => format!("{side}_layer_{index}.state_linearity.bias"),
        [side, index, "recurrent"] => format!("{side}_layer_{index}.state_linearity.weight"),
        [side, index, "projection"] => format!("{side}_layer_{index}.state_projection.weight"),
        _ => name.into(),
    }
}

impl Source for Renamed {
    fn path(&self, name: &str) -> &Path {
        self.0.path(&theirs(name))
    }

    fn tensor(&self, name: &str) -> Result<Option<Stored>> {
        // PyTorch keeps a filter by dimension and then by character; a window of characters is the other way round.
        let turned = |tensor: Stored| {
            let [filters, dim, width] = tensor.shape[..] else { return tensor };
            let at = |place: usize| {
                tensor.values[place - place % (dim * width) + place % dim * width + place / dim % width]
            };
            let values: Vec<f32> = (0..tensor.values.len()).map(at).collect();
            Stored { shape: vec![filters, width * dim], values: values.into() }
        };
        Ok(self.0.tensor(&theirs(name))?.map(turned))
    }
}
