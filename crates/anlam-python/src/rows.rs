//! The models of the row-by-row commands, opened once and asked about texts in memory.

use std::ffi::OsString;

use anlam::encoders::{EmbedOptions, TextEmbedder};
use anlam::io::input::{Inputs, Layout, TextBlock};
use anlam::tag::{Sentence, Token, Words};
use anlam::tagging::{LemmatizeOptions, Lemmatizer, TagOptions, Taggers};
use anlam::text::{NormalizeOptions, Normalizer, RowOptions, write_tokens_json};
use clap::Parser;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use crate::commands::{Job, parse};
use crate::errors::failure;
use crate::texts::{Strings, Texts};
use crate::work::Watcher;

/// Enough sentences to sort into batches of like length.
const BLOCK_BYTES: usize = 256 << 10;
/// For `embed`, which may run an encoder: little enough that Ctrl-C is soon heard.
const SLOW_BLOCK_BYTES: usize = 32 << 10;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The texts of the files that `arguments` name. With `whole_files`, each text file of a folder is one.
#[pyfunction]
pub fn read_texts<'py>(
    py: Python<'py>,
    arguments: Vec<OsString>,
    whole_files: bool,
    watcher: Watcher,
) -> PyResult<Bound<'py, PyList>> {
    let texts = watcher.run(|run| {
        let (Job { options: mut rows, encoding }, mut texts) =
            (Job::<RowOptions>::try_parse_from(arguments)?, Strings::default());
        rows.input.encoding = encoding;
        let inputs = Inputs::resolve(&rows.files).map_err(failure)?.with_sentences();
        let inputs = if whole_files { inputs.with_whole_files() } else { inputs };
        let read = |block: &TextBlock| match block.layout() {
            Layout::Sentences => Err(anlam::io::Error::content(
                block.path(),
                "this is CoNLL-U, not text; `tag` takes it with an output file",
            )),
            _ => Ok(block.records().collect()),
        };
        inputs
            .map_blocks(&rows.input, run, "reading", read, |block| block.map(|block| texts.append(block)))
            .map_err(failure)?;
        Ok(texts)
    })?;
    PyList::new(py, texts.iter())
}

/// For each text, the object that `tokenize --json` writes.
#[pyfunction]
pub fn tokenize<'py>(py: Python<'py>, texts: Texts, watcher: Watcher) -> PyResult<Bound<'py, PyList>> {
    json_rows(py, texts, "tokenizing", watcher, |texts, first| {
        let describe = |(text, number): (&&str, u64)| {
            let mut line = Vec::with_capacity(16 * text.len());
            write_tokens_json(number, text, &mut line).expect("memory takes any line");
            line
        };
        Ok(texts.iter().zip(first..).map(describe).collect())
    })
}

fn json_rows<'py, R: AsRef<[u8]> + Send>(
    py: Python<'py>,
    texts: Texts,
    stage: &'static str,
    watcher: Watcher,
    describe: impl Fn(&[&str], u64) -> anlam::Result<Vec<R>> + Sync,
) -> PyResult<Bound<'py, PyList>> {
    let (rows, mut lines) = (texts.rows()?, Vec::new());
    // Each block's objects are made while the other threads work on.
    let keep = |block: Vec<R>| {
        Python::attach(|py| lines.extend(block.iter().map(|line| PyBytes::new(py, line.as_ref()).unbind())));
    };
    watcher.run(|run| rows.map_blocks((stage, BLOCK_BYTES), run, &describe, keep))?;
    PyList::new(py, lines)
}

type Rewrite = dyn Fn(&[&str]) -> anlam::Result<Strings> + Send + Sync;

/// Makes one text of another.
#[pyclass(frozen, module = "anlam._native")]
pub struct Rewriter {
    stage: &'static str,
    rewrite: Box<Rewrite>,
}

