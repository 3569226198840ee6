//! A trained tagger, and what it remembers of the words that it has met.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

use anlam_nn::ops::Bags;
use anlam_nn::{Backend, Builder, Floats, Matrix, Pass, Result, Spans};
use anlam_vectors::Card;
use hashbrown::HashMap;
use serde::Serialize;

use crate::Companions;
use crate::inventory::Inventory;
use crate::lemmas::key_of;
use crate::lexicon::{Lexicon, hash};
use crate::meaning::Meanings;
use crate::network::{Method, Network, Shape, Sizes};
use crate::spelling::{self, Role, Speller};
use crate::tagset::Tagset;

/// At this many words, which take about 150 MB, the cache drops those that were not met again.
const MOST_CACHED: usize = 1 << 16;
/// The bytes of the longest form that is cached, so that the count of words bounds the memory too.
const LONGEST_CACHED: usize = 100;
/// So many new words at once are the start of a long text.
const MANY_NEW: usize = 100;

/// Tags, lemmatizes or finds entities, whichever it was trained to.
pub struct Tagger {
    /// What the model says about itself.
    pub card: Card,
    pub(crate) shape: Shape,
    pub(crate) knowledge: Knowledge,
    pub(crate) companions: Companions,
    pub(crate) tagset: Tagset,
    pub(crate) network: Network,
    pub(crate) meanings: Option<Meanings>,
    pub(crate) backend: Backend,
    cache: RwLock<[HashMap<String, Arc<Reading>>; 3]>,
}

/// What was taken from the training data by counting.
pub(crate) struct Knowledge {
    pub inventory: Inventory,
    pub facts: Lexicon,
    pub word_features: Lexicon,
    pub option_features: Lexicon,
}

/// What a tagger predicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "each is a column of CoNLL-U, or the entity labels")]
pub struct Outputs {
    pub upos: bool,
    pub feats: bool,
    pub lemmas: bool,
    pub entities: bool,
}

/// The work on a word that does not depend on its sentence.
pub(crate) struct Reading {
    pub key: String,
    pub word: Vec<f32>,
    pub lemmas: Vec<String>,
    pub endings: Vec<usize>,
    /// A row for each lemma, and then for each way to split.
    pub options: Vec<f32>,
    /// Whether the cache has given it out since it was last thinned.
    is_reused: AtomicBool,
}

impl Tagger {
    pub(crate) fn new(
        builder: Builder,
        card: Card,
        shape: Shape,
        knowledge: Knowledge,
        (companions, meanings): (Companions, Option<Meanings>),
        backend: Backend,
    ) -> Result<Self> {
        let (inventory, tagset) = (&knowledge.inventory, Tagset::new(&knowledge.inventory.tags));
        let (word_features, option_features) =
            (knowledge.word_features.len(), knowledge.option_features.len());
        let sizes = Sizes {
            vector_dim: companions.vectors.dim(),
            meaning_dim: meanings.as_ref().map_or(0, Meanings::dim),
            mixed_layers: meanings.as_ref().and_then(Meanings::mixed_layers),
            word_features,
            option_features,
            inventory,
            tagset: &tagset,
        };
        let network = Network::new(builder, &shape, sizes)?;
        Ok(Self {
            card,
            shape,
            knowledge,
            companions,
            tagset,
            network,
            meanings,
            backend,
            cache: RwLock::default(),
        })
    }

    /// The configuration that it was trained in.
    pub fn method(&self) -> Method {
        self.shape.method
    }

    /// What it predicts.
    pub fn outputs(&self) -> Outputs {
        let Inventory { tags, entities, has_lemmas, .. } = &self.knowledge.inventory;
        Outputs {
            upos: tags.iter().any(|tag| !tag.0.is_empty()),
            feats: tags.iter().any(|tag| !tag.1.is_empty()),
            lemmas: *has_lemmas,
            entities: !entities.is_empty(),
        }
    }

    /// The types of entity that it finds.
    pub fn entity_types(&self) -> impl Iterator<Item = &str> {
        self.knowledge.inventory.entities.iter().filter_map(|label| label.strip_prefix("B-"))
    }

