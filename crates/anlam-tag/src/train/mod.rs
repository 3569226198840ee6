//! Training a tagger.

mod commands;
mod lessons;
mod settings;
mod task;

use std::hash::Hash;

use anlam_io::{Checkpoint, Run};
use anlam_nn::train::Schedule;
use anlam_nn::{Backend, Builder};
use anlam_vectors::{Card, source_name};
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::inventory::{Inventory, count_facts};
use crate::meaning::Meanings;
use crate::spelling::Speller;
use crate::tagger::Knowledge;
use crate::{Companions, Error, Result, Sentence, Tagger, TaggerEncoder};
use lessons::Lessons;
pub use settings::TrainingOptions;
use task::Tagging;

/// One training run.
pub struct Training<'a> {
    /// First the sentences whose conventions the tagger follows, and then any treebanks with other conventions.
    pub treebanks: Vec<Vec<Sentence>>,
    /// The sentences that choose the best epoch; there may be none.
    pub dev: &'a [Sentence],
    /// How to learn.
    pub options: &'a TrainingOptions,
    /// What words are read with.
    pub companions: Companions,
    /// What sentences are read with, for the method `context`.
    pub encoder: Option<TaggerEncoder>,
    /// Where to run.
    pub backend: Backend,
}

impl Training<'_> {
    /// Trains the tagger.
    pub fn run(self, mut checkpoint: Option<&mut Checkpoint>, run: &Run) -> Result<Tagger> {
        let (dev, mut fingerprint) = (self.dev, Xxh3::new());
        (&self.treebanks, dev).hash(&mut fingerprint);
        let (mut tagger, lessons, schedule) = self.prepare()?;
        if let Some(checkpoint) = &mut checkpoint {
            (tagger.companions.fingerprint(), tagger.encoder().map(|pin| pin.base.fingerprint))
                .hash(&mut fingerprint);
            checkpoint.identify(tagger.card.settings.clone(), fingerprint.digest());
        }
        let task = Tagging { tagger: &tagger, lessons: &lessons, dev, schedule };
        let epochs = anlam_nn::train::train(&task, &tagger.backend, &schedule, checkpoint, run)?;
        tagger.forget();
        tagger.meanings.iter().for_each(|meanings| meanings.set_frozen(false));
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        tagger.card.scores.extend([
            ("loss".to_owned(), epochs.iter().map(|epoch| rounded(epoch.loss)).collect()),
            ("dev".to_owned(), epochs.iter().filter_map(|epoch| epoch.dev_score.map(rounded)).collect()),
        ]);
        if let Some(mix) = &tagger.network.mix {
            let shares = mix.shares()?.into_iter().map(|share| rounded(share.into()));
            tagger.card.scores.insert("layer_mix".to_owned(), shares.collect());
        }
        Ok(tagger)
    }

    /// An untrained tagger, what it is to learn, and how fast.
    fn prepare(mut self) -> Result<(Tagger, Lessons, Schedule)> {
        let method = self.options.method;
        self.options.check()?;
        if !method.is_rich() {
            self.treebanks.iter_mut().flatten().for_each(keep_single_labels);
        }
        let mut inventory = Inventory::new(&self.treebanks[0], &self.companions.vectors);
        inventory.endings.retain(|_| method.is_rich());
        if inventory.tags.is_empty() && inventory.entities.is_empty() && !inventory.has_lemmas {
            return Err(Error::NothingToLearn(if method.is_rich() {
                "tags, lemmas or entities"
            } else {
                "parts of speech or entities"
            }));
        }
        let words = || self.treebanks[0].iter().flat_map(Sentence::words);
        let (shape, schedule) = self
            .options
            .resolve(words().count(), self.encoder.as_ref().is_some_and(TaggerEncoder::is_tunable));
        let open = |mut encoder: TaggerEncoder| {
            encoder.pin.lora = encoder.pin.lora.or_else(|| schedule.restart.map(|_| settings::lora()));
            Meanings::open(&encoder, shape.decoder.is_some(), true, schedule.seed, &self.backend)
        };
        let (meanings, facts) = (self.encoder.map(open).transpose()?, count_facts(words()));
        let (word_count, commands) = (words().count(), commands::commands(&self.treebanks[0]));
        self.treebanks[0].extend(commands);
        let speller =
            Speller { method, vectors: &self.companions.vectors, inventory: &inventory, facts: &facts };
        let (lessons, [word_features, option_features]) = Lessons::new(&self.treebanks, speller);

        let mut card = Card::default();
        let encoder = meanings.as_ref().map(|meanings| source_name(meanings.pin.base.name.as_ref()));
        for part in [json!(shape), json!(schedule), json!({"encoder": encoder})] {
            card.settings.extend(
                part.as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, value)| !value.is_null())
                    .map(|(name, value)| (name.clone(), value.clone())),
            );
        }
        card.scores.insert("words".to_owned(), word_count.into());
        let knowledge = Knowledge { inventory, facts, word_features, option_features };
        let tagger = Tagger::new(
            Builder::fresh(schedule.seed),
            card,
            shape,
            knowledge,
            (self.companions, meanings),
            self.backend,
        )?;
        Ok((tagger, lessons, schedule))
    }
}

/// The two simple methods give each word one label: its part of speech, or its entity.
fn keep_single_labels(sentence: &mut Sentence) {
    for word in sentence.tokens.iter_mut().flat_map(|token| &mut token.words) {
        (word.lemma, word.feats) = (None, None);
    }
}

#[cfg(test)]
mod tests;
