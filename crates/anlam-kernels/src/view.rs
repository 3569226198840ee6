//! Borrowed matrices with strides, and transposing.

use std::ops::Range;

/// A borrowed matrix. One of its two strides is always 1.
#[derive(Debug, Clone, Copy)]
pub struct MatrixView<'a, T = f32> {
    pub(crate) values: &'a [T],
    pub(crate) shape: [usize; 2],
    pub(crate) strides: [usize; 2],
}

impl<'a, T> MatrixView<'a, T> {
    /// Views `values` as consecutive rows of `columns` numbers.
    pub fn new(values: &'a [T], columns: usize) -> Self {
        assert!(columns > 0 && values.len().is_multiple_of(columns));
        Self { values, shape: [values.len() / columns, columns], strides: [columns, 1] }
    }

    /// The transpose, without a copy.
    pub fn t(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// Some of its rows.
    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.shape[0]);
        let values = self.values.get(range.start * self.strides[0]..).unwrap_or_default();
        Self { values, shape: [range.len(), self.shape[1]], ..self }
    }

    /// Some of its columns.
    pub fn columns(self, range: Range<usize>) -> Self {
        self.t().rows(range).t()
    }

    /// One row, if rows are contiguous.
    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &'a [T] {
        &self.values[row * self.strides[0]..][..self.shape[1]]
    }

    pub(crate) fn has_contiguous_rows(&self) -> bool {
        self.strides[1] == 1
    }
}

impl<'a> MatrixView<'a> {
    pub(crate) fn bits(self) -> MatrixView<'a, u32> {
        MatrixView { values: bytemuck::cast_slice(self.values), shape: self.shape, strides: self.strides }
    }
}

impl MatrixView<'_, u32> {
    /// Copies the matrix into rows of `out` that start `stride` apart.
    pub(crate) fn copy_to(self, out: &mut [u32], stride: usize) {
        let [rows, columns] = self.shape;
        if rows == 0 || columns == 0 {
            return;
        }
        assert!(columns <= stride && (rows - 1) * stride + columns <= out.len());
        if self.has_contiguous_rows() {
            return (0..rows).for_each(|row| out[row * stride..][..columns].copy_from_slice(self.row(row)));
        }
        #[cfg(target_arch = "x86_64")]
        if crate::simd::uses_avx512() {
            // SAFETY: the CPU has AVX-512, the other stride is 1, and `out` was checked to hold the result.
            return unsafe { transpose_avx512(self.t(), out, stride) };
        }
        for first in (0..columns).step_by(BLOCK) {
            for row in 0..rows {
                for column in first..columns.min(first + BLOCK) {
                    out[row * stride + column] = self.values[column * self.strides[1] + row];
                }
            }
        }
    }
}

const BLOCK: usize = 16;

/// # Safety
/// The CPU has AVX-512, `source` has contiguous rows, and `out` holds its transpose at `stride`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
unsafe fn transpose_avx512(source: MatrixView<u32>, out: &mut [u32], stride: usize) {
    use std::arch::x86_64::*;
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    let mask = |count: usize| ((1u32 << count.min(BLOCK)) - 1) as u16;
    let [rows, columns] = source.shape;
    for row in (0..rows).step_by(BLOCK) {
        for column in (0..columns).step_by(BLOCK) {
            let mut block = [_mm512_setzero_si512(); BLOCK];
            for (index, vector) in block.iter_mut().enumerate() {
                let from = source.values.as_ptr().wrapping_add((row + index) * source.strides[0] + column);
                let lanes = if row + index < rows { mask(columns - column) } else { 0 };
                // SAFETY: the mask keeps to the view.
                *vector = unsafe { _mm512_maskz_loadu_epi32(lanes, from.cast()) };
            }
            // Four perfect shuffles of 256 numbers swap the two halves of each one's index.
            for _ in 0..4 {
                let before = block;
                for pair in 0..BLOCK / 2 {
                    block[2 * pair] = _mm512_permutex2var_epi32(before[pair], low, before[pair + 8]);
                    block[2 * pair + 1] = _mm512_permutex2var_epi32(before[pair], high, before[pair + 8]);
                }
            }
            for (index, vector) in block.into_iter().enumerate() {
                let to = out.as_mut_ptr().wrapping_add((column + index) * stride + row);
                let lanes = if column + index < columns { mask(rows - row) } else { 0 };
                // SAFETY: the mask keeps to the transpose's place in `out`.
                unsafe { _mm512_mask_storeu_epi32(to.cast(), lanes, vector) };
            }
        }
    }
}

/// A borrowed matrix to write to.
#[derive(Debug)]
pub struct MatrixMut<'a> {
    pub(crate) values: &'a mut [f32],
    pub(crate) shape: [usize; 2],
    pub(crate) stride: usize,
}

impl<'a> MatrixMut<'a> {
    /// Views `values` as consecutive rows of `columns` numbers.
    pub fn new(values: &'a mut [f32], columns: usize) -> Self {
        let shape = MatrixView::new(values, columns).shape;
        Self { values, shape, stride: columns }
    }

    /// Some of its rows.
    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.shape[0]);
        let values = self.values.get_mut(range.start * self.stride..).unwrap_or_default();
        Self { values, shape: [range.len(), self.shape[1]], stride: self.stride }
    }

    /// Some of its columns.
    pub fn columns(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.shape[1]);
        let values = self.values.get_mut(range.start..).unwrap_or_default();
        Self { values, shape: [self.shape[0], range.len()], stride: self.stride }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transposed_copy_touches_only_its_own_place() {
        for (rows, columns) in [(1, 1), (16, 16), (17, 5), (3, 40), (33, 18)] {
            let values: Vec<u32> = (1..=rows * (columns + 2)).map(|value| value as u32).collect();
            let mut out = vec![0; columns * (rows + 1)];
            MatrixView::new(&values, columns + 2).columns(1..columns + 1).t().copy_to(&mut out, rows + 1);
            for (place, &value) in out.iter().enumerate() {
                let (column, row) = (place / (rows + 1), place % (rows + 1));
                assert_eq!(value, if row < rows { values[row * (columns + 2) + column + 1] } else { 0 });
            }
        }
    }
}
