//! Attention over unpadded sequences.
//!
//! Scores are held with a row for each key, so that the softmax runs down columns, sixteen queries at once.

use std::ops::Range;

use anlam_kernels::math::exp;
use anlam_kernels::{Format::F32, MatrixMut, MatrixView, add_product};
use candle_core::{Device, Tensor};

use super::dropout::Mask;
use super::{EXCLUDED, plain_log_softmax, plain_rows};
use crate::{Matrix, Pass, Result, Spans};

const LANES: usize = 16;
/// The queries whose scores are held at once, so that long sequences stay in the cache.
const BLOCK: usize = 64;

type Line = [f32; LANES];

/// Scaled dot-product attention with several heads.
#[derive(Debug, Clone, Copy)]
pub struct Attention {
    /// The number of heads.
    pub heads: usize,
    /// The numbers of one head's query, key or value.
    pub head_dim: usize,
    /// How many places to each side a query sees, if not all.
    pub reach: Option<usize>,
    /// The dropout on the probabilities.
    pub dropout: f32,
}

/// The rows of a matrix as sequences.
pub type Sequences<'a> = (&'a Matrix, &'a Spans);

/// Some queries of one sequence and one head, and the keys that they may see.
struct Block {
    head: usize,
    queries: Range<usize>,
    keys: Range<usize>,
    /// The places of the first query and the first key within their sequences.
    places: [usize; 2],
}

impl Block {
    fn lines(&self) -> usize {
        self.queries.len().div_ceil(LANES)
    }

    /// `a × bᵀ` for `a` with a row for each key, and `b` for each query.
    fn products(&self, a: MatrixView, b: MatrixView) -> Vec<Line> {
        let mut lines = vec![[0.0; LANES]; self.keys.len() * self.lines()];
        let out = MatrixMut::new(lines.as_flattened_mut(), self.lines() * LANES);
        add_product(a, b.t(), F32, out.columns(0..self.queries.len()));
        lines
    }

    fn view<'a>(&self, lines: &'a [Line]) -> MatrixView<'a> {
        MatrixView::new(lines.as_flattened(), self.lines() * LANES).columns(0..self.queries.len())
    }
}

/// Attention, and the sizes that one call's blocks need.
#[derive(Clone, Copy)]
struct Call {
    attention: Attention,
    mask: Option<Mask>,
    query_rows: usize,
    /// The first columns of the keys and of the values.
    memory_starts: [usize; 2],
}

impl Attention {
    /// For each query, the mix of its sequence's values. Queries are the first columns of their matrix; keys and
    /// then values are the last ones of `memory`. So self-attention passes one joined projection as both.
    pub fn forward(self, pass: &mut Pass, queries: Sequences, memory: Sequences) -> Result<Matrix> {
        let width = self.heads * self.head_dim;
        let call = Call {
            attention: self,
            mask: Mask::draw(pass, self.dropout),
            query_rows: queries.0.rows(),
            memory_starts: [2, 1].map(|parts| memory.0.columns() - parts * width),
        };
        if let Some(device) = pass.plain() {
            return call.plain(queries, memory, device);
        }
        let is_tracked = pass.tracks(&[queries.0.node, memory.0.node], []);
        let (mut mixed, mut saved) = (vec![0.0; call.query_rows * width], Vec::new());
        for block in self.blocks(queries.1, memory.1) {
            let [query, key, value] = call.operands(&block, queries.0, memory.0);
            let mut shares = block.products(key, query);
            call.softmax(&block, &mut shares);
            let whole = is_tracked.then(|| shares.clone());
            call.drop_out(&block, &mut shares);
            add_product(
                block.view(&shares).t(),
                value,
                F32,
                call.part(&mut mixed, width, &block.queries, &block, 0),
            );
            saved.extend(whole.map(|shares| (block, shares)));
        }
        let (queries, memory) = (queries.0.clone(), memory.0.clone());
        Ok(pass.record(Matrix::new(mixed, width), is_tracked, move |gradient, flow| {
            for (block, mut shares) in saved {
                let [query, key, value] = call.operands(&block, &queries, &memory);
                let share = MatrixView::new(&gradient, width)
                    .rows(block.queries.clone())
                    .columns(call.head(&block, 0));
                let mut scores = block.products(value, share);
                call.drop_out(&block, &mut scores);
                call.retrace_softmax(&block, &shares, &mut scores);
                call.drop_out(&block, &mut shares);
                if let Some(sums) = flow.of(queries.node, queries.values().len()) {
                    let sums = call.part(sums, queries.columns(), &block.queries, &block, 0);
                    add_product(block.view(&scores).t(), key, F32, sums);
                }
                if let Some(sums) = flow.of(memory.node, memory.values().len()) {
                    for ((lines, other), start) in
                        [(&scores, query), (&shares, share)].into_iter().zip(call.memory_starts)
                    {
                        add_product(
                            block.view(lines),
                            other,
                            F32,
                            call.part(sums, memory.columns(), &block.keys, &block, start),
                        );
                    }
                }
            }
        }))
    }

