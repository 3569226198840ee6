//! Batches of examples that are alike in length.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Spans;

/// Examples are sorted within pools of this many batches: enough to match lengths, and still random.
const POOL_BATCHES: usize = 8;

/// One thing to learn from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Example {
    /// The task's own number for it.
    pub index: usize,
    /// Its length, as a measure of the work that it takes.
    pub rows: usize,
}

pub(super) fn rows_of(examples: &[Example]) -> usize {
    examples.iter().map(|example| example.rows).sum()
}

/// `examples` in at most `parts` consecutive parts of about equal work.
pub(super) fn split(mut examples: &[Example], parts: usize) -> Vec<&[Example]> {
    let mut split = Vec::new();
    for left in (1..=parts.max(1)).rev() {
        let target = if left == 1 { usize::MAX } else { rows_of(examples).div_ceil(left) };
        let groups = Spans::grouping(examples.iter().map(|example| example.rows), target);
        split.extend(groups.iter().next().and_then(|first| examples.split_off(..first.end)));
    }
    split
}

/// One epoch's batches of about `rows` each.
pub(super) fn draw(mut examples: Vec<Example>, rows: usize, seed: u64) -> Vec<Vec<Example>> {
    let (mut random, mut batches) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    examples.shuffle(&mut random);
    let pools =
        Spans::grouping(examples.iter().map(|example| example.rows), rows.saturating_mul(POOL_BATCHES));
    for pool in pools.iter() {
        let pool = &mut examples[pool];
        pool.sort_by_key(|example| example.rows);
        let count = ((rows_of(pool) + rows / 2) / rows.max(1)).min(pool.len());
        batches.extend(split(pool, count).into_iter().map(<[Example]>::to_vec));
    }
    batches.shuffle(&mut random);
    batches
}
