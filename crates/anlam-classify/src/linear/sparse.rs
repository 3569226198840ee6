//! Sparse matrices, and counting the features that become their columns.

use hashbrown::HashMap;
use rayon::prelude::*;

const ROWS_IN_A_TASK: usize = 256;

/// Rows of columns and their values.
pub struct Sparse {
    starts: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Sparse {
    pub fn new() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = (u32, f32)>) {
        self.entries.extend(row);
        self.starts.push(self.entries.len());
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    /// The transpose, given the number of `columns`.
    fn transposed(&self, columns: usize) -> Self {
        let mut starts = vec![0; columns + 1];
        self.entries.iter().for_each(|entry| starts[entry.0 as usize + 1] += 1);
        (0..columns).for_each(|column| starts[column + 1] += starts[column]);
        let (mut next, mut entries) = (starts.clone(), vec![(0, 0.0); self.entries.len()]);
        for row in 0..self.rows() {
            for &(column, value) in self.row(row) {
                entries[next[column as usize]] = (row as u32, value);
                next[column as usize] += 1;
            }
        }
        Self { starts, entries }
    }

    /// The product with `N` vectors at once.
    pub fn times<const N: usize>(&self, vectors: &[[f32; N]]) -> Vec<[f32; N]> {
        let product = |row| {
            let add = |sum: [f32; N], &(column, value): &(u32, f32)| {
                let vector = &vectors[column as usize];
                std::array::from_fn(|lane| sum[lane] + value * vector[lane])
            };
            self.row(row).iter().fold([0.0; N], add)
        };
        (0..self.rows()).into_par_iter().with_min_len(ROWS_IN_A_TASK).map(product).collect()
    }
}

/// A matrix, by rows and by columns.
pub struct Factor {
    pub rows: Sparse,
    pub columns: Sparse,
}

impl Factor {
    pub fn new(rows: Sparse, columns: usize) -> Self {
        Self { columns: rows.transposed(columns), rows }
    }
}

/// Numbers features as they are met, and counts the texts that have each.
#[derive(Default)]
pub struct Census {
    columns: HashMap<u64, u32>,
    features: Vec<(u64, f32)>,
}

impl Census {
    /// The column of the feature `key`, which occurs in `texts` more.
    pub fn count(&mut self, key: u64, texts: f32) -> u32 {
        let column = *self.columns.entry(key).or_insert_with(|| {
            self.features.push((key, 0.0));
            self.features.len() as u32 - 1
        });
        self.features[column as usize].1 += texts;
        column
    }

    /// The columns of `matrix` that `weigh` gives a weight, from their number and count; and their keys and weights.
    pub fn select(
        self,
        matrix: &Sparse,
        weigh: impl Fn(usize, f32) -> Option<f32>,
    ) -> (Factor, Vec<(u64, f32)>) {
        let (mut selected, mut kept) = (Sparse::new(), Vec::new());
        let weighed = |(column, &(_, texts)): (usize, &(u64, f32))| {
            Some((texts as u32, column as u32, weigh(column, texts)?))
        };
        let mut order: Vec<_> = self.features.iter().enumerate().filter_map(weighed).collect();
        // The busy columns then share the cache, and neighbours are about as long, which spares branch misses.
        order.sort_by_key(|feature| std::cmp::Reverse(feature.0));
        let mut columns = vec![None; self.features.len()];
        for (_, column, weight) in order {
            columns[column as usize] = Some(kept.len() as u32);
            kept.push((self.features[column as usize].0, weight));
        }
        let moved = |&(column, value): &(u32, f32)| Some((columns[column as usize]?, value));
        (0..matrix.rows()).for_each(|row| selected.push(matrix.row(row).iter().filter_map(moved)));
        (Factor::new(selected, kept.len()), kept)
    }
}
