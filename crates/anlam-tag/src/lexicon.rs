//! Numbers by the hash of a few strings: counts from the training data, and the rows of features.

use anlam_io::{ModelFile, ModelWriter};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The hash of a kind of fact and what it is about. Saved models depend on it.
pub(crate) fn hash(kind: &str, parts: &[&str]) -> u32 {
    [kind].iter().chain(parts).fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed)) as u32
}

#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    keys: Vec<u32>,
    counts: Vec<u8>,
    places: HashMap<u32, u32>,
}

impl Lexicon {
    fn new(keys: Vec<u32>, counts: Vec<u8>) -> Self {
        Self { places: keys.iter().copied().zip(0..).collect(), keys, counts }
    }

    /// Up to `limit` of the keys that were counted `least` times or more, the most frequent first.
    pub fn commonest(counts: HashMap<u32, u32>, least: u32, limit: usize) -> Self {
        let mut entries: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= least).collect();
        entries.sort_unstable_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
        let (keys, counts) =
            entries.into_iter().take(limit).map(|(key, count)| (key, count.min(255) as u8)).unzip();
        Self::new(keys, counts)
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// How often the key was counted, up to 255.
    pub fn count(&self, key: u32) -> u32 {
        self.row(key).map_or(0, |place| self.counts[place as usize].into())
    }

    /// The key's place among all, by frequency.
    pub fn row(&self, key: u32) -> Option<u32> {
        self.places.get(&key).copied()
    }

    /// Replaces keys by their places, and drops those that have none.
    pub fn place(&self, keys: &mut Vec<u32>) {
        keys.retain_mut(|key| self.row(*key).map(|place| *key = place).is_some());
    }

    pub fn read(file: &ModelFile, name: &str) -> anlam_io::Result<Self> {
        let (keys, counts) =
            (file.tensor::<u32>(&format!("{name}.keys"))?, file.tensor::<u8>(&format!("{name}.counts"))?);
        if keys.len() != counts.len() {
            return Err(file.damaged(format!("the keys and counts of {name} differ in number")));
        }
        Ok(Self::new(keys.into_vec(), counts.into_vec()))
    }

    pub fn write<'a>(&'a self, name: &str, writer: &mut ModelWriter<'a>) {
        writer.array(&format!("{name}.keys"), &self.keys);
        writer.array(&format!("{name}.counts"), &self.counts);
    }
}
