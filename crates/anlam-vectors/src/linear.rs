//! The little linear algebra that reshapes whole sets of vectors.

use anlam_kernels::{MatrixView, add_scaled, matmul, normalize};
use nalgebra::DMatrix;
use rayon::prelude::*;

/// Subtracts the mean row from every row, and returns it.
pub fn center(rows: &mut [f32], dim: usize) -> Vec<f32> {
    let mut sum = vec![0.0; dim];
    for row in rows.chunks_exact(dim) {
        sum.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean: Vec<f32> = sum.iter().map(|sum| (sum / (rows.len() / dim) as f64) as f32).collect();
    rows.chunks_exact_mut(dim).for_each(|row| add_scaled(row, -1.0, &mean));
    mean
}

/// Makes each row its direction from the mean row.
pub fn center_and_normalize(rows: &mut [f32], dim: usize) {
    center(rows, dim);
    rows.par_chunks_mut(dim).for_each(|row| _ = normalize(row));
}

/// `aᵀ × b`, for two sets of as many rows.
fn cross(a: &[f32], a_dim: usize, b: &[f32], b_dim: usize) -> DMatrix<f64> {
    let mut product = vec![0.0; a_dim * b_dim];
    matmul(MatrixView::new(a, a_dim).t(), MatrixView::new(b, b_dim), &mut product);
    DMatrix::from_row_iterator(a_dim, b_dim, product.into_iter().map(f64::from))
}

/// A linear map from vectors of one length to vectors of another.
pub struct Projection {
    /// Column by column.
    matrix: Vec<f32>,
    from: usize,
}

impl Projection {
    fn new(matrix: &DMatrix<f64>) -> Self {
        Self { matrix: matrix.iter().map(|&value| value as f32).collect(), from: matrix.nrows() }
    }

    /// Onto the `keep` directions in which the centred `rows` vary most. `whitening` from 0 to 1
    /// evens out their variances, from not at all to wholly.
    pub fn principal(rows: &[f32], dim: usize, keep: usize, whitening: f64) -> Self {
        let eigen = cross(rows, dim, rows, dim).symmetric_eigen();
        let mut order: Vec<usize> = (0..dim).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        // Directions that hold next to nothing are noise, and must not be blown up.
        let largest = eigen.eigenvalues[order[0]].max(f64::MIN_POSITIVE);
        let scale = |axis: usize| (eigen.eigenvalues[axis] / largest).max(1e-3).powf(-whitening / 2.0);
        Self::new(&DMatrix::from_fn(dim, keep, |row, rank| {
            eigen.eigenvectors[(row, order[rank])] * scale(order[rank])
        }))
    }

    /// The rotation that brings the rows of `source` closest to those of `target` (Procrustes).
    pub fn aligning(source: &[f32], source_dim: usize, target: &[f32], target_dim: usize) -> Self {
        let svd = cross(source, source_dim, target, target_dim).svd(true, true);
        let (left, right) = svd.u.zip(svd.v_t).expect("both sides were asked for");
        Self::new(&(left * right))
    }

    /// The image of each row.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut images = vec![0.0; rows.len() / self.from * (self.matrix.len() / self.from)];
        matmul(MatrixView::new(rows, self.from), MatrixView::new(&self.matrix, self.from).t(), &mut images);
        images
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_principal_direction_follows_the_spread() {
        let mut rows = [1.0, 5.1, 4.0, 9.1, -2.0, 1.1];
        center(&mut rows, 2);
        let lengths = Projection::principal(&rows, 2, 1, 0.0).apply(&rows);
        assert!(lengths.iter().zip([0.0, 5.0, 5.0]).all(|(got, wanted)| (got.abs() - wanted).abs() < 1e-4));
    }
}
