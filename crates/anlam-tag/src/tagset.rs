//! The whole tags that a model chooses among, and the parts that they share.
//!
//! A tag's score is its own plus those of its parts, so a rare tag learns from every tag that resembles it.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;

use crate::Word;
use crate::sentence::split_features;

const PART_OF_SPEECH: &str = "";

/// A part of speech, or the empty string, and sorted features.
pub(crate) type Tag = (String, String);

pub(crate) fn tag_of(word: &Word) -> Tag {
    (word.upos.clone().unwrap_or_default(), word.feats.clone().unwrap_or_default())
}

/// An attribute and its value. A UniMorph tag is an attribute that is there or not.
fn parts((upos, feats): &Tag) -> impl Iterator<Item = (&str, &str)> {
    let features = split_features(feats).map(|feature| feature.split_once('=').unwrap_or((feature, "")));
    (!upos.is_empty()).then_some((PART_OF_SPEECH, upos.as_str())).into_iter().chain(features)
}

#[derive(Debug, Default)]
pub(crate) struct Tagset {
    ids: HashMap<Tag, usize>,
    /// Each attribute's values, and the place of its score for having none. Those of its values follow.
    attributes: BTreeMap<String, (Vec<String>, usize)>,
    /// For each tag, the number of its part of speech.
    classes: Vec<usize>,
    pub parts: usize,
}

impl Tagset {
    pub fn new(tags: &[Tag]) -> Self {
        let mut set = Self { ids: tags.iter().cloned().zip(0..).collect(), ..Self::default() };
        for (attribute, value) in tags.iter().flat_map(parts) {
            let (values, _) = set.attributes.entry(attribute.to_owned()).or_default();
            if !values.iter().any(|known| known == value) {
                values.push(value.to_owned());
            }
        }
        for (values, start) in set.attributes.values_mut() {
            *start = set.parts;
            set.parts += values.len() + 1;
        }
        let classes = set.attributes.get(PART_OF_SPEECH).map_or(&[][..], |(values, _)| values);
        set.classes = tags
            .iter()
            .map(|(upos, _)| classes.iter().position(|class| class == upos).unwrap_or(classes.len()))
            .collect();
        set
    }

    pub fn id(&self, tag: &Tag) -> Option<usize> {
        self.ids.get(tag).copied()
    }

    /// For each attribute, the places of its scores and which of them `tag` has. A value that no tag of the set
    /// has leaves its attribute out.
    pub fn choices(&self, tag: &Tag) -> Vec<(Range<usize>, usize)> {
        let own: Vec<_> = parts(tag).collect();
        let choice = |(attribute, (values, start)): (&String, &(Vec<String>, usize))| {
            let answer = match own.iter().find(|part| part.0 == attribute) {
                Some((_, value)) => values.iter().position(|known| known == value)? + 1,
                None => 0,
            };
            Some((*start..start + values.len() + 1, answer))
        };
        self.attributes.iter().filter_map(choice).collect()
    }

    /// A row for each tag, with ones at its parts.
    pub fn membership(&self, tags: &[Tag]) -> Vec<f32> {
        let mut rows = vec![0.0; tags.len() * self.parts];
        for (tag, row) in tags.iter().zip(rows.chunks_exact_mut(self.parts.max(1))) {
            self.choices(tag).into_iter().for_each(|(places, answer)| row[places.start + answer] = 1.0);
        }
        rows
    }

    /// The best tag of the part of speech whose tags are likeliest together. Tags must be sorted by that.
    pub fn best(&self, scores: &mut [f32]) -> usize {
        anlam_kernels::math::softmax(scores);
        let likeliest = anlam_kernels::math::best(scores);
        if scores[likeliest] > 0.5 {
            return likeliest;
        }
        let (mut start, mut best) = (0, (0.0, likeliest));
        for class in self.classes.chunk_by(|a, b| a == b) {
            let shares = &scores[start..start + class.len()];
            let total: f32 = shares.iter().sum();
            best = if total > best.0 { (total, start + anlam_kernels::math::best(shares)) } else { best };
            start += class.len();
        }
        best.1
    }
}
