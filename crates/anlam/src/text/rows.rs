//! The plumbing of a job that turns each row of its input into some output.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_io::input::{Cells, Header, InputOptions, Inputs, TextBlock};
use anlam_io::{Compression, Destination, Run, TableKind};
use serde_json::json;

use crate::{Error, Result};

/// Where the rows come from and where the result goes.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct RowOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// How to find the texts in the files.
    #[command(flatten)]
    pub input: InputOptions,
}

/// A block's output, and the header of the table that it is a part of.
pub(crate) struct Rendered {
    bytes: Vec<u8>,
    header: Option<(PathBuf, Vec<u8>)>,
}

impl From<Vec<u8>> for Rendered {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, header: None }
    }
}

impl RowOptions {
    pub(crate) fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// Fails if the output is one of the job's other inputs, such as its model.
    pub(crate) fn refuse_overwriting<'a>(&self, others: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        Ok(self.output_file().map(|path| Destination::file(path, others)).transpose().map(drop)?)
    }

    /// Calls `render` in parallel with each block of `inputs`. What it returns goes in order to the output file,
    /// or to `out` if there is none.
    pub(crate) fn render_blocks(
        &self,
        inputs: &Inputs,
        run: &Run,
        stage: &'static str,
        out: &mut (impl Write + Send),
        render: impl Fn(&TextBlock) -> Result<Rendered> + Sync,
    ) -> Result<()> {
        let write_to = |out: &mut (dyn Write + Send), name: &Path| {
            let mut first_header = None;
            inputs.map_blocks(&self.input, run, stage, &render, |rendered| -> Result<()> {
                let (Rendered { bytes, header }, failed) = (rendered?, anlam_io::Error::writing(name));
                let (path, header) = header.unwrap_or_default();
                match &first_header {
                    None => out.write_all(first_header.insert(header)).map_err(failed)?,
                    Some(first) if *first == header => {}
                    Some(_) => {
                        return Err(Error::Usage(format!(
                            "{} cannot join the output, since the inputs' columns differ; give one at a time",
                            path.display()
                        )));
                    }
                }
                Ok(out.write_all(&bytes).and_then(|()| out.flush()).map_err(failed)?)
            })
        };
        let Some(path) = self.output_file() else { return write_to(out, Path::new("standard output")) };
        if Compression::named_by(path).is_some() {
            return Err(Error::Usage(format!(
                "{} would not be compressed; pipe the output into the compressor",
                path.display()
            )));
        }
        let destination = Destination::file(path, inputs.paths())?;
        run.guarded(|| {
            let mut file = destination.create()?;
            write_to(&mut file, path)?;
            Ok(file.commit()?)
        })
    }

    /// Writes the text that `convert` makes of each row: as a line or, for a table, as its new column `name`.
    /// With `json`, a plain line becomes `{"row", NAME}`.
    pub(crate) fn add_column(
        &self,
        inputs: Inputs,
        (name, json): (&str, bool),
        run: &Run,
        out: &mut (impl Write + Send),
        convert: impl Fn(&[&str]) -> Result<Vec<String>> + Sync,
    ) -> Result<()> {
        let named = self.output_file().map(TableKind::named_by).transpose()?;
        let lines = Arc::new(Header {
            names: vec!["text".to_owned()],
            is_written: true,
            kind: TableKind::Delimited(b','),
        });
        self.render_blocks(&inputs.with_cells(), run, "reading", out, |block| {
            let (texts, mut bytes) = (block.records().collect::<Vec<_>>(), Vec::new());
            let values = convert(&texts)?;
            let kind = if json {
                Some(TableKind::JsonLines)
            } else {
                named.unwrap_or(block.table().map(|(header, _)| header.kind))
            };
            let own_rows: Vec<_>;
            let (kind, (header, rows)) = match (kind, block.table()) {
                (Some(kind), Some(table)) => (kind, table),
                (Some(kind @ TableKind::Delimited(_)), None) => {
                    own_rows = texts.iter().map(|&text| Cells::Listed(vec![text.to_owned()])).collect();
                    (kind, (&*lines, &own_rows[..]))
                }
                (kind, _) => {
                    for (value, row) in values.into_iter().zip(block.first_record() + 1..) {
                        // A table's cell can hold line breaks, but lines out must equal rows in.
                        let line = if kind.is_some() {
                            json!({"row": row, name: value}).to_string()
                        } else if value.contains('\n') {
                            value.replace('\n', " ")
                        } else {
                            value
                        };
                        bytes.extend(line.as_bytes());
                        bytes.push(b'\n');
                    }
                    return Ok(bytes.into());
                }
            };
            let (kind, name, mut names) = (kind.like(header), header.unused(name), Vec::new());
            kind.write_header(header, &name, &mut names);
            for (row, value) in rows.iter().zip(&values) {
                let late = |key| {
                    anlam_io::Error::content(
                        block.path(),
                        format!(
                            "the key \"{key}\" turns up too late to become a column; write JSON Lines instead"
                        ),
                    )
                };
                kind.write_row(header, row, (&name, value), &mut bytes).map_err(late)?;
            }
            Ok(Rendered { bytes, header: Some((block.path().to_owned(), names)) })
        })
    }
}
