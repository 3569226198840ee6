//! Rotary positions (Su and others, 2021).

use candle_core::Tensor;

use super::Attention;
use crate::{Matrix, Pass, Result, Spans};

/// Turns the queries and keys of a joined projection by angles that grow with their place in the sequence.
/// Each number of a head's first half is paired with its like in the second.
pub fn rotate(pass: &mut Pass, x: Matrix, spans: &Spans, attention: Attention, base: f32) -> Result<Matrix> {
    let (half, heads, width) = (attention.head_dim / 2, 2 * attention.heads, x.columns());
    let rates: Vec<f32> = (0..half).map(|pair| base.powf(pair as f32 / half as f32).recip()).collect();
    let angles = (0..spans.longest()).flat_map(|place| rates.iter().map(move |rate| place as f32 * rate));
    let (sines, cosines): (Vec<f32>, Vec<f32>) = angles.map(f32::sin_cos).unzip();
    if let Some(device) = pass.plain() {
        let (rows, x) = (x.rows(), x.to_tensor(device)?);
        let by_row = |table: &[f32]| {
            let values = spans.positions().flat_map(|place| &table[place * half..][..half]).copied();
            Tensor::from_iter(values, device)?.reshape((rows, 1, half))
        };
        let (sines, cosines, turned) = (by_row(&sines)?, by_row(&cosines)?, heads * 2 * half);
        let pairs = x.narrow(1, 0, turned)?.reshape((rows, heads, 2 * half))?;
        let (first, second) = (pairs.narrow(2, 0, half)?, pairs.narrow(2, half, half)?);
        let halves = [
            (first.broadcast_mul(&cosines)? - second.broadcast_mul(&sines)?)?,
            (second.broadcast_mul(&cosines)? + first.broadcast_mul(&sines)?)?,
        ];
        let parts = [Tensor::cat(&halves, 2)?.reshape((rows, turned))?, x.narrow(1, turned, width - turned)?];
        return Matrix::from_tensor(Tensor::cat(&parts, 1)?.contiguous()?);
    }
    let (node, spans) = (x.node, spans.clone());
    let turn = move |values: &mut [f32], direction: f32| {
        simd!({
            for (row, place) in values.chunks_exact_mut(width).zip(spans.positions()) {
                let (sines, cosines) = (&sines[place * half..][..half], &cosines[place * half..][..half]);
                for head in row.chunks_exact_mut(2 * half).take(heads) {
                    let (first, second) = head.split_at_mut(half);
                    for (((a, b), sine), cosine) in first.iter_mut().zip(second).zip(sines).zip(cosines) {
                        let sine = sine * direction;
                        (*a, *b) = (*a * cosine - *b * sine, *b * cosine + *a * sine);
                    }
                }
            }
        });
    };
    let mut values = x.into_values();
    turn(&mut values, 1.0);
    Ok(pass.record(Matrix::new(values, width), node.is_some(), move |mut gradient, flow| {
        turn(&mut gradient, -1.0);
        flow.add(node, gradient);
    }))
}
