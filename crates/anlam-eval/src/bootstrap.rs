//! Intervals from resampling clusters of items, such as the questions built on one stem.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::Resamples;

pub(crate) const DRAWS: usize = 1000;
/// Enough to estimate the spread of a difference within a few percent.
const SAVED_DRAWS: usize = 100;

/// How often each cluster comes up in each draw. Models scored with one `Bootstrap` see the same
/// draws, so their differences can be judged in pairs.
#[derive(Debug)]
pub struct Bootstrap {
    /// One row a cluster, one column a draw.
    counts: Vec<u8>,
    name: String,
}

impl Bootstrap {
    /// Draws from `clusters` clusters. `fingerprint` identifies the test set that they divide.
    pub fn new(clusters: usize, fingerprint: u64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut counts = vec![0u8; clusters * DRAWS];
        for draw in 0..DRAWS {
            for _ in 0..clusters {
                let count = &mut counts[random.random_range(0..clusters) * DRAWS + draw];
                *count = count.saturating_add(1);
            }
        }
        Self { counts, name: format!("{fingerprint:016x}-{seed}") }
    }

    pub(crate) fn counts(&self, cluster: usize) -> &[u8] {
        &self.counts[cluster * DRAWS..][..DRAWS]
    }

    /// Adds to `tally` an item that belongs to both `clusters`, which may be the same one. It is
    /// drawn once for each meeting of the two (Owen's pigeonhole bootstrap).
    pub fn count(&self, clusters: [usize; 2], tally: &mut Tally) {
        tally.total += 1.0;
        let [first, second] = clusters.map(|cluster| self.counts(cluster));
        let second = if clusters[0] == clusters[1] { &[1; DRAWS] } else { second };
        anlam_kernels::vectorized(
            #[inline(always)]
            || {
                for ((sum, &first), &second) in tally.draws.iter_mut().zip(first).zip(second) {
                    *sum += f64::from(u16::from(first) * u16::from(second));
                }
            },
        );
    }

    /// The mean of items that come in groups of one value each.
    pub fn mean<'a>(&self, groups: impl IntoIterator<Item = (f64, &'a Tally)>) -> Estimate {
        let (mut sum, mut count) = (Tally::default(), Tally::default());
        for (value, tally) in groups {
            sum.add_scaled(value, tally);
            count.add_scaled(1.0, tally);
        }
        let draws = sum.draws.iter().zip(&count.draws).map(|(sum, count)| sum / count);
        self.estimate(sum.total / count.total, draws.collect())
    }

    /// The ratio of two totals, from what each cluster adds to them.
    pub fn ratio(&self, clusters: &[[f64; 2]]) -> Estimate {
        self.totals(clusters.as_flattened(), 2).estimate(|totals| totals[0] / totals[1])
    }

    /// The sums over clusters that have `width` numbers each.
    pub(crate) fn totals(&self, clusters: &[f64], width: usize) -> Totals<'_> {
        let mut tallies = vec![Tally::default(); width];
        for (cluster, numbers) in clusters.chunks_exact(width).enumerate() {
            for (tally, &number) in tallies.iter_mut().zip(numbers).filter(|(_, number)| **number != 0.0) {
                tally.total += number;
                tally
                    .draws
                    .iter_mut()
                    .zip(self.counts(cluster))
                    .for_each(|(sum, &count)| *sum += number * f64::from(count));
            }
        }
        let draws = (0..DRAWS).map(|draw| tallies.iter().map(|tally| tally.draws[draw]).collect()).collect();
        Totals { bootstrap: self, whole: tallies.iter().map(|tally| tally.total).collect(), draws }
    }

    /// A statistic with its value in each draw. NaN stands for undefined.
    pub(crate) fn estimate(&self, value: f64, mut draws: Vec<f64>) -> Estimate {
        let round = |value: &f64| value.is_finite().then(|| (value * 1e4).round() / 1e4);
        let values = draws[..SAVED_DRAWS].iter().map(round).collect();
        draws.retain(|value| value.is_finite());
        draws.sort_by(f64::total_cmp);
        let tail = draws.len() / 40;
        // A test set of one cluster gives the same value in every draw, which says nothing.
        let informative = self.counts.len() > DRAWS && draws.len() > DRAWS / 2;
        Estimate {
            value: value.is_finite().then_some(value),
            interval: informative.then(|| [draws[tail], draws[draws.len() - 1 - tail]]),
            resamples: informative.then(|| Resamples { draws: self.name.clone(), values }),
        }
    }
}

/// Some sums, over the test set and over each draw.
pub(crate) struct Totals<'a> {
    bootstrap: &'a Bootstrap,
    pub whole: Vec<f64>,
    draws: Vec<Vec<f64>>,
}

impl Totals<'_> {
    pub fn estimate(&self, statistic: impl Fn(&[f64]) -> f64) -> Estimate {
        self.bootstrap
            .estimate(statistic(&self.whole), self.draws.iter().map(|sums| statistic(sums)).collect())
    }
}

/// A number of items, in the test set and in each draw.
#[derive(Debug, Clone)]
pub struct Tally {
    total: f64,
    draws: Vec<f64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { total: 0.0, draws: vec![0.0; DRAWS] }
    }
}

impl Tally {
    fn add_scaled(&mut self, scale: f64, other: &Self) {
        self.total += scale * other.total;
        self.draws.iter_mut().zip(&other.draws).for_each(|(sum, count)| *sum += scale * count);
    }
}

/// A statistic and how far it moves under resampling.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Estimate {
    /// The value on the test set, unless it is undefined there.
    pub value: Option<f64>,
    /// The middle 95% of the draws.
    pub interval: Option<[f64; 2]>,
    /// The first draws, for comparing two models in pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resamples: Option<Resamples>,
}

impl Estimate {
    /// The mean of runs that differ only in their seeds, with Student's interval for it.
    pub fn over_runs(values: &[f64]) -> Self {
        let (count, mean) = (values.len() as f64, values.mean());
        let reach = StudentsT::new(0.0, 1.0, count - 1.0)
            .ok()
            .map(|t| t.inverse_cdf(0.975) * values.std_dev() / count.sqrt());
        Self {
            value: mean.is_finite().then_some(mean),
            interval: reach.map(|reach| [mean - reach, mean + reach]),
            resamples: None,
        }
    }

    pub(crate) fn half_width(&self) -> Option<f64> {
        self.interval.map(|[low, high]| (high - low) / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of 100 clusters, half of them right, with `repeats` alike items each.
    fn half_right(repeats: usize, seed: u64) -> Estimate {
        let bootstrap = Bootstrap::new(100, 0, seed);
        let mut tallies = [Tally::default(), Tally::default()];
        for cluster in (0..100).cycle().take(100 * repeats) {
            bootstrap.count([cluster; 2], &mut tallies[cluster % 2]);
        }
        bootstrap.mean([0.0, 1.0].into_iter().zip(&tallies))
    }

    #[test]
    fn the_interval_of_a_proportion_is_the_textbook_one() {
        let estimate = half_right(1, 1);
        let [low, high] = estimate.interval.unwrap();
        assert_eq!(estimate.value, Some(0.5));
        assert!((low - 0.402).abs() < 0.015 && (high - 0.598).abs() < 0.015, "{low} {high}");
    }

    #[test]
    fn repeating_the_items_of_a_cluster_does_not_narrow_it() {
        assert_eq!(half_right(20, 1), half_right(1, 1));
        assert_ne!(half_right(1, 2), half_right(1, 1));
    }
}
