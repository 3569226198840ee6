//! The values that flow between ops.

use std::borrow::Cow;
use std::ops::Range;

use anlam_kernels::MatrixView;
use candle_core::{Device, Tensor};

use crate::Result;

/// Numbers in memory or in a mapped file, cheap to clone.
pub type Floats = anlam_io::Tensor<f32>;

/// A place on the tape of a fused pass, for a value that needs its gradient.
pub(crate) type Node = Option<usize>;

/// Rows of numbers, cheap to clone. An op that takes one by value reuses its memory.
#[derive(Debug, Clone)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    data: Data,
    pub(crate) node: Node,
}

#[derive(Debug, Clone)]
enum Data {
    Host(Floats),
    Device(Tensor),
}

impl Matrix {
    /// A constant made of consecutive rows of `columns` numbers.
    pub fn new(values: impl Into<Floats>, columns: usize) -> Self {
        let values = values.into();
        assert!(columns > 0 && values.size().is_multiple_of(columns));
        Self { rows: values.size() / columns, columns, data: Data::Host(values), node: None }
    }

    pub(crate) fn from_tensor(tensor: Tensor) -> Result<Self> {
        let (rows, columns) = tensor.dims2()?;
        Ok(Self { rows, columns, data: Data::Device(tensor), node: None })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The numbers in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The same numbers, cut into rows of another length.
    pub fn reshaped(self, columns: usize) -> Result<Self> {
        let rows = self.rows * self.columns / columns;
        assert_eq!(rows * columns, self.rows * self.columns);
        match self.data {
            Data::Host(_) => Ok(Self { rows, columns, ..self }),
            Data::Device(tensor) => Self::from_tensor(tensor.reshape((rows, columns))?),
        }
    }

    /// The numbers, fetched from the device if they are there.
    pub fn to_floats(&self) -> Result<Floats> {
        match &self.data {
            Data::Host(values) => Ok(values.clone()),
            Data::Device(tensor) => Ok(tensor.flatten_all()?.to_vec1()?.into()),
        }
    }

    pub(crate) fn to_tensor(&self, device: &Device) -> Result<Tensor> {
        match &self.data {
            Data::Host(values) => Ok(Tensor::from_slice(values, (self.rows, self.columns), device)?),
            Data::Device(tensor) => Ok(tensor.clone()),
        }
    }

    pub(crate) fn values(&self) -> &[f32] {
        match &self.data {
            Data::Host(values) => values,
            Data::Device(_) => unreachable!("a model keeps to one backend"),
        }
    }

    /// Some of its numbers, for a weight that may be misaligned in its file and too large to keep a copy of.
    #[inline]
    pub(crate) fn part(&self, part: Range<usize>) -> Cow<'_, [f32]> {
        match &self.data {
            Data::Host(values) => values.part(part),
            Data::Device(_) => unreachable!("a model keeps to one backend"),
        }
    }

    pub(crate) fn into_values(self) -> Vec<f32> {
        match self.data {
            Data::Host(values) => values.into_vec(),
            Data::Device(_) => unreachable!("a model keeps to one backend"),
        }
    }

    pub(crate) fn view(&self) -> MatrixView<'_> {
        MatrixView::new(self.values(), self.columns)
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.columns..][..self.columns]
    }
}
