//! The plumbing of a job that turns each row of its input into some output.

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs, Layout, TextBlock};
use anlam_io::table::{Cell, Cells, Header, MOST_SHEET_ROWS, NewColumn, Piece, TableKind, TableWriter};
use anlam_io::{Compression, Destination, Run, refuse_printing_into};
use serde_json::json;

use crate::model_parts::refuse_model_part;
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

/// The columns that a job adds.
pub(crate) struct Added<'a> {
    pub columns: &'a [NewColumn],
    /// Goes before their names if the table has a column with one of them.
    pub prefix: &'a str,
    /// Whether the output is JSON Lines, unless its name says otherwise.
    pub json: bool,
}

impl Added<'_> {
    /// The rows of `block` with their `values`. Plain lines become a table of one column.
    fn table(&self, kind: TableKind, block: Option<&TextBlock>, values: &[Cell]) -> Result<Piece> {
        let lines =
            Header { names: vec!["text".to_owned()], is_written: true, kind: TableKind::CSV, text_column: 0 };
        let own_rows: Vec<_>;
        let (header, rows) = match block.and_then(TextBlock::table) {
            Some(table) => table,
            None => {
                let row = |text: &str| Cells::Listed(vec![text.to_owned().into()]);
                own_rows = block.into_iter().flat_map(TextBlock::records).map(row).collect();
                (&lines, &own_rows[..])
            }
        };
        let is_taken = |column: &NewColumn| {
            header.names.iter().any(|name| name.trim().eq_ignore_ascii_case(&column.name))
        };
        let prefix = if self.columns.iter().any(is_taken) { self.prefix } else { "" };
        let named = |column: &NewColumn| NewColumn { name: [prefix, &column.name].concat(), ..*column };
        let (columns, path) = (
            self.columns.iter().map(named).collect::<Vec<_>>(),
            block.map_or(Path::new(""), TextBlock::path),
        );
        Ok(Piece::table(kind, path, (header, rows), &columns, values)?)
    }

    /// A line for each row, with tabs between its values.
    fn lines(&self, values: &[Cell]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for row in values.chunks_exact(self.columns.len()) {
            for cell in row {
                // A table's cell can hold line breaks, but lines out must equal rows in.
                bytes.extend(
                    cell.text.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }),
                );
                bytes.push(b'\t');
            }
            bytes.pop();
            bytes.push(b'\n');
        }
        bytes
    }

    /// An object for each row, with its number.
    fn objects(&self, values: Vec<Cell>, first_row: u64) -> Result<Piece> {
        let header =
            Header { names: Vec::new(), is_written: true, kind: TableKind::JsonLines, text_column: 0 };
        let numbers = (first_row..).take(values.len() / self.columns.len());
        let rows: Vec<_> = numbers.map(|row| Cells::Object(json!({"row": row}).to_string())).collect();
        Ok(Piece::table(TableKind::JsonLines, Path::new(""), (&header, &rows), self.columns, &values)?)
    }
}

