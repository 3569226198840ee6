//! The loops of a product, written once for every format and instruction set.

use pulp::{Simd, WithSimd};

use super::encode::Group;
use super::{Encoded, LINE, PANEL, Packed};
use crate::MatrixMut;

/// Rows of a tile: with four vectors each, their sums fill 24 of AVX-512's 32 registers.
const ROWS: usize = 6;
/// Float sums start afresh after this many words, since one long sum gathers rounding error.
const RUN_WORDS: usize = 256;

/// One format's multiplying instruction.
pub(super) trait Multiplier: Copy {
    type Simd: Simd;
    /// Whether sums are integers, which are scaled after each group.
    const IS_SCALED: bool = false;

    fn simd(self) -> Self::Simd;
    /// Every vector is passed as floats, whatever its bits mean.
    fn add_products(self, sums: Floats<Self>, left: Floats<Self>, right: Floats<Self>) -> Floats<Self>;

    #[inline(always)]
    fn to_floats(self, sums: Floats<Self>) -> Floats<Self> {
        sums
    }
}

pub(super) type Floats<M> = <<M as Multiplier>::Simd as Simd>::f32s;

#[derive(Clone, Copy)]
struct Exact<S>(S);

impl<S: Simd> Multiplier for Exact<S> {
    type Simd = S;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn add_products(self, sums: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
        self.0.mul_add_e_f32s(left, right, sums)
    }
}

/// Operands whose shapes and formats were checked to fit.
pub(super) struct Product<'a> {
    pub left: &'a Encoded<'a>,
    pub right: &'a Packed,
    pub out: MatrixMut<'a>,
    /// The row of `out` for each row of `left`, if it is not the same one.
    pub places: Option<&'a [usize]>,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.run(Exact(simd));
    }
}

/// Where one tile reads and writes.
struct Tile {
    left: *const u32,
    left_strides: [usize; 2],
    left_groups: *const Group,
    right: *const u32,
    right_stride: usize,
    scales: *const f32,
    corrections: *const i32,
    scale_stride: usize,
    groups: usize,
    group_words: usize,
    out: [*mut f32; ROWS],
    shape: [usize; 2],
    /// The part of the next panel that this tile fetches from memory while it works.
    ahead: *const u8,
    ahead_step: usize,
}

impl Product<'_> {
    #[inline(always)]
    pub fn run<M: Multiplier>(self, multiplier: M) {
        let Self { left, right, out, places } = self;
        let (words, outputs) = (left.words(), out.shape[1]);
        let rows = words.shape[0];
        if rows == 0 || right.words == 0 {
            return;
        }
        let lanes = size_of::<Floats<M>>() / size_of::<f32>();
        let padded = outputs.next_multiple_of(LINE);
        let runs = if right.words.is_multiple_of(RUN_WORDS) { right.words / RUN_WORDS } else { 1 };
        let groups = if M::IS_SCALED { left.groups().len() / rows } else { runs };
        let ahead_step = (PANEL * size_of::<u32>()).div_ceil(rows.div_ceil(ROWS)).min(64);
        let out_start = out.values.as_mut_ptr();
        for first in (0..outputs).step_by(PANEL) {
            let width = PANEL.min(padded - first);
            let panel = right.panels.as_ptr().cast::<u32>().wrapping_add(first * right.words);
            let next_panel = panel.wrapping_add(width * right.words).cast::<u8>();
            let step = if lanes == LINE { width } else { LINE.min(4 * lanes) };
            for row in (0..rows).step_by(ROWS) {
                let place = |row: usize| places.map_or(row, |places| places[row]);
                let out_rows: [_; ROWS] =
                    std::array::from_fn(|index| place((row + index).min(rows - 1)) * out.stride);
                for column in (first..outputs.min(first + width)).step_by(step) {
                    let tile = Tile {
                        left: words.values.as_ptr().wrapping_add(row * words.strides[0]),
                        left_strides: words.strides,
                        left_groups: left.groups().as_ptr().wrapping_add(row * groups),
                        right: panel.wrapping_add(column - first),
                        right_stride: width,
                        scales: right.scales.as_ptr().wrapping_add(column),
                        corrections: right.corrections.as_ptr().wrapping_add(column),
                        scale_stride: padded,
                        groups,
                        group_words: right.words / groups,
                        out: out_rows.map(|start| out_start.wrapping_add(start + column)),
                        shape: [ROWS.min(rows - row), step.min(outputs - column)],
                        ahead: next_panel.wrapping_add(row / ROWS * ahead_step * right.words),
                        ahead_step,
                    };
                    // SAFETY: the tile lies within the left rows, the padded panel and `out`, whose
                    // shapes the caller checked against each other.
                    unsafe {
                        match step / lanes {
                            1 if lanes == LINE => tile.add_rows::<M, 1>(multiplier),
                            3 if lanes == LINE => tile.add_rows::<M, 3>(multiplier),
                            2 => tile.add_rows::<M, 2>(multiplier),
                            _ => tile.add_rows::<M, 4>(multiplier),
                        }
                    }
                }
            }
        }
    }
}