#[pymethods]
impl Rewriter {
    #[staticmethod]
    fn normalize(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<Self> {
        let normalizer =
            watcher.run(|_| Ok(Normalizer::new(parse::<NormalizeOptions>(arguments)?.steps)?))?;
        let rewrite = move |texts: &[&str]| Ok(texts.iter().map(|text| normalizer.apply(text)).collect());
        Ok(Self { stage: "normalizing", rewrite: Box::new(rewrite) })
    }

    #[staticmethod]
    fn lemmatize(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<Self> {
        let lemmatizer = watcher.run(|run| {
            let Job { options: LemmatizeOptions { model, stop_words, backend, .. }, encoding } =
                Job::try_parse_from(arguments)?;
            Ok(Lemmatizer::new(&model, stop_words.read(encoding.as_deref())?, backend, run)?)
        })?;
        let rewrite = move |texts: &[&str]| Ok(lemmatizer.apply(texts)?.into_iter().collect());
        Ok(Self { stage: "lemmatizing", rewrite: Box::new(rewrite) })
    }

    fn apply(&self, py: Python, texts: Texts, watcher: Watcher) -> PyResult<Py<PyAny>> {
        let (rows, mut all) = (texts.rows()?, texts.output());
        let rewrite = |texts: &[&str], _| (self.rewrite)(texts);
        watcher
            .run(|run| rows.map_blocks((self.stage, BLOCK_BYTES), run, rewrite, |block| all.append(block)))?;
        all.finish(py)
    }
}

/// A token's lemma, part of speech, features and entity label.
type Annotation = (Option<String>, Option<String>, Option<String>, Option<String>);

#[pyclass(frozen, module = "anlam._native")]
pub struct Tagger(Taggers);

#[pymethods]
impl Tagger {
    #[new]
    fn new(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<Self> {
        watcher.run(|run| Ok(Self(Taggers::open(&parse::<TagOptions>(arguments)?, run)?)))
    }

    /// For each text, the object that `tag --json` writes.
    fn json<'py>(&self, py: Python<'py>, texts: Texts, watcher: Watcher) -> PyResult<Bound<'py, PyList>> {
        json_rows(py, texts, "tagging", watcher, |texts, first| self.0.json_rows(texts, first))
    }

    /// The columns that `tag` adds to a table, with their names.
    fn columns(
        &self,
        py: Python,
        texts: Texts,
        watcher: Watcher,
    ) -> PyResult<Vec<(&'static str, Py<PyAny>)>> {
        let (rows, names) = (texts.rows()?, self.0.columns());
        let mut columns: Vec<_> = names.iter().map(|_| texts.output()).collect();
        let split = |texts: &[&str], _| {
            let cells = self.0.cells(texts)?;
            let column =
                |place| cells.iter().skip(place).step_by(names.len()).map(|cell| &cell.text).collect();
            Ok((0..names.len()).map(column).collect::<Vec<Strings>>())
        };
        watcher.run(|run| {
            rows.map_blocks(("tagging", BLOCK_BYTES), run, split, |blocks| {
                columns.iter_mut().zip(blocks).for_each(|(column, block)| column.append(block));
            })
        })?;
        names.iter().zip(columns).map(|(&name, column)| Ok((name, column.finish(py)?))).collect()
    }

    /// Annotates sentences of another tokenizer's tokens, each given with whether it touches the next.
    fn annotate(&self, sentences: Vec<Vec<(String, bool)>>, watcher: Watcher) -> PyResult<Vec<Annotation>> {
        watcher.run(|_| {
            let token = |(form, touches_next): (String, bool)| Token { touches_next, ..Token::new(&form) };
            let sentence = |tokens: Vec<_>| Sentence {
                tokens: tokens.into_iter().map(token).collect(),
                ..Sentence::default()
            };
            let mut sentences: Vec<_> = sentences.into_iter().map(sentence).collect();
            self.0.annotate(&mut sentences, Words::Whole)?;
            let annotation = |token: Token| {
                let word = token.words.into_iter().next().unwrap_or_default();
                (word.lemma, word.upos, word.feats, token.entity)
            };
            Ok(sentences.into_iter().flat_map(|sentence| sentence.tokens).map(annotation).collect())
        })
    }
}

#[pyclass(frozen, module = "anlam._native")]
pub struct Embedder(TextEmbedder);

#[pymethods]
impl Embedder {
    #[new]
    fn new(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<Self> {
        watcher.run(|run| Ok(Self(TextEmbedder::open(&parse::<EmbedOptions>(arguments)?, run)?)))
    }

    fn dim(&self) -> usize {
        self.0.dim()
    }

    /// The vectors, end to end.
    fn embed<'py>(&self, py: Python<'py>, texts: Texts, watcher: Watcher) -> PyResult<Array<'py, f32>> {
        let rows = texts.rows()?;
        let (mut vectors, embed) =
            (Vec::with_capacity(rows.len() * self.dim()), |texts: &[&str], _| self.0.apply(texts));
        watcher.run(|run| {
            rows.map_blocks(("embedding", SLOW_BLOCK_BYTES), run, embed, |block| vectors.extend(block))
        })?;
        Ok(vectors.into_pyarray(py))
    }
}
