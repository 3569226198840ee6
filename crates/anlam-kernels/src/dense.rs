//! Products of plain slices and matrices.

use pulp::{Simd, WithSimd};

use crate::MatrixView;
use crate::simd::{arch, vectorized};

/// The dot product of two slices of one length.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    arch().dispatch(Dot(a, b))
}

struct Dot<'a>(&'a [f32], &'a [f32]);

impl WithSimd for Dot<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(self.0), S::as_simd_f32s(self.1));
        let mut sum = simd.splat_f32s(0.0);
        for (a, b) in a.iter().zip(b) {
            sum = simd.mul_add_e_f32s(*a, *b, sum);
        }
        let (a, b) = (simd.partial_load_f32s(a_tail), simd.partial_load_f32s(b_tail));
        simd.reduce_sum_f32s(simd.mul_add_e_f32s(a, b, sum))
    }
}

/// The Euclidean length of `values`.
#[inline]
pub fn norm(values: &[f32]) -> f32 {
    dot(values, values).sqrt()
}

/// Scales `values` to unit length and returns the length they had. Zeros stay zeros.
#[inline]
pub fn normalize(values: &mut [f32]) -> f32 {
    let length = norm(values);
    if length > 0.0 {
        vectorized(
            #[inline(always)]
            || values.iter_mut().for_each(|value| *value /= length),
        );
    }
    length
}

/// `sum += scale * values`.
#[inline]
pub fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    assert_eq!(sum.len(), values.len());
    vectorized(
        #[inline(always)]
        || {
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
        },
    );
}

/// Writes `a × b` to `out`, row by row, on the calling thread.
pub fn matmul(a: MatrixView, b: MatrixView, out: &mut [f32]) {
    let ([rows, inner], [b_rows, columns]) = (a.shape, b.shape);
    assert!(inner == b_rows && out.len() == rows * columns);
    let [a_row, a_column] = a.strides.map(|stride| stride as isize);
    let [b_row, b_column] = b.strides.map(|stride| stride as isize);
    // SAFETY: a view's shape and strides stay inside its slice by construction, `out` was checked
    // to hold the result, and its `&mut` keeps it apart from the operands.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            inner,
            out.as_mut_ptr(),
            1,
            columns as isize,
            false,
            a.values.as_ptr(),
            a_column,
            a_row,
            b.values.as_ptr(),
            b_column,
            b_row,
            0.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_agrees_with_a_plain_sum_at_every_level() {
        for (name, arch) in crate::simd::levels() {
            for length in [0, 1, 7, 16, 33, 300] {
                let a: Vec<f32> = (0..length).map(|i| (i as f32).sin()).collect();
                let b: Vec<f32> = (0..length).map(|i| (i as f32 * 0.3).cos()).collect();
                let plain: f32 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
                assert!((arch.dispatch(Dot(&a, &b)) - plain).abs() < 1e-4, "{name} {length}");
            }
        }
    }

    #[test]
    fn matmul_reads_transposed_views() {
        let a = MatrixView::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3);
        let mut out = [f32::NAN; 4];
        matmul(a, a.t(), &mut out);
        assert_eq!(out, [14.0, 32.0, 32.0, 77.0]);
    }
}
