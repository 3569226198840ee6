//! The scores of a classifier's decisions.

use crate::{Bootstrap, Estimate, Score};

/// Groups are pooled into this many clusters at most, which keeps the bootstrap small and its intervals right.
const MOST_CLUSTERS: usize = 1000;
const CALIBRATION_BINS: usize = 10;

/// What a classifier said of one text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decision {
    /// The right class.
    pub gold: usize,
    /// The class that it chose, or [`Self::NONE`].
    pub predicted: usize,
    /// The probability that it gave to that, or NaN if it gives none.
    pub confidence: f32,
    /// Texts of one group are repeats, and are resampled together.
    pub group: usize,
}

impl Decision {
    /// No class was chosen, which is a mistake and lowers the coverage.
    pub const NONE: usize = usize::MAX;
}

/// For each class: the right decisions for it, its texts, and all decisions for it.
type Counts = [[f64; 3]];

fn count<'a>(decisions: impl Iterator<Item = &'a Decision>, counts: &mut Counts) {
    for decision in decisions {
        counts[decision.gold][0] += f64::from(decision.gold == decision.predicted);
        counts[decision.gold][1] += 1.0;
        counts.get_mut(decision.predicted).into_iter().for_each(|chosen| chosen[2] += 1.0);
    }
}

fn f1([right, gold, predicted]: [f64; 3]) -> f64 {
    2.0 * right / (gold + predicted).max(1.0)
}

/// The mean F1 of the classes that occur or are chosen, each with this `weight`.
fn mean_f1(counts: &Counts, weight: fn(f64) -> f64) -> f64 {
    let met = || counts.iter().filter(|class| class[1] + class[2] > 0.0);
    met().map(|&class| weight(class[1]) * f1(class)).sum::<f64>()
        / met().map(|class| weight(class[1])).sum::<f64>()
}

type Metric = (&'static str, fn(&Counts) -> f64);

const OVERALL: [Metric; 3] = [
    ("macro f1", |counts| mean_f1(counts, |_| 1.0)),
    ("accuracy", |counts| {
        counts.iter().map(|class| class[0]).sum::<f64>() / counts.iter().map(|class| class[1]).sum::<f64>()
    }),
    ("weighted f1", |counts| mean_f1(counts, |texts| texts)),
];
const BY_CLASS: [Metric; 3] = [
    ("f1", |class| f1(class[0])),
    ("precision", |class| class[0][0] / class[0][2].max(1.0)),
    ("recall", |class| class[0][0] / class[0][1].max(1.0)),
];

/// Scores decisions about one test set.
pub struct ClassScorer<'a> {
    names: &'a [String],
    clusters: usize,
    bootstrap: Bootstrap,
}

impl<'a> ClassScorer<'a> {
    /// The names of [`Self::plain`]'s figures.
    pub const METRICS: [&'static str; 3] = [OVERALL[0].0, OVERALL[1].0, OVERALL[2].0];

    /// For classes with these `names`, and texts whose groups are numbered below `groups`.
    pub fn new(names: &'a [String], groups: usize, fingerprint: u64, seed: u64) -> Self {
        let clusters = groups.clamp(1, MOST_CLUSTERS);
        Self { names, clusters, bootstrap: Bootstrap::new(clusters, fingerprint, seed) }
    }

    /// The overall figures, without intervals.
    pub fn plain(decisions: &[Decision], classes: usize) -> [f64; 3] {
        let mut counts = vec![[0.0; 3]; classes];
        count(decisions.iter(), &mut counts);
        OVERALL.map(|(_, metric)| metric(&counts))
    }

    /// The overall scores, and each class's. They are yet to be given their model and task.
    pub fn scores(&self, decisions: &[Decision]) -> [Vec<Score>; 2] {
        let classes = self.names.len();
        let mut counts = vec![[0.0; 3]; self.clusters * classes];
        for decision in decisions {
            count([decision].into_iter(), &mut counts[decision.group % self.clusters * classes..][..classes]);
        }
        let totals = self.bootstrap.totals(counts.as_flattened(), 3 * classes);
        let answered = decisions.iter().filter(|decision| decision.predicted != Decision::NONE).count();
        let score = |(metric, statistic): Metric, own: std::ops::Range<usize>| Score {
            metric: metric.into(),
            items: totals.whole.as_chunks::<3>().0[own.clone()].iter().map(|class| class[1] as usize).sum(),
            coverage: answered as f64 / decisions.len().max(1) as f64,
            estimate: totals.estimate(|sums| statistic(&sums.as_chunks().0[own.clone()])),
            ..Score::default()
        };
        let mut overall = OVERALL.map(|metric| score(metric, 0..classes)).to_vec();
        if let Some(error) = Some(calibration_error(decisions)).filter(|error| !error.is_nan()) {
            let estimate = Estimate { value: Some(error), ..Estimate::default() };
            overall.push(Score {
                metric: "calibration error".into(),
                lower_is_better: true,
                estimate,
                ..overall[0].clone()
            });
        }
        let met =
            (0..classes).filter(|class| totals.whole[3 * class + 1] + totals.whole[3 * class + 2] > 0.0);
        let of_class = |class: usize| {
            BY_CLASS.map(|metric| Score {
                category: Some(self.names[class].clone()),
                ..score(metric, class..class + 1)
            })
        };
        [overall, met.flat_map(of_class).collect()]
    }
}

/// The mean gap between confidence and accuracy, over bins of confidence.
fn calibration_error(decisions: &[Decision]) -> f64 {
    let mut gaps = [0.0; CALIBRATION_BINS];
    for decision in decisions {
        let bin = ((decision.confidence * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1);
        gaps[bin] += f64::from(decision.confidence) - f64::from(decision.gold == decision.predicted);
    }
    gaps.iter().map(|gap: &f64| gap.abs()).sum::<f64>() / decisions.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_agree_with_a_count_by_hand() {
        let names = ["a", "b", "c", "unused"].map(String::from);
        let pairs = [(0, 0), (0, 0), (0, 1), (1, 1), (2, 1)].into_iter().enumerate();
        let decisions: Vec<_> = pairs
            .map(|(group, (gold, predicted))| Decision { gold, predicted, confidence: 0.75, group })
            .collect();
        let [overall, by_class] = ClassScorer::new(&names, 5, 0, 1).scores(&decisions);
        let expected = [1.3 / 3.0, 0.6, 0.58, 0.15, 0.8, 1.0, 2.0 / 3.0, 0.5, 1.0 / 3.0, 1.0, 0.0, 0.0, 0.0];
        assert_eq!(overall.len() + by_class.len(), expected.len());
        for (score, expected) in overall.iter().chain(&by_class).zip(expected) {
            assert!((score.estimate.value.unwrap() - expected).abs() < 1e-9, "{score:?}");
        }
    }
}
