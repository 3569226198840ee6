//! Word vectors, kept open for quick questions.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

use anlam::io::Destination;
use anlam::vectors::{Card, Origin, Table, Vocabulary, WordVector};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::failure;
use crate::work::Watcher;

#[pyclass(frozen, module = "anlam._native")]
pub struct Vectors {
    model: anlam::vectors::Vectors,
    /// The table as floats, if it is stored otherwise and they were asked for.
    unpacked: OnceLock<Table>,
}

#[pymethods]
impl Vectors {
    #[new]
    fn new(model: PathBuf, watcher: Watcher) -> PyResult<Self> {
        let model = watcher.run(|run| Ok(anlam::open_vectors(&model, run)?))?;
        Ok(Self { model, unpacked: OnceLock::new() })
    }

    fn __len__(&self) -> usize {
        self.model.vocabulary().len()
    }

    fn dim(&self) -> usize {
        self.model.dim()
    }

    fn words(&self) -> Vec<Cow<'_, str>> {
        (0..self.__len__()).map(|id| self.model.vocabulary().word(id)).collect()
    }

    fn counts(&self) -> &[u64] {
        self.model.vocabulary().counts()
    }

    fn find(&self, word: &str) -> Option<usize> {
        self.model.find(word)
    }

    fn vector<'py>(
        &self,
        py: Python<'py>,
        word: &str,
        watcher: Watcher,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let values = match self.model.find(word) {
            Some(id) => self.model.table().row(id),
            // Only an unknown word's vector takes parallel work, and so a pool.
            None => watcher.run(|_| self.model.vector(word).map_err(failure))?.values,
        };
        Ok(values.into_pyarray(py))
    }

    /// Makes sure of the floats that `__array_interface__` points at.
    fn unpack(&self, watcher: Watcher) -> PyResult<()> {
        let table = self.model.table();
        if self.floats().is_none() {
            let unpack = || Table::from_fn(table.rows(), table.dim(), |id, row| table.copy_row(id, row));
            _ = self.unpacked.set(watcher.run(|_| Ok(unpack()))?);
        }
        Ok(())
    }

    /// Lets NumPy read the table where it lies. An array keeps this object, and so the table, alive.
    #[getter(__array_interface__)]
    fn array_interface<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Some(floats) = self.floats() else { return Ok(None) };
        let (interface, is_read_only) = (PyDict::new(py), true);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "<f4")?;
        interface.set_item("shape", (self.__len__(), self.dim()))?;
        interface.set_item("data", (floats.as_ptr().expose_provenance(), is_read_only))?;
        Ok(Some(interface))
    }

    /// The `count` words closest to `query` among all or the first `among`, but for the ids `left_out`.
    fn nearest(
        &self,
        query: Vec<f32>,
        left_out: Vec<usize>,
        count: usize,
        among: Option<usize>,
        watcher: Watcher,
    ) -> PyResult<Vec<(String, f32)>> {
        let found = watcher.run(|_| {
            let weightless = |id| WordVector { values: vec![0.0; self.dim()], origin: Origin::Known(id) };
            let query = [WordVector { values: query, origin: Origin::Subwords }];
            let first = among.map(|count| self.model.clone().first_words(count));
            first
                .as_ref()
                .unwrap_or(&self.model)
                .near(&query, &left_out.into_iter().map(weightless).collect::<Vec<_>>(), count)
                .map_err(failure)
        })?;
        Ok(found.into_iter().map(|neighbor| (neighbor.word, neighbor.score)).collect())
    }
}

impl Vectors {
    fn floats(&self) -> Option<&[f32]> {
        self.unpacked.get().unwrap_or(self.model.table()).floats()
    }
}

/// Saves words with a row of `matrix` each as an anlam model. `counts` has their frequencies, or is empty.
#[pyfunction]
pub fn save_vectors(
    words: Vec<String>,
    matrix: PyReadonlyArray2<f32>,
    counts: Vec<u64>,
    path: PathBuf,
    watcher: Watcher,
) -> PyResult<()> {
    let (rows, dim, values) = (matrix.shape()[0], matrix.shape()[1], matrix.as_slice()?);
    watcher.run(|_| {
        let is_distinct = Vocabulary::new(&words, Vec::new()).len() == words.len();
        if !is_distinct || rows != words.len() || dim == 0 || !(counts.is_empty() || counts.len() == rows) {
            return Err(anlam::Error::Usage(
                "each word must occur once, and have one row and one count".into(),
            )
            .into());
        }
        let (vocabulary, table) = (Vocabulary::new(&words, counts), Table::new(values.to_vec(), dim));
        let model = anlam::vectors::Vectors::new(vocabulary, table, None, Card::default());
        model.check_finite().map_err(failure)?;
        model.save(&Destination::file(&path, [] as [PathBuf; 0]).map_err(failure)?).map_err(failure)
    })
}
