//! A matrix that many threads update at once without locks, and the kernels over its rows.
//!
//! This is Hogwild (Niu et al., 2011): two threads may touch one row together, and an update may
//! then be lost, which gradient descent tolerates. Rust has no vector-wide relaxed atomics, so by its
//! memory model these are data races. They are kept harmless in practice: rows are reached through raw
//! pointers alone, no reference to them exists while they are shared, any bits are a valid float, and
//! no address or length is ever derived from their values. On one thread there is no race.

mod kernels;

use std::io;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;
use pulp::Arch;

use crate::simd::arch;
use kernels::{Dots, Exchange, Gather, Grouped, Kernel, Scatter};

const LINE_FLOATS: usize = 16;

/// One cache line, which is also the widest SIMD register.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE_FLOATS]);

/// A thread's own vector, padded with zeros and aligned like the rows of a [`SharedMatrix`].
#[derive(Clone)]
pub struct Row {
    lines: Vec<Line>,
    dim: usize,
}

impl Row {
    /// `dim` zeros.
    pub fn new(dim: usize) -> Self {
        Self { lines: vec![Line::zeroed(); dim.div_ceil(LINE_FLOATS)], dim }
    }
}

impl Deref for Row {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.dim]
    }
}

impl DerefMut for Row {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.dim]
    }
}

/// Rows of floats, each padded to whole cache lines.
pub struct SharedMatrix {
    _memory: MmapMut,
    base: *mut Line,
    rows: usize,
    capacity: usize,
    dim: usize,
    lines: usize,
    arch: Arch,
}

// SAFETY: `base` points into the mapping that the matrix owns, which any thread may use and drop.
unsafe impl Send for SharedMatrix {}
// SAFETY: `&self` reaches only the rows' floats, and races on those as the module's comment describes.
unsafe impl Sync for SharedMatrix {}

impl SharedMatrix {
    /// A matrix of zeros, on huge pages where the system grants them. The `spare` rows after the
    /// others can be worked on by id, but are not counted or listed.
    pub fn with_spare_rows(rows: usize, spare: usize, dim: usize) -> io::Result<Self> {
        let lines = dim.div_ceil(LINE_FLOATS);
        let capacity = rows.saturating_add(spare);
        let bytes = capacity
            .checked_mul(lines.saturating_mul(size_of::<Line>()))
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let mut memory = MmapMut::map_anon(bytes.max(1))?;
        // Rows are visited at random, so small pages miss the TLB on nearly every one.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self {
            base: memory.as_mut_ptr().cast(),
            _memory: memory,
            rows,
            capacity,
            dim,
            lines,
            arch: arch(),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a row, without padding.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// All the rows with their padding, which must stay zero.
    pub fn padded_values(&mut self) -> &mut [f32] {
        // SAFETY: `&mut self` rules out other access, and the mapping holds this many floats.
        unsafe { std::slice::from_raw_parts_mut(self.base.cast(), self.rows * self.lines * LINE_FLOATS) }
    }

    /// Each row, without padding.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let (stride, dim) = (self.lines * LINE_FLOATS, self.dim);
        self.padded_values().chunks_exact_mut(stride).map(move |row| &mut row[..dim])
    }

    #[inline(always)]
    fn row(&self, id: u32) -> *mut Line {
        assert!((id as usize) < self.capacity);
        self.base.wrapping_add(id as usize * self.lines)
    }

    /// One number.
    #[inline]
    pub fn get(&self, id: u32, column: usize) -> f32 {
        assert!(column < self.dim);
        // SAFETY: the row and the column were checked.
        unsafe { self.row(id).cast::<f32>().add(column).read_volatile() }
    }

    /// Sets one number.
    #[inline]
    pub fn set(&self, id: u32, column: usize, value: f32) {
        assert!(column < self.dim);
        // SAFETY: the row and the column were checked.
        unsafe { self.row(id).cast::<f32>().add(column).write_volatile(value) }
    }

    /// Starts loading a row that will be needed soon.
    #[inline]
    pub fn prefetch(&self, id: u32) {
        let _row = self.row(id);
        #[cfg(target_arch = "x86_64")]
        for line in 0..self.lines {
            // Asking for the line in order to write it saves a second trip if another core holds it.
            // SAFETY: a prefetch never faults, and x86-64 CPUs without `prefetchw` ignore it.
            unsafe {
                std::arch::asm!("prefetchw [{}]", in(reg) _row.wrapping_add(line), options(nostack, readonly, preserves_flags))
            }
        }
    }

