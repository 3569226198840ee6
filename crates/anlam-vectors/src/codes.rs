//! Rows stored as int8.

use anlam_io::{ModelFile, ModelWriter, Tensor};
use anlam_kernels::{round_row, vectorized};
use rayon::prelude::*;

/// Rows rounded to int8: `row ≈ codes × scale`.
#[derive(Debug, Clone)]
pub(crate) struct Codes {
    pub values: Tensor<i8>,
    pub scales: Tensor<f32>,
}

impl Codes {
    /// Rounds the rows that `fill` writes.
    pub fn new(rows: usize, dim: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let (mut values, mut scales) = (vec![0i8; rows * dim], vec![0f32; rows]);
        let targets = values.par_chunks_mut(dim).zip(&mut scales).enumerate();
        targets.for_each_init(
            || vec![0f32; dim],
            |row, (id, (codes, scale))| {
                fill(id, row);
                *scale = vectorized(
                    #[inline(always)]
                    || round_row(row, codes),
                );
            },
        );
        Self { values: values.into(), scales: scales.into() }
    }

    pub fn read(file: &ModelFile, name: &str) -> anlam_io::Result<Self> {
        let (values, scales) = (format!("{name}.codes"), format!("{name}.scales"));
        let codes = Self { values: file.tensor(&values)?, scales: file.tensor(&scales)? };
        match file.shape(&values) {
            Some(&[rows, _]) if rows == codes.scales.len() => Ok(codes),
            _ => Err(file.damaged(format!("'{values}' and '{scales}' differ in size"))),
        }
    }

    pub fn write<'a>(&'a self, name: &str, dim: usize, writer: &mut ModelWriter<'a>) {
        writer.matrix(&format!("{name}.codes"), &self.values, dim);
        writer.array(&format!("{name}.scales"), &self.scales);
    }
}
