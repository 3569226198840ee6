//! Layer normalisation.

use anlam_kernels::math::{sum_of, sum_pairs};

use super::arithmetic::scale_each;
use super::linear::add_rows;
use crate::{Builder, Init, Matrix, Pass, Result, Weight};

/// Gives each row zero mean and unit variance, then a learned scale and shift.
#[derive(Debug, Clone)]
pub struct LayerNorm {
    scale: Weight,
    shift: Option<Weight>,
    epsilon: f32,
}

impl LayerNorm {
    /// The weights `name.weight` and, if it `has_shift`, `name.bias`.
    pub fn new(
        builder: &mut Builder,
        name: &str,
        width: usize,
        epsilon: f32,
        has_shift: bool,
    ) -> Result<Self> {
        let mut weight =
            |end, value| builder.weight(&format!("{name}.{end}"), &[width], Init::Constant(value));
        let scale = weight("weight", 1.0)?;
        Ok(Self { scale, shift: has_shift.then(|| weight("bias", 0.0)).transpose()?, epsilon })
    }

    /// Normalises the rows of `x`.
    pub fn forward(&self, pass: &mut Pass, x: Matrix) -> Result<Matrix> {
        if let Some(device) = pass.plain() {
            let x = x.to_tensor(device)?;
            let centred = x.broadcast_sub(&x.mean_keepdim(1)?)?;
            let deviation = (centred.sqr()?.mean_keepdim(1)? + f64::from(self.epsilon))?.sqrt()?;
            let mut y =
                centred.broadcast_div(&deviation)?.broadcast_mul(&pass.weight(&self.scale, device)?)?;
            if let Some(shift) = &self.shift {
                y = y.broadcast_add(&pass.weight(shift, device)?)?;
            }
            return Matrix::from_tensor(y);
        }
        let (node, width) = (x.node, x.columns());
        let is_tracked = pass.tracks(&[node], [&self.scale].into_iter().chain(&self.shift));
        let scale = self.scale.matrix();
        let shift = self.shift.as_ref().map_or_else(|| Matrix::new(vec![0.0; width], width), Weight::matrix);
        let mut values = x.into_values();
        let mut normalised = Vec::with_capacity(if is_tracked { values.len() } else { 0 });
        let mut inverses = Vec::with_capacity(values.len() / width);
        simd!({
            for row in values.chunks_exact_mut(width) {
                let mean = sum_of(row, |value| value) / width as f32;
                let variance = sum_of(row, |value| (value - mean) * (value - mean)) / width as f32;
                let inverse = 1.0 / (variance + self.epsilon).sqrt();
                for value in row.iter_mut() {
                    *value = (*value - mean) * inverse;
                }
                if is_tracked {
                    normalised.extend_from_slice(row);
                    inverses.push(inverse);
                }
                for ((value, &scale), &shift) in row.iter_mut().zip(scale.values()).zip(shift.values()) {
                    *value = value.mul_add(scale, shift);
                }
            }
        });
        let norm = self.clone();
        Ok(pass.record(Matrix::new(values, width), is_tracked, move |mut gradient, flow| {
            if let Some(sum) = norm.shift.as_ref().and_then(|shift| flow.weights.dense(shift)) {
                add_rows(sum, gradient.chunks_exact(width));
            }
            if let Some(sum) = flow.weights.dense(&norm.scale) {
                let mut products = gradient.clone();
                scale_each(&mut products, &normalised);
                add_rows(sum, products.chunks_exact(width));
            }
            let rows = gradient.chunks_exact_mut(width).zip(normalised.chunks_exact(width)).zip(inverses);
            simd!({
                for ((row, normalised), inverse) in rows {
                    scale_each(row, scale.values());
                    let mean = sum_of(row, |share| share) / width as f32;
                    let along = sum_pairs(row, normalised, |share, value| share * value) / width as f32;
                    for (share, value) in row.iter_mut().zip(normalised) {
                        *share = (*share - mean - along * value) * inverse;
                    }
                }
            });
            flow.add(node, gradient);
        }))
    }
}
