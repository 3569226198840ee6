//! Transformer encoders in Hugging Face's folder layout, with PEFT's LoRA adapters, and ELMo.

mod adapter;
mod any;
mod body;
mod config;
mod cutter;
pub mod elmo;
mod embed;
mod family;
mod feed;
mod fill_mask;
mod fine_tune;
mod head;
mod json;
mod layer;
mod learned;
mod parts;
mod pickle;
mod pin;
mod pooling;
pub mod pretrain;
mod save;
mod tensors;
mod tokenizer;
mod unigram;
mod vocabulary;
mod windows;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use serde_json::Value;

use crate::ops::Bags;
use crate::{Backend, Builder, Error, Matrix, Pass, Result, Source, Spans, Weight};
pub use adapter::{Adapter, LoraSettings};
pub use any::{AnyEncoder, Embedder};
use body::Body;
pub use config::Config;
pub use feed::Feed;
pub use fill_mask::Filler;
pub use fine_tune::{FineTuning, Labelled};
use head::Head;
pub use head::Purpose;
use layer::Picked;
pub use learned::{Learned, LearnedHeader};
use parts::{Layered, Parts};
pub use pin::Pin;
pub use pooling::Pooling;
use pooling::Recipe;
pub use save::{is_model_file, wanted_files};
use tensors::Tensors;
pub use tokenizer::{Pieces, Tokenizer};
pub use windows::{Batch, Window};

/// Which weights training may change.
#[derive(Debug, Clone, Default, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "one is made for each model that is opened")]
pub enum Tuning {
    /// None. An adapter is merged into the weights.
    #[default]
    Frozen,
    /// The head's.
    Head,
    /// The head's, and a LoRA adapter's: the given one, or else a new one with these settings.
    Lora(LoraSettings),
    /// All of them.
    Full,
}

/// What to make of an encoder's folder.
#[derive(Default)]
pub struct Setup<'a> {
    /// The head that is wanted.
    pub purpose: Purpose,
    /// The names of a classifying head's outputs; if empty, those that were saved with it.
    pub labels: Vec<String>,
    /// What will be trained. Unless it is frozen, a head that the files lack is made anew.
    pub tuning: Tuning,
    /// An adapter to lay over the folder's weights.
    pub adapter: Option<&'a Adapter>,
    /// Decides how new weights start.
    pub seed: u64,
    /// What every text goes through before the tokenizer.
    pub feed: Option<Feed>,
}

/// An encoder with its tokenizer and, if one was asked for, a head.
pub struct Encoder {
    /// Its shape.
    pub config: Config,
    /// Its tokenizer.
    pub tokenizer: Tokenizer,
    folder: PathBuf,
    body: Body,
    head: Option<Head>,
    labels: Vec<String>,
    weights: Vec<Weight>,
    sample: Vec<f32>,
    /// The settings of an adapter that is not merged.
    lora: Option<LoraSettings>,
    /// Holds the folder of a new model, which has no weights there.
    scratch: Option<tempfile::TempDir>,
    /// Read when a text's vector is first wanted, since no other job should fail on it.
    recipe: OnceLock<Recipe>,
}

impl Encoder {
    /// Opens the model in `folder`, and readies it to run on `backend`.
    pub fn open(folder: &Path, setup: Setup, backend: &Backend) -> Result<Self> {
        let (config, tensors) = Self::read(folder)?;
        let network = || -> Result<_> {
            let built = build(&config, &tensors, &setup)?;
            let linears: Vec<_> = built.0.linears().chain(built.1.iter().flat_map(Head::linears)).collect();
            linears.par_iter().with_max_len(1).for_each(|linear| linear.prepare(backend));
            Ok(built)
        };
        let (tokenizer, network) = rayon::join(|| Tokenizer::open(folder, &config), network);
        let ((body, head, labels, weights, sample), mut tokenizer) = (network?, tokenizer?);
        tokenizer.feed.clone_from(&setup.feed);
        let lora = match setup.tuning {
            Tuning::Lora(new) => Some(setup.adapter.map_or(new, |adapter| adapter.settings.clone())),
            _ => None,
        };
        let (folder, recipe) = (folder.to_owned(), OnceLock::new());
        let mut encoder = Self {
            config,
            tokenizer,
            folder,
            body,
            head,
            labels,
            weights,
            sample,
            lora,
            scratch: None,
            recipe,
        };
        setup.feed.inspect(|feed| encoder.name_feed(feed.name));
        Ok(encoder)
    }

    fn read(folder: &Path) -> Result<(Config, Tensors)> {
        let config = Config::read(folder)?;
        let tensors = Tensors::open(folder, ["model.safetensors", "pytorch_model.bin"])?;
        Ok((config, tensors))
    }

    /// Every weight, an unmerged adapter's included.
    pub fn weights(&self) -> &[Weight] {
        &self.weights
    }

    /// Some numbers of each projection as the checkpoint has them, which tell it from any other.
    pub fn sample(&self) -> &[f32] {
        &self.sample
    }

