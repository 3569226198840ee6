//! A linear model's weights: a row of bytes for each feature, found by its hash.

use anlam_io::{ModelFile, ModelWriter, Tensor};
use hashbrown::HashMap;

use crate::Result;

/// Collects the rows.
pub struct WeightsBuilder {
    biases: Vec<f32>,
    keys: Vec<u64>,
    sizes: Vec<f32>,
    codes: Vec<i8>,
}

impl WeightsBuilder {
    pub fn new(biases: Vec<f32>) -> Self {
        Self { biases, keys: Vec::new(), sizes: Vec::new(), codes: Vec::new() }
    }

    /// Adds a feature with the value `length`, and what it adds to each class: `row` times `scale`.
    pub fn push(&mut self, key: u64, length: f32, scale: f32, row: &[f32]) {
        let start = self.codes.len();
        self.codes.resize(start + row.len(), 0);
        let unit = anlam_kernels::round_row(row, &mut self.codes[start..]);
        self.keys.push(key);
        self.sizes.extend([length, scale * unit]);
    }

    pub fn build(self) -> Weights {
        Weights::new(self.biases.into(), self.keys.into(), self.sizes.into(), self.codes.into())
    }
}

pub struct Weights {
    pub biases: Tensor<f32>,
    keys: Tensor<u64>,
    /// For each row: its feature's value, and what its codes are multiplied by.
    sizes: Tensor<f32>,
    codes: Tensor<i8>,
    rows: HashMap<u64, u32>,
}

impl Weights {
    fn new(biases: Tensor<f32>, keys: Tensor<u64>, sizes: Tensor<f32>, codes: Tensor<i8>) -> Self {
        Self { rows: keys.iter().copied().zip(0..).collect(), biases, keys, sizes, codes }
    }

    /// If the feature `key` is known, adds it to `scores` so many `times` and returns its value.
    #[inline]
    pub fn add(&self, key: u64, times: f32, scores: &mut [f32]) -> Option<f32> {
        let row = *self.rows.get(&key)? as usize;
        let (sizes, codes) = (&self.sizes[2 * row..][..2], &self.codes[row * scores.len()..]);
        scores.iter_mut().zip(codes).for_each(|(score, &code)| *score += times * sizes[1] * f32::from(code));
        Some(sizes[0])
    }

    pub fn read(file: &ModelFile, classes: usize) -> Result<Self> {
        let weights = Self::new(
            file.tensor("biases")?,
            file.tensor("keys")?,
            file.tensor("sizes")?,
            file.tensor("codes")?,
        );
        let rows = weights.keys.len();
        if [weights.biases.len(), weights.sizes.len(), weights.codes.len()]
            != [classes, 2 * rows, classes * rows]
        {
            return Err(file.damaged("its parts differ in size").into());
        }
        Ok(weights)
    }

    pub fn writer(&self) -> ModelWriter<'_> {
        let mut writer = ModelWriter::default();
        writer.array("biases", &self.biases);
        writer.array("keys", &self.keys);
        writer.matrix("sizes", &self.sizes, 2);
        writer.matrix("codes", &self.codes, self.biases.len());
        writer
    }
}
