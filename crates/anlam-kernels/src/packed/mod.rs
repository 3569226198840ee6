//! Matrix products whose right side is packed once, in f32, bf16 or int8.
//!
//! Every format is handled in 32-bit words of one, two or four numbers, so one layout and one tile serve all.
//! A row's result never depends on the other rows, which makes answers independent of their batch.

mod encode;
#[cfg(target_arch = "x86_64")]
mod narrow;
mod tile;

use bytemuck::{Pod, Zeroable};

use crate::{MatrixMut, MatrixView};
pub use encode::Encoded;

/// The columns of a product that are computed together.
const PANEL: usize = 64;
const LINE: usize = 16;

/// How the operands of a product are rounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Not at all.
    F32,
    /// To eight significant bits.
    Bf16,
    /// To bytes, after a rotation that spreads each outlier over its neighbours.
    Int8,
}

impl Format {
    /// Whether the instruction set in use multiplies in this format.
    pub fn is_native(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if crate::simd::uses_avx512() {
            return match self {
                Self::F32 => true,
                Self::Bf16 => is_x86_feature_detected!("avx512bf16"),
                Self::Int8 => is_x86_feature_detected!("avx512vnni"),
            };
        }
        self == Self::F32
    }

    /// This format if it is native, and otherwise f32.
    pub fn or_f32(self) -> Self {
        if self.is_native() { self } else { Self::F32 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; LINE]);

/// The right side of `x × Wᵀ`: the rows of `W`, interleaved in panels.
pub struct Packed {
    format: Format,
    outputs: usize,
    depth: usize,
    /// The words of one row of `W`.
    words: usize,
    /// Each panel holds word 0 of all its rows, then word 1, and so on. The last is padded to whole lines.
    panels: Vec<Line>,
    /// For int8, by group and then by padded row: its scale, and what cancels the other side's offset.
    scales: Vec<f32>,
    corrections: Vec<i32>,
}

impl Packed {
    /// Packs `weights`, which has a row for each output. A format that is not native becomes f32.
    pub fn new(weights: MatrixView, format: Format) -> Self {
        let (format, [outputs, depth]) = (format.or_f32(), weights.shape);
        let (words, groups) = (encode::words(format, depth), encode::groups(format, depth));
        let padded = outputs.next_multiple_of(LINE);
        let mut panels = Vec::with_capacity(padded * words / LINE);
        let (mut scales, mut corrections) = (vec![0.0; groups * padded], vec![0; groups * padded]);
        for first in (0..outputs).step_by(PANEL) {
            let rows = Encoded::signed(weights.rows(first..outputs.min(first + PANEL)), format);
            let (width, start) = (PANEL.min(padded - first), panels.len());
            panels.resize(start + width * words / LINE, Line::zeroed());
            rows.words().t().copy_to(bytemuck::cast_slice_mut(&mut panels[start..]), width);
            for (index, group) in rows.groups().iter().enumerate() {
                let place = index % groups * padded + first + index / groups;
                (scales[place], corrections[place]) = (group.scale, -encode::OFFSET * group.sum);
            }
        }
        Self { format, outputs, depth, words, panels, scales, corrections }
    }

    /// The format that the left side must have.
    pub fn format(&self) -> Format {
        self.format
    }

    /// `out += left × Wᵀ`, on the calling thread.
    pub fn add_product(&self, left: &Encoded, out: MatrixMut) {
        assert_eq!(out.shape[0], left.words().shape[0]);
        self.multiply(tile::Product { left, right: self, out, places: None });
    }

    /// As [`Self::add_product`], with each row of the product added to its row of `places` in `out`.
    pub fn add_product_at(&self, left: &Encoded, out: MatrixMut, places: &[usize]) {
        assert!(places.len() == left.words().shape[0] && places.iter().all(|&place| place < out.shape[0]));
        self.multiply(tile::Product { left, right: self, out, places: Some(places) });
    }

