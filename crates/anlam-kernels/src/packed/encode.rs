//! Rounds the rows of a matrix into the words that the tile multiplies.

use super::Format;
use crate::{MatrixView, vectorized};

/// What the left side adds to its bytes: the int8 instruction takes that side unsigned.
pub(super) const OFFSET: i32 = 128;

/// The numbers of an int8 row that are rotated together and share a scale.
fn group_size(depth: usize) -> usize {
    [256, 128].into_iter().find(|&size| depth.is_multiple_of(size)).unwrap_or(64)
}

pub(super) fn groups(format: Format, depth: usize) -> usize {
    if format == Format::Int8 { depth.div_ceil(group_size(depth)) } else { 0 }
}

pub(super) fn words(format: Format, depth: usize) -> usize {
    match format {
        Format::F32 => depth,
        Format::Bf16 => depth.div_ceil(2),
        Format::Int8 => depth.next_multiple_of(group_size(depth)) / 4,
    }
}

/// One group of an int8 row.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Group {
    pub scale: f32,
    /// The sum of its bytes, for signed rows.
    pub sum: i32,
}

/// The left side of a product, which may be multiplied with several right sides.
pub struct Encoded<'a> {
    source: MatrixView<'a>,
    format: Format,
    /// Empty for f32, which is read in place.
    words: Vec<u32>,
    groups: Vec<Group>,
    /// If the words lie as the source's transpose does: from one word of a row to its next.
    turned_stride: Option<usize>,
}

impl<'a> Encoded<'a> {
    /// Rounds the rows of `source`. A format that is not native becomes f32.
    pub fn new(source: MatrixView<'a>, format: Format) -> Self {
        Self::encode::<false>(source, format.or_f32())
    }

    pub(super) fn signed(source: MatrixView<'a>, format: Format) -> Self {
        Self::encode::<true>(source, format)
    }

    fn encode<const SIGNED: bool>(source: MatrixView<'a>, format: Format) -> Self {
        let mut encoded = Self { source, format, words: Vec::new(), groups: Vec::new(), turned_stride: None };
        let [count, depth] = source.shape;
        if format == Format::F32 || depth == 0 {
            return encoded;
        }
        let (row_words, row_groups) = (words(format, depth), groups(format, depth));
        if format == Format::Bf16 && !source.has_contiguous_rows() && count > 0 {
            // An odd number of cache lines, so that a row's words do not all fall in one set of the cache.
            let stride = count.next_multiple_of(super::LINE) | super::LINE;
            return Self { words: pair_rows(source.t(), stride), turned_stride: Some(stride), ..encoded };
        }
        encoded.words = vec![0; count * row_words];
        encoded.groups = vec![Group::default(); count * row_groups];
        let mut turned = Vec::new();
        for first in (0..count).step_by(super::LINE) {
            let mut rows = source.rows(first..count.min(first + super::LINE));
            if !rows.has_contiguous_rows() {
                turned.resize(rows.shape[0] * depth, 0.0);
                rows.bits().copy_to(bytemuck::cast_slice_mut(&mut turned), depth);
                rows = MatrixView::new(&turned, depth);
            }
            for row in 0..rows.shape[0] {
                let out = &mut encoded.words[(first + row) * row_words..][..row_words];
                match format {
                    #[cfg(target_arch = "x86_64")]
                    Format::Int8 => {
                        let groups = &mut encoded.groups[(first + row) * row_groups..][..row_groups];
                        // SAFETY: callers pass only native formats, so the CPU has AVX-512 with VNNI.
                        unsafe { super::narrow::round_to_bytes::<SIGNED>(rows.row(row), out, groups) };
                    }
                    _ => round_to_bf16(rows.row(row), bytemuck::cast_slice_mut(out)),
                }
            }
        }
        encoded
    }

    /// The format that the rows were rounded to.
    pub fn format(&self) -> Format {
        self.format
    }

    pub(super) fn depth(&self) -> usize {
        self.source.shape[1]
    }

    pub(super) fn words(&self) -> MatrixView<'_, u32> {
        if self.words.is_empty() && (self.format == Format::F32 || self.depth() == 0) {
            return self.source.bits();
        }
        match self.turned_stride {
            Some(stride) => MatrixView::new(&self.words, stride).columns(0..self.source.shape[0]).t(),
            None => MatrixView::new(&self.words, words(self.format, self.depth())),
        }
    }

    /// By row, and then by group.
    pub(super) fn groups(&self) -> &[Group] {
        &self.groups
    }
}

#[inline(always)]
fn bf16(value: f32) -> u32 {
    let bits = value.to_bits();
    bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16
}

/// Joins each two rows into one of words. So a weight's gradient, whose two sides are transposes, moves no number
/// across a row.
fn pair_rows(source: MatrixView, stride: usize) -> Vec<u32> {
    let [rows, columns] = source.shape;
    let (mut words, zeros) = (vec![0; rows.div_ceil(2) * stride], vec![0.0; rows % 2 * columns]);
    vectorized(
        #[inline(always)]
        || {
            for (pair, words) in words.chunks_exact_mut(stride).enumerate() {
                let second = if 2 * pair + 1 < rows { source.row(2 * pair + 1) } else { &zeros };
                for ((word, &low), &high) in words.iter_mut().zip(source.row(2 * pair)).zip(second) {
                    *word = bf16(low) | bf16(high) << 16;
                }
            }
        },
    );
    words
}

fn round_to_bf16(values: &[f32], out: &mut [u16]) {
    vectorized(
        #[inline(always)]
        || {
            for (out, value) in out.iter_mut().zip(values) {
                *out = bf16(*value) as u16;
            }
        },
    );
}
