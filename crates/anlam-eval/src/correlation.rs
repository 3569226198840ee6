//! Pearson's and Spearman's correlation, with intervals and p-values.

use rayon::prelude::*;
use statrs::function::beta::beta_reg;

use crate::bootstrap::DRAWS;
use crate::{Bootstrap, Estimate};

/// Two measurements of one item.
#[derive(Debug, Clone, Copy)]
pub struct Observation {
    /// The measurements.
    pub values: [f64; 2],
    /// The item's cluster in the [`Bootstrap`].
    pub cluster: usize,
}

/// Both correlations. They are undefined for under three items and for a constant measurement.
#[derive(Debug, Clone)]
pub struct Correlations {
    /// Of the values.
    pub pearson: Estimate,
    /// Of the ranks, where tied values share their mean rank.
    pub spearman: Estimate,
}

impl Correlations {
    /// Correlates the two measurements of `observations`.
    pub fn new(observations: &[Observation], bootstrap: &Bootstrap) -> Self {
        let [x, y] = [0, 1].map(|side| Column::new(observations.iter().map(|item| item.values[side])));
        let correlate = |weights: Vec<f64>| {
            let spearman = pearson(&x.ranks(&weights), &y.ranks(&weights), &weights);
            // Ranks are exact, so they tell a constant column from one with rounding noise.
            (if spearman.is_nan() { spearman } else { pearson(&x.values, &y.values, &weights) }, spearman)
        };
        let weights_in = |draw: usize| {
            observations.iter().map(|item| f64::from(bootstrap.counts(item.cluster)[draw])).collect()
        };
        let (pearson, spearman) = correlate(vec![1.0; observations.len()]);
        let draws: (Vec<_>, Vec<_>) = (0..DRAWS).into_par_iter().map(weights_in).map(correlate).unzip();
        Self {
            pearson: bootstrap.estimate(pearson, draws.0),
            spearman: bootstrap.estimate(spearman, draws.1),
        }
    }
}

/// The two-sided p-value of a correlation among `items` items, by Student's t.
pub fn correlation_p_value(correlation: f64, items: usize) -> f64 {
    beta_reg((items as f64 - 2.0) / 2.0, 0.5, 1.0 - correlation * correlation)
}

/// Values that are sorted once and ranked in every draw.
struct Column {
    values: Vec<f64>,
    order: Vec<usize>,
}

impl Column {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.collect();
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        Self { values, order }
    }

    /// The ranks when each value occurs as often as its weight says.
    fn ranks(&self, weights: &[f64]) -> Vec<f64> {
        let (mut ranks, mut below) = (vec![0.0; weights.len()], 0.0);
        for tied in self.order.chunk_by(|&a, &b| self.values[a] == self.values[b]) {
            let weight: f64 = tied.iter().map(|&at| weights[at]).sum();
            tied.iter().for_each(|&at| ranks[at] = below + weight / 2.0);
            below += weight;
        }
        ranks
    }
}

fn pearson(x: &[f64], y: &[f64], weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if total < 3.0 {
        return f64::NAN;
    }
    let mean = |values: &[f64]| values.iter().zip(weights).map(|(v, w)| v * w).sum::<f64>() / total;
    let (x_mean, y_mean) = (mean(x), mean(y));
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for ((x, y), weight) in x.iter().zip(y).zip(weights) {
        let (x, y) = (x - x_mean, y - y_mean);
        xy += weight * x * y;
        xx += weight * x * x;
        yy += weight * y * y;
    }
    (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correlate(x: &[f64], y: &[f64]) -> Correlations {
        let observe = |at: usize| Observation { values: [x[at], y[at]], cluster: at };
        Correlations::new(&(0..x.len()).map(observe).collect::<Vec<_>>(), &Bootstrap::new(x.len(), 0, 1))
    }

    #[test]
    fn values_and_p_values_are_scipys() {
        let found = correlate(&[1.0, 2.0, 3.0, 4.0, 5.0], &[5.0, 6.0, 7.0, 8.0, 7.0]);
        let (pearson, spearman) = (found.pearson.value.unwrap(), found.spearman.value.unwrap());
        assert!((pearson - 0.832_050_29).abs() < 1e-7 && (spearman - 0.820_782_68).abs() < 1e-7);
        assert!((correlation_p_value(spearman, 5) - 0.088_587_01).abs() < 1e-7);
        assert_eq!(correlation_p_value(1.0, 5), 0.0);
    }

    #[test]
    fn a_constant_or_short_column_has_no_correlation() {
        assert_eq!(correlate(&[0.1; 7], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).pearson, Estimate::default());
        assert_eq!(correlate(&[1.0, 2.0], &[1.0, 2.0]).spearman, Estimate::default());
        assert_eq!(correlate(&[], &[]).spearman, Estimate::default());
    }
}
