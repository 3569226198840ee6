//! Whether named groups of words keep together, and apart from each other and from random words.

use anlam_eval::{Bootstrap, Listing, Score, Spread};
use anlam_kernels::dot;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Vocabulary;

const METRICS: [&str; 4] = ["separation", "within", "between", "random"];
/// Random words are compared with this many of their own kind.
const RANDOM_PARTNERS: usize = 100;

/// `count` words of `vocabulary` that are made of letters and are none of `except`. Which ones depends on their
/// spelling and the seed alone, so models with similar vocabularies get similar words.
pub fn random_words(vocabulary: &Vocabulary, count: usize, except: &[usize], seed: u64) -> Vec<usize> {
    let is_plain =
        |&id: &usize| vocabulary.word(id).starts_with(char::is_alphabetic) && !except.contains(&id);
    let mut ids: Vec<_> = (0..vocabulary.len()).into_par_iter().filter(is_plain).collect();
    ids.par_sort_by_cached_key(|&id| xxh3_64_with_seed(vocabulary.bytes(id), seed));
    ids.truncate(count);
    ids
}

/// The cosines among the words of some groups, and between them and random words.
pub struct GroupCosines<'a> {
    names: &'a [String],
    /// The group of each word.
    groups: &'a [usize],
    /// For each known word, its cosines to the other words of each group, and last to the random words.
    cosines: Vec<Option<Vec<Vec<f32>>>>,
    among_random: Vec<f32>,
}

impl<'a> GroupCosines<'a> {
    /// From unit vectors: one for each known word, whose group `groups` gives, and one for each random word.
    pub fn new(
        names: &'a [String],
        groups: &'a [usize],
        words: &[Option<Vec<f32>>],
        random: &[Vec<f32>],
    ) -> Self {
        let of_word = |(at, word): (usize, &Option<Vec<f32>>)| {
            let (word, mut cosines) = (word.as_ref()?, vec![Vec::new(); names.len()]);
            for (other, &group) in words.iter().zip(groups).enumerate().filter(|it| it.0 != at).map(|it| it.1)
            {
                cosines[group].extend(other.as_ref().map(|other| dot(word, other)));
            }
            cosines.push(random.iter().map(|other| dot(word, other)).collect());
            Some(cosines)
        };
        let partners =
            |at: usize| random[at + 1..].iter().take(RANDOM_PARTNERS).map(move |it| dot(&random[at], it));
        Self {
            names,
            groups,
            cosines: words.par_iter().enumerate().map(of_word).collect(),
            among_random: (0..random.len()).flat_map(partners).collect(),
        }
    }

    /// A known word's value of each of [`METRICS`], where it has one.
    fn measures(&self, word: usize) -> Option<[Option<f64>; 4]> {
        let (random, groups) = self.cosines[word].as_ref()?.split_last()?;
        let (own, mut others) = (&groups[self.groups[word]], groups.to_vec());
        others.remove(self.groups[word]);
        let between = others.concat();
        let rivals = if self.names.len() > 1 { &between } else { random };
        Some([separation(own, rivals), mean(own), mean(&between), mean(random)])
    }

    /// Each metric's mean over the words: of all groups, then of each. `fingerprint` identifies the words.
    pub fn scores(&self, task: &str, fingerprint: &str, seed: u64) -> Vec<Score> {
        let measures: Vec<_> = (0..self.groups.len()).map(|word| self.measures(word)).collect();
        let bootstrap = Bootstrap::new(measures.len(), xxh3_64_with_seed(fingerprint.as_bytes(), 0), seed);
        let mut scores = Vec::new();
        for group in
            [None].into_iter().chain((0..self.names.len()).map(Some).filter(|_| self.names.len() > 1))
        {
            let is_member = |word: &usize| group.is_none_or(|group| self.groups[*word] == group);
            let members = || (0..measures.len()).filter(is_member);
            for (at, metric) in METRICS.into_iter().enumerate() {
                let share = |word: usize| Some([measures[word].filter(|_| is_member(&word))?[at]?, 1.0]);
                let shares: Vec<_> =
                    (0..measures.len()).map(|word| share(word).unwrap_or_default()).collect();
                scores.push(Score {
                    task: task.into(),
                    category: group.map(|group| self.names[group].clone()),
                    metric: metric.into(),
                    lower_is_better: matches!(metric, "between" | "random"),
                    items: members().count(),
                    coverage: members().filter(|&word| measures[word].is_some()).count() as f64
                        / members().count() as f64,
                    estimate: bootstrap.ratio(&shares),
                    ..Score::default()
                });
            }
        }
        scores
    }

    /// Every cosine from a word of `group` to one of `other`. The index after the last group means the random words.
    fn pairs(&self, group: usize, other: usize) -> Vec<f32> {
        let words = self.cosines.iter().zip(self.groups).filter(|(_, own)| **own == group);
        words
            .filter_map(|(cosines, _)| cosines.as_ref())
            .flat_map(|cosines| &cosines[other])
            .copied()
            .collect()
    }

    /// The mean cosine of each two groups, the random words among them.
    pub fn listing(&self, model: &str, task: &str) -> Listing {
        let (count, names) = (self.names.len(), || self.names.iter().map(String::as_str).chain(["random"]));
        let cell = |a: usize, b: usize| match a.min(b) {
            first if first == count => mean(&self.among_random),
            first => mean(&self.pairs(first, a.max(b))),
        };
        let row = |(a, name): (usize, &str)| {
            [name.into()].into_iter().chain((0..=count).map(|b| cell(a, b).into())).collect()
        };
        Listing {
            model: model.into(),
            task: task.into(),
            title: "mean cosines".into(),
            columns: ["group"].into_iter().chain(names()).map(String::from).collect(),
            rows: names().enumerate().map(row).collect(),
        }
    }

    /// How the cosines of each kind are spread, for a plot.
    pub fn spreads(&self) -> Vec<Spread> {
        let (count, mut spreads) = (self.names.len(), Vec::new());
        for (group, name) in self.names.iter().enumerate() {
            let between =
                (0..count).filter(|&other| other != group).flat_map(|other| self.pairs(group, other));
            let kinds = [self.pairs(group, group), between.collect(), self.pairs(group, count)];
            for (kind, cosines) in METRICS[1..].iter().zip(kinds) {
                spreads.extend(Spread::new(format!("{name}: {kind}"), Some(group), cosines));
            }
        }
        spreads.extend(Spread::new("among random words".into(), None, self.among_random.clone()));
        spreads
    }
}

fn mean(values: &[f32]) -> Option<f64> {
    (!values.is_empty())
        .then(|| values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64)
}

/// The chance that one of `own` is above one of `rivals`, where a tie counts half.
fn separation(own: &[f32], rivals: &[f32]) -> Option<f64> {
    let mut rivals = rivals.to_vec();
    rivals.sort_unstable_by(f32::total_cmp);
    let beaten = |value: &f32| {
        let halves = rivals.partition_point(|it| it < value) + rivals.partition_point(|it| it <= value);
        halves as f32 / 2.0 / rivals.len() as f32
    };
    mean(&own.iter().map(beaten).collect::<Vec<_>>()).filter(|_| !rivals.is_empty())
}
