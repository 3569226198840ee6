//! The gradients of a model's weights.

use anlam_kernels::add_scaled;
use candle_core::Tensor;
use hashbrown::HashMap;

use crate::{Result, Weight};

/// Gradients summed over some passes.
#[derive(Default)]
pub struct Gradients(HashMap<usize, Gradient>);

pub(crate) enum Gradient {
    Dense(Vec<f32>),
    Rows(SparseRows),
    Device(Tensor),
}

/// The rows of a table that were used, in the order of their first use.
pub(crate) struct SparseRows {
    places: HashMap<u32, usize>,
    ids: Vec<u32>,
    values: Vec<f32>,
    columns: usize,
}

impl SparseRows {
    fn row(&mut self, id: u32) -> &mut [f32] {
        let start = *self.places.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.values.resize(self.values.len() + self.columns, 0.0);
            self.values.len() - self.columns
        });
        &mut self.values[start..][..self.columns]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[f32])> {
        self.ids.iter().copied().zip(self.values.chunks_exact(self.columns))
    }
}

impl Gradient {
    /// One row of a gradient on the host.
    #[inline]
    pub fn row(&mut self, id: u32, columns: usize) -> &mut [f32] {
        match self {
            Self::Dense(values) => &mut values[id as usize * columns..][..columns],
            Self::Rows(rows) => rows.row(id),
            Self::Device(_) => unreachable!("a model keeps to one backend"),
        }
    }

    pub fn plus(mut self, other: Self) -> Result<Self> {
        match (&mut self, other) {
            (Self::Dense(sum), Self::Dense(values)) => add_scaled(sum, 1.0, &values),
            (Self::Rows(sum), Self::Rows(rows)) => {
                rows.iter().for_each(|(id, row)| add_scaled(sum.row(id), 1.0, row));
            }
            (Self::Device(sum), Self::Device(tensor)) => *sum = sum.add(&tensor)?,
            _ => unreachable!("a weight's gradients are all of one kind"),
        }
        Ok(self)
    }

    pub fn squared_norm(&self) -> Result<f64> {
        match self {
            Self::Dense(values) | Self::Rows(SparseRows { values, .. }) => {
                Ok(values.chunks(1 << 14).map(|part| f64::from(anlam_kernels::dot(part, part))).sum())
            }
            Self::Device(tensor) => Ok(tensor.sqr()?.sum_all()?.to_scalar::<f32>()?.into()),
        }
    }
}

impl Gradients {
    /// The gradient of `weight` on the host, if it learns.
    pub(crate) fn of(&mut self, weight: &Weight) -> Option<&mut Gradient> {
        let zeros = || match (weight.is_table(), weight.shape()) {
            (true, &[_, columns]) => {
                let (places, ids, values) = Default::default();
                Gradient::Rows(SparseRows { places, ids, values, columns })
            }
            (_, shape) => Gradient::Dense(vec![0.0; shape.iter().product()]),
        };
        weight.learns().then(|| self.0.entry(weight.id()).or_insert_with(zeros))
    }

    /// The whole gradient of a weight that is not a table, if it learns.
    pub(crate) fn dense(&mut self, weight: &Weight) -> Option<&mut [f32]> {
        match self.of(weight)? {
            Gradient::Dense(values) => Some(values),
            _ => unreachable!("tables are read by rows"),
        }
    }

    pub(crate) fn add(&mut self, weight: &Weight, gradient: Gradient) -> Result<()> {
        let sum = match self.take(weight) {
            Some(sum) => sum.plus(gradient)?,
            None => gradient,
        };
        self.0.insert(weight.id(), sum);
        Ok(())
    }

    pub(crate) fn take(&mut self, weight: &Weight) -> Option<Gradient> {
        self.0.remove(&weight.id())
    }

    /// The gradient of `weight` in full; `None` if no pass reached it.
    pub fn to_vec(&self, weight: &Weight) -> Result<Option<Vec<f32>>> {
        let whole = |gradient: &Gradient| match gradient {
            Gradient::Dense(values) => Ok(values.clone()),
            Gradient::Device(tensor) => Ok(tensor.flatten_all()?.to_vec1()?),
            Gradient::Rows(rows) => {
                let mut values = vec![0.0; weight.shape().iter().product()];
                for (id, row) in rows.iter() {
                    values[id as usize * row.len()..][..row.len()].copy_from_slice(row);
                }
                Ok(values)
            }
        };
        self.0.get(&weight.id()).map(whole).transpose()
    }
}
