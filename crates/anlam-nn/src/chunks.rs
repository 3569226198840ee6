//! Inference over many sequences, a chunk for each thread.

use rayon::prelude::*;

use crate::{Backend, Pass, Result, Spans};

/// Runs `work` on groups of consecutive items with these `lengths`, sized for the backend and spread over its
/// workers, and returns the results in order.
pub fn map_chunks<T: Send>(
    backend: &Backend,
    lengths: impl Iterator<Item = usize> + Clone,
    work: impl Fn(&mut Pass, std::ops::Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let total: usize = lengths.clone().sum();
    let count = total.div_ceil(backend.chunk_rows()).next_multiple_of(backend.workers());
    let chunks = Spans::grouping(lengths, total.div_ceil(count.max(1)));
    let together = if backend.workers() > 1 { 1 } else { usize::MAX };
    let run = |index| work(&mut Pass::inference(backend), chunks.get(index));
    (0..chunks.count()).into_par_iter().with_min_len(together).with_max_len(together).map(run).collect()
}