    /// The encoder that it reads sentences with, if it has one.
    pub fn encoder(&self) -> Option<&crate::EncoderPin> {
        self.meanings.as_ref().map(|meanings| &meanings.pin)
    }

    /// Its own weights, and those of an encoder's adapter that is not merged.
    pub(crate) fn weights(&self) -> Vec<anlam_nn::Weight> {
        let adapter = self.meanings.iter().flat_map(Meanings::adapter_weights);
        self.network.weights.iter().cloned().chain(adapter).collect()
    }

    /// How many pairs of a lemma and a part of speech this word had in the training data.
    pub(crate) fn analyses_seen(&self, form: &str) -> u32 {
        self.knowledge.facts.count(hash("analyses", &[&key_of(form)]))
    }

    /// Empties the cache, which a change of the weights makes stale.
    pub(crate) fn forget(&self) {
        *self.cache.write().unwrap_or_else(PoisonError::into_inner) = Default::default();
    }

    pub(crate) fn readings(&self, pass: &mut Pass, words: &[(&str, Role)]) -> Result<Vec<Arc<Reading>>> {
        let cache = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        let cached: Vec<_> =
            words.iter().map(|&(form, role)| cache[role as usize].get(form).cloned()).collect();
        drop(cache);
        cached.iter().flatten().for_each(|reading| reading.is_reused.store(true, Relaxed));
        let (mut new, mut places) = (Vec::new(), HashMap::new());
        for (&word, _) in words.iter().zip(&cached).filter(|(_, reading)| reading.is_none()) {
            places.entry(word).or_insert_with(|| (new.push(word), new.len() - 1).1);
        }
        let read = self.read(pass, &new)?;
        let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        for (&(form, role), reading) in
            new.iter().zip(&read).filter(|(word, _)| word.0.len() <= LONGEST_CACHED)
        {
            let cache = &mut cache[role as usize];
            if cache.len() >= MOST_CACHED {
                cache.retain(|_, reading| reading.is_reused.swap(false, Relaxed));
            }
            cache.insert(form.to_owned(), reading.clone());
        }
        Ok(cached
            .into_iter()
            .zip(words)
            .map(|(cached, word)| cached.unwrap_or_else(|| read[places[word]].clone()))
            .collect())
    }

    fn read(&self, pass: &mut Pass, words: &[(&str, Role)]) -> Result<Vec<Arc<Reading>>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        if words.len() >= MANY_NEW {
            self.companions.vectors.vocabulary().expect_misses();
        }
        let Knowledge { inventory, facts, word_features, option_features } = &self.knowledge;
        let speller =
            Speller { method: self.shape.method, vectors: &self.companions.vectors, inventory, facts };
        let (mut bags, mut options, mut vectors, mut spellings) =
            (Bags::default(), Bags::default(), Vec::new(), Vec::new());
        for &(form, role) in words {
            let key = key_of(form);
            let mut spelling = speller.spell(&key, role, 0, None);
            spelling.bags[0].push(spelling::shape(form));
            spelling.place(word_features, option_features);
            spelling.bags.iter().for_each(|bag| bags.push(bag.iter().copied(), 1.0));
            spelling.options.iter().for_each(|option| options.push(option.iter().copied(), 1.0));
            vectors.extend(&spelling.vector);
            spellings.push((key, spelling));
        }
        let owners = Spans::from_lengths(spellings.iter().map(|(_, spelling)| spelling.options.len()));
        let rows =
            |matrix: Matrix| -> Result<(Floats, usize)> { Ok((matrix.to_floats()?, matrix.columns())) };
        let (states, width) =
            rows(self.network.words(pass, bags, Matrix::new(vectors, self.companions.vectors.dim()))?)?;
        let (options, dim) = rows(self.network.options(pass, options)?)?;
        let reading = |(index, (key, spelling)): (usize, (String, spelling::Spelling))| {
            let (word, own) = (&states[index * width..][..width], owners.get(index));
            let options = options[own.start * dim..own.end * dim].to_vec();
            Arc::new(Reading {
                key,
                word: word.to_vec(),
                lemmas: spelling.lemmas,
                endings: spelling.endings,
                options,
                is_reused: false.into(),
            })
        };
        Ok(spellings.into_iter().enumerate().map(reading).collect())
    }
}
