//! An encoder's own tokenizer.

use std::ops::Range;
use std::path::Path;

use anlam_io::input::read_text;
use tokenizers::NormalizerWrapper;
use tokenizers::normalizers::{Lowercase, Sequence};

use super::Config;
use super::cutter::Pipeline;
use super::feed::{Feed, follow};
use super::json::Settings;
use super::vocabulary::{self, BERT_TOKENS, ROBERTA_TOKENS, special_tokens};
use crate::{Error, Result};

/// Cuts text into an encoder's tokens.
pub struct Tokenizer {
    pub(super) feed: Option<Feed>,
    inner: Pipeline,
    /// The special tokens before and after a sequence.
    pub(super) frame: [Vec<u32>; 2],
    /// The most tokens in one sequence, special ones included.
    pub(super) longest: usize,
    mask: Option<(String, u32)>,
}

/// A text's tokens, without special ones.
#[derive(Debug, Clone)]
pub struct Pieces {
    /// Their ids.
    pub ids: Vec<u32>,
    /// Which of them belong to each word.
    pub words: Vec<Range<usize>>,
}

/// Of some stretches of a text, in order, those that overlap these `bytes`.
pub(super) fn covering(stretches: &[(usize, usize)], bytes: Range<usize>) -> Range<usize> {
    let first = stretches.partition_point(|stretch| stretch.1 <= bytes.start);
    first..first + stretches[first..].partition_point(|stretch| stretch.0 < bytes.end)
}

impl Tokenizer {
    pub(super) fn open(folder: &Path, config: &Config) -> Result<Self> {
        let mut settings = Settings::read_optional(folder.join("tokenizer_config.json"))?;
        for (role, token) in Settings::read_optional(folder.join("special_tokens_map.json"))?.values {
            settings.values.entry(role).or_insert(token);
        }
        let path = folder.join("tokenizer.json");
        let mut inner = if path.exists() {
            Pipeline::from_bytes(read_text(&path, None)?).map_err(|error| Error::content(&path, error))?
        } else {
            vocabulary::assemble(folder, &settings)?
        };
        adjust(&mut inner, folder, &settings)?;

        let framed = inner.encode_fast("a", true).map_err(failed)?;
        let is_special = |place: &usize| framed.get_special_tokens_mask()[*place] == 1;
        let before = (0..framed.len()).take_while(is_special).count();
        let after = (before..framed.len()).rev().take_while(is_special).count();
        let frame = [framed.get_ids()[..before].to_vec(), framed.get_ids()[framed.len() - after..].to_vec()];
        let masks =
            [BERT_TOKENS, ROBERTA_TOKENS].map(|usual| special_tokens(&settings, usual)[4].content.clone());
        let mask = masks.into_iter().find_map(|mask| Some((mask.clone(), inner.token_to_id(&mask)?)));
        let mut tokenizer = Self { feed: None, inner, frame, longest: config.longest, mask };
        let trained_length =
            Settings::read_optional(folder.join("sentence_bert_config.json"))?.get(&["max_seq_length"])?;
        tokenizer.longest = config
            .longest
            .min(trained_length.map_or_else(|| settings.or(&["model_max_length"], f64::MAX), Ok)? as usize);
        if tokenizer.longest <= before + after {
            return Err(Error::content(folder, "its sequences have no room for any text"));
        }
        Ok(tokenizer)
    }

    /// As [`Self::fed_ids`], with the tokens of each of `words`, which are ranges of the text's bytes.
    pub fn pieces(&self, text: &str, words: &[Range<usize>]) -> Result<Pieces> {
        let fed = self.feed.as_ref().map(|feed| follow(feed, text, words));
        let (text, words) = fed.as_ref().map_or((text, words), |(text, words)| (text, words));
        let encoding = self.inner.encode(text, false).map_err(failed)?;
        Ok(Pieces {
            ids: encoding.get_ids().iter().map(|&id| vocabulary::listed(id)).collect(),
            words: words.iter().map(|word| covering(encoding.get_offsets(), word.clone())).collect(),
        })
    }

    /// The tokens of `text`, however many, as the model's makers would have fed it.
    pub fn fed_ids(&self, text: &str) -> Result<Vec<u32>> {
        let fed = self.feed.as_ref().map(|feed| (feed.rewrite)(text));
        let encoding = self.inner.encode_fast(fed.as_deref().unwrap_or(text), false).map_err(failed)?;
        Ok(encoding.get_ids().iter().map(|&id| vocabulary::listed(id)).collect())
    }

    /// One token as text. One that continues a word keeps the mark for that, if the vocabulary has any.
    pub fn text(&self, id: u32) -> String {
        self.inner.decode(&[id], false).unwrap_or_default().trim().to_owned()
    }

    /// The token that hides a place, and its id.
    pub(super) fn mask(&self) -> Option<(&str, u32)> {
        self.mask.as_ref().map(|(text, id)| (text.as_str(), *id))
    }
}

fn failed(error: tokenizers::Error) -> Error {
    Error::Tokenizer(error.to_string())
}

/// Applies what `transformers` and sentence-transformers take from their own settings.
fn adjust(tokenizer: &mut Pipeline, folder: &Path, settings: &Settings) -> Result<()> {
    tokenizer.with_padding(None).with_truncation(None).map_err(failed)?;
    if let Some(&NormalizerWrapper::BertNormalizer(mut bert)) = tokenizer.get_normalizer() {
        bert.lowercase = settings.or(&["do_lower_case"], bert.lowercase)?;
        bert.strip_accents = settings.get(&["strip_accents"])?.or(bert.strip_accents);
        bert.handle_chinese_chars = settings.or(&["tokenize_chinese_chars"], bert.handle_chinese_chars)?;
        tokenizer.with_normalizer(Some(bert)).map_err(failed)?;
    }
    if Settings::read_optional(folder.join("sentence_bert_config.json"))?.or(&["do_lower_case"], false)? {
        let steps = [Lowercase.into()].into_iter().chain(tokenizer.get_normalizer().cloned()).collect();
        tokenizer.with_normalizer(Some(Sequence::new(steps))).map_err(failed)?;
    }
    Ok(())
}
