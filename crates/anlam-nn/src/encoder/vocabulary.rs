//! Tokenizers that are saved as a vocabulary and perhaps merges, with no `tokenizer.json`.

use std::collections::BTreeMap;
use std::path::Path;

use anlam_io::input::read_text;
use serde_json::{Map, Value, json};
use tokenizers::AddedToken;

use super::cutter::Pipeline;
use super::json::{Settings, read_json};
use crate::{Error, Result};

const ROLES: [&str; 5] = ["cls_token", "sep_token", "unk_token", "pad_token", "mask_token"];
pub(super) const BERT_TOKENS: [&str; 5] = ["[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"];
pub(super) const ROBERTA_TOKENS: [&str; 5] = ["<s>", "</s>", "<unk>", "<pad>", "<mask>"];
/// How `tokenizers` marks a word's last piece; fastBPE's vocabulary marks the others, with `@@`.
const WORD_END: &str = "</w>";
/// fastBPE can merge its way to pieces that the model lacks. They get ids from here on, above any real one.
const FIRST_UNLISTED: u32 = 1 << 30;
const FAST_BPE_UNKNOWN: u32 = 3;

/// The id that the model gets for one that the tokenizer gave.
pub(super) fn listed(id: u32) -> u32 {
    if id < FIRST_UNLISTED { id } else { FAST_BPE_UNKNOWN }
}

pub(super) fn assemble(folder: &Path, settings: &Settings) -> Result<Pipeline> {
    let (usual, description) =
        match ["bpe.codes", "vocab.json", "vocab.txt"].map(|name| folder.join(name).exists()) {
            [true, ..] => (ROBERTA_TOKENS, fast_bpe(folder, settings)?),
            [_, true, _] => (ROBERTA_TOKENS, byte_pairs(folder, settings)?),
            [.., true] => (BERT_TOKENS, word_pieces(folder, settings)?),
            _ => {
                let problem = "this folder holds no tokenizer.json, vocab.txt, vocab.json or bpe.codes; \
                           a SentencePiece model alone is not supported";
                return Err(Error::content(folder, problem));
            }
        };
    complete(description, special_tokens(settings, usual))
        .map_err(|error| Error::content(folder, format_args!("its tokenizer is damaged: {error}")))
}

pub(super) fn special_tokens(settings: &Settings, usual: [&str; 5]) -> [AddedToken; 5] {
    std::array::from_fn(|role| {
        let saved = settings.values.get(ROLES[role]).unwrap_or(&Value::Null);
        let content = saved.as_str().or(saved["content"].as_str()).unwrap_or(usual[role]);
        // RoBERTa's mask stands for a word with the space before it.
        AddedToken::from(content, true).lstrip(saved["lstrip"].as_bool().unwrap_or(content == "<mask>"))
    })
}

/// A tokenizer's description without its special tokens, and the tokens that were added after training.
struct Description {
    json: Value,
    added: BTreeMap<u32, String>,
}

fn complete(
    Description { mut json, added }: Description,
    specials: [AddedToken; 5],
) -> tokenizers::Result<Pipeline> {
    for (id, token) in &added {
        json["model"]["vocab"][token] = (*id).into();
    }
    let id = |role: usize| json!([specials[role].content, json["model"]["vocab"][&specials[role].content]]);
    json["post_processor"] = json!({"type": "BertProcessing", "cls": id(0), "sep": id(1)});
    let mut tokenizer = Pipeline::from_bytes(json.to_string())?;
    let others = added.into_values().filter(|token| specials.iter().all(|special| special.content != *token));
    tokenizer.add_tokens(others.map(|token| AddedToken::from(token, false)))?;
    let known: Vec<_> =
        specials.into_iter().filter(|special| tokenizer.token_to_id(&special.content).is_some()).collect();
    tokenizer.add_special_tokens(known)?;
    Ok(tokenizer)
}

fn describe(folder: &Path, settings: &Settings, json: Value) -> Result<Description> {
    let older = Settings::read_optional(folder.join("added_tokens.json"))?.values;
    let older = older.into_iter().filter_map(|(token, id)| Some((id.as_u64()? as u32, token)));
    let newer: BTreeMap<u32, Value> = settings.or(&["added_tokens_decoder"], BTreeMap::new())?;
    let newer = newer.into_iter().filter_map(|(id, token)| Some((id, token["content"].as_str()?.to_owned())));
    Ok(Description { json, added: older.chain(newer).collect() })
}

fn word_pieces(folder: &Path, settings: &Settings) -> Result<Description> {
    let tokens = read_text(&folder.join("vocab.txt"), None)?;
    let vocabulary: Map<_, _> =
        tokens.lines().zip(0u32..).map(|(token, id)| (token.to_owned(), id.into())).collect();
    let unknown = &special_tokens(settings, BERT_TOKENS)[2].content;
    let json = json!({
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": true},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "vocab": vocabulary, "unk_token": unknown, "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
    });
    describe(folder, settings, json)
}

fn merges(text: &str) -> Vec<[&str; 2]> {
    let pairs = text.lines().filter(|line| !line.starts_with("#version")).map(str::split_whitespace);
    pairs.filter_map(|mut pair| Some([pair.next()?, pair.next()?])).collect()
}

fn byte_pairs(folder: &Path, settings: &Settings) -> Result<Description> {
    let (vocabulary, pairs): (Map<_, _>, _) =
        (read_json(&folder.join("vocab.json"))?, read_text(&folder.join("merges.txt"), None)?);
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": settings.or(&["add_prefix_space"], false)?, "trim_offsets": true});
    let model = json!({"type": "BPE", "vocab": vocabulary, "merges": merges(&pairs)});
    describe(folder, settings, json!({"pre_tokenizer": bytes, "decoder": bytes, "model": model}))
}

fn fast_bpe(folder: &Path, settings: &Settings) -> Result<Description> {
    settings.allow_only("normalization", false)?;
    let (counts, pairs) =
        (read_text(&folder.join("vocab.txt"), None)?, read_text(&folder.join("bpe.codes"), None)?);
    let (specials, pairs) = (special_tokens(settings, ROBERTA_TOKENS), merges(&pairs));
    let words = counts.lines().map(|line| line.trim().rsplit_once(' ').map_or(line, |split| split.0));
    let words =
        words.map(|word| word.strip_suffix("@@").map_or_else(|| [word, WORD_END].concat(), str::to_owned));
    let mut vocabulary = Map::new();
    for token in [0, 3, 1, 2].map(|role| specials[role].content.clone()).into_iter().chain(words) {
        vocabulary.insert(token, vocabulary.len().into());
    }
    // `transformers` gives a mask that no file lists the next free id.
    let next = vocabulary.len();
    vocabulary.entry(&specials[4].content).or_insert(next.into());
    for (piece, id) in pairs
        .iter()
        .flat_map(|[a, b]| [(*a).to_owned(), (*b).to_owned(), [*a, *b].concat()])
        .zip(FIRST_UNLISTED..)
    {
        vocabulary.entry(piece).or_insert(id.into());
    }
    let model = json!({"type": "BPE", "vocab": vocabulary, "merges": pairs, "end_of_word_suffix": WORD_END, "unk_token": specials[2].content});
    let decoder = json!({"type": "BPEDecoder", "suffix": WORD_END});
    describe(
        folder,
        settings,
        json!({"pre_tokenizer": {"type": "WhitespaceSplit"}, "decoder": decoder, "model": model}),
    )
}
