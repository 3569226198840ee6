//! Writes vectors in any format.

use std::io::{self, Write};

use anlam_io::{AtomicFile, Destination, Error, Progress, Run, Unit};
use rayon::prelude::*;

use super::spelling::Spellings;
use super::{Format, binary, fasttext, text};
use crate::{Result, Vectors, source_name};

/// The numbers that one thread formats at a time.
const NUMBERS_PER_PIECE: usize = 1 << 15;
const PIECES_PER_BATCH: usize = 32;
const LARGEST_WRITE: usize = 16 << 20;

/// Writes `vectors` to `destination`, noting what `format` cannot hold.
/// For [`Format::Projector`] this is the table of numbers; see [`write_projector`].
pub fn write(vectors: &Vectors, format: Format, destination: &Destination, run: &Run) -> Result<()> {
    run.guarded(|| Ok(prepare(vectors, format, destination, run)?.commit()?))
}

fn prepare(vectors: &Vectors, format: Format, destination: &Destination, run: &Run) -> Result<AtomicFile> {
    let keeps_unseen =
        format == Format::Anlam || (format == Format::Fasttext && vectors.subwords().is_some());
    if vectors.covers_unseen() && !keeps_unseen {
        run.note(format_args!(
            "note: {format} holds no subwords of this model's kind, so unseen words get no vector; an anlam file keeps them"
        ));
    }
    write_watched(destination, run, |out| write_to(vectors, format, out, run))
}

/// Writes the bytes of [`write()`]'s file to `out`.
pub fn write_to(
    vectors: &Vectors,
    format: Format,
    out: &mut (impl Write + Send),
    run: &Run,
) -> io::Result<()> {
    let (words, dim) = (vectors.vocabulary().len(), vectors.dim());
    let spellings = || Spellings::new(vectors.vocabulary(), format, run);
    match format {
        Format::Anlam => vectors.write(out),
        Format::Fasttext => fasttext::write(vectors, &spellings(), out),
        Format::Projector => write_rows(words, dim, out, |id, row, bytes| {
            vectors.table().copy_row(id, row);
            text::push_line(None, row, b'\t', bytes);
        }),
        Format::Word2vecBin | Format::Word2vecText | Format::Glove => {
            let spellings = spellings();
            if format != Format::Glove {
                writeln!(out, "{words} {dim}")?;
            }
            write_rows(words, dim, out, |id, row, bytes| {
                vectors.table().copy_row(id, row);
                match format {
                    Format::Word2vecBin => binary::push_record(spellings.get(id), row, bytes),
                    _ => text::push_line(Some(spellings.get(id)), row, b' ', bytes),
                }
            })
        }
    }
}

/// Writes the projector's `numbers`, its `labels` (a word a line, with no header) and TensorBoard's `configuration`.
/// None replaces an old file until all are whole.
pub fn write_projector(
    vectors: &Vectors,
    [numbers, labels]: [&Destination; 2],
    configuration: Option<&Destination>,
    run: &Run,
) -> Result<()> {
    let spellings = Spellings::new(vectors.vocabulary(), Format::Projector, run);
    let label = |id| String::from_utf8_lossy(spellings.get(id));
    let mut ids = 0..vectors.vocabulary().len();
    let [tensor, metadata] = [numbers, labels].map(|file| source_name(file.path()));
    let configure = |out: &mut Watched| {
        writeln!(out, "embeddings {{\n  tensor_path: \"{tensor}\"\n  metadata_path: \"{metadata}\"\n}}")
    };
    run.guarded(|| {
        let mut files = vec![
            prepare(vectors, Format::Projector, numbers, run)?,
            write_watched(labels, run, |out| ids.try_for_each(|id| writeln!(out.file, "{}", label(id))))?,
        ];
        files.extend(configuration.map(|file| write_watched(file, run, configure)).transpose()?);
        Ok(AtomicFile::commit_together(files)?)
    })
}

/// Writes in order what `push` appends for each row, given room for `dim` numbers.
/// One batch is formatted in parallel while the one before it is written.
pub(super) fn write_rows(
    rows: usize,
    dim: usize,
    out: &mut (impl Write + Send),
    push: impl Fn(usize, &mut [f32], &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let piece_rows = NUMBERS_PER_PIECE.div_ceil(dim);
    let [mut ready, mut filling] = [(); 2].map(|()| vec![Vec::new(); PIECES_PER_BATCH]);
    let mut flush = |pieces: &[Vec<u8>]| pieces.iter().try_for_each(|piece| out.write_all(piece));
    for batch_start in (0..rows).step_by(piece_rows * PIECES_PER_BATCH) {
        let fill = |(piece, bytes): (usize, &mut Vec<u8>)| {
            let (start, mut row) = (batch_start + piece * piece_rows, vec![0.0; dim]);
            bytes.clear();
            (start..rows.min(start + piece_rows)).for_each(|id| push(id, &mut row, bytes));
        };
        rayon::join(|| flush(&ready), || filling.par_iter_mut().enumerate().for_each(fill)).0?;
        std::mem::swap(&mut ready, &mut filling);
    }
    flush(&ready)
}

/// A file that shows progress and stops when asked, so that its temporary name is removed.
struct Watched<'a> {
    file: AtomicFile,
    progress: Progress,
    run: &'a Run,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.run.check().map_err(io::Error::other)?;
        let written = self.file.write(&bytes[..bytes.len().min(LARGEST_WRITE)])?;
        self.progress.advance(written as u64);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn write_watched(
    destination: &Destination,
    run: &Run,
    content: impl FnOnce(&mut Watched) -> io::Result<()>,
) -> Result<AtomicFile> {
    let progress = run.progress("writing vectors", None, Unit::Bytes);
    let mut out = Watched { file: destination.create()?, progress, run };
    let written = content(&mut out);
    run.check()?;
    written.map_err(Error::writing(destination.path()))?;
    Ok(out.file)
}
