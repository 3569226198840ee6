//! Where `embed` writes: a `.npy` matrix, with a list of its words if they are words, JSON Lines, or a table.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anlam_io::input::Inputs;
use anlam_io::table::{Cell, CellKind, NewColumn, TableKind};
use anlam_io::{AtomicFile, Destination, NpyWriter, Run};
use serde::Serialize;

use super::{EmbedOptions, Level};
use crate::text::{Added, Offsets, RowOptions};
use crate::{Error, Result};

pub(super) enum VectorOutput {
    Lines(Option<Destination>),
    /// The matrix, and the list of its words.
    Matrix(Destination, Option<Destination>),
}

/// Whether each text's vector goes beside its row's own columns: as JSON Lines, or in the table that OUT names.
pub(super) fn adds_columns(options: &EmbedOptions) -> Result<bool> {
    Ok(options.level == Level::Text
        && (options.rows.output_file().is_none() || options.rows.table_kind()?.is_some()))
}

/// Writes each row with the vector that `embed` gives its text: in one column for JSON, else in one for each number.
pub(super) fn write_columns(
    rows: &RowOptions,
    inputs: Inputs,
    dim: usize,
    run: &Run,
    out: &mut (dyn Write + Send),
    embed: impl Fn(&[&str]) -> Result<Vec<f32>> + Sync,
) -> Result<()> {
    let json = rows.table_kind()?.is_none_or(|kind| kind == TableKind::JsonLines);
    let numbered = || (1..=dim).map(|place| NewColumn::numbers(format!("dim_{place}"))).collect();
    let columns: Vec<_> = if json { vec![NewColumn::text("vector")] } else { numbered() };
    let list = |vector: &[f32]| Cell {
        text: serde_json::to_string(vector).expect("numbers serialise"),
        kind: CellKind::Json,
    };
    rows.add_columns(inputs, Added { columns: &columns, prefix: "", json }, run, out, |texts| {
        let vectors = embed(texts)?;
        let numbers = || vectors.iter().map(|number| Cell::new(CellKind::Number, number)).collect();
        Ok(if json { vectors.chunks_exact(dim).map(list).collect() } else { numbers() })
    })
}

/// The vectors of some consecutive texts.
pub(super) struct Embedded<'a> {
    pub first_row: u64,
    pub texts: &'a [&'a str],
    /// Each text's words, if it is they that have vectors.
    pub words: Option<&'a [Vec<Range<usize>>]>,
    pub vectors: Vec<f32>,
    pub dim: usize,
}

/// The same, ready to be written.
pub(super) struct Rendered {
    lines: Vec<u8>,
    matrix: Vec<f32>,
}

#[derive(Serialize)]
struct Line<'a> {
    row: u64,
    #[serde(flatten)]
    word: Word<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vector: Option<&'a [f32]>,
}

/// Offsets count characters, as those of `tokenize` do.
#[derive(Serialize)]
struct Word<'a> {
    word: &'a str,
    start: usize,
    end: usize,
}

impl VectorOutput {
    pub fn check(options: &EmbedOptions, inputs: &Inputs) -> Result<Self> {
        let Some(path) = options.rows.output_file() else {
            return Ok(Self::Lines(None));
        };
        let destination =
            |path: &Path| Destination::file(path, inputs.paths().iter().chain([&options.model]));
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("jsonl" | "ndjson") => Ok(Self::Lines(Some(destination(path)?))),
            Some("npy") => {
                let words =
                    (options.level == Level::Word).then(|| destination(&path.with_extension("words.jsonl")));
                Ok(Self::Matrix(destination(path)?, words.transpose()?))
            }
            _ => Err(Error::Usage(format!(
                "{} must end in .npy or .jsonl; vectors of whole texts can also go into a table",
                path.display()
            ))),
        }
    }

    pub fn render(&self, Embedded { first_row, texts, words, vectors, dim }: Embedded) -> Rendered {
        let (is_lines, mut lines, mut each) =
            (matches!(self, Self::Lines(_)), Vec::new(), vectors.chunks_exact(dim));
        let mut push = |row, word| {
            serde_json::to_writer(&mut lines, &Line { row, word, vector: each.next().filter(|_| is_lines) })
                .expect("memory takes any line");
            lines.push(b'\n');
        };
        for ((index, text), row) in texts.iter().enumerate().zip(first_row..) {
            let mut offsets = Offsets::new(text);
            for bytes in words.map_or(&[][..], |words| &words[index]) {
                let Range { start, end } = offsets.of_bytes(bytes.clone());
                push(row, Word { word: &text[bytes.clone()], start, end });
            }
        }
        Rendered { lines, matrix: if is_lines { Vec::new() } else { vectors } }
    }

    /// Opens the output, lets `produce` write to it, and closes it.
    pub fn write(
        &self,
        dim: usize,
        run: &Run,
        out: &mut (dyn Write + Send),
        produce: impl FnOnce(&mut (dyn FnMut(Rendered) -> Result<()> + Send)) -> Result<()>,
    ) -> Result<()> {
        let failed = |place: Option<&Destination>, cause| {
            anlam_io::Error::writing(place.map_or(Path::new("standard output"), Destination::path))(cause)
        };
        let (matrix, lines) = match self {
            Self::Lines(None) => {
                return produce(&mut |block| {
                    Ok(out
                        .write_all(&block.lines)
                        .and_then(|()| out.flush())
                        .map_err(|cause| failed(None, cause))?)
                });
            }
            Self::Lines(lines) => (None, lines.as_ref()),
            Self::Matrix(matrix, words) => (Some(matrix), words.as_ref()),
        };
        run.guarded(|| {
            let mut line_file = lines.map(Destination::create).transpose()?;
            let matrix_file =
                matrix.map(Destination::create).transpose()?.map(|file| NpyWriter::new(file, dim));
            let mut matrix_file = matrix_file.transpose().map_err(|cause| failed(matrix, cause))?;
            produce(&mut |block| {
                line_file
                    .iter_mut()
                    .try_for_each(|file| file.write_all(&block.lines))
                    .map_err(|cause| failed(lines, cause))?;
                Ok(matrix_file
                    .iter_mut()
                    .try_for_each(|file| file.write_rows(&block.matrix))
                    .map_err(|cause| failed(matrix, cause))?)
            })?;
            let matrix_file =
                matrix_file.map(NpyWriter::finish).transpose().map_err(|cause| failed(matrix, cause))?;
            Ok(AtomicFile::commit_together(matrix_file.into_iter().chain(line_file))?)
        })
    }
}
