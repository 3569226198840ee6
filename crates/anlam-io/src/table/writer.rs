//! Puts blocks of rows, which were prepared in parallel, into one output.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::parquet::ParquetWriter;
use super::workbook::WorkbookWriter;
use super::{Cell, CellKind, Cells, Header, TableKind, lines, system_error};
use crate::{Error, Result};

/// A column that a job adds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewColumn {
    /// Its name. A number follows it if the table has such a column already.
    pub name: String,
    /// Whether it holds numbers rather than text.
    pub is_number: bool,
}

impl NewColumn {
    /// A column of text.
    pub fn text(name: impl ToString) -> Self {
        Self { name: name.to_string(), is_number: false }
    }

    /// A column of numbers.
    pub fn numbers(name: impl ToString) -> Self {
        Self { name: name.to_string(), is_number: true }
    }
}

/// What all pieces of one output must agree in.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Layout {
    kind: TableKind,
    /// The input's names, and then the new ones.
    pub names: Vec<String>,
    pub is_written: bool,
    pub added: Vec<NewColumn>,
    /// Whether the input's columns are copied from its Parquet file, and so left out of the rows.
    pub copies: bool,
}

/// Some consecutive output.
#[derive(Debug, Default)]
pub struct Piece {
    path: PathBuf,
    layout: Option<Layout>,
    bytes: Vec<u8>,
    rows: Vec<Vec<Cell>>,
}

impl From<Vec<u8>> for Piece {
    /// Output that is no table.
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

/// `names`, where an empty one becomes its column's number and a repeated one gets a number after it.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let unused = |(name, column): (&String, usize)| {
        let name = if name.is_empty() { column.to_string() } else { name.clone() };
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    names.zip(1..).map(unused).collect()
}

impl Piece {
    /// The `rows` of the file at `path` for a table of this `kind`. `values` has each row's cells for the `added`
    /// columns in turn.
    pub fn table(
        kind: TableKind,
        path: &Path,
        (header, rows): (&Header, &[Cells]),
        added: &[NewColumn],
        values: &[Cell],
    ) -> Result<Self> {
        // The input's semicolons are what its user's spreadsheet expects.
        let kind = if kind == TableKind::CSV && header.kind == TableKind::Delimited(b';') {
            header.kind
        } else {
            kind
        };
        let (keys, width) = (
            distinct(header.names.iter().chain(added.iter().map(|column| &column.name))),
            header.names.len(),
        );
        let copies = kind == TableKind::Parquet && header.kind == kind;
        let mut piece = Self { path: path.to_owned(), ..Self::default() };
        for (row, new) in rows.iter().zip(values.chunks_exact(added.len())) {
            if let (TableKind::JsonLines, Cells::Object(own)) = (kind, row) {
                lines::write_object(own, keys[width..].iter().map(String::as_str).zip(new), &mut piece.bytes);
                continue;
            }
            let (own, late) = row.listed(header);
            if let Some(key) = late {
                let problem = format!(
                    "the key \"{key}\" turns up too late to become a column; write JSON Lines instead"
                );
                return Err(Error::content(path, problem));
            }
            let cells = own.iter().chain(new);
            match kind {
                TableKind::Delimited(separator) => {
                    lines::write_delimited(cells.map(|cell| cell.text.as_str()), separator, &mut piece.bytes)
                }
                TableKind::JsonLines => {
                    lines::write_object("", keys.iter().map(String::as_str).zip(cells), &mut piece.bytes)
                }
                _ if copies => piece.rows.push(new.to_vec()),
                _ => {
                    let mut cells: Vec<_> = cells.cloned().collect();
                    cells[header.text_column].kind = CellKind::Text;
                    piece.rows.push(cells);
                }
            }
        }
        let names = match kind {
            TableKind::JsonLines => Vec::new(),
            _ => [&header.names, &keys[width..]].concat(),
        };
        let is_written = header.is_written || kind == TableKind::JsonLines;
        piece.layout = Some(Layout { kind, names, is_written, added: added.to_vec(), copies });
        Ok(piece)
    }
}

type Out<'a> = &'a mut (dyn Write + Send);

enum Sink<'a> {
    Bytes(Out<'a>),
    Workbook(Box<WorkbookWriter>, Out<'a>),
    Parquet(Box<ParquetWriter<Out<'a>>>),
}

/// Writes pieces in order. The first decides what kind of output it is.
pub struct TableWriter<'a> {
    unopened: Option<Out<'a>>,
    open: Option<(Option<Layout>, Sink<'a>)>,
    name: &'a Path,
    scratch: &'a Path,
}

impl<'a> TableWriter<'a> {
    /// Messages call `out` by this `name`. A workbook's rows wait in the folder `scratch`.
    pub fn new(out: Out<'a>, name: &'a Path, scratch: &'a Path) -> Self {
        Self { unopened: Some(out), open: None, name, scratch }
    }

    /// Whether it has been given no piece.
    pub fn is_empty(&self) -> bool {
        self.open.is_none()
    }

    /// Writes the next piece.
    pub fn push(&mut self, Piece { path, layout, bytes, rows }: Piece) -> Result<()> {
        let failed = Error::writing(self.name);
        if let Some(out) = self.unopened.take() {
            self.open = Some((layout.clone(), self.start(out, layout.as_ref(), &path).map_err(failed)?));
        }
        match &mut self.open {
            Some((first, sink)) if *first == layout => match sink {
                Sink::Bytes(out) => out.write_all(&bytes).and_then(|()| out.flush()),
                Sink::Workbook(sheet, _) => rows.into_iter().try_for_each(|row| sheet.push(row)),
                Sink::Parquet(file) => file.push(rows, &path).map_err(system_error),
            }
            .map_err(failed),
            _ => Err(Error::content(
                self.name,
                "the inputs' columns differ, so they cannot share it; give one at a time",
            )),
        }
    }

    fn start(&self, out: Out<'a>, layout: Option<&Layout>, source: &Path) -> io::Result<Sink<'a>> {
        let Some(layout) = layout else { return Ok(Sink::Bytes(out)) };
        Ok(match layout.kind {
            TableKind::Workbook => Sink::Workbook(WorkbookWriter::new(layout, self.scratch)?.into(), out),
            TableKind::Parquet => {
                Sink::Parquet(ParquetWriter::new(out, layout, source).map_err(system_error)?.into())
            }
            TableKind::Delimited(separator) if layout.is_written => {
                let mut line = Vec::new();
                lines::write_delimited(layout.names.iter().map(String::as_str), separator, &mut line);
                out.write_all(&line)?;
                Sink::Bytes(out)
            }
            _ => Sink::Bytes(out),
        })
    }

    /// Ends the output.
    pub fn finish(self) -> Result<()> {
        match self.open {
            Some((_, Sink::Workbook(sheet, out))) => sheet.finish(out),
            Some((_, Sink::Parquet(file))) => file.finish().map_err(system_error),
            _ => Ok(()),
        }
        .map_err(Error::writing(self.name))
    }
}
