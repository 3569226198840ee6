//! The loops over a few rows of a [`SharedMatrix`], written once for every instruction set.

use pulp::{Simd, WithSimd};

use super::{Line, SharedMatrix};

/// Rows that one pass handles together: enough independent sums to hide the latency of FMA.
const GROUP: usize = 8;

/// Work on a fixed number of rows, so that its sums stay in registers.
pub(super) trait Kernel {
    /// Handles `rows`, which are the caller's ids from `first` on.
    ///
    /// # Safety
    /// Each of `rows` is aligned and has as many lines as the kernel's own vectors.
    unsafe fn group<S: Simd, const N: usize>(&mut self, simd: S, first: usize, rows: [*mut S::f32s; N]);
}

pub(super) struct Grouped<'a, K> {
    pub matrix: &'a SharedMatrix,
    pub ids: &'a [u32],
    pub kernel: K,
}

impl<K: Kernel> Grouped<'_, K> {
    #[inline(always)]
    fn group<S: Simd, const N: usize>(&mut self, simd: S, first: usize) {
        let mut rows = [std::ptr::null_mut(); N];
        for (row, &id) in rows.iter_mut().zip(&self.ids[first..first + N]) {
            *row = self.matrix.row(id).cast();
        }
        // SAFETY: `row` checks each id, and every caller of `run` checks its vectors' length.
        unsafe { self.kernel.group(simd, first, rows) }
    }
}

impl<K: Kernel> WithSimd for Grouped<'_, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut first = 0;
        while first < self.ids.len() {
            // Nine rows run faster as five and four than as eight and one.
            let left = self.ids.len() - first;
            let size = if left > 2 * GROUP {
                GROUP
            } else if left > GROUP {
                left.div_ceil(2)
            } else {
                left
            };
            match size {
                1 => self.group::<S, 1>(simd, first),
                2 => self.group::<S, 2>(simd, first),
                3 => self.group::<S, 3>(simd, first),
                4 => self.group::<S, 4>(simd, first),
                5 => self.group::<S, 5>(simd, first),
                6 => self.group::<S, 6>(simd, first),
                7 => self.group::<S, 7>(simd, first),
                _ => self.group::<S, GROUP>(simd, first),
            }
            first += size;
        }
    }
}

#[inline(always)]
fn registers<S: Simd>(lines: &[Line]) -> &[S::f32s] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
fn registers_mut<S: Simd>(lines: &mut [Line]) -> &mut [S::f32s] {
    bytemuck::cast_slice_mut(lines)
}

#[inline(always)]
fn splats<S: Simd, const N: usize>(simd: S, values: &[f32]) -> [S::f32s; N] {
    let mut splats = [simd.splat_f32s(0.0); N];
    for (splat, &value) in splats.iter_mut().zip(&values[..N]) {
        *splat = simd.splat_f32s(value);
    }
    splats
}

pub(super) struct Gather<'a> {
    pub weights: &'a [f32],
    pub sum: &'a mut [Line],
}

impl Kernel for Gather<'_> {
    #[inline(always)]
    unsafe fn group<S: Simd, const N: usize>(&mut self, simd: S, first: usize, rows: [*mut S::f32s; N]) {
        let weights = splats::<S, N>(simd, &self.weights[first..]);
        for (at, out) in registers_mut::<S>(self.sum).iter_mut().enumerate() {
            let mut sum = if first == 0 { simd.splat_f32s(0.0) } else { *out };
            for i in 0..N {
                // SAFETY: `at` is inside the row, by this function's contract.
                sum = simd.mul_add_e_f32s(weights[i], unsafe { rows[i].add(at).read() }, sum);
            }
            *out = sum;
        }
    }
}

pub(super) struct Scatter<'a> {
    pub change: &'a [Line],
}

impl Kernel for Scatter<'_> {
    #[inline(always)]
    unsafe fn group<S: Simd, const N: usize>(&mut self, simd: S, _: usize, rows: [*mut S::f32s; N]) {
        for (at, &change) in registers::<S>(self.change).iter().enumerate() {
            for row in rows {
                // SAFETY: `at` is inside the row, by this function's contract.
                unsafe { row.add(at).write(simd.add_f32s(row.add(at).read(), change)) }
            }
        }
    }
}

pub(super) struct Dots<'a> {
    pub vector: &'a [Line],
    pub products: &'a mut [f32],
}

impl Kernel for Dots<'_> {
    #[inline(always)]
    unsafe fn group<S: Simd, const N: usize>(&mut self, simd: S, first: usize, rows: [*mut S::f32s; N]) {
        let mut sums = [simd.splat_f32s(0.0); N];
        for (at, &value) in registers::<S>(self.vector).iter().enumerate() {
            for i in 0..N {
                // SAFETY: `at` is inside the row, by this function's contract.
                sums[i] = simd.mul_add_e_f32s(value, unsafe { rows[i].add(at).read() }, sums[i]);
            }
        }
        for (product, sum) in self.products[first..first + N].iter_mut().zip(sums) {
            *product = simd.reduce_sum_f32s(sum);
        }
    }
}

pub(super) struct Exchange<'a> {
    pub vector: &'a [Line],
    pub pull: &'a [f32],
    pub push: &'a [f32],
    pub gradient: &'a mut [Line],
}

impl Kernel for Exchange<'_> {
    #[inline(always)]
    unsafe fn group<S: Simd, const N: usize>(&mut self, simd: S, first: usize, rows: [*mut S::f32s; N]) {
        let (pull, push) =
            (splats::<S, N>(simd, &self.pull[first..]), splats::<S, N>(simd, &self.push[first..]));
        let vectors = registers::<S>(self.vector).iter().zip(registers_mut::<S>(self.gradient));
        for (at, (&value, out)) in vectors.enumerate() {
            let mut gradient = if first == 0 { simd.splat_f32s(0.0) } else { *out };
            for i in 0..N {
                // SAFETY: `at` is inside the row, by this function's contract.
                unsafe {
                    let old = rows[i].add(at).read();
                    gradient = simd.mul_add_e_f32s(pull[i], old, gradient);
                    rows[i].add(at).write(simd.mul_add_e_f32s(push[i], value, old));
                }
            }
            *out = gradient;
        }
    }
}