    fn blocks(self, queries: &Spans, memory: &Spans) -> impl Iterator<Item = Block> {
        queries.iter().zip(memory.iter()).flat_map(move |(queries, keys)| {
            (0..queries.len()).step_by(BLOCK).flat_map(move |first| {
                let end = queries.len().min(first + BLOCK);
                let reach = self.reach.unwrap_or(usize::MAX);
                let seen = first.saturating_sub(reach)..keys.len().min(end.saturating_add(reach));
                (0..self.heads).map(move |head| Block {
                    head,
                    queries: queries.start + first..queries.start + end,
                    keys: keys.start + seen.start..keys.start + seen.end,
                    places: [first, seen.start],
                })
            })
        })
    }
}

impl Call {
    fn scale(self) -> f32 {
        (self.attention.head_dim as f32).sqrt().recip()
    }

    fn head(self, block: &Block, start: usize) -> Range<usize> {
        let first = start + block.head * self.attention.head_dim;
        first..first + self.attention.head_dim
    }

    fn operands<'a>(self, block: &Block, queries: &'a Matrix, memory: &'a Matrix) -> [MatrixView<'a>; 3] {
        let [keys, values] = self
            .memory_starts
            .map(|start| memory.view().rows(block.keys.clone()).columns(self.head(block, start)));
        [queries.view().rows(block.queries.clone()).columns(self.head(block, 0)), keys, values]
    }

    fn part<'a>(
        self,
        values: &'a mut [f32],
        width: usize,
        rows: &Range<usize>,
        block: &Block,
        start: usize,
    ) -> MatrixMut<'a> {
        MatrixMut::new(values, width).rows(rows.clone()).columns(self.head(block, start))
    }

    fn softmax(self, block: &Block, scores: &mut [Line]) {
        let (lines, scale) = (block.lines(), self.scale());
        if let Some(reach) = self.attention.reach {
            for (key, row) in (block.places[1]..).zip(scores.chunks_exact_mut(lines)) {
                for (query, score) in (block.places[0]..).zip(row.as_flattened_mut()) {
                    *score = if key.abs_diff(query) > reach { EXCLUDED } else { *score };
                }
            }
        }
        simd!({
            for line in 0..lines {
                let (mut peaks, mut totals) = ([f32::NEG_INFINITY; LANES], [0.0; LANES]);
                for row in scores.chunks_exact(lines) {
                    for (peak, &score) in peaks.iter_mut().zip(&row[line]) {
                        *peak = if score > *peak { score } else { *peak };
                    }
                }
                for row in scores.chunks_exact_mut(lines) {
                    for ((score, peak), total) in row[line].iter_mut().zip(&peaks).zip(&mut totals) {
                        *score = exp((*score - peak) * scale);
                        *total += *score;
                    }
                }
                totals.iter_mut().for_each(|total| *total = 1.0 / *total);
                for row in scores.chunks_exact_mut(lines) {
                    row[line].iter_mut().zip(&totals).for_each(|(score, inverse)| *score *= inverse);
                }
            }
        });
    }

    /// Turns the gradient of the probabilities into that of the unscaled scores.
    fn retrace_softmax(self, block: &Block, shares: &[Line], gradient: &mut [Line]) {
        let (lines, scale) = (block.lines(), self.scale());
        simd!({
            for line in 0..lines {
                let mut means = [0.0; LANES];
                for (shares, row) in shares.chunks_exact(lines).zip(gradient.chunks_exact(lines)) {
                    for ((mean, share), slope) in means.iter_mut().zip(&shares[line]).zip(&row[line]) {
                        *mean += share * slope;
                    }
                }
                for (shares, row) in shares.chunks_exact(lines).zip(gradient.chunks_exact_mut(lines)) {
                    for ((slope, share), mean) in row[line].iter_mut().zip(&shares[line]).zip(&means) {
                        *slope = (*slope - mean) * share * scale;
                    }
                }
            }
        });
    }

    /// The place in the dropout mask of a head, a key's place in its sequence, and a query's row.
    #[inline(always)]
    fn mask_place(self, head: usize, key: usize, query: usize) -> u32 {
        ((key * self.attention.heads + head) * self.query_rows + query) as u32
    }

    fn drop_out(self, block: &Block, values: &mut [Line]) {
        let Some(mask) = self.mask else { return };
        simd!({
            for (key, row) in (block.places[1]..).zip(values.chunks_exact_mut(block.lines())) {
                for (query, line) in (block.queries.start..).step_by(LANES).zip(row) {
                    let first = self.mask_place(block.head, key, query);
                    for (lane, value) in line.iter_mut().enumerate() {
                        *value *= mask.factor(first.wrapping_add(lane as u32));
                    }
                }
            }
        });
    }

    fn plain(self, queries: Sequences, memory: Sequences, device: &Device) -> Result<Matrix> {
        let Attention { heads, head_dim, reach, .. } = self.attention;
        let (count, width) = (queries.1.count(), heads * head_dim);
        let padded = |(matrix, spans): Sequences, start| -> Result<Tensor> {
            let longest = spans.longest();
            let places = spans.iter().flat_map(|span| {
                (span.start..span.start + longest).map(move |row| (row < span.end).then_some(row))
            });
            let rows = plain_rows(&matrix.to_tensor(device)?.narrow(1, start, width)?, places)?;
            Ok(rows.reshape((count, longest, heads, head_dim))?.transpose(1, 2)?.contiguous()?)
        };
        let (asked, held) = (queries.1.longest(), memory.1.longest());
        let pairs = || (0..asked).flat_map(|query| (0..held).map(move |key| (query, key)));
        let is_seen =
            |query: usize, key, keys| key < keys && reach.is_none_or(|reach| query.abs_diff(key) <= reach);
        let exclusions = memory.1.iter().flat_map(|keys| {
            pairs().map(move |(query, key)| if is_seen(query, key, keys.len()) { 0.0 } else { EXCLUDED })
        });
        let exclusions = Tensor::from_iter(exclusions, device)?.reshape((count, 1, asked, held))?;
        let scores = padded(queries, 0)?.matmul(&padded(memory, self.memory_starts[0])?.t()?)?;
        let mut shares =
            plain_log_softmax(&(scores * f64::from(self.scale()))?.broadcast_add(&exclusions)?)?.exp()?;
        if let Some(mask) = self.mask {
            let starts = queries.1.iter().flat_map(|span| (0..heads).map(move |head| (head, span.start)));
            let factors = starts.flat_map(|(head, start)| {
                pairs().map(move |(query, key)| mask.factor(self.mask_place(head, key, start + query)))
            });
            shares = shares.mul(&Tensor::from_iter(factors, device)?.reshape(shares.shape())?)?;
        }
        let mixed = shares.matmul(&padded(memory, self.memory_starts[1])?)?.transpose(1, 2)?;
        let real = queries
            .1
            .iter()
            .enumerate()
            .flat_map(|(index, span)| (0..span.len()).map(move |place| Some(index * asked + place)));
        Matrix::from_tensor(plain_rows(&mixed.reshape((count * asked, width))?, real)?)
    }
}
