//! Words and their ids. Words are bytes, since foreign files hold words that are not UTF-8.

use std::borrow::Cow;
use std::sync::OnceLock;

use anlam_io::{ModelFile, ModelWriter, Tensor};
use xxhash_rust::xxh3::xxh3_64;

const EMPTY: u32 = u32::MAX;

/// The parts of a vocabulary, whoever owns them. `slots` is an open-addressing hash table of ids.
#[derive(Clone, Copy)]
struct View<'a> {
    text: &'a [u8],
    ends: &'a [u64],
    slots: &'a [u32],
}

impl<'a> View<'a> {
    /// A damaged file gives empty words here, so that opening one need not read all of it.
    #[inline]
    fn word(self, id: usize) -> &'a [u8] {
        let end = |id| self.ends.get(id).map_or(0, |&end| end as usize);
        self.text.get(end(id.wrapping_sub(1))..end(id)).unwrap_or_default()
    }

    /// The id of `word`, or else the free slot where it would go.
    #[inline]
    fn find(self, word: &[u8]) -> Result<usize, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = xxh3_64(word) as usize & mask;
        for _ in 0..self.slots.len() {
            let id = self.slots[slot] as usize;
            if id >= self.ends.len() {
                break;
            } else if self.word(id) == word {
                return Ok(id);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }
}

/// Gives each distinct word the next id.
#[derive(Debug, Clone)]
pub struct VocabularyBuilder {
    text: Vec<u8>,
    ends: Vec<u64>,
    slots: Vec<u32>,
}

impl Default for VocabularyBuilder {
    fn default() -> Self {
        Self { text: Vec::new(), ends: Vec::new(), slots: vec![EMPTY; 16] }
    }
}

impl VocabularyBuilder {
    #[inline]
    fn view(&self) -> View<'_> {
        View { text: &self.text, ends: &self.ends, slots: &self.slots }
    }

    /// The id of `word`, and whether this call added it.
    #[inline]
    pub fn insert(&mut self, word: &[u8]) -> (usize, bool) {
        let slot = match self.view().find(word) {
            Ok(id) => return (id, false),
            Err(slot) => slot,
        };
        let id = self.ends.len();
        self.slots[slot] = id as u32;
        self.text.extend_from_slice(word);
        self.ends.push(self.text.len() as u64);
        if self.ends.len() * 5 > self.slots.len() * 3 {
            self.grow();
        }
        (id, true)
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![EMPTY; self.slots.len() * 2];
        for id in 0..self.ends.len() {
            let (mask, mut slot) = (self.slots.len() - 1, xxh3_64(self.word(id)) as usize);
            while self.slots[slot & mask] != EMPTY {
                slot = slot.wrapping_add(1);
            }
            self.slots[slot & mask] = id as u32;
        }
    }

    /// The word with this id.
    #[inline]
    pub fn word(&self, id: usize) -> &[u8] {
        self.view().word(id)
    }

    /// Finishes. `counts` holds each word's corpus count, or is empty if they are unknown.
    pub fn build(self, counts: Vec<u64>) -> Vocabulary {
        assert!(counts.is_empty() || counts.len() == self.ends.len());
        Vocabulary {
            text: self.text.into(),
            ends: self.ends.into(),
            slots: self.slots.into(),
            counts: counts.into(),
            sieve: OnceLock::new(),
        }
    }
}

/// A model's words, as a rule the most frequent first.
#[derive(Debug, Clone)]
pub struct Vocabulary {
    text: Tensor<u8>,
    ends: Tensor<u64>,
    slots: Tensor<u32>,
    counts: Tensor<u64>,
    sieve: OnceLock<Sieve>,
}

/// A bit for the hash of each word. It is small enough to stay in the cache, and rules out most other spellings.
#[derive(Debug, Clone)]
struct Sieve(Vec<u16>);

