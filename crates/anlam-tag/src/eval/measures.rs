//! What counts as right, for one word.

use anlam_text::lower;

use crate::{Outputs, Word};

/// The features that the CoNLL 2018 scorer looks at; layered ones such as `Number[psor]` are not among them.
const UNIVERSAL_FEATURES: &str = "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree \
                                  VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite";

/// A way to tell whether a predicted word agrees with the gold one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Upos,
    UniversalFeatures,
    AllFeatures,
    Lemma,
    CaselessLemma,
    /// SIGMORPHON's, for which a gold `_` is a lemma like any other.
    StrictLemma,
}

impl Measure {
    /// Those for which there is both a prediction and a gold answer.
    pub fn usable<'a>(outputs: Outputs, gold: impl Iterator<Item = &'a Word> + Clone) -> Vec<Self> {
        let has = |is_there: fn(&Word) -> bool| gold.clone().any(is_there);
        let upos = outputs.upos && has(|word| word.upos.is_some());
        let feats = outputs.feats && has(|word| word.feats.is_some());
        let lemmas = outputs.lemmas && has(|word| word.lemma.is_some());
        let is_universal = has(|word| word.features().any(|feature| feature.contains('=')));
        let all = [
            (upos, Self::Upos),
            (feats && is_universal, Self::UniversalFeatures),
            (feats, Self::AllFeatures),
            (lemmas, Self::Lemma),
            (lemmas, Self::CaselessLemma),
        ];
        all.into_iter().filter_map(|(is_usable, measure)| is_usable.then_some(measure)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Upos => "upos",
            Self::UniversalFeatures => "ufeats",
            Self::AllFeatures => "all feats",
            Self::Lemma | Self::StrictLemma => "lemma",
            Self::CaselessLemma => "caseless lemma",
        }
    }

    pub fn agrees(self, gold: &Word, predicted: &Word) -> bool {
        fn universal(word: &Word) -> impl Iterator<Item = &str> {
            word.features().filter(|feature| {
                UNIVERSAL_FEATURES.split_whitespace().any(|name| feature.split('=').next() == Some(name))
            })
        }
        match self {
            Self::Upos => gold.upos == predicted.upos,
            Self::UniversalFeatures => universal(gold).eq(universal(predicted)),
            Self::AllFeatures => gold.features().eq(predicted.features()),
            Self::Lemma | Self::CaselessLemma if gold.lemma.as_deref() == Some("_") => true,
            Self::Lemma | Self::StrictLemma => gold.lemma == predicted.lemma,
            Self::CaselessLemma => gold.lemma.as_deref().map(lower) == predicted.lemma.as_deref().map(lower),
        }
    }

    /// What the gold word has and the predicted one has in its place, if this measure lists its mistakes.
    pub fn confusion(self, gold: &Word, predicted: &Word) -> Option<[String; 2]> {
        let only_in = |one: &Word, other: &Word| {
            one.features()
                .filter(|&own| other.features().all(|feature| feature != own))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let sides = [(gold, predicted), (predicted, gold)];
        match self {
            _ if self.agrees(gold, predicted) => None,
            Self::Upos => Some(sides.map(|(word, _)| word.upos.clone().unwrap_or_default())),
            Self::AllFeatures => Some(sides.map(|(word, other)| only_in(word, other))),
            Self::CaselessLemma => {
                Some(sides.map(|(word, _)| lower(word.lemma.as_deref().unwrap_or_default())))
            }
            _ => None,
        }
    }
}
