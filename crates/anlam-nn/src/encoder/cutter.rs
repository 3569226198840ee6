//! The part of a tokenizer that cuts a word into tokens.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tokenizers::models::TrainerWrapper;
use tokenizers::models::unigram::UnigramTrainer;
use tokenizers::{
    DecoderWrapper, Model, ModelWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
    Result, Token, TokenizerImpl,
};

use super::unigram::Unigram;

/// The library's tokenizer around a [`Cutter`].
pub(super) type Pipeline =
    TokenizerImpl<Cutter, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

pub(super) enum Cutter {
    /// The library's own takes a second and 300 MB to open XLM-R's vocabulary.
    Unigram(Unigram),
    Library(Box<ModelWrapper>),
}

impl<'de> Deserialize<'de> for Cutter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        /// Older files name no type, but only a unigram model has an `unk_id`.
        #[derive(Deserialize)]
        struct Kind {
            unk_id: Option<u32>,
            byte_fallback: Option<bool>,
        }
        #[derive(Deserialize)]
        struct Scored {
            vocab: Vec<(String, f64)>,
        }
        let read = |json: &str| match serde_json::from_str(json)? {
            Kind { unk_id: Some(unknown), byte_fallback: None | Some(false) } => {
                let unigram = Unigram::new(serde_json::from_str::<Scored>(json)?.vocab, unknown);
                unigram.map(Self::Unigram).ok_or_else(|| serde_json::Error::custom("unk_id is no token's"))
            }
            _ => serde_json::from_str(json).map(Self::Library),
        };
        read(Box::<RawValue>::deserialize(deserializer)?.get()).map_err(D::Error::custom)
    }
}

impl Model for Cutter {
    type Trainer = TrainerWrapper;

    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        match self {
            Self::Unigram(unigram) => Ok(unigram.cut(word)),
            Self::Library(model) => model.tokenize(word),
        }
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        match self {
            Self::Unigram(unigram) => unigram.id(token),
            Self::Library(model) => model.token_to_id(token),
        }
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        match self {
            Self::Unigram(unigram) => unigram.tokens().get(id as usize).map(|token| token.0.clone()),
            Self::Library(model) => model.id_to_token(id),
        }
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        match self {
            Self::Unigram(unigram) => unigram.tokens().iter().map(|token| token.0.clone()).zip(0..).collect(),
            Self::Library(model) => model.get_vocab(),
        }
    }

    fn get_vocab_size(&self) -> usize {
        match self {
            Self::Unigram(unigram) => unigram.tokens().len(),
            Self::Library(model) => model.get_vocab_size(),
        }
    }

    fn save(&self, _folder: &Path, _prefix: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("a tokenizer is saved by copying its files".into())
    }

    fn get_trainer(&self) -> TrainerWrapper {
        match self {
            Self::Unigram(_) => UnigramTrainer::default().into(),
            Self::Library(model) => model.get_trainer(),
        }
    }
}
