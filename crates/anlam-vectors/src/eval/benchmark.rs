//! A benchmark in memory: its items, their categories and their stems.

use std::path::PathBuf;

use anlam_eval::{Bootstrap, Score};
use xxhash_rust::xxh3::Xxh3;

use crate::VocabularyBuilder;

/// One of two parts of a benchmark that share no stem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Half {
    /// The part to tune on
    Dev,
    /// The part to report
    Test,
}

impl Half {
    /// By the first two letters, which the inflected forms of a stem share.
    pub(super) fn of(word: &str) -> Self {
        let start: String = anlam_text::lower(word).chars().take(2).collect();
        if crc32fast::hash(start.as_bytes()).is_multiple_of(2) { Self::Dev } else { Self::Test }
    }
}

/// "a is to b as c is to d", as indices into the benchmark's words.
#[derive(Debug, Clone, Copy)]
pub struct Question {
    pub(super) words: [usize; 4],
    pub(super) category: usize,
}

/// Two words, as indices into the benchmark's words, and how alike people found them.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    pub(super) words: [usize; 2],
    pub(super) gold: f64,
}

/// A named set of [`Question`]s or [`Pair`]s.
#[derive(Debug)]
pub struct Benchmark<Item> {
    /// The task's name in results.
    pub name: String,
    /// The files it was read from.
    pub files: Vec<PathBuf>,
    pub(super) words: Vec<String>,
    pub(super) categories: Vec<String>,
    pub(super) items: Vec<Item>,
}

/// The stems that a benchmark is resampled by. The first word of a pair stands for its stem.
pub(super) struct Stems {
    /// For each of the benchmark's words; meaningless for one that starts no pair.
    pub cluster_of: Vec<usize>,
    pub bootstrap: Bootstrap,
}

impl<Item> Benchmark<Item> {
    pub(super) fn stems(&self, first_words: impl Iterator<Item = usize>, seed: u64) -> Stems {
        let mut starts_a_pair = vec![false; self.words.len()];
        first_words.for_each(|word| starts_a_pair[word] = true);
        let stems = (0..self.words.len()).filter(|&word| starts_a_pair[word]);
        let mut stems: Vec<_> = stems.map(|word| (anlam_text::lower(&self.words[word]), word)).collect();
        // Sorted, so that the order of the lines does not change the interval.
        stems.sort_unstable();
        let (mut cluster_of, mut fingerprint) = (vec![0; self.words.len()], Xxh3::new());
        let mut clusters = 0;
        for spellings in stems.chunk_by(|a, b| a.0 == b.0) {
            spellings.iter().for_each(|&(_, word)| cluster_of[word] = clusters);
            fingerprint.update(spellings[0].0.as_bytes());
            clusters += 1;
        }
        Stems { cluster_of, bootstrap: Bootstrap::new(clusters, fingerprint.digest(), seed) }
    }

    /// A score of this task, with its metric and estimate still to be filled in.
    pub(super) fn score(&self, category: Option<usize>, items: usize, covered: usize) -> Score {
        Score {
            task: self.name.clone(),
            category: category.map(|category| self.categories[category].clone()),
            items,
            coverage: covered as f64 / items as f64,
            ..Score::default()
        }
    }
}

/// Numbers strings in the order of their first appearance.
#[derive(Default)]
pub(super) struct Names {
    ids: VocabularyBuilder,
    pub list: Vec<String>,
}

impl Names {
    pub fn id(&mut self, name: &str) -> usize {
        let (id, is_new) = self.ids.insert(name.as_bytes());
        if is_new {
            self.list.push(name.to_owned());
        }
        id
    }
}
