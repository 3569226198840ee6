//! How well cosines follow people's judgements of word pairs.

use anlam_eval::{Correlations, Estimate, Observation, Score, correlation_p_value};
use anlam_kernels::dot;

use super::{Benchmark, Lexicon, Pair};

/// Spearman's and Pearson's correlation over the pairs that `lexicon` knows.
pub fn score_similarity(benchmark: &Benchmark<Pair>, lexicon: &Lexicon, seed: u64) -> Vec<Score> {
    let entries = lexicon.entries(&benchmark.words);
    let stems = benchmark.stems(benchmark.items.iter().map(|pair| pair.words[0]), seed);
    let observe = |&Pair { words: [first, second], gold }: &Pair| {
        let cosine = dot(&entries[first].as_ref()?.unit, &entries[second].as_ref()?.unit);
        Some(Observation { values: [cosine.into(), gold], cluster: stems.cluster_of[first] })
    };
    let observations: Vec<_> = benchmark.items.iter().filter_map(observe).collect();
    let Correlations { pearson, spearman } = Correlations::new(&observations, &stems.bootstrap);
    let score = |metric: &str, estimate: Estimate| Score {
        metric: metric.into(),
        p_value: estimate.value.map(|value| correlation_p_value(value, observations.len())),
        estimate,
        ..benchmark.score(None, benchmark.items.len(), observations.len())
    };
    vec![score("spearman", spearman), score("pearson", pearson)]
}
