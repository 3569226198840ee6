//! A named tensor of a model, and its packed forms.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anlam_kernels::{Format, MatrixView, Packed};
use candle_core::{Device, Tensor};

use crate::{Floats, Matrix, Result};

/// A tensor that ops read and the optimiser may change. Clones share it.
#[derive(Clone)]
pub struct Weight(Arc<Shared>);

struct Shared {
    name: String,
    shape: Vec<usize>,
    learns: AtomicBool,
    is_table: AtomicBool,
    values: Mutex<Matrix>,
    /// In each format: as it is, for the forward pass, and transposed, for the backward one.
    packs: [[Mutex<Option<Arc<Packed>>>; 2]; 3],
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Weight {
    /// Ops see it as a matrix: one row if it has one dimension, and otherwise a row for each of its first.
    pub(crate) fn new(name: String, shape: Vec<usize>, values: Floats) -> Self {
        let columns = shape[usize::from(shape.len() > 1)..].iter().product();
        Self(Arc::new(Shared {
            name,
            shape,
            learns: false.into(),
            is_table: false.into(),
            values: Matrix::new(values, columns).into(),
            packs: Default::default(),
        }))
    }

    /// A fixed matrix that is in no file.
    pub fn constant(values: Vec<f32>, columns: usize) -> Self {
        Self::new(String::new(), vec![values.len() / columns, columns], values.into())
    }

    /// Its name in the model's file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its shape in the model's file.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// Whether training changes it.
    pub fn learns(&self) -> bool {
        self.0.learns.load(Relaxed)
    }

    /// Lets training change it, or freezes it.
    pub fn set_learns(&self, learns: bool) {
        self.0.learns.store(learns, Relaxed);
    }

    /// Whether it is only ever read a few rows at a time, and so stays off the device and learns by rows.
    pub fn is_table(&self) -> bool {
        self.0.is_table.load(Relaxed)
    }

    pub(crate) fn set_table(&self, is_table: bool) {
        self.0.is_table.store(is_table, Relaxed);
    }

    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Its present values.
    pub fn matrix(&self) -> Matrix {
        lock(&self.0.values).clone()
    }

    /// Moves it to `device`, if it is not there yet.
    pub(crate) fn tensor(&self, device: &Device) -> Result<Tensor> {
        let mut values = lock(&self.0.values);
        let tensor = values.to_tensor(device)?;
        *values = Matrix::from_tensor(tensor.clone())?;
        Ok(tensor)
    }

    pub(crate) fn packed(&self, format: Format, transposed: bool) -> Arc<Packed> {
        let mut pack = lock(&self.0.packs[format as usize][usize::from(transposed)]);
        let build = || {
            let matrix = self.matrix();
            let values = matrix.part(0..matrix.rows() * matrix.columns());
            let view = MatrixView::new(&values, matrix.columns());
            Arc::new(Packed::new(if transposed { view.t() } else { view }, format))
        };
        pack.get_or_insert_with(build).clone()
    }

    /// Gives a new weight a start that no [`crate::Init`] can.
    pub(crate) fn set(&self, values: Vec<f32>) -> Result<()> {
        self.update(|old| Ok(Matrix::new(values, old.columns())))
    }

    /// Replaces its values, and packs them again while they are still in the cache.
    pub(crate) fn update(&self, change: impl FnOnce(Matrix) -> Result<Matrix>) -> Result<()> {
        {
            let mut values = lock(&self.0.values);
            // Taking the only reference lets `change` work in place.
            let old = std::mem::replace(&mut *values, Matrix::new(Vec::new(), 1));
            *values = change(old)?;
        }
        for (pack, transposed) in self.0.packs.iter().flat_map(|both| both.iter().zip([false, true])) {
            let old = lock(pack).take();
            if let Some(format) = old.map(|pack| pack.format()) {
                self.packed(format, transposed);
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Weight {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{:?}", self.name(), self.shape())
    }
}
