//! The random choices of training: which words to skip and which to draw as negatives.

use rand::{Rng as _, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

/// A small, fast generator whose stream is the same on every platform.
pub struct Random(rand_xoshiro::Xoshiro256PlusPlus);

impl Random {
    /// A generator of its own for each list of numbers, so that no state needs saving.
    pub fn new(key: &[u64]) -> Self {
        Self(SeedableRng::seed_from_u64(xxh3_64(bytemuck::cast_slice(key))))
    }

    #[inline]
    pub fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A number in `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.bits()) * bound as u64) >> 32) as usize
    }

    /// A number in `-1..1`.
    pub fn signed(&mut self) -> f32 {
        self.bits() as i32 as f32 / 2f32.powi(31)
    }
}

/// A probability as a threshold for [`Random::bits`].
fn threshold(probability: f64) -> u32 {
    (probability * f64::from(u32::MAX)) as u32
}

/// For each word, the threshold up to which word2vec's subsampling keeps it.
pub fn keep_thresholds(counts: &[u64], sample: f64) -> Vec<u32> {
    let total: u64 = counts.iter().sum();
    let keep = |&count: &u64| {
        let ratio = sample * total as f64 / count as f64;
        if sample > 0.0 { threshold(ratio.sqrt() + ratio) } else { u32::MAX }
    };
    counts.iter().map(keep).collect()
}

/// Draws ids in proportion to their weights with one memory access (Walker's alias method).
pub struct AliasTable(Vec<(u32, u32)>);

impl AliasTable {
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let mut shares: Vec<f64> = weights.collect();
        let scale = shares.len() as f64 / shares.iter().sum::<f64>();
        shares.iter_mut().for_each(|share| *share *= scale);
        let mut slots: Vec<(u32, u32)> = (0..shares.len() as u32).map(|id| (u32::MAX, id)).collect();
        let (mut small, mut large): (Vec<usize>, Vec<usize>) =
            (0..shares.len()).partition(|&id| shares[id] < 1.0);
        while let (Some(poor), Some(&rich)) = (small.pop(), large.last()) {
            slots[poor] = (threshold(shares[poor]), rich as u32);
            shares[rich] -= 1.0 - shares[poor];
            if shares[rich] < 1.0 {
                small.extend(large.pop());
            }
        }
        Self(slots)
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> u32 {
        let slot = random.below(self.0.len());
        let (threshold, alias) = self.0[slot];
        std::hint::select_unpredictable(random.bits() < threshold, slot as u32, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_weights() {
        let weights = [50.0, 0.0, 30.0, 15.0, 5.0];
        let (table, mut random) = (AliasTable::new(weights.into_iter()), Random::new(&[1]));
        let mut percents = [0.0; 5];
        (0..100_000).for_each(|_| percents[table.draw(&mut random) as usize] += 0.001);
        assert!(percents.iter().zip(weights).all(|(got, wanted)| (got - wanted).abs() < 0.5), "{percents:?}");
    }

    #[test]
    fn only_frequent_words_are_thinned() {
        let kept = keep_thresholds(&[9_999, 1], 1e-2);
        assert!((f64::from(kept[0]) / f64::from(u32::MAX) - 0.11).abs() < 1e-3);
        assert_eq!(kept[1], u32::MAX);
    }
}
