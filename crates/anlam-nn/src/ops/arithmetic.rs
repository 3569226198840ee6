//! Sums, products, maxima, and cutting and joining columns.

use std::ops::Range;

use anlam_kernels::add_scaled;
use candle_core::Tensor;

use crate::{Matrix, Pass, Result, Spans};

pub(super) fn scale_each(values: &mut [f32], factors: &[f32]) {
    simd!({
        for (value, factor) in values.iter_mut().zip(factors) {
            *value *= factor;
        }
    });
}

/// `x + y`.
pub fn add(pass: &mut Pass, x: Matrix, y: &Matrix) -> Result<Matrix> {
    if let Some(device) = pass.plain() {
        return Matrix::from_tensor((x.to_tensor(device)? + y.to_tensor(device)?)?);
    }
    let nodes = [x.node, y.node];
    let mut values = x.into_values();
    add_scaled(&mut values, 1.0, y.values());
    Ok(pass.record(Matrix::new(values, y.columns()), pass.tracks(&nodes, []), move |gradient, flow| {
        flow.add(nodes[1], gradient.clone());
        flow.add(nodes[0], gradient);
    }))
}

/// `x * y`, number by number.
pub fn multiply(pass: &mut Pass, x: Matrix, y: &Matrix) -> Result<Matrix> {
    if let Some(device) = pass.plain() {
        return Matrix::from_tensor((x.to_tensor(device)? * y.to_tensor(device)?)?);
    }
    assert_eq!((x.rows(), x.columns()), (y.rows(), y.columns()));
    let saved = pass.tracks(&[x.node, y.node], []).then(|| [x.clone(), y.clone()]);
    let mut values = x.into_values();
    scale_each(&mut values, y.values());
    Ok(pass.record(Matrix::new(values, y.columns()), saved.is_some(), move |gradient, flow| {
        for (input, other) in saved.iter().flat_map(|[x, y]| [(x, y), (y, x)]) {
            let mut share = gradient.clone();
            scale_each(&mut share, other.values());
            flow.add(input.node, share);
        }
    }))
}

/// Some columns of `x`.
pub fn columns(pass: &mut Pass, x: &Matrix, range: Range<usize>) -> Result<Matrix> {
    if let Some(device) = pass.plain() {
        return Matrix::from_tensor(x.to_tensor(device)?.narrow(1, range.start, range.len())?.contiguous()?);
    }
    let (node, width, size) = (x.node, x.columns(), x.values().len());
    let mut values = Vec::with_capacity(x.rows() * range.len());
    x.values().chunks_exact(width).for_each(|row| values.extend_from_slice(&row[range.clone()]));
    Ok(pass.record(Matrix::new(values, range.len()), pass.tracks(&[node], []), move |gradient, flow| {
        let sums = flow.of(node, size).unwrap_or_default().chunks_exact_mut(width);
        for (sum, row) in sums.zip(gradient.chunks_exact(range.len())) {
            add_scaled(&mut sum[range.clone()], 1.0, row);
        }
    }))
}

/// Matrices of the same rows, side by side.
pub fn join(pass: &mut Pass, parts: &[Matrix]) -> Result<Matrix> {
    if let [only] = parts {
        return Ok(only.clone());
    }
    if let Some(device) = pass.plain() {
        let parts: Result<Vec<_>> = parts.iter().map(|part| part.to_tensor(device)).collect();
        return Matrix::from_tensor(Tensor::cat(&parts?, 1)?.contiguous()?);
    }
    let (places, rows) = (Spans::from_lengths(parts.iter().map(Matrix::columns)), parts[0].rows());
    let (nodes, width): (Vec<_>, _) = (parts.iter().map(|part| part.node).collect(), places.rows());
    let mut values = Vec::with_capacity(rows * width);
    for row in 0..rows {
        parts.iter().for_each(|part| values.extend_from_slice(part.row(row)));
    }
    Ok(pass.record(Matrix::new(values, width), pass.tracks(&nodes, []), move |gradient, flow| {
        for (node, place) in nodes.into_iter().zip(places.iter()) {
            let sums = flow.of(node, rows * place.len()).unwrap_or_default().chunks_exact_mut(place.len());
            for (sum, row) in sums.zip(gradient.chunks_exact(width)) {
                add_scaled(sum, 1.0, &row[place.clone()]);
            }
        }
    }))
}

/// For each sequence, the largest number of each column. No sequence may be empty.
pub fn largest(pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
    if let Some(device) = pass.plain() {
        let x = x.to_tensor(device)?;
        let peaks: Result<Vec<_>, _> =
            spans.iter().map(|span| x.narrow(0, span.start, span.len())?.max_keepdim(0)).collect();
        return Matrix::from_tensor(Tensor::cat(&peaks?, 0)?);
    }
    let (node, width, size) = (x.node, x.columns(), x.values().len());
    let mut peaks = vec![f32::NEG_INFINITY; spans.count() * width];
    let mut winners = vec![0u32; peaks.len()];
    let outputs = peaks.chunks_exact_mut(width).zip(winners.chunks_exact_mut(width));
    simd!({
        for (span, (peaks, winners)) in spans.iter().zip(outputs) {
            for row in span {
                for ((peak, winner), &value) in peaks.iter_mut().zip(&mut *winners).zip(x.row(row)) {
                    (*peak, *winner) = if value > *peak { (value, row as u32) } else { (*peak, *winner) };
                }
            }
        }
    });
    Ok(pass.record(Matrix::new(peaks, width), pass.tracks(&[node], []), move |gradient, flow| {
        let Some(sums) = flow.of(node, size) else { return };
        for ((share, row), column) in gradient.into_iter().zip(winners).zip((0..width).cycle()) {
            sums[row as usize * width + column] += share;
        }
    }))
}
