//! Analogy scores, by category and overall.

use std::collections::BTreeMap;

use anlam_eval::{Estimate, Score, Tally};
use anlam_io::Run;

use super::ranks::{Words, ranks};
use super::{Benchmark, Lexicon, Question};
use crate::{AnalogyRule, Result};

/// How analogies are scored.
#[derive(Debug, Clone, Copy)]
pub struct AnalogyScoring {
    /// How candidates are ranked.
    pub rule: AnalogyRule,
    /// An answer ranked lower than this is a miss.
    pub top: u32,
    /// Whether a question that the model cannot answer is left out. If not, it is a miss.
    pub skip_unknown: bool,
    /// Seeds the intervals.
    pub seed: u64,
}

/// The questions of one category, by the rank of their answer.
#[derive(Default)]
struct Outcomes {
    asked: usize,
    covered: usize,
    by_rank: BTreeMap<Option<u32>, Tally>,
}

/// Mean reciprocal rank, miss ratio and accuracy: of the whole benchmark, then of each category.
pub fn score_analogies(
    benchmark: &Benchmark<Question>,
    lexicon: &Lexicon,
    scoring: AnalogyScoring,
    run: &Run,
) -> Result<Vec<Score>> {
    let entries = lexicon.entries(&benchmark.words);
    // Subwords can ask a question, but only a word of the vocabulary can be its answer.
    let is_covered = |words: &Words| {
        words.iter().all(|&word| entries[word].is_some())
            && entries[words[3]].as_ref().is_some_and(|answer| answer.id.is_some())
    };
    let questions = benchmark.items.iter().map(|question| question.words);
    let covered: Vec<Words> = questions.clone().filter(is_covered).collect();
    let mut ranks = ranks(lexicon, &entries, &covered, scoring.rule, scoring.top, run)?.into_iter();

    let stems = benchmark.stems(questions.flat_map(|words| [words[0], words[2]]), scoring.seed);
    let mut categories: Vec<Outcomes> = benchmark.categories.iter().map(|_| Outcomes::default()).collect();
    for Question { words, category } in &benchmark.items {
        let (outcomes, covered) = (&mut categories[*category], is_covered(words));
        outcomes.asked += 1;
        outcomes.covered += usize::from(covered);
        if covered || !scoring.skip_unknown {
            let rank = if covered { ranks.next().flatten() } else { None };
            let clusters = [words[0], words[2]].map(|word| stems.cluster_of[word]);
            stems.bootstrap.count(clusters, outcomes.by_rank.entry(rank).or_default());
        }
    }

    let summarise = |category: Option<usize>, parts: &[Outcomes]| {
        let mean = |value: fn(Option<u32>) -> f64| {
            let tallies = parts.iter().flat_map(|part| &part.by_rank);
            stems.bootstrap.mean(tallies.map(|(&rank, tally)| (value(rank), tally)))
        };
        let total = |count: fn(&Outcomes) -> usize| parts.iter().map(count).sum();
        let blank = benchmark.score(category, total(|part| part.asked), total(|part| part.covered));
        let score = |metric: String, estimate: Estimate| Score { metric, estimate, ..blank.clone() };
        let top = scoring.top;
        let misses = score(format!("miss@{top}"), mean(|rank| f64::from(rank.is_none())));
        [
            score(format!("mrr@{top}"), mean(|rank| rank.map_or(0.0, |rank| 1.0 / f64::from(rank)))),
            Score { lower_is_better: true, ..misses },
            score("accuracy@1".into(), mean(|rank| f64::from(rank == Some(1)))),
        ]
    };
    let mut scores = summarise(None, &categories).to_vec();
    if categories.len() > 1 {
        scores.extend(categories.chunks(1).enumerate().flat_map(|(at, part)| summarise(Some(at), part)));
    }
    Ok(scores)
}
