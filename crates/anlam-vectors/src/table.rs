//! Rows of numbers, stored as floats, as int8, or as two halves that rows can share.

use std::hash::Hash;

use anlam_io::{ModelFile, ModelWriter, Tensor};
use anlam_kernels::{add_scaled, normalize, vectorized};
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::codes::Codes;

#[derive(Debug, Clone)]
enum Storage {
    Float(Tensor<f32>),
    Int8(Codes),
    Joined(Box<[Half; 2]>),
}

/// Some columns of a table, each distinct row of them stored once.
#[derive(Debug, Clone)]
pub(crate) struct Half {
    pub table: Table,
    pub row_of: Tensor<u32>,
}

const HALVES: [&str; 2] = ["left", "right"];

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

    /// A table whose rows are a row of one half followed by a row of the other.
    pub(crate) fn joined(halves: [Half; 2]) -> Self {
        Self { dim: halves[0].table.dim + halves[1].table.dim, storage: Storage::Joined(Box::new(halves)) }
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
            Storage::Joined(halves) => halves[0].row_of.len(),
        }
    }

    /// All rows end to end, if they are stored as floats.
    pub fn floats(&self) -> Option<&[f32]> {
        match &self.storage {
            Storage::Float(values) => Some(values),
            _ => None,
        }
    }

    /// Whether the rows are stored as int8.
    pub fn is_quantized(&self) -> bool {
        match &self.storage {
            Storage::Joined(halves) => halves[0].table.is_quantized(),
            storage => matches!(storage, Storage::Int8(_)),
        }
    }

    /// The same rows as int8, a quarter of the size.
    pub fn quantized(&self) -> Self {
        if let Storage::Joined(halves) = &self.storage {
            return Self::joined(halves.clone().map(|half| Half { table: half.table.quantized(), ..half }));
        }
        let codes = Codes::new(self.rows(), self.dim, |id, row| self.copy_row(id, row));
        Self { dim: self.dim, storage: Storage::Int8(codes) }
    }

    /// A table of the rows `ids` alone, stored the same way.
    pub(crate) fn select(&self, ids: &[u32]) -> Self {
        if let Storage::Joined(halves) = &self.storage {
            return Self::joined(halves.each_ref().map(|half| {
                let (used, row_of) = distinct(ids.iter().map(|&id| half.row_of[id as usize]));
                Half { table: half.table.select(&used), row_of: row_of.into() }
            }));
        }
        let selected = Self::from_fn(ids.len(), self.dim, |at, row| self.copy_row(ids[at] as usize, row));
        if self.is_quantized() { selected.quantized() } else { selected }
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
            Storage::Joined(halves) => {
                let sums: [_; 2] = sum.split_at_mut(halves[0].table.dim).into();
                for (half, sum) in halves.iter().zip(sums) {
                    half.table.add_row(half.row_of[id] as usize, weight, sum);
                }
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
            Storage::Joined(halves) => {
                return halves.iter().find_map(|half| {
                    let bad = half.table.first_non_finite_row()?;
                    half.row_of.iter().position(|&row| row as usize == bad)
                });
            }
        };
        values
            .par_chunks(width)
            .position_first(|row| row.iter().fold(false, |bad, value| bad | !value.is_finite()))
    }

    pub(crate) fn read(file: &ModelFile, name: &str) -> anlam_io::Result<Self> {
        let Some(&[rows]) = file.shape(&format!("{name}.{}.rows", HALVES[0])) else {
            return Self::read_whole(file, name);
        };
        let [left, right] = HALVES.map(|side| {
            let table = Self::read_whole(file, &format!("{name}.{side}"))?;
            let row_of = file.tensor::<u32>(&format!("{name}.{side}.rows"))?;
            if row_of.len() != rows || row_of.iter().max().is_some_and(|&last| last as usize >= table.rows())
            {
                return Err(file.damaged(format!("'{name}.{side}.rows' does not fit its matrix")));
            }
            Ok(Half { table, row_of })
        });
        Ok(Self::joined([left?, right?]))
    }

    fn read_whole(file: &ModelFile, name: &str) -> anlam_io::Result<Self> {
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
            Storage::Joined(halves) => {
                for (half, side) in halves.iter().zip(HALVES) {
                    half.table.write(&format!("{name}.{side}"), writer);
                    writer.array(&format!("{name}.{side}.rows"), &half.row_of);
                }
            }
        }
    }
}

/// The distinct `keys` in the order met, and for each key its place among them.
pub(crate) fn distinct<K: Clone + Eq + Hash>(keys: impl IntoIterator<Item = K>) -> (Vec<K>, Vec<u32>) {
    let (mut distinct, mut places) = (Vec::new(), HashMap::new());
    let place = |key: K| {
        *places.entry(key).or_insert_with_key(|key| {
            distinct.push(key.clone());
            distinct.len() as u32 - 1
        })
    };
    let places = keys.into_iter().map(place).collect();
    (distinct, places)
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
    fn a_joined_table_keeps_sharing_rows_when_cut_and_quantised() {
        let half =
            |values: Vec<f32>, row_of: Vec<u32>| Half { table: Table::new(values, 1), row_of: row_of.into() };
        let joined =
            Table::joined([half(vec![1.0, 2.0], vec![0, 1, 1]), half(vec![4.0, 8.0], vec![1, 0, 1])]);
        let cut = joined.quantized().select(&[2, 1]);
        assert_eq!([cut.row(0), cut.row(1)], [[2.0, 8.0], [2.0, 4.0]]);
        assert!(matches!(&cut.storage, Storage::Joined(halves) if halves[0].table.rows() == 1));
    }

    #[test]
    fn quantising_errs_by_at_most_half_a_step() {
        let table = Table::new(vec![0.5, -1.27, 0.004, 0.0, 0.0, 0.0], 3).quantized();
        let restored = table.row(0);
        assert!(restored.iter().zip([0.5, -1.27, 0.004]).all(|(a, b)| (a - b).abs() <= 0.005));
        assert_eq!(table.row(1), [0.0; 3]);
    }
}
