//! One step of an LSTM's cells, and the way back through it.

use anlam_kernels::math::{sigmoid, tanh};

#[inline(always)]
fn quarters(gates: &mut [f32], hidden: usize) -> [&mut [f32]; 4] {
    let (input, rest) = gates.split_at_mut(hidden);
    let (forget, rest) = rest.split_at_mut(hidden);
    let (fresh, output) = rest.split_at_mut(hidden);
    [input, forget, fresh, &mut output[..hidden]]
}

/// Squashes the gates, and moves the cells and their outputs on by one step. Cells stay within `clip`.
pub(super) fn advance(gates: &mut [f32], cells: &mut [f32], outputs: &mut [f32], hidden: usize, clip: f32) {
    let rows = gates
        .chunks_exact_mut(4 * hidden)
        .zip(cells.chunks_exact_mut(hidden))
        .zip(outputs.chunks_exact_mut(hidden));
    simd!({
        for ((gates, cells), outputs) in rows {
            let [input, forget, fresh, output] = quarters(gates, hidden);
            for unit in 0..hidden {
                (input[unit], forget[unit]) = (sigmoid(input[unit]), sigmoid(forget[unit]));
                (fresh[unit], output[unit]) = (tanh(fresh[unit]), sigmoid(output[unit]));
            }
            for unit in 0..hidden {
                cells[unit] = clipped(forget[unit] * cells[unit] + input[unit] * fresh[unit], clip);
                outputs[unit] = output[unit] * tanh(cells[unit]);
            }
        }
    });
}

/// Unlike `clamp`, it has no check that would keep its loop from being vectorised.
#[inline(always)]
pub(super) fn clipped(value: f32, clip: f32) -> f32 {
    if value.abs() > clip { clip.copysign(value) } else { value }
}

/// Replaces the gates by the gradient of what they were made from. It takes the `cells`, those of the step before
/// and the outputs' gradient; `carried` brings the cells' gradient from the next step, and takes it on.
pub(super) fn retrace(gates: &mut [f32], rows: [&[f32]; 3], carried: &mut [f32], hidden: usize, clip: f32) {
    simd!({
        for (row, gates) in gates.chunks_exact_mut(4 * hidden).enumerate() {
            let [input, forget, fresh, output] = quarters(gates, hidden);
            let [cells, before, slopes] = rows.map(|all| &all[row * hidden..][..hidden]);
            let (cells, slopes, before) = (&cells[..hidden], &slopes[..hidden], &before[..hidden]);
            let carried = &mut carried[row * hidden..][..hidden];
            for unit in 0..hidden {
                let (i, f, g, o, squashed) =
                    (input[unit], forget[unit], fresh[unit], output[unit], tanh(cells[unit]));
                let cell = carried[unit] + slopes[unit] * o * (1.0 - squashed * squashed);
                let cell = if cells[unit].abs() >= clip { 0.0 } else { cell };
                (input[unit], forget[unit]) = (cell * g * i * (1.0 - i), cell * before[unit] * f * (1.0 - f));
                (fresh[unit], output[unit]) =
                    (cell * i * (1.0 - g * g), slopes[unit] * squashed * o * (1.0 - o));
                carried[unit] = cell * f;
            }
        }
    });
}
