//! Low-rank updates of frozen weights.

use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, add_product, add_scaled};
use candle_core::{Device, Tensor};

use super::dropout::Mask;
use crate::pass::Flow;
use crate::{Matrix, Pass, Result, Weight};

/// The update `scale × up × down` of a frozen weight (Hu and others, 2021).
#[derive(Debug, Clone)]
pub struct Lora {
    /// PEFT's `lora_A`: a row for each rank.
    pub down: Weight,
    /// PEFT's `lora_B`: a column for each rank.
    pub up: Weight,
    /// What the update is multiplied by.
    pub scale: f32,
    /// The dropout on the update's input.
    pub dropout: f32,
}

/// What a low-rank update needs on the way back.
pub(super) struct LoraTrace {
    input: Matrix,
    mask: Option<Mask>,
    /// The input times `down`, already scaled.
    narrow: Vec<f32>,
}

impl Lora {
    fn rank(&self) -> usize {
        self.down.shape()[0]
    }

    /// Adds the update to `weight`.
    pub(super) fn add_to(&self, weight: Matrix) -> Matrix {
        let (down, up) = (self.down.matrix(), scaled(self.up.matrix().into_values(), self.scale));
        let (mut values, inputs) = (weight.into_values(), down.columns());
        let out = MatrixMut::new(&mut values, inputs);
        add_product(MatrixView::new(&up, down.rows()), down.view(), Format::F32, out);
        Matrix::new(values, inputs)
    }

    pub(super) fn plain(&self, pass: &mut Pass, x: &Tensor, device: &Device) -> Result<Tensor> {
        let x = match Mask::draw(pass, self.dropout) {
            Some(mask) => x.mul(&mask.tensor(x.shape(), device)?)?,
            None => x.clone(),
        };
        let narrow = x.matmul(&pass.weight(&self.down, device)?.t()?)?;
        Ok((narrow.matmul(&pass.weight(&self.up, device)?.t()?)? * f64::from(self.scale))?)
    }

    pub(super) fn forward(&self, pass: &mut Pass, x: &Matrix, out: MatrixMut) -> LoraTrace {
        let (mask, mut input) = (Mask::draw(pass, self.dropout), x.clone());
        if let Some(mask) = mask {
            let mut values = input.into_values();
            mask.apply(&mut values);
            input = Matrix::new(values, x.columns());
            input.node = x.node;
        }
        let mut narrow = vec![0.0; x.rows() * self.rank()];
        add_exactly(input.view(), &self.down, false, MatrixMut::new(&mut narrow, self.rank()));
        let narrow = scaled(narrow, self.scale);
        add_exactly(MatrixView::new(&narrow, self.rank()), &self.up, false, out);
        LoraTrace { input, mask, narrow }
    }

    pub(super) fn retrace(
        &self,
        LoraTrace { input, mask, narrow }: LoraTrace,
        gradient: MatrixView,
        flow: &mut Flow,
    ) {
        let (rank, inputs, size) = (self.rank(), input.columns(), input.values().len());
        if let Some(sum) = flow.weights.dense(&self.up) {
            add_product(gradient.t(), MatrixView::new(&narrow, rank), Format::F32, MatrixMut::new(sum, rank));
        }
        let mut share = vec![0.0; narrow.len()];
        add_exactly(gradient, &self.up, true, MatrixMut::new(&mut share, rank));
        let share = scaled(share, self.scale);
        let share = MatrixView::new(&share, rank);
        if let Some(sum) = flow.weights.dense(&self.down) {
            add_product(share.t(), input.view(), Format::F32, MatrixMut::new(sum, inputs));
        }
        match (flow.of(input.node, size), mask) {
            (None, _) => {}
            (Some(sum), None) => add_exactly(share, &self.down, true, MatrixMut::new(sum, inputs)),
            (Some(sum), Some(mask)) => {
                let mut wide = vec![0.0; size];
                add_exactly(share, &self.down, true, MatrixMut::new(&mut wide, inputs));
                mask.apply(&mut wide);
                add_scaled(sum, 1.0, &wide);
            }
        }
    }
}

fn add_exactly(x: MatrixView, weight: &Weight, transposed: bool, out: MatrixMut) {
    weight.packed(Format::F32, transposed).add_product(&Encoded::new(x, Format::F32), out);
}

fn scaled(mut values: Vec<f32>, scale: f32) -> Vec<f32> {
    values.iter_mut().for_each(|value| *value *= scale);
    values
}
