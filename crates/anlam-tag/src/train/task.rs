//! The tagger's losses, and the ways in which a sentence is varied to train it.

use anlam_nn::ops::{self, Bags, Choice};
use anlam_nn::train::{Example, Schedule, Task, mix};
use anlam_nn::{Matrix, Pass, Spans, Weight};

use super::lessons::{Casing, Item, Lessons};
use crate::lemmas::key_of;
use crate::network::Head;
use crate::{Method, Sentence, Tagger, Words, eval};

/// Out of 100 sentences, how many are shown in capitals, and as many in lower case.
const RECASED: u64 = 5;
/// For this many sentences, one word is also shown alone, as a query would be.
const SENTENCES_TO_A_QUERY: usize = 2;

/// The share of common features that is dropped, and of rare ones.
const FEATURE_DROPOUT: [f32; 2] = [0.2, 0.7];
/// What a feature's own loss counts beside the whole tag's and the part of speech's.
const PART_WEIGHT: f32 = 0.1;
/// Treebanks disagree with themselves about whole tags, so no answer is taken as certain.
const TAG_SMOOTHING: f32 = 0.15;

pub(super) struct Tagging<'a> {
    pub tagger: &'a Tagger,
    pub lessons: &'a Lessons,
    pub dev: &'a [Sentence],
    pub schedule: Schedule,
}

/// A lesson as one epoch shows it.
struct Showing<'a> {
    items: &'a [Item],
    casing: Casing,
    is_main: bool,
    /// A sentence with multiword tokens shows its tokens only half the time, so their splits count double.
    split_weight: f32,
}

/// The rows of a bag that survive dropout. Rare features, which come last, are dropped more, since a new word
/// will lack them.
struct Thinner {
    state: u32,
    rates: [u32; 2],
}

impl Thinner {
    fn keeps(&mut self, is_rare: bool) -> bool {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.state >= self.rates[usize::from(is_rare)]
    }

    fn push(&mut self, bags: &mut Bags, rows: &[u32], kept: Option<u32>, all: usize) {
        bags.push(rows.iter().copied().filter(|&row| self.keeps(row as usize > all / 8)).chain(kept), 1.0);
    }
}

impl Tagging<'_> {
    fn is_fast(&self) -> bool {
        self.tagger.method() == Method::Fast
    }

    /// An example's number tells its epoch and its lesson, and whether it is one word of that alone.
    fn showing(&self, index: usize) -> Showing<'_> {
        let (lesson, is_query) = (&self.lessons.all[index / 2 % self.lessons.all.len()], index % 2 == 1);
        let luck = mix(mix(mix(self.schedule.seed, index), 0), 0) >> 20;
        let tokens = lesson.tokens.as_deref().filter(|_| is_query || luck.is_multiple_of(2));
        let (items, split_weight) = tokens.map_or((&lesson.words[..], 1.0), |tokens| (tokens, 2.0));
        let casing = match luck / 2 % 100 {
            chance if is_query => [Casing::AsWritten, Casing::Lower][chance as usize % 2],
            chance if self.is_fast() && chance < RECASED => Casing::Upper,
            chance if self.is_fast() && chance < 2 * RECASED => Casing::Lower,
            _ => Casing::AsWritten,
        };
        let items =
            if is_query { std::slice::from_ref(&items[luck as usize / 200 % items.len()]) } else { items };
        Showing {
            items,
            casing,
            is_main: lesson.treebank == 0,
            split_weight: if is_query { 1.0 } else { split_weight },
        }
    }
}

