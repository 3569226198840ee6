//! Recognises a file of vectors by its content, and reads it.

use std::path::Path;

use anlam_io::{Bytes, ModelFile, Run};

use super::source::Source;
use super::text_layout::{self, Layout};
use super::{Format, binary, fasttext, strangers, text};
use crate::{Result, Vectors};

const SIGNATURE_BYTES: usize = 512;
/// Enough for several rows of the widest vectors.
const SAMPLE_BYTES: usize = 1 << 20;

/// How to read vectors.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Keep only this many words, the first ones.
    pub limit: Option<usize>,
    /// The encoding of a text format that has no byte-order mark. Without it, words keep their bytes.
    pub encoding: Option<String>,
}

/// Vectors, and the format that they were found in.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The model.
    pub vectors: Vectors,
    /// The format of its file.
    pub format: Format,
}

/// Reads vectors in any format but the projector's, compressed or not. An anlam file stays mapped.
pub fn read(path: &Path, options: &ReadOptions, run: &Run) -> Result<Loaded> {
    let (mut source, limit) = (Source::open(path, run)?, options.limit.unwrap_or(usize::MAX));
    let signature = source.peek(SIGNATURE_BYTES)?;
    if ModelFile::recognises(&signature) {
        return Ok(Loaded { vectors: read_anlam(&mut source)?.first_words(limit), format: Format::Anlam });
    }
    if fasttext::recognises(&signature) {
        return Ok(Loaded { vectors: fasttext::read(&mut source, limit)?, format: Format::Fasttext });
    }

    let mut sample = source.peek(SAMPLE_BYTES)?;
    let recognise = |sample: &[u8]| text_layout::recognise(sample, sample.len() < SAMPLE_BYTES);
    let has_mark = matches!(sample[..], [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let has_bare_returns = sample.contains(&b'\r') && !sample.contains(&b'\n');
    let is_binary = matches!(recognise(&sample), Ok(Layout::Binary(_)));
    if !is_binary && (has_mark || has_bare_returns || options.encoding.is_some()) {
        source.reopen_as_text(options.encoding.as_deref())?;
        sample = source.peek(SAMPLE_BYTES)?;
    }
    // A GloVe file can start with any word, so a stranger's signature only explains a failure.
    let stranger = || strangers::describe(&signature).map(|kind| format!("this is {kind}"));
    Ok(match recognise(&sample).map_err(|problem| source.fault(stranger().unwrap_or(problem)))? {
        Layout::Binary(header) => {
            Loaded { vectors: binary::read(&mut source, header, limit)?, format: Format::Word2vecBin }
        }
        Layout::Text(layout) => {
            let vectors = text::read(&mut source, layout, limit)
                .map_err(|error| stranger().map_or(error, |kind| source.fault(kind)))?;
            Loaded { vectors, format: layout.rows.map_or(Format::Glove, |_| Format::Word2vecText) }
        }
    })
}

fn read_anlam(source: &mut Source) -> Result<Vectors> {
    if source.is_plain() {
        return Vectors::from_file(&ModelFile::open(source.path)?);
    }
    let mut bytes = Vec::new();
    source.append_up_to(usize::MAX, &mut bytes)?;
    Vectors::from_file(&ModelFile::parse(source.path, Bytes::new(bytes))?)
}