    fn multiply(&self, product: tile::Product) {
        assert!(product.left.format() == self.format && product.left.depth() == self.depth);
        assert_eq!(product.out.shape[1], self.outputs);
        match self.format {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` keeps only native formats.
            Format::Bf16 => unsafe { narrow::multiply_bf16(product) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Format::Int8 => unsafe { narrow::multiply_int8(product) },
            _ => crate::simd::arch().dispatch(product),
        }
    }
}

/// `out += a × b`, for operands that are used once.
pub fn add_product(a: MatrixView, b: MatrixView, format: Format, out: MatrixMut) {
    Packed::new(b.t(), format).add_product(&Encoded::new(a, format), out);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(count: usize, seed: f32) -> Vec<f32> {
        (0..count).map(|index| ((index as f32 + seed) * 12.9898).sin() * 1234.5 % 1.0).collect()
    }

    fn plain(a: &[f32], w: &[f32], depth: usize) -> Vec<f32> {
        let dot = |a: &[f32], w: &[f32]| a.iter().zip(w).map(|(a, w)| f64::from(a * w)).sum::<f64>() as f32;
        a.chunks(depth).flat_map(|a| w.chunks(depth).map(move |w| dot(a, w))).collect()
    }

    fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
        let errors: Vec<f32> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
        crate::norm(&errors) / crate::norm(expected)
    }

    const SHAPES: [[usize; 3]; 6] =
        [[2, 3, 1], [7, 17, 33], [13, 64, 128], [6, 100, 384], [9, 130, 512], [31, 48, 300]];

    #[test]
    fn f32_products_are_right_at_every_level() {
        for (name, arch) in crate::simd::levels() {
            for [rows, outputs, depth] in SHAPES {
                let (a, w) = (noise(rows * depth, 1.0), noise(outputs * depth, 2.0));
                let right = Packed::new(MatrixView::new(&w, depth), Format::F32);
                let left = Encoded::new(MatrixView::new(&a, depth), Format::F32);
                let mut out = vec![0.0; rows * outputs];
                arch.dispatch(tile::Product {
                    left: &left,
                    right: &right,
                    out: MatrixMut::new(&mut out, outputs),
                    places: None,
                });
                assert!(
                    relative_error(&out, &plain(&a, &w, depth)) < 1e-5,
                    "{name} {rows} {outputs} {depth}"
                );
            }
        }
    }

    #[test]
    fn every_format_adds_to_its_own_columns_from_any_layout() {
        for (format, allowed) in [(Format::F32, 1e-5), (Format::Bf16, 0.01), (Format::Int8, 0.03)] {
            for [rows, outputs, depth] in SHAPES {
                let (a, w) = (noise(rows * depth, 3.0), noise(outputs * depth, 4.0));
                let turn = |values: &[f32], rows: usize| -> Vec<f32> {
                    (0..values.len()).map(|place| values[place % rows * depth + place / rows]).collect()
                };
                let (a_turned, w_turned) = (turn(&a, rows), turn(&w, outputs));
                for (a_view, w_view) in [
                    (MatrixView::new(&a, depth), MatrixView::new(&w, depth).t()),
                    (MatrixView::new(&a_turned, rows).t(), MatrixView::new(&w_turned, outputs)),
                ] {
                    let mut out = vec![1.0; rows * (outputs + 2)];
                    let inner = MatrixMut::new(&mut out, outputs + 2).columns(1..outputs + 1);
                    add_product(a_view, w_view, format, inner);
                    let rows = || out.chunks(outputs + 2);
                    assert!(rows().all(|row| row[0] == 1.0 && row[outputs + 1] == 1.0));
                    let found: Vec<f32> = rows().flat_map(|row| &row[1..=outputs]).map(|x| x - 1.0).collect();
                    let error = relative_error(&found, &plain(&a, &w, depth));
                    assert!(error < allowed, "{format:?} {outputs} {depth}: {error}");
                }
            }
        }
    }

    #[test]
    fn a_row_gets_the_same_bits_alone_and_in_a_batch() {
        let (a, w) = (noise(11 * 512, 5.0), noise(70 * 512, 6.0));
        let (a, w) = (MatrixView::new(&a, 512), MatrixView::new(&w, 512).t());
        for format in [Format::F32, Format::Bf16, Format::Int8] {
            let (mut together, mut alone) = (vec![0.5; 11 * 70], vec![0.5; 11 * 70]);
            add_product(a, w, format, MatrixMut::new(&mut together, 70));
            for (row, out) in alone.chunks_mut(70).enumerate() {
                add_product(a.rows(row..row + 1), w, format, MatrixMut::new(out, 70));
            }
            assert_eq!(together, alone);
        }
    }

    #[test]
    fn an_outlier_does_not_wipe_out_its_row_in_int8() {
        let (mut a, mut w) = (noise(768, 7.0), noise(64 * 768, 8.0));
        a[5] = 300.0;
        w.chunks_mut(768).for_each(|row| row[5] = 0.0);
        let mut out = vec![0.0; 64];
        let (left, right) = (MatrixView::new(&a, 768), MatrixView::new(&w, 768).t());
        add_product(left, right, Format::Int8, MatrixMut::new(&mut out, 64));
        // Rounding to steps of 300 / 127 would leave nothing of the other numbers.
        assert!(relative_error(&out, &plain(&a, &w, 768)) < 0.3);
    }
}
