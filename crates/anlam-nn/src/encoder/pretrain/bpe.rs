//! Learns a byte-pair tokenizer, and writes it as `transformers` reads it.
//!
//! It merges characters and not bytes, so that no token holds half of a `ş`; a rare character is spelled in bytes.
//! An apostrophe stays with its suffix, where RoBERTa's English rules would cut `İzmir'de` after `'d`.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use anlam_io::{NewFolder, Run};
use hashbrown::HashMap;
use rayon::prelude::*;
use serde_json::{Value, json};
use tokenizers::models::bpe::{BPE, BpeTrainer};
use tokenizers::{AddedToken, Normalizer, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer};

use super::{Corpus, Tally, commonest_characters};
use crate::encoder::json::{Settings, read_json};
use crate::{Error, Result};

const FILE: &str = "tokenizer.json";
const SETTINGS: &str = "tokenizer_config.json";
/// RoBERTa's special tokens, in the order of their ids, with the roles that `transformers` gives each.
const SPECIAL: [(&str, &[&str]); 5] = [
    ("<s>", &["bos_token", "cls_token"]),
    ("<pad>", &["pad_token"]),
    ("</s>", &["eos_token", "sep_token"]),
    ("<unk>", &["unk_token"]),
    ("<mask>", &["mask_token"]),
];
const PARTS: &str = r"▁?\p{L}[\p{L}\p{M}]*|'\p{L}[\p{L}\p{M}]*|▁?\p{N}{1,4}|▁?[^▁'\p{L}\p{N}]+|▁?'";
/// Characters get at most one in this many of the ids that are free.
const CHARACTER_SHARE: usize = 4;
/// A longer run of letters is no word, and merging it takes time by the square of its length.
const LONGEST_WORD: usize = 200;

/// What kind of tokenizer to learn.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct BpeOptions {
    /// The number of tokens; a small text may yield fewer [default: 32000, or the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(320..=1_000_000))]
    pub vocabulary: Option<u32>,
    /// Lower-case all text, by Turkish rules
    #[arg(long)]
    pub lower: bool,
}

/// A tokenizer in the format of `tokenizer.json`.
pub struct Bpe {
    description: Value,
    tokenizer: tokenizers::Tokenizer,
}

impl Bpe {
    /// Learns at most `size` tokens. Each of `tags` is one token wherever it stands.
    pub fn train(corpus: Corpus, size: usize, lower: bool, tags: &[&str], run: &Run) -> Result<Self> {
        let specials: Vec<_> = SPECIAL.iter().map(|special| special.0).chain(tags.iter().copied()).collect();
        let mut description = describe(lower, &specials);
        let words = parts(&assemble(&description).map_err(failed)?, count(corpus, run)?, &specials)?;
        if words.is_empty() {
            return Err(Error::TooLittleText { tokens: 0 });
        }
        let bytes = (0..=u8::MAX).map(|byte| format!("<0x{byte:02X}>"));
        let reserved: Vec<_> = specials.iter().map(|&special| special.to_owned()).chain(bytes).collect();
        let free = size.saturating_sub(reserved.len());
        // The library's own limit breaks ties at random.
        let alphabet = commonest_characters(&words, (free / CHARACTER_SHARE).max(free.min(100)));
        let alphabet = HashSet::<char>::from_iter(alphabet);
        let mut spelled = HashMap::<&str, u64>::new();
        for (word, count) in &words {
            for run in word.split(|character| !alphabet.contains(&character)).filter(|run| !run.is_empty()) {
                *spelled.entry(run).or_default() += count;
            }
        }
        let trainer = BpeTrainer::builder()
            .vocab_size(size)
            .min_frequency(2)
            .show_progress(false)
            .special_tokens(reserved.into_iter().map(|token| AddedToken::from(token, true)).collect());
        let (mut model, counts) =
            (BPE::default(), spelled.into_iter().map(|(run, count)| (run.into(), count)));
        trainer.build().do_train(&counts.collect(), &mut model).map_err(failed)?;
        let mut learned = json!(model);
        for part in ["vocab", "merges"] {
            description["model"][part] = learned[part].take();
        }
        Ok(Self { tokenizer: assemble(&description).map_err(failed)?, description })
    }