    /// `sum = Σ weights[i] × row ids[i]`.
    #[inline]
    pub fn gather(&self, ids: &[u32], weights: &[f32], sum: &mut Row) {
        assert!(weights.len() == ids.len() && sum.dim == self.dim);
        if ids.is_empty() {
            sum.fill(0.0);
        }
        self.run(ids, Gather { weights, sum: &mut sum.lines });
    }

    /// Adds `change` to each of the rows `ids`.
    #[inline]
    pub fn scatter(&self, ids: &[u32], change: &Row) {
        assert!(change.dim == self.dim);
        self.run(ids, Scatter { change: &change.lines });
    }

    /// Sets each of the rows `ids` to `values`.
    pub fn store(&self, ids: &[u32], values: &Row) {
        assert!(values.dim == self.dim);
        for &id in ids {
            // SAFETY: the id and the length were checked, and a `Row` is never part of a matrix.
            unsafe { self.row(id).copy_from_nonoverlapping(values.lines.as_ptr(), self.lines) }
        }
    }

    /// `products[i] = vector · row ids[i]`.
    #[inline]
    pub fn dots(&self, ids: &[u32], vector: &Row, products: &mut [f32]) {
        assert!(products.len() >= ids.len() && vector.dim == self.dim);
        self.run(ids, Dots { vector: &vector.lines, products });
    }

    /// Both gradients of [`Self::dots`] in one pass: `gradient = Σ pull[i] × row ids[i]`, and
    /// `row ids[i] += push[i] × vector`.
    #[inline]
    pub fn exchange(&self, ids: &[u32], vector: &Row, pull: &[f32], push: &[f32], gradient: &mut Row) {
        assert!(
            pull.len().min(push.len()) >= ids.len() && vector.dim == self.dim && gradient.dim == self.dim
        );
        if ids.is_empty() {
            gradient.fill(0.0);
        }
        self.run(ids, Exchange { vector: &vector.lines, pull, push, gradient: &mut gradient.lines });
    }

    #[inline(always)]
    fn run(&self, ids: &[u32], kernel: impl Kernel) {
        self.arch.dispatch(Grouped { matrix: self, ids, kernel });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(a: &[f32], b: &[f32]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3)
    }

    #[test]
    fn kernels_agree_with_plain_loops_at_every_level() {
        for (level, arch) in crate::simd::levels() {
            for (dim, count) in
                [1, 17, 300].into_iter().flat_map(|dim| (0..20).map(move |count| (dim, count)))
            {
                let wave =
                    |row: usize| (0..dim).map(|at| ((row * dim + at) as f32).sin()).collect::<Vec<_>>();
                let mut matrix = SharedMatrix { arch, ..SharedMatrix::with_spare_rows(20, 0, dim).unwrap() };
                matrix.rows_mut().enumerate().for_each(|(id, row)| row.copy_from_slice(&wave(id)));
                let ids: Vec<u32> = (0..count).collect();
                let weights: Vec<f32> = ids.iter().map(|&id| 0.1 * id as f32 - 0.5).collect();
                let (mut vector, mut sum, mut gradient) = (Row::new(dim), Row::new(dim), Row::new(dim));
                vector.copy_from_slice(&wave(99));
                sum.fill(7.0);
                gradient.fill(7.0);

                let mut products = vec![0.0; ids.len()];
                matrix.dots(&ids, &vector, &mut products);
                matrix.gather(&ids, &weights, &mut sum);
                matrix.exchange(&ids, &vector, &weights, &[2.0; 20], &mut gradient);
                matrix.scatter(&ids, &vector);

                let mut plain_sum = vec![0.0; dim];
                for (id, row) in matrix.rows_mut().enumerate().take(ids.len()) {
                    let old = wave(id);
                    let product: f32 = old.iter().zip(&*vector).map(|(a, b)| a * b).sum();
                    let moved: Vec<f32> = old.iter().zip(&*vector).map(|(a, b)| a + 3.0 * b).collect();
                    plain_sum.iter_mut().zip(&old).for_each(|(sum, value)| *sum += weights[id] * value);
                    assert!(
                        close(&[products[id]], &[product]) && close(row, &moved),
                        "{level} {dim} {count}"
                    );
                }
                assert!(close(&sum, &plain_sum) && close(&gradient, &plain_sum), "{level} {dim} {count}");
            }
        }
    }
}
