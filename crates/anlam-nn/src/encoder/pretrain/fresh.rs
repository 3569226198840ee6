//! A new RoBERTa, with random weights.

use std::io::Write;
use std::path::Path;

use anlam_io::NewFolder;
use serde_json::json;

use super::neighbours::attend_to_neighbours;
use super::{Bpe, Pace};
use crate::encoder::body::Body;
use crate::encoder::head::Head;
use crate::encoder::parts::Parts;
use crate::encoder::{Config, Encoder, Purpose, Setup, Tokenizer, Tuning};
use crate::{Builder, Error, Result, Source, Stored};

const HEAD_DIM: usize = 64;

/// A size of model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// For a trial: seconds to minutes
    Tiny,
    /// For a CPU: minutes to hours
    #[default]
    Mini,
    /// For many cores: days
    Small,
    /// The published model's
    Base,
}

/// The shape of a new encoder.
#[derive(Debug, Clone, Copy)]
pub struct Blueprint {
    /// The number of layers.
    pub layers: usize,
    /// The length of a state.
    pub hidden: usize,
    /// The most tokens in one sequence, special ones included.
    pub length: usize,
    /// The size of a tokenizer that is learned for it.
    pub vocabulary: usize,
    /// The dropout on states and on attention.
    pub dropout: f32,
}

impl From<Preset> for Blueprint {
    fn from(preset: Preset) -> Self {
        let (layers, hidden, vocabulary) = match preset {
            Preset::Tiny => (2, 128, 4_000),
            Preset::Mini => (4, 256, 8_000),
            Preset::Small => (6, 512, 32_000),
            Preset::Base => (12, 768, 100_000),
        };
        Self { layers, hidden, length: 128, vocabulary, dropout: 0.1 }
    }
}

impl Blueprint {
    /// Fails if no model can have this shape.
    pub fn check(&self) -> Result<()> {
        if self.hidden > HEAD_DIM && !self.hidden.is_multiple_of(HEAD_DIM) {
            return Err(Error::Setting(format!(
                "--hidden must be a multiple of {HEAD_DIM}, the size of a head"
            )));
        }
        if !(0.0..1.0).contains(&self.dropout) {
            return Err(Error::Setting("--dropout must be at least 0 and below 1".into()));
        }
        Ok(())
    }
}

impl Encoder {
    /// A RoBERTa for masked tokens, all of whose weights are new. Its files wait in the folder `scratch`.
    pub fn fresh(blueprint: &Blueprint, tokenizer: &Bpe, seed: u64, scratch: &Path) -> Result<Self> {
        blueprint.check()?;
        let &Blueprint { layers, hidden, length, dropout, .. } = blueprint;
        let [start, pad, end] = tokenizer.frame_ids()?;
        let config = json!({
            "model_type": "roberta",
            "vocab_size": tokenizer.size(),
            "hidden_size": hidden,
            "num_hidden_layers": layers,
            "num_attention_heads": hidden.div_ceil(HEAD_DIM),
            "intermediate_size": 4 * hidden,
            "hidden_act": "gelu",
            "hidden_dropout_prob": (f64::from(dropout) * 1e6).round() / 1e6,
            "attention_probs_dropout_prob": (f64::from(dropout) * 1e6).round() / 1e6,
            "max_position_embeddings": length + pad as usize + 1,
            "type_vocab_size": 1,
            "layer_norm_eps": 1e-5,
            "bos_token_id": start,
            "pad_token_id": pad,
            "eos_token_id": end,
        });
        // Every encoder reads its settings from a folder, and copies its tokenizer from there when it is saved.
        let scratch = tempfile::tempdir_in(scratch).map_err(anlam_io::Error::writing(scratch))?;
        let folder = scratch.path().join("new");
        let files = NewFolder::create(&folder, &[], false, |_| false)?;
        files.write("config.json", |file| writeln!(file, "{config}"))?;
        tokenizer.save(&files, Some(length))?;
        files.commit()?;

        let (config, mut builder, mut sample) = (Config::read(&folder)?, Builder::fresh(seed), Vec::new());
        let setup = Setup { purpose: Purpose::MaskedTokens, tuning: Tuning::Full, ..Setup::default() };
        let parts = &mut Parts { builder: &mut builder, config: &config, setup: &setup, sample: &mut sample };
        let (body, head) = (Body::new(parts)?, Head::new(parts, &Nothing, 0)?);
        let (tokenizer, weights) = (Tokenizer::open(&folder, &config)?, builder.weights().to_vec());
        attend_to_neighbours(&weights, &config)?;
        let (labels, lora, scratch, recipe) = (Vec::new(), None, Some(scratch), Default::default());
        Ok(Self { config, tokenizer, folder, body, head, labels, weights, sample, lora, scratch, recipe })
    }

    pub(super) fn pace(&self) -> Pace {
        match (&self.scratch, self.config.hidden) {
            (None, _) => Pace { batch: 4096, rate: 5e-5 },
            (_, ..=128) => Pace { batch: 2048, rate: 4e-3 },
            (_, ..=256) => Pace { batch: 2048, rate: 2e-3 },
            (_, ..=512) => Pace { batch: 8192, rate: 1.2e-3 },
            _ => Pace { batch: 32_768, rate: 8e-4 },
        }
    }

    /// A new model starts from the tokens' frequencies, which it would spend its first steps learning.
    pub(super) fn start_from(&self, log_shares: &[f32]) -> Result<()> {
        let bias =
            self.weights.iter().find(|weight| self.scratch.is_some() && weight.name() == "lm_head.bias");
        bias.map_or(Ok(()), |bias| bias.set(log_shares.to_vec()))
    }
}

struct Nothing;

impl Source for Nothing {
    fn path(&self, _name: &str) -> &Path {
        Path::new("")
    }

    fn tensor(&self, _name: &str) -> Result<Option<Stored>> {
        Ok(None)
    }
}
