//! What the training data showed to exist: tags, labels, ways to split a token, and lemmas.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use anlam_text::lower;
use anlam_vectors::Vectors;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::entities::OUTSIDE;
use crate::lemmas::{Case, edits, key_of};
use crate::lexicon::{Lexicon, hash};
use crate::tagset::{Tag, tag_of};
use crate::{Sentence, Token, Word};

/// Rarer tags are mostly slips, and each costs time for every word.
pub(crate) const MOST_TAGS: usize = 1024;
/// A lemma that this many words have irregularly is offered to others too.
const FREE_FROM: usize = 6;
const MOST_FACTS: usize = 120_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inventory {
    /// Sorted, and empty if the model does not tag.
    pub tags: Vec<Tag>,
    /// Empty if it finds no entities.
    pub entities: Vec<String>,
    pub has_lemmas: bool,
    /// The later words of multiword tokens, such as `["ki", "ydi"]`.
    pub endings: Vec<Vec<String>>,
    /// The lemmas that many words have without spelling them, such as the copula's.
    pub free_lemmas: Vec<String>,
    /// Whether `ABD` has the lemma `Abd`.
    pub titles_capitals: bool,
    /// The lemmas that no edit reaches, by their word.
    pub irregular: BTreeMap<String, Vec<String>>,
    /// The lemmas that are usually spelled with a circumflex.
    pub spellings: BTreeMap<String, String>,
}

/// The broad class of a word, which lemmas are counted by.
pub(crate) fn class_of(word: &Word) -> &'static str {
    let is = |names: &[&str]| {
        word.upos.as_deref().into_iter().chain(word.features()).any(|part| names.contains(&part))
    };
    if is(&["VERB", "AUX", "V", "V.PTCP", "V.CVB", "V.MSDR"]) {
        CLASSES[0]
    } else if is(&["PROPN"]) {
        CLASSES[1]
    } else {
        CLASSES[2]
    }
}

pub(crate) const CLASSES: [&str; 3] = ["verb", "name", "other"];

/// The key of a word's lemma, unless it has none to learn from. One treebank writes `null` for that. In files with
/// UniMorph tags and no part of speech, `_` is an answer like any other, since SIGMORPHON scores it so.
pub(crate) fn lemma_of(word: &Word) -> Option<String> {
    let is_blank =
        |lemma: &str| lemma == "null" || lemma == "_" && (word.upos.is_some() || word.feats.is_none());
    word.lemma.as_deref().filter(|lemma| !is_blank(lemma) || word.form == *lemma).map(key_of)
}

/// The keys of a token's later words, if its words join to make it.
pub(crate) fn ending_of(token: &Token) -> Option<Vec<String>> {
    let ending: Vec<_> = token.words.iter().skip(1).map(|word| key_of(&word.form)).collect();
    (key_of(&token.words.first()?.form) + &ending.concat() == key_of(&token.form)).then_some(ending)
}

/// Items with their counts, the most frequent first.
fn ranked<T: Hash + Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked
}

impl Inventory {
    pub fn new(sentences: &[Sentence], vectors: &Vectors) -> Self {
        let (tokens, words) = (
            || sentences.iter().flat_map(|sentence| &sentence.tokens),
            || sentences.iter().flat_map(Sentence::words),
        );
        let tags = ranked(words().filter(|word| word.upos.is_some() || word.feats.is_some()).map(tag_of));
        let mut tags: Vec<_> = tags.into_iter().take(MOST_TAGS).map(|(tag, _)| tag).collect();
        tags.sort();
        let kinds: BTreeSet<_> =
            tokens().filter_map(|token| Some(token.entity.as_ref()?.split_once('-')?.1)).collect();
        let labels = kinds.iter().flat_map(|kind| [format!("B-{kind}"), format!("I-{kind}")]);
        let endings = ranked(tokens().filter(|token| token.words.len() > 1).filter_map(ending_of));
        let is_acronym =
            |word: &&Word| word.form.chars().take(2).filter(|letter| letter.is_uppercase()).count() == 2;
        let cases = ranked(
            words()
                .filter(is_acronym)
                .filter_map(|word| word.lemma.as_deref())
                .map(|lemma| Case::of(lemma) as u8),
        );

        let mut unspelled = Vec::new();
        let mut irregular = BTreeMap::<_, Vec<_>>::new();
        for ((key, lemma), count) in
            ranked(words().filter_map(|word| Some((key_of(&word.form), lemma_of(word)?))))
        {
            // Numbers keep their value, and a pair seen once is as likely a slip.
            if !key.contains(char::is_numeric) && edits(&key).iter().all(|edit| edit.lemma != lemma) {
                unspelled.push(lemma.clone());
                if count > 1 {
                    irregular.entry(key).or_default().push(lemma);
                }
            }
        }
        let free_lemmas = ranked(unspelled.into_iter())
            .into_iter()
            .filter(|(lemma, words)| *words >= FREE_FROM && lemma.len() <= 3);
        let mut spellings = BTreeMap::new();
        for (lemma, _) in ranked(words().filter_map(|word| word.lemma.as_deref().map(lower))) {
            spellings.entry(key_of(&lemma)).or_insert(lemma);
        }
        // Treebanks have circumflexes that nobody writes, such as `hâk`.
        let is_written = |key: &String, lemma: &mut String| {
            lemma.contains(['â', 'î', 'û']) && 50 * frequency(vectors, lemma) > frequency(vectors, key)
        };
        spellings.retain(is_written);
        Self {
            tags: if tags.len() > 1 { tags } else { Vec::new() },
            entities: (!kinds.is_empty()).then(|| OUTSIDE.to_owned()).into_iter().chain(labels).collect(),
            has_lemmas: words().any(|word| word.form != "_" && lemma_of(word).is_some()),
            endings: endings.into_iter().filter(|(_, count)| *count > 1).map(|(ending, _)| ending).collect(),
            free_lemmas: free_lemmas.map(|(lemma, _)| lemma).collect(),
            titles_capitals: cases.first().is_some_and(|case| case.0 == Case::Title as u8),
            irregular,
            spellings,
        }
    }
}

/// How often a word occurred in the text of `vectors`. Where they have no counts, Zipf's law guesses.
pub(crate) fn frequency(vectors: &Vectors, word: &str) -> u64 {
    let vocabulary = vectors.vocabulary();
    vocabulary.id(word).map_or(0, |id| {
        vocabulary.counts().get(id).copied().unwrap_or((10 * vocabulary.len() / (id + 1)) as u64)
    })
}

/// How often each word had each lemma, how many words each lemma had in each class, and how many analyses each word.
pub(crate) fn count_facts<'a>(words: impl Iterator<Item = &'a Word>) -> Lexicon {
    let (mut counts, mut seen) = (HashMap::<u32, u32>::new(), HashSet::new());
    for word in words {
        let (key, lemma, class) = (key_of(&word.form), lemma_of(word), class_of(word));
        let mut count = |fact: u32, once_for: Option<u32>| {
            *counts.entry(fact).or_default() +=
                u32::from(once_for.is_none_or(|occasion| seen.insert(occasion)));
        };
        let analysis = [&key, lemma.as_deref().unwrap_or_default(), word.upos.as_deref().unwrap_or(class)];
        count(hash("analyses", &[&key]), Some(hash("analysis", &analysis)));
        if let Some(lemma) = &lemma {
            count(hash("pair", &[&key, lemma]), None);
            count(hash(class, &[lemma]), Some(hash(class, &[lemma, &key])));
        }
    }
    Lexicon::commonest(counts, 1, MOST_FACTS)
}