impl Tile {
    /// # Safety
    /// As for [`Self::add`].
    #[inline(always)]
    unsafe fn add_rows<M: Multiplier, const VECTORS: usize>(&self, multiplier: M) {
        // SAFETY: the caller's promise, and each height covers the tile's rows.
        unsafe {
            match self.shape[0] {
                ..=2 => self.add::<M, 2, VECTORS>(multiplier),
                3..=4 => self.add::<M, 4, VECTORS>(multiplier),
                _ => self.add::<M, ROWS, VECTORS>(multiplier),
            }
        }
    }

    /// # Safety
    /// The pointers cover `shape`, and on the right side `VECTORS` whole vectors, which are aligned.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "counted loops are what unrolls into registers")]
    unsafe fn add<M: Multiplier, const HEIGHT: usize, const VECTORS: usize>(&self, multiplier: M) {
        let simd = multiplier.simd();
        let lanes = size_of::<Floats<M>>() / size_of::<f32>();
        let zeros = simd.splat_f32s(0.0);
        let [rows, columns] = self.shape;
        // A tile of fewer rows computes its last one again, and does not store the repeats.
        let mut starts = [self.left; HEIGHT];
        for row in 0..HEIGHT {
            starts[row] = self.left.wrapping_add(row.min(rows - 1) * self.left_strides[0]);
            for vector in 0..(VECTORS * lanes).div_ceil(LINE) {
                prefetch::<true>(self.out[row].wrapping_add(vector * LINE).cast());
            }
        }
        let (mut right, mut ahead, mut offset) = (self.right, self.ahead, 0);
        for group in 0..self.groups {
            let mut sums = [[zeros; VECTORS]; HEIGHT];
            if M::IS_SCALED {
                let corrections = self.corrections.wrapping_add(group * self.scale_stride);
                // SAFETY: corrections are padded as the panels are.
                sums = [unsafe { corrections.cast::<[Floats<M>; VECTORS]>().read_unaligned() }; HEIGHT];
            }
            for _ in 0..self.group_words {
                // SAFETY: the panel has `VECTORS` vectors here for each word.
                let weights = unsafe { right.cast::<[Floats<M>; VECTORS]>().read() };
                prefetch::<false>(ahead);
                for row in 0..HEIGHT {
                    // SAFETY: each left row has as many words as the panel.
                    let word = simd.splat_f32s(unsafe { starts[row].add(offset).cast::<f32>().read() });
                    for vector in 0..VECTORS {
                        sums[row][vector] = multiplier.add_products(sums[row][vector], word, weights[vector]);
                    }
                }
                right = right.wrapping_add(self.right_stride);
                ahead = ahead.wrapping_add(self.ahead_step);
                offset += self.left_strides[1];
            }
            // Only this simple loop reads `sums`, which is what lets them live in registers.
            let mut totals = [[zeros; VECTORS]; HEIGHT];
            for row in 0..HEIGHT {
                for vector in 0..VECTORS {
                    totals[row][vector] = multiplier.to_floats(sums[row][vector]);
                }
            }
            // SAFETY: the caller's promise.
            unsafe {
                if rows == HEIGHT && columns == VECTORS * lanes {
                    self.store(multiplier, &totals, group, [HEIGHT, VECTORS * lanes]);
                } else {
                    self.store(multiplier, &totals, group, self.shape);
                }
            }
        }
    }

    /// Adds one group's totals to the output. A constant `shape` leaves no branch.
    ///
    /// # Safety
    /// As for [`Self::add`]; the shape is within the tile's, and `group` is one of its groups.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "counted loops are what unrolls into registers")]
    unsafe fn store<M: Multiplier, const HEIGHT: usize, const VECTORS: usize>(
        &self,
        multiplier: M,
        totals: &[[Floats<M>; VECTORS]; HEIGHT],
        group: usize,
        [rows, columns]: [usize; 2],
    ) {
        let (simd, lanes) = (multiplier.simd(), size_of::<Floats<M>>() / size_of::<f32>());
        for row in 0..rows.min(HEIGHT) {
            let mut row_scale = simd.splat_f32s(1.0);
            if M::IS_SCALED {
                // SAFETY: each left row has every group.
                row_scale =
                    simd.splat_f32s(unsafe { (*self.left_groups.add(row * self.groups + group)).scale });
            }
            for vector in 0..VECTORS {
                let mut total = totals[row][vector];
                if M::IS_SCALED {
                    let scales = self.scales.wrapping_add(group * self.scale_stride + vector * lanes);
                    // SAFETY: scales are padded as the panels are.
                    total = simd.mul_f32s(total, unsafe { scales.cast::<Floats<M>>().read_unaligned() });
                }
                let out = self.out[row].wrapping_add(vector * lanes);
                let count = columns.saturating_sub(vector * lanes);
                // SAFETY: `count` columns from here are within the tile.
                unsafe {
                    if count >= lanes {
                        let out = out.cast::<Floats<M>>();
                        out.write_unaligned(simd.mul_add_e_f32s(total, row_scale, out.read_unaligned()));
                    } else if count > 0 {
                        let out = std::slice::from_raw_parts_mut(out, count);
                        let sum = simd.mul_add_e_f32s(total, row_scale, simd.partial_load_f32s(out));
                        simd.partial_store_f32s(out, sum);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn prefetch<const IS_NEEDED_SOON: bool>(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, wherever it points.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if IS_NEEDED_SOON {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
    }
    let _ = address;
}
