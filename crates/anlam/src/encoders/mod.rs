//! Jobs for encoders: embedding, filling masks, describing and merging.

mod embed;
mod locate;
pub(crate) mod turkishbertweet;
mod vector_output;

use std::path::{Path, PathBuf};

use anlam_io::{NewFolder, Run};
use anlam_nn::encoder::elmo::{self, Elmo};
use anlam_nn::encoder::{AnyEncoder, Filler, Purpose, is_model_file};
use anlam_nn::{Backend, BackendOptions, Weight};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::convert::ConvertOptions;
use crate::{Error, Result};
pub use embed::{EmbedOptions, Level, TextEmbedder, average, embed};
pub use locate::{DEFAULT_ENCODER, Located, is_encoder};

/// A text with gaps, and the model to fill them.
#[derive(Debug, Clone, clap::Args)]
pub struct FillMaskOptions {
    /// The text, with [MASK] in each gap
    #[allow(rustdoc::broken_intra_doc_links)]
    pub text: String,
    /// A masked language model: a folder, or hf:owner/name
    #[arg(short, long)]
    pub model: PathBuf,
    /// How many tokens to list for each gap
    #[arg(short, value_name = "N", default_value_t = 5)]
    pub k: usize,
    /// How to run it.
    #[command(flatten)]
    pub backend: BackendOptions,
}

/// The likeliest tokens for each gap of a text.
pub fn fill_mask(options: &FillMaskOptions, run: &Run) -> Result<Vec<Vec<Filler>>> {
    let backend = options.backend.open()?;
    let encoder = Located::find(&options.model, run)?.open(Purpose::MaskedTokens, &backend)?;
    Ok(encoder.fill_masks(&backend, &options.text, options.k)?)
}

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

impl Located {
    /// Opens a transformer or an ELMo, to read its states.
    pub fn open_any(&self, backend: &Backend) -> Result<AnyEncoder> {
        if Elmo::is_in(&self.folder) {
            return Ok(Elmo::open(&self.folder)?.into());
        }
        Ok(self.open(Purpose::States, backend)?.into())
    }
}

/// Opens all of a model, its own head included, without packing it to run.
fn open_whole(model: &Path, run: &Run) -> Result<(Located, AnyEncoder, EncoderInfo)> {
    let located = Located::find(model, run)?;
    let whole = match located.purpose()? {
        Purpose::States => located.open_any(&Backend::plain_cpu())?,
        purpose => located.open(purpose, &Backend::plain_cpu())?.into(),
    };
    let (architecture, [layers, tokens], positions, labels, weights, card) = match &whole {
        AnyEncoder::Transformer(encoder) => {
            let (config, labels) = (&encoder.config, encoder.labels());
            let sizes = [config.layers, config.vocabulary];
            (config.model_type, sizes, Some(config.longest), labels, encoder.weights(), encoder.card())
        }
        AnyEncoder::Elmo(elmo) => {
            let sizes = [elmo.shape.layers, elmo.characters()];
            (elmo::MODEL_TYPE, sizes, None, &[][..], elmo.weights(), elmo.card.as_ref())
        }
    };
    let info = EncoderInfo {
        kind: if located.adapter.is_some() { "adapter" } else { "encoder" },
        architecture,
        base: located.name.clone(),
        revision: located.commit.clone(),
        layers,
        dim: whole.dim(),
        tokens,
        positions,
        parameters: parameters(weights),
        labels: labels.to_vec(),
        card: card.and_then(Value::as_object).cloned().unwrap_or_default(),
    };
    Ok((located, whole, info))
}

pub(crate) fn describe_encoder(model: &Path, run: &Run) -> Result<EncoderInfo> {
    open_whole(model, run).map(|(.., info)| info)
}

/// Writes an encoder as a folder of safetensors. An adapter is merged into its base, and brings its head.
pub fn convert_encoder(options: &ConvertOptions, run: &Run) -> Result<EncoderInfo> {
    if options.to.is_some() || options.quantize || options.limit.is_some() {
        return Err(Error::Usage(
            "--to, --quantize and --limit are for word vectors, not for encoders".into(),
        ));
    }
    let (located, encoder, info) = open_whole(&options.input, run)?;
    run.guarded(|| {
        let folder = NewFolder::create(
            &options.output,
            &[&options.input, &located.folder],
            options.force,
            is_model_file,
        )?;
        match encoder {
            AnyEncoder::Transformer(encoder) => encoder.save(&folder)?,
            AnyEncoder::Elmo(elmo) => elmo.save(&folder)?,
        }
        folder.commit()?;
        Ok(info)
    })
}
