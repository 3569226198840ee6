//! Rows of numbers, stored as floats or as int8.

use anlam_io::{ModelFile, ModelWriter, Tensor};
use anlam_kernels::{add_scaled, normalize, vectorized};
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

#[inline(always)]
fn round_row(row: &[f32], codes: &mut [i8]) -> f32 {
    // Magnitudes order as their bits do, and an integer maximum vectorises.
    let largest = f32::from_bits(row.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
    let scale = largest / 127.0;
    if scale > 0.0 {
        // Adding 1.5 × 2²³ leaves the rounded integer in the low bits.
        let round = |value: f32| (value / scale + 12_582_912.0).to_bits() as i8;
        codes.iter_mut().zip(row).for_each(|(code, &value)| *code = round(value));
    }
    scale
}

#[derive(Debug, Clone)]
enum Storage {
    Float(Tensor<f32>),
    Int8(Codes),
}

/// A matrix with one vector a row.
#[derive(Debug, Clone)]
pub struct Table {
    dim: usize,
    storage: Storage,
}

impl Table {
    /// A table of consecutive rows of `dim` floats.
    pub fn new(values: impl Into<Tensor<f32>>, dim: usize) -> Self {
        let values = values.into();
        assert!(dim > 0 && values.len().is_multiple_of(dim));
        Self { dim, storage: Storage::Float(values) }
    }

    /// A table whose rows `fill` writes, in parallel, over zeros.
    pub fn from_fn(rows: usize, dim: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        Self::new(fill_rows(rows, dim, fill), dim)
    }

    /// The length of a row.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.storage {
            Storage::Float(values) => values.len() / self.dim,
            Storage::Int8(codes) => codes.scales.len(),
        }
    }

    /// Whether the rows are stored as int8.
    pub fn is_quantized(&self) -> bool {
        matches!(self.storage, Storage::Int8(_))
    }

    /// The same rows as int8, a quarter of the size.
    pub fn quantized(&self) -> Self {
        let codes = Codes::new(self.rows(), self.dim, |id, row| self.copy_row(id, row));
        Self { dim: self.dim, storage: Storage::Int8(codes) }
    }

    /// `sum += weight × row`.
    pub fn add_row(&self, id: usize, weight: f32, sum: &mut [f32]) {
        let span = id * self.dim..(id + 1) * self.dim;
        match &self.storage {
            Storage::Float(values) => add_scaled(sum, weight, &values[span]),
            Storage::Int8(codes) => {
                let (scale, codes) = (weight * codes.scales[id], &codes.values[span]);
                vectorized(
                    #[inline(always)]
                    || {
                        sum.iter_mut().zip(codes).for_each(|(sum, &code)| *sum += scale * f32::from(code));
                    },
                );
            }
        }
    }

    /// Writes a row to `row`.
    pub fn copy_row(&self, id: usize, row: &mut [f32]) {
        if let Storage::Float(values) = &self.storage {
            return row.copy_from_slice(&values[id * self.dim..][..self.dim]);
        }
        row.fill(0.0);
        self.add_row(id, 1.0, row);
    }

    /// A copy of a row.
    pub fn row(&self, id: usize) -> Vec<f32> {
        let mut row = vec![0.0; self.dim];
        self.copy_row(id, &mut row);
        row
    }

    /// Writes a row to `row`, scaled to unit length.
    pub fn copy_unit_row(&self, id: usize, row: &mut [f32]) {
        self.copy_row(id, row);
        normalize(row);
    }

    /// The first row that holds NaN or infinity.
    pub fn first_non_finite_row(&self) -> Option<usize> {
        let (values, width) = match &self.storage {
            Storage::Float(values) => (values, self.dim),
            Storage::Int8(codes) => (&codes.scales, 1),
        };
        values
            .par_chunks(width)
            .position_first(|row| row.iter().fold(false, |bad, value| bad | !value.is_finite()))
    }

    pub(crate) fn read(file: &ModelFile, name: &str) -> anlam_io::Result<Self> {
        match (file.shape(name), file.shape(&format!("{name}.codes"))) {
            (Some(&[_, dim @ (1..)]), _) => Ok(Self::new(file.tensor(name)?, dim)),
            (_, Some(&[_, dim @ (1..)])) => {
                Ok(Self { dim, storage: Storage::Int8(Codes::read(file, name)?) })
            }
            _ => Err(file.damaged(format!("it has no matrix '{name}'"))),
        }
    }

    pub(crate) fn write<'a>(&'a self, name: &str, writer: &mut ModelWriter<'a>) {
        match &self.storage {
            Storage::Float(values) => writer.matrix(name, values, self.dim),
            Storage::Int8(codes) => codes.write(name, self.dim, writer),
        }
    }
}

/// Consecutive rows of `dim` floats, which `fill` writes, in parallel, over zeros.
pub(crate) fn fill_rows(rows: usize, dim: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let mut values = vec![0.0; rows * dim];
    values.par_chunks_mut(dim).enumerate().for_each(|(id, row)| fill(id, row));
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantising_errs_by_at_most_half_a_step() {
        let table = Table::new(vec![0.5, -1.27, 0.004, 0.0, 0.0, 0.0], 3).quantized();
        let restored = table.row(0);
        assert!(restored.iter().zip([0.5, -1.27, 0.004]).all(|(a, b)| (a - b).abs() <= 0.005));
        assert_eq!(table.row(1), [0.0; 3]);
    }
}
