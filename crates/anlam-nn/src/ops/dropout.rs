//! Dropout whose mask is a hash of each number's place, so that it is never stored.

use candle_core::{Device, Shape, Tensor};

use crate::{Matrix, Pass, Result};

#[derive(Clone, Copy)]
pub(super) struct Mask {
    key: u32,
    threshold: u32,
    scale: f32,
}

impl Mask {
    /// A new mask, unless nothing is to be dropped.
    pub fn draw(pass: &mut Pass, rate: f32) -> Option<Self> {
        let key = (rate > 0.0).then(|| pass.draw())??;
        Some(Self { key, threshold: (rate * u32::MAX as f32) as u32, scale: 1.0 / (1.0 - rate) })
    }

    /// What the number at `place` is multiplied by.
    #[inline(always)]
    pub fn factor(self, place: u32) -> f32 {
        let mut hash = place.wrapping_mul(0x9e37_79b1).wrapping_add(self.key);
        hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
        hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        if hash < self.threshold { 0.0 } else { self.scale }
    }

    pub fn apply(self, values: &mut [f32]) {
        simd!({
            for (place, value) in values.iter_mut().enumerate() {
                *value *= self.factor(place as u32);
            }
        });
    }

    pub fn tensor(self, shape: &Shape, device: &Device) -> Result<Tensor> {
        let mut factors = vec![1.0; shape.elem_count()];
        self.apply(&mut factors);
        Ok(Tensor::from_vec(factors, shape, device)?)
    }
}

/// In training, zeroes a share `rate` of the numbers and scales the others up to match.
pub fn dropout(pass: &mut Pass, x: Matrix, rate: f32) -> Result<Matrix> {
    let Some(mask) = Mask::draw(pass, rate) else { return Ok(x) };
    if let Some(device) = pass.plain() {
        let x = x.to_tensor(device)?;
        return Matrix::from_tensor(x.mul(&mask.tensor(x.shape(), device)?)?);
    }
    let (node, columns) = (x.node, x.columns());
    let mut values = x.into_values();
    mask.apply(&mut values);
    Ok(pass.record(Matrix::new(values, columns), node.is_some(), move |mut gradient, flow| {
        mask.apply(&mut gradient);
        flow.add(node, gradient);
    }))
}