    /// Reads a `tokenizer.json`, or the one in a folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        let description = read_json(&path)?;
        let tokenizer = assemble(&description)
            .map_err(|error| Error::content(&path, format_args!("this is not a tokenizer: {error}")))?;
        Ok(Self { description, tokenizer })
    }

    /// Whether `path` is a tokenizer's file, or a folder with a tokenizer and no model.
    pub fn is_at(path: &Path) -> bool {
        let is_tokenizer = |file: Settings| file.values.contains_key("added_tokens");
        match path.is_dir() {
            true => {
                path.join(FILE).exists()
                    && !["config.json", "adapter_config.json"].iter().any(|name| path.join(name).exists())
            }
            false => Self::names_file(path) && Settings::read(path.to_owned()).is_ok_and(is_tokenizer),
        }
    }

    /// Whether `path` is named as a tokenizer's file, rather than as its folder.
    pub fn names_file(path: &Path) -> bool {
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    }

    /// One more than the largest id.
    pub fn size(&self) -> usize {
        self.tokenizer.get_vocab(true).into_values().max().map_or(0, |id| id as usize + 1)
    }

    /// The tokens that are never split, by id.
    pub fn special_tokens(&self) -> Vec<String> {
        let mut added: Vec<_> = self.tokenizer.get_added_tokens_decoder().into_iter().collect();
        added.sort_by_key(|(id, _)| *id);
        added.into_iter().filter(|(_, token)| token.special).map(|(_, token)| token.content).collect()
    }

    /// The ids of the tokens that start, pad and end a sequence.
    pub(super) fn frame_ids(&self) -> Result<[u32; 3]> {
        let id = |token: &str| {
            let lack = || format!("--tokenizer has no {token}; make one with `anlam train tokenizer`");
            self.tokenizer.token_to_id(token).ok_or_else(|| Error::Setting(lack()))
        };
        id(SPECIAL[4].0)?;
        Ok([id(SPECIAL[0].0)?, id(SPECIAL[1].0)?, id(SPECIAL[2].0)?])
    }

    /// Writes it as a `tokenizer.json`.
    pub fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        writeln!(out, "{}", self.description)
    }

    /// Writes it with the settings that `transformers` needs, for sequences of at most `longest` tokens.
    pub fn save(&self, folder: &NewFolder, longest: Option<usize>) -> Result<()> {
        // `RobertaTokenizer` would put its own English rules in the place of the file's.
        let mut settings = json!({"tokenizer_class": "PreTrainedTokenizerFast", "model_input_names": ["input_ids", "attention_mask"]});
        for (token, roles) in SPECIAL.iter().filter(|special| self.tokenizer.token_to_id(special.0).is_some())
        {
            roles.iter().for_each(|&role| settings[role] = json!(token));
        }
        longest.inspect(|longest| settings["model_max_length"] = json!(longest));
        folder.write(FILE, |file| self.write(file))?;
        Ok(folder.write(SETTINGS, |file| writeln!(file, "{settings:#}"))?)
    }

    /// Whether a file with this name is one that [`Self::save`] writes.
    pub fn is_own_file(name: &Path) -> bool {
        name == FILE || name == SETTINGS
    }
}

fn failed(error: tokenizers::Error) -> Error {
    Error::Tokenizer(error.to_string())
}

fn assemble(description: &Value) -> tokenizers::Result<tokenizers::Tokenizer> {
    tokenizers::Tokenizer::from_bytes(description.to_string())
}

/// All but what is learned.
fn describe(lower: bool, specials: &[&str]) -> Value {
    let replace =
        |from: &str, to: &str| json!({"type": "Replace", "pattern": {"String": from}, "content": to});
    let mut normalizers = vec![json!({"type": "NFC"}), replace("’", "'")];
    if lower {
        normalizers.extend([replace("I", "ı"), replace("İ", "i"), json!({"type": "Lowercase"})]);
    }
    let added = specials.iter().enumerate().map(|(id, token)| {
        // `@user` is no part of `@username`.
        let is_word = token.ends_with(char::is_alphanumeric);
        json!({"id": id, "content": token, "single_word": is_word, "lstrip": false, "rstrip": false, "normalized": false, "special": true})
    });
    let space = json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": false});
    let parts =
        json!({"type": "Split", "pattern": {"Regex": PARTS}, "behavior": "Isolated", "invert": false});
    let token = |id: usize| json!({"SpecialToken": {"id": SPECIAL[id].0, "type_id": 0}});
    let text = |name: &str| json!({"Sequence": {"id": name, "type_id": 0}});
    let known = |id: usize| json!({"id": SPECIAL[id].0, "ids": [id], "tokens": [SPECIAL[id].0]});
    json!({
        "version": "1.0",
        "added_tokens": added.collect::<Vec<_>>(),
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, space, parts]},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [token(0), text("A"), token(2)],
            "pair": [token(0), text("A"), token(2), token(2), text("B"), token(2)],
            "special_tokens": {"<s>": known(0), "</s>": known(2)},
        },
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, space]},
        "model": {"type": "BPE", "unk_token": SPECIAL[3].0, "byte_fallback": true, "vocab": {}, "merges": []},
    })
}

/// How often each run of text between spaces occurs. Only the distinct ones then need the slow rules.
fn count(corpus: Corpus, run: &Run) -> Result<Tally> {
    let mut all = Tally::default();
    let count = |block: &anlam_io::input::TextBlock| Ok(Tally::of(block.as_str().split_whitespace()));
    corpus.read("counting", run, count, |counts| {
        all.merge(counts);
        Ok(())
    })?;
    Ok(all)
}

/// The counts of what merges may not cross.
fn parts(rules: &tokenizers::Tokenizer, words: Tally, specials: &[&str]) -> Result<HashMap<String, u64>> {
    let split = |mut parts: HashMap<String, u64>, (word, count): &(String, u64)| {
        let mut normal = word.as_str().into();
        rules.get_normalizer().map_or(Ok(()), |rules| rules.normalize(&mut normal))?;
        let mut text = PreTokenizedString::from(normal);
        rules.get_pre_tokenizer().map_or(Ok(()), |rules| rules.pre_tokenize(&mut text))?;
        let splits = text.get_splits(OffsetReferential::Normalized, OffsetType::None);
        for (part, ..) in splits.into_iter().filter(|split| split.0.len() <= LONGEST_WORD) {
            *parts.entry_ref(part).or_default() += count;
        }
        Ok(parts)
    };
    let join = |mut all: HashMap<String, u64>, more: HashMap<String, u64>| {
        more.into_iter().for_each(|(part, count)| *all.entry(part).or_default() += count);
        Ok(all)
    };
    let words: Vec<_> =
        words.counts.into_iter().filter(|(word, _)| !specials.contains(&word.as_str())).collect();
    words.par_iter().try_fold(HashMap::new, split).try_reduce(HashMap::new, join).map_err(failed)
}
