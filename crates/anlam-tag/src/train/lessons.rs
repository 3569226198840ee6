//! Training sentences, turned once into what the network takes and what it should answer.

use std::ops::Range;

use anlam_text::lower;
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::choose::LONGEST;
use crate::inventory::{class_of, ending_of, lemma_of};
use crate::lemmas::{Case, key_of, upper};
use crate::lexicon::Lexicon;
use crate::spelling::{self, Role, Speller, Spelling};
use crate::tagset::{Tag, Tagset, tag_of};
use crate::{Sentence, Token, Word};

const MOST_WORD_FEATURES: usize = 40_000;
const MOST_OPTION_FEATURES: usize = 48_000;

/// How a sentence's letters are cased when it is shown.
#[derive(Clone, Copy)]
pub(super) enum Casing {
    AsWritten,
    Upper,
    Lower,
}

/// One word and its answers; those that are `None` are not known or cannot be chosen.
pub(super) struct Item {
    pub spelling: usize,
    pub form: (String, Role),
    /// The shape's feature in each [`Casing`].
    pub shapes: [Option<u32>; 3],
    pub tag: Option<usize>,
    pub lemma: Option<usize>,
    /// In the first two casings.
    pub cases: [Option<Case>; 2],
    pub split: Option<usize>,
    pub entity: Option<usize>,
}

/// A sentence as its words and, if some token has several, as its tokens too.
pub(super) struct Lesson {
    pub words: Vec<Item>,
    pub tokens: Option<Vec<Item>>,
    pub treebank: usize,
}

/// A tag's place among the whole tags, if it has one, and its choice for each attribute.
pub(super) type TagAnswers = (Option<usize>, Vec<(Range<usize>, usize)>);

pub(super) struct Lessons {
    pub all: Vec<Lesson>,
    pub spellings: Vec<Spelling>,
    pub tags: Vec<TagAnswers>,
}

/// What a training word's spelling depends on: its key, role, treebank, and own lemma and class.
type Identity = (String, Role, usize, Option<(String, &'static str)>);

struct Collector<'a> {
    speller: Speller<'a>,
    spellings: HashMap<Identity, usize>,
    tags: HashMap<Tag, usize>,
}

impl Collector<'_> {
    fn item(&mut self, form: &str, word: &Word, role: Role, treebank: usize, token: &Token) -> Item {
        let inventory = self.speller.inventory;
        let own = lemma_of(word).filter(|_| inventory.has_lemmas).map(|lemma| (lemma, class_of(word)));
        let next = self.spellings.len();
        let is_tagged = !inventory.tags.is_empty() && (word.upos.is_some() || word.feats.is_some());
        let tag = is_tagged.then(|| {
            let next = self.tags.len();
            *self.tags.entry(tag_of(word)).or_insert(next)
        });
        // A name's lemma keeps its capital, whatever the treebank did.
        let is_name = class_of(word) == "name" && form.starts_with(char::is_uppercase);
        let case = word
            .lemma
            .as_deref()
            .filter(|_| own.is_some())
            .map(Case::of)
            .map(|case| if is_name && case == Case::Lower { Case::Title } else { case });
        let has_capitals = form.contains(char::is_uppercase);
        Item {
            form: (form.to_owned(), role),
            spelling: *self.spellings.entry((key_of(form), role, treebank, own)).or_insert(next),
            shapes: [form, &upper(form), &lower(form)].map(|form| Some(spelling::shape(form))),
            tag,
            lemma: None,
            cases: [
                case.filter(|_| has_capitals),
                if has_capitals { case } else { case.and(Some(Case::Lower)) },
            ],
            split: None,
            entity: token
                .entity
                .as_ref()
                .filter(|_| role != Role::Later)
                .and_then(|label| inventory.entities.iter().position(|known| known == label)),
        }
    }

    fn lesson(&mut self, tokens: &[Token], treebank: usize) -> Lesson {
        let has_parts = tokens.iter().any(|token| token.words.len() > 1);
        let (mut words, mut wholes) = (Vec::new(), Vec::new());
        for token in tokens {
            for (place, word) in token.words.iter().enumerate() {
                let item = self.item(&word.form, word, Role::of(place, token.words.len()), treebank, token);
                words.push(Item { split: (!has_parts).then_some(0), ..item });
            }
            if has_parts && self.speller.method.is_rich() {
                let item = self.item(&token.form, &token.words[0], Role::Whole, treebank, token);
                // For now `split` counts through all endings. A split token's tags come from reading it again.
                let known = |ending| self.speller.inventory.endings.iter().position(|known| *known == ending);
                wholes.push(match token.words.len() {
                    1 => Item { split: Some(0), ..item },
                    _ => Item {
                        split: ending_of(token).and_then(known).map(|index| index + 1),
                        tag: None,
                        ..item
                    },
                });
            }
        }
        Lesson { words, tokens: (!wholes.is_empty()).then_some(wholes), treebank }
    }
}

