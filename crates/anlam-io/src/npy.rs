//! NumPy's `.npy` file, written a row at a time.

use std::io::{self, Seek, Write};

/// Room for any shape, and a multiple of 64 as NumPy asks.
const HEADER_BYTES: usize = 128;
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// Streams a matrix of f32 whose number of rows is known only at the end.
pub struct NpyWriter<W> {
    out: W,
    columns: usize,
    values: usize,
}

impl<W: Write + Seek> NpyWriter<W> {
    /// Starts a matrix with rows of `columns` numbers.
    pub fn new(out: W, columns: usize) -> io::Result<Self> {
        let mut writer = Self { out, columns, values: 0 };
        writer.write_header().map(|()| writer)
    }

    /// Appends whole rows.
    pub fn write_rows(&mut self, values: &[f32]) -> io::Result<()> {
        self.values += values.len();
        self.out.write_all(bytemuck::cast_slice(values))
    }

    /// Writes the final shape, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_header().map(|()| self.out)
    }

    fn write_header(&mut self) -> io::Result<()> {
        let (rows, columns) = (self.values / self.columns, self.columns);
        let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
        let width = HEADER_BYTES - MAGIC.len() - size_of::<u16>() - 1;
        self.out.rewind()?;
        self.out.write_all(&[MAGIC, &(width as u16 + 1).to_le_bytes()].concat())?;
        writeln!(self.out, "{fields:width$}")
    }
}
