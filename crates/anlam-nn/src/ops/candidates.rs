//! Scores against rows that are chosen anew for each pass, as a sampled softmax needs.

use anlam_kernels::{MatrixMut, MatrixView, add_product};

use super::linear::add_rows;
use crate::{Matrix, Pass, Result};

/// `x × candidatesᵀ + biases`, where `biases` has one number for each candidate.
pub fn score_candidates(pass: &mut Pass, x: &Matrix, candidates: &Matrix, biases: &Matrix) -> Result<Matrix> {
    let count = candidates.rows();
    if let Some(device) = pass.plain() {
        let products = x.to_tensor(device)?.matmul(&candidates.to_tensor(device)?.t()?)?;
        return Matrix::from_tensor(products.broadcast_add(&biases.to_tensor(device)?.reshape((1, count))?)?);
    }
    let (format, mut scores) = (pass.backend.format(true, true), biases.values().repeat(x.rows()));
    add_product(x.view(), candidates.view().t(), format, MatrixMut::new(&mut scores, count));
    let is_tracked = pass.tracks(&[x.node, candidates.node, biases.node], []);
    let (x, candidates, bias_node) = (x.clone(), candidates.clone(), biases.node);
    Ok(pass.record(Matrix::new(scores, count), is_tracked, move |gradient, flow| {
        let slopes = MatrixView::new(&gradient, count);
        for (input, slopes, other) in [(&x, slopes, &candidates), (&candidates, slopes.t(), &x)] {
            if let Some(sum) = flow.of(input.node, input.values().len()) {
                add_product(slopes, other.view(), format, MatrixMut::new(sum, input.columns()));
            }
        }
        if let Some(sum) = flow.of(bias_node, count) {
            add_rows(sum, gradient.chunks_exact(count));
        }
    }))
}
