//! A network's weights in an anlam model file. Matrices are stored as bytes with a scale for each row.

use std::path::Path;
use std::sync::Arc;

use anlam_io::{ModelFile, ModelWriter};

use crate::{Floats, Result, Source, Stored, Weight};

/// The weights in a model file.
pub struct SavedWeights(pub Arc<ModelFile>);

impl Source for SavedWeights {
    fn path(&self, _name: &str) -> &Path {
        self.0.path()
    }

    fn tensor(&self, name: &str) -> Result<Option<Stored>> {
        let values = match self.0.shape(name) {
            None => return Ok(None),
            Some(&[rows, columns @ 1..=usize::MAX]) => {
                let (codes, scales) =
                    (self.0.tensor::<i8>(name)?, self.0.tensor::<f32>(&format!("{name}.scales"))?);
                if scales.len() != rows {
                    return Err(self.0.damaged(format!("{name} has the wrong number of scales")).into());
                }
                let mut values = Vec::with_capacity(codes.len());
                for (row, scale) in codes.chunks_exact(columns).zip(scales.iter()) {
                    values.extend(row.iter().map(|&code| f32::from(code) * scale));
                }
                values.into()
            }
            Some(_) => self.0.tensor(name)?,
        };
        Ok(self.0.shape(name).map(|shape| Stored { shape: shape.to_vec(), values }))
    }
}

fn quantized(values: &[f32], columns: usize) -> (Vec<i8>, Vec<f32>) {
    let mut codes = vec![0; values.len()];
    let rows = values.chunks(columns).zip(codes.chunks_mut(columns));
    let scales = rows.map(|(row, codes)| anlam_kernels::round_row(row, codes)).collect();
    (codes, scales)
}

enum Numbers {
    Exact(Floats),
    Rounded(Vec<i8>, Vec<f32>),
}

/// Weights as [`SavedWeights`] will read them.
pub struct WeightsToSave(Vec<(Weight, Numbers)>);

impl WeightsToSave {
    /// Rounds the matrices among `weights`.
    pub fn new(weights: &[Weight]) -> std::io::Result<Self> {
        let prepare = |weight: &Weight| {
            let values = weight.matrix().to_floats().map_err(std::io::Error::other)?;
            let rounded = weight.shape().get(1).map(|&columns| quantized(&values, columns));
            Ok((
                weight.clone(),
                rounded.map_or(Numbers::Exact(values), |(codes, scales)| Numbers::Rounded(codes, scales)),
            ))
        };
        weights.iter().map(prepare).collect::<std::io::Result<_>>().map(Self)
    }

    /// Adds them to a model file.
    pub fn write<'a>(&'a self, writer: &mut ModelWriter<'a>) {
        for (weight, numbers) in &self.0 {
            match numbers {
                Numbers::Exact(values) => writer.array(weight.name(), values),
                Numbers::Rounded(codes, scales) => {
                    writer.tensor(weight.name(), codes, weight.shape());
                    writer.array(&format!("{}.scales", weight.name()), scales);
                }
            }
        }
    }
}