impl RowOptions {
    pub(crate) fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// The files to read. Fails if the output is one of them, or of the job's `others`, such as its model.
    pub(crate) fn inputs<'a>(&self, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<Inputs> {
        let inputs = Inputs::resolve(&self.files)?.with_answered_lines();
        let all: Vec<_> = inputs.paths().iter().cloned().chain(others.into_iter().cloned()).collect();
        match self.output_file() {
            Some(path) => refuse_model_part(path).and_then(|()| Destination::file(path, all).map(drop))?,
            None => refuse_printing_into(&all)?,
        }
        Ok(inputs)
    }

    /// The kind of table that the output's name asks for, if any.
    pub(crate) fn table_kind(&self) -> Result<Option<TableKind>> {
        Ok(self.output_file().map(TableKind::named_by).transpose()?.flatten())
    }

    /// Checks that rows from `inputs` can be written to `path`.
    pub(crate) fn destination(path: &Path, inputs: &Inputs) -> Result<Destination> {
        if Compression::named_by(path).is_some() {
            return Err(Error::Usage(format!(
                "{} would not be compressed; pipe the output into the compressor",
                path.display()
            )));
        }
        Ok(Destination::file(path, inputs.paths())?)
    }

    /// Lets `write` fill the output file, or `out` if there is none.
    fn write(
        &self,
        inputs: &Inputs,
        run: &Run,
        out: &mut (dyn Write + Send),
        write: impl FnOnce(&mut TableWriter) -> Result<()>,
    ) -> Result<()> {
        let fill = |out: &mut (dyn Write + Send), name: &Path, scratch: &Path| -> Result<()> {
            let mut writer = TableWriter::new(out, name, scratch);
            write(&mut writer)?;
            Ok(writer.finish()?)
        };
        let Some(path) = self.output_file() else {
            return fill(out, Path::new("standard output"), Path::new(""));
        };
        let destination = Self::destination(path, inputs)?;
        run.guarded(|| {
            let mut file = destination.create()?;
            fill(&mut file, path, &destination.scratch_folder())?;
            Ok(file.commit()?)
        })
    }

    /// Calls `render` in parallel with each block of `inputs`. What it returns goes in order to the output file,
    /// or to `out` if there is none.
    pub(crate) fn render_blocks(
        &self,
        inputs: &Inputs,
        run: &Run,
        stage: &'static str,
        out: &mut (dyn Write + Send),
        render: impl Fn(&TextBlock) -> Result<Vec<u8>> + Sync,
    ) -> Result<()> {
        if let (Some(path), Some(TableKind::Workbook | TableKind::Parquet)) =
            (self.output_file(), self.table_kind()?)
        {
            return Err(Error::Usage(format!(
                "{} cannot hold that format; leave out --format and --json",
                path.display()
            )));
        }
        self.write(inputs, run, out, |writer| {
            inputs.map_blocks(&self.input, run, stage, render, |bytes| Ok(writer.push(bytes?.into())?))
        })
    }

    /// Writes the cells that `convert` makes of each text, row after row: as new columns of its table, or as lines.
    pub(crate) fn add_columns(
        &self,
        inputs: Inputs,
        added: Added,
        run: &Run,
        out: &mut (dyn Write + Send),
        convert: impl Fn(&[&str]) -> Result<Vec<Cell>> + Sync,
    ) -> Result<()> {
        let named = self.table_kind()?;
        if let Some(path) = self.output_file().filter(|_| named == Some(TableKind::Workbook))
            && inputs.exceed(MOST_SHEET_ROWS - u64::from(!self.input.no_header), &self.input)?
        {
            let problem = "the input has more than the 1,048,576 rows that a sheet holds; write .csv or .parquet instead";
            return Err(anlam_io::Error::content(path, problem).into());
        }
        let render = |block: &TextBlock| {
            if block.layout() == Layout::Sentences {
                let problem = "this is CoNLL-U, not text; `anlam tag` writes it again as CoNLL-U or JSON Lines, with lemmas";
                return Err(anlam_io::Error::content(block.path(), problem).into());
            }
            let values = convert(&block.records().collect::<Vec<_>>())?;
            let own = block
                .table()
                .map(|(header, _)| if header.kind.is_text() { header.kind } else { TableKind::CSV });
            let kind = named
                .or(added.json.then_some(TableKind::JsonLines))
                .or(own.filter(|_| self.output_file().is_none()));
            match (kind, own) {
                (Some(TableKind::JsonLines), None) => added.objects(values, block.first_record() + 1),
                (Some(kind), _) => added.table(kind, Some(block), &values),
                (None, _) => Ok(added.lines(&values).into()),
            }
        };
        let inputs = inputs.with_cells();
        self.write(&inputs, run, out, |writer| {
            inputs.map_blocks(&self.input, run, "reading", render, |piece| {
                Ok::<_, Error>(writer.push(piece?)?)
            })?;
            // An empty file is no workbook, and no Parquet file.
            match named.filter(|kind| !kind.is_text() && writer.is_empty()) {
                Some(kind) => Ok(writer.push(added.table(kind, None, &[])?)?),
                None => Ok(()),
            }
        })
    }

    /// As [`Self::add_columns`], for one column of text.
    pub(crate) fn add_column(
        &self,
        inputs: Inputs,
        (name, json): (&str, bool),
        run: &Run,
        out: &mut (dyn Write + Send),
        convert: impl Fn(&[&str]) -> Result<Vec<String>> + Sync,
    ) -> Result<()> {
        let added = Added { columns: &[NewColumn::text(name)], prefix: "", json };
        self.add_columns(inputs, added, run, out, |texts| {
            Ok(convert(texts)?.into_iter().map(Cell::from).collect())
        })
    }
}
