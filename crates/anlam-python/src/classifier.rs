//! A classifier, opened once and asked about texts in memory.

use std::ffi::OsString;

use anlam::classify::{ClassifyOptions, explanation, open_classifier};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::commands::parse;
use crate::rows::Array;
use crate::texts::Texts;
use crate::work::Watcher;

#[pyclass(frozen, module = "anlam._native")]
pub struct Classifier(anlam::Classifier);

#[pymethods]
impl Classifier {
    #[new]
    fn new(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<Self> {
        watcher.run(|run| {
            let ClassifyOptions { model, backend, .. } = parse(arguments)?;
            let model = model.ok_or_else(|| anlam::Error::Usage("--model is needed".into()))?;
            Ok(Self(open_classifier(&model, backend, run)?))
        })
    }

    fn labels(&self) -> &[String] {
        self.0.labels()
    }

    /// Each text's class, and the probabilities of all classes, text after text.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        texts: Texts,
        watcher: Watcher,
    ) -> PyResult<(Array<'py, i32>, Array<'py, f32>)> {
        let (rows, mut classes, mut probabilities) = (texts.rows()?, Vec::new(), Vec::new());
        let predict = |texts: &[&str], _| Ok(self.0.predict(texts)?);
        watcher.run(|run| {
            rows.map_blocks(("classifying", self.0.block_bytes(false)), run, predict, |predictions| {
                for prediction in predictions {
                    classes.push(prediction.class as i32);
                    probabilities.extend(prediction.probabilities);
                }
            })
        })?;
        Ok((classes.into_pyarray(py), probabilities.into_pyarray(py)))
    }

    /// What speaks for each text's class.
    fn explain(&self, texts: Texts, classes: Vec<usize>, watcher: Watcher) -> PyResult<Vec<String>> {
        let (rows, mut all) = (texts.rows()?, Vec::new());
        let reasons = |(text, &class): (&&str, _)| Ok(explanation(&self.0.explain(text, class)?));
        let explain = |texts: &[&str], first: u64| {
            texts.iter().zip(&classes[first as usize - 1..]).map(reasons).collect()
        };
        watcher.run(|run| {
            rows.map_blocks(("explaining", self.0.block_bytes(true)), run, explain, |block: Vec<_>| {
                all.extend(block)
            })
        })?;
        Ok(all)
    }
}
