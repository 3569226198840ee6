//! An encoder's folder with one file changed: its settings, its safetensors or its pickle.
//!
//! An input is the file's place in [`ENCODER_FILES`], as one byte, and then its content.

use std::fs;
use std::path::Path;

use anlam_nn::encoder::{Adapter, AnyEncoder, Purpose, Setup};
use anlam_nn::{Backend, Precision, Result};
use rand::RngExt;

use crate::{Random, Target, in_crates, reshape};

pub const TARGET: Target = Target { name: "encoder", seeds, check, reshape };

/// The files of tiny encoders that are changed, under `crates/`.
pub const ENCODER_FILES: [&str; 18] = [
    "anlam-nn/tests/tiny/albert/config.json",
    "anlam-nn/tests/tiny/albert/model.safetensors",
    "anlam-nn/tests/tiny/bert/config.json",
    "anlam-nn/tests/tiny/bert/pytorch_model.bin",
    "anlam-nn/tests/tiny/bert/tokenizer_config.json",
    "anlam-nn/tests/tiny/bert-sequence/adapter_config.json",
    "anlam-nn/tests/tiny/bert-sequence/adapter_model.bin",
    "anlam-nn/tests/tiny/convbert/config.json",
    "anlam-nn/tests/tiny/modernbert/config.json",
    "anlam-nn/tests/tiny/roberta/config.json",
    "anlam-nn/tests/tiny/roberta/pytorch_model.bin",
    "anlam-nn/tests/tiny/sentences/sentence_bert_config.json",
    "anlam-nn/tests/tiny/sentences/2_Dense/config.json",
    "anlam-nn/tests/tiny/elmo/tiny.json",
    "anlam-nn/tests/tiny/elmo/encoder.pkl",
    "anlam-cli/tests/stored/1-elmo/config.json",
    "anlam-cli/tests/stored/1-elmo/vocab.json",
    "anlam-cli/tests/stored/1-elmo/model.safetensors",
];

fn seeds() -> Vec<Vec<u8>> {
    ENCODER_FILES
        .iter()
        .zip(0..)
        .map(|(file, place)| [vec![place], fs::read(in_crates(file)).unwrap()].concat())
        .collect()
}

fn reshape(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let (place, content) = input.split_at_checked(1)?;
    let changed = match serde_json::from_slice(content) {
        Ok(mut settings) => {
            reshape::json(&mut settings, random);
            settings.to_string().into_bytes()
        }
        Err(_) => reshape::safetensors(content, random).or_else(|| {
            // A pickle comes before its numbers, and must keep its length for the archive's sake.
            let (mut bytes, width) = (content.to_vec(), [1, 1, 2, 4][random.random_range(0..4)]);
            reshape::number(&mut bytes[..content.len().min(6000)], [width, 1], random).map(|()| bytes)
        })?,
    };
    Some([place, &changed].concat())
}

fn check(input: &[u8]) {
    if let Some((&place, content)) = input.split_first() {
        _ = embed_with(ENCODER_FILES[usize::from(place) % ENCODER_FILES.len()], content);
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(|entry| entry.unwrap()) {
        match entry.path() {
            inner if inner.is_dir() => copy_folder(&inner, &to.join(entry.file_name())),
            file => _ = fs::copy(file, to.join(entry.file_name())).unwrap(),
        }
    }
}

/// Embeds some texts with a copy of the tiny encoder that holds `file`, where that has this `content`.
pub fn embed_with(file: &str, content: &[u8]) -> Result<()> {
    let (copy, backend) = (tempfile::tempdir().unwrap(), Backend::Fused(Precision::Mixed));
    let name = file.splitn(5, '/').last().unwrap();
    copy_folder(&in_crates(&file[..file.len() - name.len()]), copy.path());
    fs::write(copy.path().join(name), content).unwrap();
    let adapter = Adapter::is_in(copy.path()).then(|| Adapter::open(copy.path())).transpose()?;
    let (folder, purpose) = match &adapter {
        Some(adapter) => (in_crates("anlam-nn/tests/tiny/bert"), adapter.purpose),
        None => (copy.path().to_owned(), Purpose::States),
    };
    let setup = Setup { purpose, adapter: adapter.as_ref(), ..Setup::default() };
    let encoder = AnyEncoder::open(&folder, setup, &backend)?;
    let embedder = encoder.embedder(&backend, None, None)?;
    let vectors = embedder.texts(&["Kitabı güzel okudu.", ""])?;
    assert!(vectors.len() == 2 * embedder.text_dim() && vectors.iter().all(|value| value.is_finite()));
    Ok(())
}
