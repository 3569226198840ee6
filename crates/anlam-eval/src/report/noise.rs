//! Tells a real difference between two models from one that chance would give.

use super::{Standing, grouped, subject};
use crate::{Estimate, Score};

/// Standard errors in half of a 95% interval.
const Z: f64 = 1.96;
const FEWEST_PAIRED_DRAWS: usize = 30;

/// Each score's place among those with the same subject.
pub(super) fn standings(scores: &[Score]) -> Vec<Option<Standing>> {
    let merit =
        |score: &Score| score.estimate.value.map(|value| if score.lower_is_better { -value } else { value });
    let defined = scores.iter().enumerate().filter_map(|(at, score)| Some((at, merit(score)?)));
    let mut standings = vec![None; scores.len()];
    for rivals in grouped(defined, |&(at, _)| subject(&scores[at])).iter().filter(|rivals| rivals.len() > 1) {
        let (best, top) = rivals.iter().copied().fold(rivals[0], |a, b| if b.1 > a.1 { b } else { a });
        for &(at, merit) in rivals {
            let noise = noise_between(&scores[at].estimate, &scores[best].estimate);
            standings[at] = Some(match top - merit {
                0.0 => Standing::Best,
                gap if noise.is_some_and(|noise| gap <= noise) => Standing::WithinNoise,
                _ => Standing::Behind,
            });
        }
    }
    standings
}

/// The largest difference that chance gives 95 times in 100.
fn noise_between(a: &Estimate, b: &Estimate) -> Option<f64> {
    paired_noise(a, b).or_else(|| Some(a.half_width()?.hypot(b.half_width()?)))
}

/// Hard stems lower both models alike, so on the same draws most of the noise cancels.
fn paired_noise(a: &Estimate, b: &Estimate) -> Option<f64> {
    let (a, b) = a.resamples.as_ref().zip(b.resamples.as_ref()).filter(|(a, b)| a.draws == b.draws)?;
    let gaps: Vec<f64> = a.values.iter().zip(&b.values).filter_map(|(&a, &b)| Some(a? - b?)).collect();
    (gaps.len() >= FEWEST_PAIRED_DRAWS).then(|| Z * statrs::statistics::Statistics::std_dev(gaps))
}

#[cfg(test)]
mod tests {
    use super::Standing::{Behind, Best, WithinNoise};
    use super::*;
    use crate::Resamples;

    fn score(value: f64, draws: &str) -> Score {
        let values = (0..100).map(|draw| Some(value + f64::from(draw % 3 - 1) / 20.0)).collect();
        let resamples = Some(Resamples { draws: draws.into(), values });
        let estimate = Estimate { value: Some(value), interval: Some([value - 0.1, value + 0.1]), resamples };
        Score { estimate, ..Score::default() }
    }

    #[test]
    fn a_small_steady_gap_is_real_only_on_the_same_draws() {
        let scores = [score(0.48, "a"), score(0.5, "a"), score(0.48, "b"), score(0.3, "b"), Score::default()];
        assert_eq!(standings(&scores), [Some(Behind), Some(Best), Some(WithinNoise), Some(Behind), None]);
    }

    #[test]
    fn fewer_mistakes_are_better() {
        let scores = [0.1, 0.9].map(|value| Score { lower_is_better: true, ..score(value, "a") });
        assert_eq!(standings(&scores), [Some(Best), Some(Behind)]);
    }
}
