//! Columns of texts, in and out: a list of `str`, or the buffers of Arrow's large strings.

use anlam::io::input::map_in_order;
use anlam::io::{Run, Unit};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyString, PyTuple};

use crate::errors::failure;

/// Texts that Python holds, which are read where they lie.
pub enum Texts<'py> {
    List(Vec<PyBackedStr>),
    /// The offsets and the bytes of each chunk.
    Arrow(Vec<(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, u8>)>),
}

impl<'py> FromPyObject<'_, 'py> for Texts<'py> {
    type Error = PyErr;

    fn extract(texts: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if texts.is_instance_of::<PyTuple>() {
            texts.extract().map(Self::Arrow)
        } else {
            texts.extract().map(Self::List)
        }
    }
}

impl Texts<'_> {
    pub fn rows(&self) -> PyResult<Rows<'_>> {
        let chunks = match self {
            Self::List(texts) => return Ok(Rows(texts.iter().map(|text| text.as_bytes()).collect())),
            Self::Arrow(chunks) => chunks,
        };
        let mut rows = Vec::new();
        for (offsets, bytes) in chunks {
            let bytes = bytes.as_slice()?;
            for ends in offsets.as_slice()?.windows(2) {
                let row = bytes.get(ends[0] as usize..ends[1] as usize);
                rows.push(
                    row.ok_or_else(|| PyValueError::new_err("the Arrow column's offsets are damaged"))?,
                );
            }
        }
        Ok(Rows(rows))
    }

    /// An empty column, in the form that these texts came in.
    pub fn output(&self) -> Output {
        let Self::Arrow(chunks) = self else { return Output::List(Vec::new()) };
        // Most results are about as long as their texts, and growing would copy them.
        let length = |offsets: &[i64]| Some(offsets.last()?.saturating_sub(offsets[0]).max(0) as usize);
        let bytes: usize = chunks.iter().filter_map(|chunk| length(chunk.0.as_slice().ok()?)).sum();
        Output::Arrow(Strings { text: String::with_capacity(bytes + bytes / 8), ..Strings::default() })
    }
}

/// Strings on their way to Python.
pub enum Output {
    List(Vec<Py<PyString>>),
    Arrow(Strings),
}

impl Output {
    /// Any thread may call it, so that Python's objects are made while the other threads work on.
    pub fn append(&mut self, block: Strings) {
        match self {
            Self::List(all) => {
                Python::attach(|py| all.extend(block.iter().map(|text| PyString::new(py, text).unbind())))
            }
            Self::Arrow(all) => all.append(block),
        }
    }

    pub fn finish(self, py: Python) -> PyResult<Py<PyAny>> {
        match self {
            Self::List(all) => all.into_py_any(py),
            Self::Arrow(all) => {
                (all.offsets.into_pyarray(py), all.text.into_bytes().into_pyarray(py)).into_py_any(py)
            }
        }
    }
}

/// The bytes of each text, which any thread may read.
pub struct Rows<'a>(Vec<&'a [u8]>);

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Maps blocks of about `block_bytes` in parallel, each with its first row's number, and consumes them in order.
    pub fn map_blocks<T: Send>(
        &self,
        (stage, block_bytes): (&'static str, usize),
        run: &Run,
        map: impl Fn(&[&str], u64) -> anlam::Result<T> + Sync,
        mut consume: impl FnMut(T) + Send,
    ) -> anyhow::Result<()> {
        let (mut rest, progress) =
            (&self.0[..], run.progress(stage, Some(self.len() as u64), Unit::Items("texts")));
        let blocks = std::iter::from_fn(|| {
            let (first, mut bytes) = ((self.len() - rest.len()) as u64 + 1, 0);
            let fitting = rest.iter().take_while(|row| {
                let has_room = bytes < block_bytes;
                bytes += row.len() + 1;
                has_room
            });
            let block = rest.split_off(..fitting.count()).filter(|block| !block.is_empty())?;
            Some(run.check().map(|()| (block, first)).map_err(failure))
        });
        let map = |(block, first): (&[&[u8]], u64)| {
            let texts: Result<Vec<_>, _> = block.iter().map(|row| simdutf8::basic::from_utf8(row)).collect();
            let texts = texts.map_err(|_| anlam::Error::Usage("the Arrow column is not UTF-8".into()))?;
            Ok((map(&texts, first)?, texts.len()))
        };
        map_in_order(blocks, map, |(mapped, count)| {
            consume(mapped);
            progress.advance(count as u64);
            Ok(())
        })
    }
}

/// Strings end to end, as Arrow lays them out.
pub struct Strings {
    offsets: Vec<i64>,
    text: String,
}

impl Default for Strings {
    fn default() -> Self {
        Self { offsets: vec![0], text: String::new() }
    }
}

impl Strings {
    fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.offsets.push(self.text.len() as i64);
    }

    pub fn append(&mut self, other: Self) {
        let start = self.text.len() as i64;
        self.offsets.extend(other.offsets[1..].iter().map(|end| start + end));
        self.text.push_str(&other.text);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.offsets.windows(2).map(|ends| &self.text[ends[0] as usize..ends[1] as usize])
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}
