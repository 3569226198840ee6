//! ELMo (Peters and others, 2018): words from their characters, then LSTM language models in both directions.

mod embed;
mod import;
mod shape;
mod softmax;
mod symbols;
mod training;
mod words;

use std::path::Path;

use anlam_io::NewFolder;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{Settings, read_json};
use super::pretrain::CARD;
use super::save::{stored, write_json, write_tensors};
use super::tensors::Tensors;
use crate::ops::{self, Bags, Lstm};
use crate::{Builder, Error, Matrix, Pass, Result, Spans, Weight};
pub(super) use embed::ElmoEmbedder;
pub use shape::{ElmoOptions, Shape};
use symbols::{SENTENCE, Symbols};
pub use training::ElmoTraining;
use words::WordLayers;

/// Its `model_type`.
pub const MODEL_TYPE: &str = "elmo";
const FORMAT: u32 = 1;
const SYMBOLS: &str = "vocab.json";
const SAMPLED: usize = 64;

/// A trained or imported ELMo.
pub struct Elmo {
    /// Its sizes.
    pub shape: Shape,
    /// How anlam trained it, if it did.
    pub card: Option<Value>,
    words: WordLayers,
    /// Forward and backward. The directions never mix.
    layers: Vec<[Lstm; 2]>,
    weights: Vec<Weight>,
    sample: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    model_type: String,
    format: u32,
    #[serde(flatten)]
    shape: Shape,
}

impl Elmo {
    /// Whether `folder` holds an ELMo: anlam's own, or one of ELMoForManyLangs.
    pub fn is_in(folder: &Path) -> bool {
        let is_elmo =
            |config: Settings| config.values.get("model_type").is_some_and(|name| name == MODEL_TYPE);
        import::is_in(folder) || Settings::read(folder.join("config.json")).is_ok_and(is_elmo)
    }

    /// Opens either kind of folder.
    pub fn open(folder: &Path) -> Result<Self> {
        if import::is_in(folder) {
            return import::open(folder);
        }
        let config = Settings::read(folder.join("config.json"))?;
        if config.or(&["format"], FORMAT)? > FORMAT {
            return Err(config.fault("a later anlam saved this model; upgrade to open it"));
        }
        let Header { shape, .. } =
            Header::deserialize(json!(config.values)).map_err(|error| config.fault(error))?;
        shape.check().map_err(|problem| config.fault(problem))?;
        let symbols = Symbols::new(read_json(&folder.join(SYMBOLS))?, &shape, &folder.join(SYMBOLS))?;
        let tensors = Tensors::open(folder, ["model.safetensors", "pytorch_model.bin"])?;
        let card = config.values.get(CARD).cloned();
        Ok(Self { card, ..Self::new(&mut Builder::reading(&tensors), shape, symbols)? })
    }

    fn new(builder: &mut Builder, shape: Shape, symbols: Symbols) -> Result<Self> {
        let words = WordLayers::new(builder, &shape, symbols)?;
        let clips = [shape.cell_clip, shape.projection_clip]
            .map(|clip| if clip > 0.0 { clip } else { f32::INFINITY });
        let layer = |index| {
            let mut lstm = |side: &str, is_backward| {
                let name = format!("{side}.{index}");
                Lstm::projected(builder, &name, [shape.projection, shape.cells], clips, is_backward)
            };
            Ok([lstm("forward", false)?, lstm("backward", true)?])
        };
        let layers = (0..shape.layers).map(layer).collect::<Result<_>>()?;
        let (weights, mut sample) = (builder.weights().to_vec(), Vec::new());
        for matrix in weights.iter().map(Weight::matrix) {
            sample.extend(&*matrix.part(0..SAMPLED.min(matrix.rows() * matrix.columns())));
        }
        Ok(Self { shape, card: None, words, layers, weights, sample })
    }

    /// Writes it in anlam's own layout.
    pub fn save(&self, folder: &NewFolder) -> Result<()> {
        let header = Header { model_type: MODEL_TYPE.into(), format: FORMAT, shape: self.shape.clone() };
        let mut config = json!(header);
        self.card.iter().for_each(|card| config[CARD] = card.clone());
        write_json(folder, "config.json", &config)?;
        write_json(folder, SYMBOLS, &json!(self.words.symbols.lists))?;
        write_tensors(folder, "model.safetensors", &stored(self.weights.iter())?, str::to_owned)
    }

    /// Every weight.
    pub fn weights(&self) -> &[Weight] {
        &self.weights
    }

    /// Some numbers of each weight as they were when it was opened, which tell it from any other.
    pub fn sample(&self) -> &[f32] {
        &self.sample
    }

    /// The number of characters that it knows, its markers included.
    pub fn characters(&self) -> usize {
        self.words.symbols.lists.characters.len()
    }

    /// The length of a word's state in one layer: that of both directions.
    pub fn dim(&self) -> usize {
        2 * self.shape.projection
    }

    /// A row for each word of `sentences`, with all layers side by side. The first is the word alone, twice.
    pub fn states(&self, pass: &mut Pass, sentences: &[Vec<&str>]) -> Result<Matrix> {
        let (layers, spans) = self.directions(pass, sentences)?;
        let all = ops::join(pass, layers.as_flattened())?;
        let states = ops::combine(
            pass,
            &all,
            Bags::picking(spans.iter().flat_map(|span| span.start + 1..span.end - 1)),
        )?;
        let values = states.to_floats()?;
        if anlam_kernels::dot(&values, &values).is_finite() { Ok(states) } else { Err(Error::NotFinite) }
    }

    /// Each layer's forward and backward states, for the sentences between their two markers.
    fn directions(&self, pass: &mut Pass, sentences: &[Vec<&str>]) -> Result<(Vec<[Matrix; 2]>, Spans)> {
        let spans = Spans::from_lengths(sentences.iter().map(|words| words.len() + 2));
        let framed =
            sentences.iter().flat_map(|words| SENTENCE[..1].iter().chain(words).chain(&SENTENCE[1..]));
        let words = self.words.forward(pass, framed.copied())?;
        let mut layers = vec![[words.clone(), words]];
        for (index, both) in self.layers.iter().enumerate() {
            let mut run = |side: usize| {
                let below = &layers[index][side];
                let x = ops::dropout(pass, below.clone(), self.shape.dropout)?;
                let states = both[side].forward(pass, &x, &spans)?;
                if index == 0 { Ok(states) } else { ops::add(pass, states, below) }
            };
            let states = [run(0)?, run(1)?];
            layers.push(states);
        }
        Ok((layers, spans))
    }
}
