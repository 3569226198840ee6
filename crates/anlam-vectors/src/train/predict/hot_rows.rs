//! Gives each thread its own copy of the busiest rows for the length of a task.
//!
//! Without this, the rows of words like `ve` and `bir` bounce between cores at every step, which
//! gets worse with every thread. Rows are numbered with the busy ones first.

use anlam_kernels::{Row, SharedMatrix};

const HOT_ROWS: usize = 256;
/// With this many uses in a task, a row has gone as far as the task can take it.
const SATURATING_USES: f64 = 20.0;

pub struct HotRows {
    /// How much of a thread's change each row takes. Threads that each bring a row all the way are
    /// averaged, since their sum would overshoot; those that only nudge it are summed.
    shares: Vec<f32>,
}

impl HotRows {
    /// From the expected uses of each row in one task.
    pub fn new(uses: &[f64]) -> Self {
        let others = (rayon::current_num_threads() - 1) as f64;
        let share = |uses: &f64| (1.0 / (1.0 + others * (uses / SATURATING_USES).min(1.0))) as f32;
        Self { shares: uses.iter().take(if others > 0.0 { HOT_ROWS } else { 0 }).map(share).collect() }
    }

    /// The spare rows that a matrix needs: a working copy and a snapshot for each thread.
    pub fn spare_rows(&self) -> usize {
        2 * self.shares.len() * rayon::current_num_threads()
    }

    /// Copies the hot rows of `matrix` for `thread`.
    pub fn borrow<'a>(&'a self, matrix: &'a SharedMatrix, thread: usize) -> Borrowed<'a> {
        let count = self.shares.len() as u32;
        let borrowed = Borrowed {
            shares: &self.shares,
            matrix,
            count,
            first_copy: matrix.rows() as u32 + 2 * count * thread as u32,
        };
        let mut row = Row::new(matrix.dim());
        for id in 0..count {
            matrix.gather(&[id], &[1.0], &mut row);
            matrix.store(&borrowed.copy_and_snapshot(id), &row);
        }
        borrowed
    }
}

/// One thread's copies. Dropping it adds their changes to the shared rows.
pub struct Borrowed<'a> {
    shares: &'a [f32],
    matrix: &'a SharedMatrix,
    count: u32,
    first_copy: u32,
}

impl Borrowed<'_> {
    /// The row that this thread uses for row `id`.
    #[inline]
    pub fn row(&self, id: u32) -> u32 {
        id + std::hint::select_unpredictable(id < self.count, self.first_copy, 0)
    }

    fn copy_and_snapshot(&self, id: u32) -> [u32; 2] {
        [self.first_copy + id, self.first_copy + self.count + id]
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        let mut change = Row::new(self.matrix.dim());
        for (id, &share) in (0..).zip(self.shares) {
            self.matrix.gather(&self.copy_and_snapshot(id), &[share, -share], &mut change);
            self.matrix.scatter(&[id], &change);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn busy_rows_average_the_threads_and_quiet_rows_sum_them() {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            let hot = HotRows::new(&[1000.0, 0.0]);
            let matrix = SharedMatrix::with_spare_rows(2, hot.spare_rows(), 1).unwrap();
            let mut one = Row::new(1);
            one[0] = 1.0;
            for borrowed in [0, 1].map(|thread| hot.borrow(&matrix, thread)) {
                matrix.scatter(&[borrowed.row(0), borrowed.row(1)], &one);
            }
            assert_eq!([matrix.get(0, 0), matrix.get(1, 0)], [1.0, 2.0]);
        });
    }
}