impl Sieve {
    fn new<'a>(words: impl ExactSizeIterator<Item = &'a [u8]>) -> Self {
        let mut sieve = Self(vec![0; words.len().max(1)]);
        for word in words {
            let (place, bit) = sieve.place(word);
            sieve.0[place] |= bit;
        }
        sieve
    }

    #[inline]
    fn place(&self, word: &[u8]) -> (usize, u16) {
        let hash = xxh3_64(word);
        ((((hash >> 32) * self.0.len() as u64) >> 32) as usize, 1 << (hash % 16))
    }

    #[inline]
    fn rules_out(&self, word: &[u8]) -> bool {
        let (place, bit) = self.place(word);
        self.0[place] & bit == 0
    }
}

impl Vocabulary {
    /// A vocabulary of `words`, each once. See [`VocabularyBuilder::build`] for `counts`.
    pub fn new<W: AsRef<[u8]>>(words: impl IntoIterator<Item = W>, counts: Vec<u64>) -> Self {
        let mut builder = VocabularyBuilder::default();
        for word in words {
            builder.insert(word.as_ref());
        }
        builder.build(counts)
    }

    fn view(&self) -> View<'_> {
        View { text: &self.text, ends: &self.ends, slots: &self.slots }
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The id of exactly this spelling.
    pub fn id(&self, word: impl AsRef<[u8]>) -> Option<usize> {
        if self.sieve.get().is_some_and(|sieve| sieve.rules_out(word.as_ref())) {
            return None;
        }
        self.view().find(word.as_ref()).ok()
    }

    /// Makes [`Self::id`] quick for spellings that are no word, at the price of one pass over the words.
    pub fn expect_misses(&self) {
        self.sieve.get_or_init(|| Sieve::new(self.iter()));
    }

    /// The ids of the words in which `part` starts, in order, found in one quick pass over all words.
    pub(crate) fn containing<'a>(&'a self, part: &'a str) -> impl Iterator<Item = usize> + 'a {
        memchr::memmem::find_iter(&self.text, part)
            .map(|at| self.ends.partition_point(|&end| end <= at as u64))
            .filter(|&id| id < self.len())
    }

    /// The bytes of the word with this id.
    pub fn bytes(&self, id: usize) -> &[u8] {
        self.view().word(id)
    }

    /// The word with this id, for display.
    pub fn word(&self, id: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(id))
    }

    /// Every word, in id order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let view = self.view();
        (0..self.len()).map(move |id| view.word(id))
    }

    /// How often each word occurred in the corpus; empty if the model does not say.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    pub(crate) fn read(file: &ModelFile) -> anlam_io::Result<Self> {
        let vocabulary = Self {
            text: file.tensor("vocabulary.text")?,
            ends: file.tensor("vocabulary.ends")?,
            slots: file.tensor("vocabulary.slots")?,
            counts: file.tensor("vocabulary.counts")?,
            sieve: OnceLock::new(),
        };
        let counts_fit = [0, vocabulary.len()].contains(&vocabulary.counts.len());
        if !counts_fit || !vocabulary.slots.len().is_power_of_two() {
            return Err(file.damaged("the parts of its vocabulary differ in size"));
        }
        Ok(vocabulary)
    }

    pub(crate) fn write<'a>(&'a self, writer: &mut ModelWriter<'a>) {
        writer.array("vocabulary.text", &self.text);
        writer.array("vocabulary.ends", &self.ends);
        writer.array("vocabulary.slots", &self.slots);
        writer.array("vocabulary.counts", &self.counts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_survive_growth_and_repeats() {
        let words = (0..1000).chain(0..1000).map(|number| format!("söz{number}"));
        let vocabulary = Vocabulary::new(words, Vec::new());
        assert_eq!(vocabulary.len(), 1000);
        assert!((0..1000).all(|id| vocabulary.id(format!("söz{id}")) == Some(id)));
        assert_eq!(vocabulary.id("söz"), None);
    }
}