impl Task for Tagging<'_> {
    fn weights(&self) -> Vec<Weight> {
        self.tagger.weights()
    }

    fn begin_epoch(&self, epoch: usize) {
        self.tagger.meanings.iter().for_each(|meanings| {
            meanings.set_frozen(self.schedule.restart.is_none_or(|tuned| epoch < tuned.epoch))
        });
    }

    fn examples(&self, epoch: usize) -> Vec<Example> {
        let lessons = epoch * self.lessons.all.len()..(epoch + 1) * self.lessons.all.len();
        let has_queries = self.is_fast() && self.tagger.outputs().lemmas;
        let queries = lessons
            .clone()
            .skip(epoch % SENTENCES_TO_A_QUERY)
            .step_by(SENTENCES_TO_A_QUERY)
            .filter(|_| has_queries);
        let indexes = lessons.map(|lesson| 2 * lesson).chain(queries.map(|lesson| 2 * lesson + 1));
        indexes.map(|index| Example { index, rows: self.showing(index).items.len() }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> anlam_nn::Result<(Matrix, usize)> {
        let (network, knowledge) = (&self.tagger.network, &self.tagger.knowledge);
        let showings: Vec<_> = examples.iter().map(|example| self.showing(example.index)).collect();
        let items = || {
            showings
                .iter()
                .flat_map(|showing| showing.items.iter().map(move |item| (item, showing)))
                .enumerate()
        };
        let rates = if self.tagger.method().is_rich() { FEATURE_DROPOUT } else { [0.0; 2] };
        let mut thinner = Thinner {
            state: pass.draw().unwrap_or(0),
            rates: rates.map(|rate| (rate * u32::MAX as f32) as u32),
        };

        let (mut bags, mut vectors, mut options) = (Bags::default(), Vec::new(), Bags::default());
        let (mut owners, mut option_choices) = (Vec::new(), Vec::new());
        for (row, (item, showing)) in items() {
            let spelling = &self.lessons.spellings[item.spelling];
            for (bag, shape) in spelling.bags.iter().zip([item.shapes[showing.casing as usize], None, None]) {
                thinner.push(&mut bags, bag, shape, knowledge.word_features.len());
            }
            vectors.extend_from_slice(&spelling.vector);
            let (lemmas, splits) = spelling.options.split_at(spelling.lemmas.len());
            for (head, answer, all, weight) in [
                (Head::LemmaQuery, item.lemma.filter(|_| network.writer.is_none()), lemmas, 1.0),
                (Head::SplitQuery, item.split.filter(|_| showing.is_main), splits, showing.split_weight),
            ] {
                let Some(answer) = answer.filter(|_| all.len() > 1) else { continue };
                option_choices.push(Choice {
                    scores: owners.len()..owners.len() + all.len(),
                    answer,
                    weight,
                });
                all.iter().for_each(|option| {
                    thinner.push(&mut options, option, None, knowledge.option_features.len())
                });
                owners.extend(all.iter().map(|_| (row, head)));
            }
        }
        let words = network.words(pass, bags, Matrix::new(vectors, self.tagger.companions.vectors.dim()))?;
        let spans = Spans::from_lengths(showings.iter().map(|showing| showing.items.len()));
        let sentences = || {
            showings
                .iter()
                .map(|showing| showing.items.iter().map(|item| (item.form.0.as_str(), item.form.1)).collect())
                .collect::<Vec<_>>()
        };
        let meanings = self
            .tagger
            .meanings
            .as_ref()
            .map(|meanings| meanings.of(pass, &self.tagger.backend, &sentences()))
            .transpose()?;
        let words = network.with_meanings(pass, words, meanings)?;
        let heads = network.heads(pass, words.clone(), &spans)?;

        let (mut choices, mut tags) = (Vec::new(), Vec::new());
        for (row, (item, showing)) in items() {
            let mut choose = |places: std::ops::Range<usize>, answer, weight| {
                let start = row * heads.columns();
                choices.push(Choice { scores: start + places.start..start + places.end, answer, weight });
            };
            if let Some((whole, parts)) =
                item.tag.filter(|_| network.writer.is_none()).map(|tag| &self.lessons.tags[tag])
            {
                parts.iter().for_each(|(places, answer)| {
                    choose(places.clone(), *answer, if places.start == 0 { 1.0 } else { PART_WEIGHT })
                });
                tags.extend(
                    whole
                        .filter(|_| showing.is_main && self.tagger.method().is_rich())
                        .map(|answer| (row, answer)),
                );
            }
            item.cases
                .get(showing.casing as usize)
                .copied()
                .flatten()
                .inspect(|&case| choose(network.place(Head::Case), case as usize, 0.5));
            item.entity.inspect(|&label| choose(network.place(Head::Entity), label, 1.0));
        }

        let mut loss = ops::cross_entropy(pass, &heads, &choices, 0.0)?;
        if let Some(writer) = &network.writer {
            let keys: Vec<_> = items().map(|(_, (item, _))| key_of(&item.form.0)).collect();
            let subjects: Vec<_> = items()
                .map(|(row, (item, _))| {
                    (keys[row].as_str(), &self.lessons.spellings[item.spelling].lemmas[..])
                })
                .collect();
            let answers: Vec<_> = items()
                .map(|(_, (item, showing))| {
                    [
                        item.tag.filter(|_| showing.is_main).and_then(|tag| self.lessons.tags[tag].0),
                        item.lemma,
                    ]
                })
                .collect();
            let more = writer.loss(pass, &words, &subjects, &answers)?;
            loss = ops::add(pass, loss, &more)?;
        }
        if !tags.is_empty() {
            let scores = network.tag_scores(pass, &heads)?;
            let choices: Vec<_> =
                tags.into_iter().map(|(row, answer)| Choice::row(&scores, row, answer)).collect();
            let more = ops::cross_entropy(pass, &scores, &choices, TAG_SMOOTHING)?;
            loss = ops::add(pass, loss, &more)?;
        }
        if !owners.is_empty() {
            let options = network.options(pass, options)?;
            let scores = network.option_scores(pass, &heads, &options, &owners)?;
            let more = ops::cross_entropy(pass, &scores, &option_choices, 0.0)?;
            loss = ops::add(pass, loss, &more)?;
        }
        Ok((loss, spans.rows()))
    }

    fn dev_score(&self) -> anlam_nn::Result<Option<f64>> {
        self.tagger.forget();
        let mut predicted: Vec<_> = self.dev.iter().map(Sentence::bare).collect();
        self.tagger.annotate(&mut predicted, Words::Given)?;
        Ok(eval::overall(self.tagger.outputs(), self.dev, &predicted))
    }
}
