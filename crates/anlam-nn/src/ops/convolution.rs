//! The two convolutions along a sequence that ConvBERT mixes into its attention.

use anlam_kernels::math::softmax;
use anlam_kernels::{add_scaled, dot};
use candle_core::Tensor;

use super::{plain_log_softmax, plain_rows};
use crate::{Matrix, Pass, Result, Spans, Weight};

/// For each row and each tap of a centred kernel, the row under that tap, if it is in the same sequence.
fn taps(spans: &Spans, size: usize) -> impl Iterator<Item = (usize, usize, Option<usize>)> {
    spans.iter().flat_map(move |span| {
        let (start, end) = (span.start, span.end);
        let under = move |row: usize, tap: usize| {
            (row + tap).checked_sub(size / 2).filter(|row| (start..end).contains(row))
        };
        span.flat_map(move |row| (0..size).map(move |tap| (row, tap, under(row, tap))))
    })
}

fn filled_taps(spans: &Spans, size: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    taps(spans, size).filter_map(|(row, tap, under)| Some((row, tap, under?)))
}

fn unfolded(x: &Tensor, spans: &Spans, size: usize) -> Result<Tensor> {
    plain_rows(x, taps(spans, size).map(|(.., under)| under))
}

fn add_products(sum: &mut [f32], a: &[f32], b: &[f32]) {
    simd!({
        for ((sum, a), b) in sum.iter_mut().zip(a).zip(b) {
            *sum += a * b;
        }
    });
}

/// Convolves each column with its own row of `kernels`.
pub fn convolve_channels(pass: &mut Pass, x: &Matrix, spans: &Spans, kernels: &Weight) -> Result<Matrix> {
    let (width, size) = (x.columns(), kernels.matrix().columns());
    if let Some(device) = pass.plain() {
        let near = unfolded(&x.to_tensor(device)?, spans, size)?.reshape((x.rows(), size, width))?;
        return Matrix::from_tensor(near.broadcast_mul(&pass.weight(kernels, device)?.t()?)?.sum(1)?);
    }
    let by_channel = kernels.matrix();
    let by_tap: Vec<f32> =
        (0..size * width).map(|place| by_channel.row(place % width)[place / width]).collect();
    let mut values = vec![0.0; x.values().len()];
    for (row, tap, under) in filled_taps(spans, size) {
        add_products(&mut values[row * width..][..width], &by_tap[tap * width..], x.row(under));
    }
    let (is_tracked, x, spans, kernels) =
        (pass.tracks(&[x.node], [kernels]), x.clone(), spans.clone(), kernels.clone());
    Ok(pass.record(Matrix::new(values, width), is_tracked, move |gradient, flow| {
        let mut tap_sums = vec![0.0; by_tap.len()];
        for (row, tap, under) in filled_taps(&spans, size) {
            let share = &gradient[row * width..][..width];
            add_products(&mut tap_sums[tap * width..], share, x.row(under));
            if let Some(sums) = flow.of(x.node, gradient.len()) {
                add_products(&mut sums[under * width..], share, &by_tap[tap * width..]);
            }
        }
        for (place, sum) in flow.weights.dense(&kernels).unwrap_or_default().iter_mut().enumerate() {
            *sum += tap_sums[place % size * width + place / size];
        }
    }))
}

/// Convolves each head of each row with a kernel of its own: the softmax of its `size` numbers in `scores`.
pub fn convolve_heads(
    pass: &mut Pass,
    x: &Matrix,
    spans: &Spans,
    scores: Matrix,
    size: usize,
) -> Result<Matrix> {
    let (rows, width, heads) = (x.rows(), x.columns(), scores.columns() / size);
    let head_dim = width / heads;
    if let Some(device) = pass.plain() {
        let near = unfolded(&x.to_tensor(device)?, spans, size)?.reshape((rows, size, heads, head_dim))?;
        let kernels = plain_log_softmax(&scores.to_tensor(device)?.reshape((rows, heads, size))?)?.exp()?;
        let mixed = near.broadcast_mul(&kernels.transpose(1, 2)?.unsqueeze(3)?)?.sum(1)?;
        return Matrix::from_tensor(mixed.reshape((rows, width))?);
    }
    let score_node = scores.node;
    let mut kernels = scores.into_values();
    kernels.chunks_exact_mut(size).for_each(|kernel| _ = softmax(kernel));
    // For each filled tap of each head: its place among the kernels, and the numbers that it writes and reads.
    let links = move |spans: &Spans| -> Vec<_> {
        let part =
            |row: usize, head: usize| row * width + head * head_dim..row * width + (head + 1) * head_dim;
        let link =
            |(row, tap, under), head| ((row * heads + head) * size + tap, part(row, head), part(under, head));
        filled_taps(spans, size).flat_map(|tap| (0..heads).map(move |head| link(tap, head))).collect()
    };
    let mut values = vec![0.0; rows * width];
    for (place, to, from) in links(spans) {
        add_scaled(&mut values[to], kernels[place], &x.values()[from]);
    }
    let (is_tracked, x, spans) = (pass.tracks(&[x.node, score_node], []), x.clone(), spans.clone());
    Ok(pass.record(Matrix::new(values, width), is_tracked, move |gradient, flow| {
        let mut slopes = vec![0.0; kernels.len()];
        for (place, to, from) in links(&spans) {
            slopes[place] = dot(&gradient[to.clone()], &x.values()[from.clone()]);
            if let Some(sums) = flow.of(x.node, gradient.len()) {
                add_scaled(&mut sums[from], kernels[place], &gradient[to]);
            }
        }
        for (slopes, kernel) in slopes.chunks_exact_mut(size).zip(kernels.chunks_exact(size)) {
            let mean = dot(slopes, kernel);
            slopes.iter_mut().zip(kernel).for_each(|(slope, share)| *slope = (*slope - mean) * share);
        }
        flow.add(score_node, slopes);
    }))
}
