//! The encoder that vectors are distilled from, as far as this crate needs to know it.

use std::ops::Range;
use std::path::PathBuf;

use anlam_io::Bytes;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

/// A model that gives words a vector in their context.
pub trait Teacher {
    /// What it can fail with.
    type Error: From<Error>;

    /// The length of a vector.
    fn dim(&self) -> usize;
    /// The files that it is made of.
    fn files(&self) -> &[PathBuf];
    /// Whatever else decides its answers, such as its layer.
    fn setup(&self) -> &str;
    /// A vector for each word of each text, end to end. A word is a range of its text's bytes.
    fn words(&self, texts: &[&str], words: &[Vec<Range<usize>>]) -> Result<Vec<f32>, Self::Error>;
}

/// Changes with any byte of the teacher, and not with its place.
pub fn fingerprint(teacher: &impl Teacher) -> Result<Xxh3> {
    let mut hash = Xxh3::new();
    for path in teacher.files() {
        hash.update(&Bytes::open(path)?);
    }
    hash.update(teacher.setup().as_bytes());
    Ok(hash)
}
