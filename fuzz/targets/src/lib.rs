//! What must hold for any input to anlam's parsers. libFuzzer and the seeded tests run the same checks.

mod encoder;
mod markup;
mod model;
pub mod reshape;
mod tables;
mod tagged;
mod text;
mod vectors;

use std::path::{Path, PathBuf};

pub use encoder::{ENCODER_FILES, embed_with};
pub use model::open_and_ask;
pub use vectors::read as read_vectors;

/// The source of a mutation's choices.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A parser under test.
pub struct Target {
    /// Its name for `fuzz/run`.
    pub name: &'static str,
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Parses any bytes, and panics if that breaks a promise. Refusing them breaks none.
    pub check: fn(&[u8]),
    /// Changes an input in a way that changing bytes at random would seldom find.
    pub reshape: fn(&[u8], &mut Random) -> Option<Vec<u8>>,
}

const TARGETS: [Target; 10] = [
    model::TARGET,
    vectors::WORD2VEC,
    vectors::GLOVE,
    vectors::FASTTEXT,
    tagged::TARGET,
    markup::TARGET,
    text::TOKENIZER,
    text::TWEETS,
    encoder::TARGET,
    tables::TARGET,
];

impl Target {
    /// The target of this name, which must exist.
    pub fn named(name: &str) -> &'static Self {
        let found = TARGETS.iter().find(|target| target.name == name);
        found.unwrap_or_else(|| panic!("the targets are {:?}", TARGETS.map(|target| target.name)))
    }
}

/// A path under the repository's `crates/`.
pub fn in_crates(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates").join(path)
}

/// A temporary file that holds `bytes`, for the parsers that take a path.
pub fn file_of(bytes: &[u8], suffix: &str) -> tempfile::TempPath {
    let mut file = tempfile::NamedTempFile::with_suffix(suffix).unwrap();
    std::io::Write::write_all(&mut file, bytes).unwrap();
    file.into_temp_path()
}

fn seeds_of(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}
