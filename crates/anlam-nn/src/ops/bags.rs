//! Sums of chosen rows: embeddings, pooling, windows and reordering are all this one op.

use anlam_kernels::add_scaled;
use candle_core::{DType, Tensor};

use crate::{Matrix, Pass, Result, Spans, Weight};

/// For each row of an output, the rows that are summed into it and what the sum is multiplied by.
#[derive(Debug, Clone, Default)]
pub struct Bags {
    rows: Vec<u32>,
    spans: Spans,
    scales: Vec<f32>,
}

impl Bags {
    /// One bag for each of `rows`.
    pub fn picking(rows: impl IntoIterator<Item = usize>) -> Self {
        let mut bags = Self::default();
        rows.into_iter().for_each(|row| bags.push([row as u32], 1.0));
        bags
    }

    /// Adds a bag. An empty one gives zeros.
    pub fn push(&mut self, rows: impl IntoIterator<Item = u32>, scale: f32) {
        self.rows.extend(rows);
        self.spans.push(self.rows.len() - self.spans.rows());
        self.scales.push(scale);
    }

    /// Adds a bag that averages `rows`.
    pub fn push_mean(&mut self, rows: std::ops::Range<usize>) {
        self.push(rows.clone().map(|row| row as u32), 1.0 / rows.len().max(1) as f32);
    }

    /// The number of bags.
    pub fn count(&self) -> usize {
        self.scales.len()
    }

    /// Each row of each bag, with the bag and its scale.
    fn members(&self) -> impl Iterator<Item = (usize, u32, f32)> {
        let bags = self.spans.iter().zip(&self.scales).enumerate();
        bags.flat_map(|(bag, (span, &scale))| self.rows[span].iter().map(move |&row| (bag, row, scale)))
    }

    fn sums(&self, x: &Matrix) -> Matrix {
        let width = x.columns();
        let mut sums = vec![0.0; self.count() * width];
        simd!({
            for ((sum, span), scale) in sums.chunks_exact_mut(width).zip(self.spans.iter()).zip(&self.scales)
            {
                for &row in &self.rows[span] {
                    for (sum, value) in
                        sum.iter_mut().zip(&*x.part(row as usize * width..(row as usize + 1) * width))
                    {
                        *sum += scale * value;
                    }
                }
            }
        });
        Matrix::new(sums, width)
    }

    fn plain(&self, x: &Tensor) -> Result<Matrix> {
        let device = x.device();
        let sums = Tensor::zeros((self.count(), x.dim(1)?), DType::F32, device)?;
        if self.rows.is_empty() {
            return Matrix::from_tensor(sums);
        }
        let owners = Tensor::from_iter(self.members().map(|(bag, ..)| bag as u32), device)?;
        let members = x.contiguous()?.index_select(&Tensor::new(self.rows.as_slice(), device)?, 0)?;
        let scales = Tensor::from_slice(&self.scales, (self.count(), 1), device)?;
        Matrix::from_tensor(sums.index_add(&owners, &members, 0)?.broadcast_mul(&scales)?)
    }
}

/// The sums of `bags` over the rows of `x`.
pub fn combine(pass: &mut Pass, x: &Matrix, bags: Bags) -> Result<Matrix> {
    if let Some(device) = pass.plain() {
        return bags.plain(&x.to_tensor(device)?);
    }
    let (node, width, size) = (x.node, x.columns(), x.values().len());
    Ok(pass.record(bags.sums(x), pass.tracks(&[node], []), move |gradient, flow| {
        let Some(sums) = flow.of(node, size) else { return };
        for (bag, row, scale) in bags.members() {
            add_scaled(&mut sums[row as usize * width..][..width], scale, &gradient[bag * width..][..width]);
        }
    }))
}

/// The sums of `bags` over the rows of a weight. Of a table, only those rows are ever touched.
pub fn look_up(pass: &mut Pass, table: &Weight, bags: Bags) -> Result<Matrix> {
    if let Some(device) = pass.plain().filter(|_| !table.is_table()) {
        return bags.plain(&pass.weight(table, device)?);
    }
    let (sums, is_tracked, table) = (bags.sums(&table.matrix()), pass.tracks(&[], [table]), table.clone());
    let width = sums.columns();
    let sums = pass.record(sums, is_tracked, move |gradient, flow| {
        let Some(sums) = flow.weights.of(&table) else { return };
        for (bag, row, scale) in bags.members() {
            add_scaled(sums.row(row, width), scale, &gradient[bag * width..][..width]);
        }
    });
    pass.upload(sums)
}
