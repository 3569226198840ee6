//! GloVe's co-occurrence counts, gathered under a memory budget and kept on disk.
//!
//! The matrix is cut into stripes of a few hundred context words. A stripe is small enough to sort
//! by itself, and its context vectors stay in the cache while it is trained.

use std::ops::Range;
use std::path::Path;

use anlam_io::{Run, Unit};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::corpus::{Corpus, LINE_END};
use super::settings::{Settings, Side};
use super::spill::Spill;
use crate::Result;

const STRIPE_CONTEXTS: usize = 256;
/// Counts are fixed-point, so that their sums do not depend on when they were spilled.
const ONE: u64 = 1 << 24;
const WEIGHT_EXPONENT: f32 = 0.75;

/// A word and a context that occur together, ready for training.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    pub word: u32,
    pub context: u32,
    pub log_count: f32,
    pub weight: f32,
}

/// One meeting, packed to sort as an integer: the word, the context's place in its stripe, and the
/// distance, in 32, 16 and 16 bits.
type Event = u64;

/// An [`Event`] without its distance, and the summed count.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    key: u64,
    count: u64,
}

/// Sums the runs of equal keys in sorted `cells`.
fn summed(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let mut sums: Vec<Cell> = Vec::new();
    for cell in cells {
        match sums.last_mut() {
            Some(last) if last.key == cell.key => last.count += cell.count,
            _ => sums.push(cell),
        }
    }
    sums
}

#[derive(Clone, Default)]
struct Stripe {
    events: Vec<Event>,
    spilled: Vec<Range<u64>>,
}

impl Stripe {
    fn take_cells(&mut self, counts_by_distance: &[u64]) -> Vec<Cell> {
        let mut events = std::mem::take(&mut self.events);
        events.sort_unstable();
        summed(
            events
                .iter()
                .map(|&event| Cell { key: event >> 16, count: counts_by_distance[event as u16 as usize] }),
        )
    }
}

pub struct Cooccurrences {
    pairs: Spill<Pair>,
    stripes: Vec<Range<u64>>,
}

impl Cooccurrences {
    pub fn count(corpus: &Corpus, settings: &Settings, scratch: &Path, run: &Run) -> Result<Self> {
        let stripe_count = corpus.vocabulary.len().div_ceil(STRIPE_CONTEXTS) as u32;
        let counts_by_distance: Vec<u64> =
            (0..=settings.window as u64).map(|distance| ONE / distance.max(1)).collect();
        // A growing `Vec` can be half empty.
        let budget = (settings.memory << 20) / (2 * size_of::<Event>());
        let (mut stripes, runs) = (vec![Stripe::default(); stripe_count as usize], Spill::new(scratch)?);
        // Each recent word with its stripe and its place there. Dealing ids out evens the stripes.
        let mut recent = std::collections::VecDeque::<(u32, u32, u32)>::new();
        let mut held = 0;
        let bar = run.progress("pairing", Some(corpus.ids.len()), Unit::Items("words"));
        for block in corpus.ids.blocks() {
            let block = block?;
            for &word in &block {
                if word == LINE_END {
                    recent.clear();
                    continue;
                }
                let current = (word, word % stripe_count, word / stripe_count);
                for (&earlier, distance) in recent.iter().zip(1..) {
                    let mut record = |(word, ..): (u32, u32, u32), (_, stripe, place): (u32, u32, u32)| {
                        stripes[stripe as usize]
                            .events
                            .push(u64::from(word) << 32 | u64::from(place) << 16 | distance);
                        held += 1;
                    };
                    if settings.window_side != Side::Right {
                        record(current, earlier);
                    }
                    if settings.window_side != Side::Left {
                        record(earlier, current);
                    }
                }
                recent.truncate(settings.window - 1);
                recent.push_front(current);
                if held >= budget {
                    held = 0;
                    stripes.par_iter_mut().try_for_each(|stripe| {
                        runs.append(&stripe.take_cells(&counts_by_distance))
                            .map(|span| stripe.spilled.push(span))
                    })?;
                }
            }
            bar.advance(block.len() as u64);
        }

        let pairs = Spill::new(scratch)?;
        let merge = |(index, mut stripe): (usize, Stripe)| {
            let mut cells = stripe.take_cells(&counts_by_distance);
            let mut merged = cells.len();
            for (left, span) in stripe.spilled.into_iter().enumerate().rev() {
                cells.extend(runs.read(span)?);
                if left == 0 || cells.len() > 4 * merged {
                    // The stable sort finds the sorted runs and only merges them.
                    cells.sort_by_key(|cell| cell.key);
                    cells = summed(cells.into_iter());
                    merged = cells.len();
                }
            }
            let pair = |cell: Cell| {
                let count = cell.count as f32 / ONE as f32;
                Pair {
                    word: (cell.key >> 16) as u32,
                    context: u32::from(cell.key as u16) * stripe_count + index as u32,
                    log_count: count.ln(),
                    weight: (count / settings.x_max as f32).min(1.0).powf(WEIGHT_EXPONENT),
                }
            };
            pairs.append(&cells.into_iter().map(pair).collect::<Vec<_>>())
        };
        let stripes = stripes.into_par_iter().enumerate().map(merge).collect::<anlam_io::Result<_>>()?;
        Ok(Self { pairs, stripes })
    }

    pub fn stripes(&self) -> u64 {
        self.stripes.len() as u64
    }

    /// The pairs of one stripe, sorted by word.
    pub fn stripe(&self, index: u64) -> Result<Vec<Pair>> {
        Ok(self.pairs.read(self.stripes[index as usize].clone())?)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::super::sampling::Random;
    use super::*;
    use crate::Vocabulary;
    use crate::train::{Method, TrainingOptions};

    #[test]
    fn spilled_counts_equal_a_plain_count_on_every_side() {
        let (scratch, mut random) = (std::env::temp_dir(), Random::new(&[1]));
        let ids: Vec<u32> =
            (0..60_000).map(|at| if at % 50 == 49 { LINE_END } else { random.below(600) as u32 }).collect();
        let vocabulary = Vocabulary::new((0..600).map(|id| id.to_string()), Vec::new());
        let corpus = Corpus { vocabulary, ids: Spill::new(&scratch).unwrap(), fingerprint: 0 };
        corpus.ids.append(&ids).unwrap();
        for side in [Side::Both, Side::Left, Side::Right] {
            let mut plain = BTreeMap::new();
            for line in ids.split(|&id| id == LINE_END) {
                for at in 0..line.len() {
                    for other in side.around(at, 3, 0..line.len()).into_iter().flatten() {
                        *plain.entry((line[at], line[other])).or_insert(0.0) +=
                            1.0 / at.abs_diff(other) as f32;
                    }
                }
            }
            let (method, window_side) = (Some(Method::Glove), Some(side));
            let options = TrainingOptions {
                method,
                window_side,
                window: Some(3),
                memory: Some(1),
                ..Default::default()
            };
            let counts =
                Cooccurrences::count(&corpus, &options.resolve(0, None).unwrap(), &scratch, &Run::default())
                    .unwrap();
            let pairs: Vec<Pair> =
                (0..counts.stripes()).flat_map(|stripe| counts.stripe(stripe).unwrap()).collect();
            assert_eq!(pairs.len(), plain.len());
            assert!(
                pairs
                    .iter()
                    .all(|pair| (pair.log_count.exp() - plain[&(pair.word, pair.context)]).abs() < 1e-4)
            );
        }
    }
}