    /// The weights of an adapter that is not merged.
    pub fn adapter_weights(&self) -> impl Iterator<Item = &Weight> {
        self.weights.iter().filter(|weight| adapter::is_lora(weight))
    }

    /// The names of the head's outputs.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// How anlam pretrained it, if it did.
    pub fn card(&self) -> Option<&Value> {
        self.config.settings.values.get(pretrain::CARD)
    }

    /// Records how it was pretrained, to be saved with it.
    pub fn set_card(&mut self, card: Value) {
        self.config.settings.values.insert(pretrain::CARD.into(), card);
    }

    fn check_ids(&self, ids: &[u32]) -> Result<()> {
        if let Some(&id) = ids.iter().find(|&&id| id as usize >= self.config.vocabulary) {
            let problem = format!(
                "its tokenizer gave the id {id}, but the model knows {} tokens",
                self.config.vocabulary
            );
            return Err(Error::content(&self.folder, problem));
        }
        Ok(())
    }

    /// The states after each of `layers`, which must rise; 0 is the embeddings. They have a row for each token.
    pub fn states(&self, pass: &mut Pass, batch: &Batch, layers: &[usize]) -> Result<Vec<Matrix>> {
        self.check_ids(&batch.ids)?;
        assert!(
            batch.spans.longest() <= self.config.longest
                && layers.is_sorted()
                && layers.last() <= Some(&self.config.layers)
        );
        self.body.states(pass, batch, layers, None)
    }

    /// The last layer's states.
    pub fn last_states(&self, pass: &mut Pass, batch: &Batch) -> Result<Matrix> {
        Ok(self.states(pass, batch, &[self.config.layers])?.remove(0))
    }

    /// Some `rows` of the last layer's states, which must rise. The others take no work after its attention.
    pub fn last_rows(&self, pass: &mut Pass, batch: &Batch, rows: &[usize]) -> Result<Matrix> {
        self.check_ids(&batch.ids)?;
        assert!(batch.spans.longest() <= self.config.longest && rows.is_sorted());
        let before = |end: usize| rows.partition_point(|&row| row < end);
        let spans = Spans::from_lengths(batch.spans.iter().map(|span| before(span.end) - before(span.start)));
        let picked = Picked { rows: Bags::picking(rows.iter().copied()), spans };
        Ok(self.body.states(pass, batch, &[self.config.layers], Some(&picked))?.remove(0))
    }

    /// The head's scores for `states`: a row for each sequence if it classifies texts, else for each row.
    pub fn scores(&self, pass: &mut Pass, states: Matrix, spans: &Spans) -> Result<Matrix> {
        let head = self
            .head
            .as_ref()
            .ok_or_else(|| Error::Setting("the encoder was opened without a head".into()))?;
        head.forward(pass, states, spans)
    }
}

type Network = (Body, Option<Head>, Vec<String>, Vec<Weight>, Vec<f32>);

fn build(config: &Config, tensors: &Tensors, setup: &Setup) -> Result<Network> {
    let Setup { purpose, tuning, adapter, seed, .. } = setup;
    let seed = (*tuning != Tuning::Frozen).then_some(*seed);
    let mut source = Layered { base: tensors, adapter: *adapter, hidden: None };
    let saved = adapter
        .filter(|adapter| adapter.purpose != Purpose::States)
        .map_or(&config.labels, |adapter| &adapter.labels);
    let mut labels = if setup.labels.is_empty() { saved } else { &setup.labels }.clone();
    if let Some(output) = purpose.classifier(config.family) {
        if seed.is_some() && labels != *saved {
            source.hidden = Some(output);
        } else if labels.is_empty() {
            let outputs =
                source.tensor(&format!("{output}.weight"))?.and_then(|weight| weight.shape.first().copied());
            labels = (0..outputs.unwrap_or(1)).map(|index| format!("LABEL_{index}")).collect();
        }
    }
    if purpose.classifier(config.family).is_none() {
        labels.clear();
    }
    let mut builder = Builder::reading(&source);
    let mut sample = Vec::new();
    let body = Body::new(&mut Parts { builder: &mut builder, config, setup, sample: &mut sample })?;
    let body_weights = builder.weights().len();
    let head = builder.allowing_new(seed, |builder| {
        Head::new(&mut Parts { builder, config, setup, sample: &mut Vec::new() }, &source, labels.len())
    })?;
    let mut weights = builder.weights().to_vec();
    if let Some(adapter) = adapter {
        adapter.check_used(&weights)?;
    }
    for (index, weight) in weights.iter().enumerate() {
        // A pooler from the checkpoint is part of its body, as PEFT has it.
        let is_head = index >= body_weights && !family::is_in_body(weight.name());
        let is_adapter = matches!(tuning, Tuning::Lora(_))
            && (adapter::is_lora(weight) || adapter.is_some_and(|adapter| adapter.holds(weight)));
        weight.set_learns(
            seed.is_some() && (*tuning == Tuning::Full || is_head || is_adapter || weight.learns()),
        );
    }
    weights.retain(|weight| matches!(tuning, Tuning::Lora(_)) || !adapter::is_lora(weight));
    Ok((body, head, labels, weights, sample))
}