fn in_order<K>(numbered: HashMap<K, usize>) -> Vec<K> {
    let mut entries: Vec<_> = numbered.into_iter().collect();
    entries.sort_unstable_by_key(|entry| entry.1);
    entries.into_iter().map(|entry| entry.0).collect()
}

impl Lessons {
    /// The lessons, and the features of words and of options that they use.
    pub fn new(treebanks: &[Vec<Sentence>], speller: Speller) -> (Self, [Lexicon; 2]) {
        let (mut collector, mut lessons) =
            (Collector { speller, spellings: HashMap::new(), tags: HashMap::new() }, Vec::new());
        for (treebank, sentences) in treebanks.iter().enumerate() {
            lessons.extend(
                sentences
                    .iter()
                    .flat_map(|sentence| sentence.tokens.chunks(LONGEST))
                    .map(|tokens| collector.lesson(tokens, treebank)),
            );
        }
        let identities = in_order(collector.spellings);
        let spell = |(key, role, treebank, own): &Identity| {
            speller.spell(key, *role, *treebank, own.as_ref().map(|own| (own.0.as_str(), own.1)))
        };
        let mut spellings: Vec<_> = identities.par_iter().map(spell).collect();

        let (mut uses, mut counts) = (vec![0; spellings.len()], [HashMap::<u32, u32>::new(), HashMap::new()]);
        for item in lessons.iter_mut().flat_map(Lesson::items) {
            let (spelling, own) = (&spellings[item.spelling], &identities[item.spelling].3);
            item.lemma =
                own.as_ref().and_then(|own| spelling.lemmas.iter().position(|lemma| *lemma == own.0));
            item.split = item.split.filter(|_| !spelling.endings.is_empty()).and_then(|split| match split {
                0 => Some(0),
                _ => spelling.endings.iter().position(|&ending| ending + 1 == split).map(|place| place + 1),
            });
            uses[item.spelling] += 1;
            if speller.method != crate::Method::Bilstm {
                item.shapes.iter().flatten().for_each(|&shape| *counts[0].entry(shape).or_default() += 1);
            }
        }
        for (spelling, uses) in spellings.iter().zip(uses) {
            for (counts, bags) in counts.iter_mut().zip([&spelling.bags[..], &spelling.options]) {
                bags.iter().flatten().for_each(|&feature| *counts.entry(feature).or_default() += uses);
            }
        }
        let [word_counts, option_counts] = counts;
        let word_features = Lexicon::commonest(word_counts, 2, MOST_WORD_FEATURES);
        let option_features = Lexicon::commonest(option_counts, 2, MOST_OPTION_FEATURES);
        spellings.par_iter_mut().for_each(|spelling| spelling.place(&word_features, &option_features));
        for shape in lessons.iter_mut().flat_map(Lesson::items).flat_map(|item| &mut item.shapes) {
            *shape = shape.and_then(|shape| word_features.row(shape));
        }
        let tagset = Tagset::new(&speller.inventory.tags);
        let tags = in_order(collector.tags).iter().map(|tag| (tagset.id(tag), tagset.choices(tag))).collect();
        (Self { all: lessons, spellings, tags }, [word_features, option_features])
    }
}

impl Lesson {
    fn items(&mut self) -> impl Iterator<Item = &mut Item> {
        self.words.iter_mut().chain(self.tokens.iter_mut().flatten())
    }
}
