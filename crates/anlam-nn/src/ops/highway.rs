//! A highway layer's gate (Srivastava and others, 2015).

use anlam_kernels::math::sigmoid;

use super::plain_sigmoid;
use crate::{Matrix, Pass, Result};

/// `gate * x + (1 - gate) * relu(change)`, where a row of `projected` is a change and then its gate's scores.
pub fn highway(pass: &mut Pass, x: &Matrix, projected: Matrix) -> Result<Matrix> {
    let (width, nodes) = (x.columns(), [x.node, projected.node]);
    assert_eq!((projected.rows(), projected.columns()), (x.rows(), 2 * width));
    if let Some(device) = pass.plain() {
        let halves = projected.to_tensor(device)?.chunk(2, 1)?;
        let (change, gate) = (halves[0].relu()?, plain_sigmoid(&halves[1])?);
        return Matrix::from_tensor(
            x.to_tensor(device)?.sub(&change)?.mul(&gate)?.add(&change)?.contiguous()?,
        );
    }
    let (mut values, mut parts) = (x.values().to_vec(), projected.into_values());
    simd!({
        for (values, parts) in values.chunks_exact_mut(width).zip(parts.chunks_exact_mut(2 * width)) {
            let (changes, gates) = parts.split_at_mut(width);
            for ((value, change), gate) in values.iter_mut().zip(changes).zip(gates) {
                (*change, *gate) = (if *change < 0.0 { 0.0 } else { *change }, sigmoid(*gate));
                *value = *change + *gate * (*value - *change);
            }
        }
    });
    let x = x.clone();
    Ok(pass.record(Matrix::new(values, width), pass.tracks(&nodes, []), move |mut gradient, flow| {
        let rows = gradient.chunks_exact_mut(width).zip(parts.chunks_exact_mut(2 * width));
        simd!({
            for ((slopes, parts), inputs) in rows.zip(x.values().chunks_exact(width)) {
                let (changes, gates) = parts.split_at_mut(width);
                for (((slope, change), gate), input) in slopes.iter_mut().zip(changes).zip(gates).zip(inputs)
                {
                    let (carried, changed) = (*slope * *gate, *slope * (1.0 - *gate));
                    *gate *= changed * (input - *change);
                    (*slope, *change) = (carried, if *change > 0.0 { changed } else { 0.0 });
                }
            }
        });
        flow.add(nodes[0], gradient);
        flow.add(nodes[1], parts);
    }))
}
