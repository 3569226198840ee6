//! ELMo's learned mix of layers (Peters and others, 2018).

use anlam_kernels::math::softmax;
use anlam_kernels::{add_scaled, dot};

use super::plain_log_softmax;
use crate::{Builder, Init, Matrix, Pass, Result, Weight};

/// A weighted mean of layers, whose weights are the softmax of one learned score for each.
#[derive(Debug, Clone)]
pub struct LayerMix(Weight);

impl LayerMix {
    /// The weight `name`. A new mix is even.
    pub fn new(builder: &mut Builder, name: &str, layers: usize) -> Result<Self> {
        builder.weight(name, &[layers], Init::Constant(0.0)).map(Self)
    }

    /// Each layer's share.
    pub fn shares(&self) -> Result<Vec<f32>> {
        let mut shares = self.0.matrix().to_floats()?.into_vec();
        softmax(&mut shares);
        Ok(shares)
    }

    /// Mixes the layers that lie side by side in each row of `x`.
    pub fn forward(&self, pass: &mut Pass, x: &Matrix) -> Result<Matrix> {
        let (layers, node) = (self.0.shape()[0], x.node);
        let width = x.columns() / layers;
        if let Some(device) = pass.plain() {
            let shares = plain_log_softmax(&pass.weight(&self.0, device)?)?.exp()?.reshape((1, layers, 1))?;
            let stacked = x.to_tensor(device)?.reshape((x.rows(), layers, width))?;
            return Matrix::from_tensor(stacked.broadcast_mul(&shares)?.sum(1)?);
        }
        // For each layer of each row: the layer, its numbers in the input, and the row's in the output.
        let parts = move |rows: usize| {
            let at = move |index: usize| index * width..(index + 1) * width;
            (0..rows * layers).map(move |part| (part % layers, at(part), at(part / layers)))
        };
        let (shares, mut values) = (self.shares()?, vec![0.0; x.rows() * width]);
        for (layer, from, to) in parts(x.rows()) {
            add_scaled(&mut values[to], shares[layer], &x.values()[from]);
        }
        let (is_tracked, x, scores) = (pass.tracks(&[node], [&self.0]), x.clone(), self.0.clone());
        Ok(pass.record(Matrix::new(values, width), is_tracked, move |gradient, flow| {
            let mut slopes = vec![0.0; layers];
            for (layer, from, to) in parts(x.rows()) {
                slopes[layer] += dot(&gradient[to.clone()], &x.values()[from.clone()]);
                if let Some(sums) = flow.of(node, x.values().len()) {
                    add_scaled(&mut sums[from], shares[layer], &gradient[to]);
                }
            }
            let mean = dot(&slopes, &shares);
            for (layer, sum) in flow.weights.dense(&scores).unwrap_or_default().iter_mut().enumerate() {
                *sum += (slopes[layer] - mean) * shares[layer];
            }
        }))
    }
}
