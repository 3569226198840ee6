//! The whole job, pass by pass.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use anlam_io::input::{InputOptions, Inputs, TextBlock, map_in_order};
use anlam_io::{Compression, Destination, Error, Result, Run, Unit};

use crate::Summary;
use crate::clean::clean_block;
use crate::phrases::{Counts, PhraseRule, Phrases, word_hashes};
use crate::shuffle::{Deal, Shuffled, Shuffler};

/// The text that one task finishes and compresses.
const CHUNK_BYTES: usize = 2 << 20;

type Chunks<'a> = Box<dyn Iterator<Item = Result<Vec<u8>>> + Send + 'a>;

/// The choices that shape a corpus.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// Whether lines in other languages stay.
    pub any_language: bool,
    /// If the texts are tweets, the tokens that one needs to stay.
    pub tweet_tokens: Option<usize>,
    /// Whether each digit of a number becomes `0`.
    pub fold_numbers: bool,
    /// Which pairs of words to join with `_`, if any.
    pub phrases: Option<PhraseRule>,
    /// The budget for text and counts held in memory.
    pub memory_bytes: usize,
    /// Decides the order of the lines.
    pub seed: u64,
}

/// Cleans, deduplicates and shuffles `inputs` into `output`, which is compressed if its name says so.
pub fn build(
    inputs: Inputs,
    options: &InputOptions,
    recipe: &Recipe,
    output: &Destination,
    run: &Run,
) -> Result<Summary> {
    let (files, files_skipped) = (inputs.paths().len() as u64, inputs.skipped().len() as u64);
    let mut summary = Summary { files, files_skipped, ..Summary::default() };
    let scratch = output.scratch_folder();
    let mut shuffler = Shuffler::new(&scratch, recipe.memory_bytes, recipe.seed)?;
    let clean = |block: &TextBlock| {
        let (text, counts) = clean_block(block, recipe);
        (Deal::of(text.as_bytes(), recipe.seed), counts)
    };
    let mut lines_kept = 0;
    inputs.with_documents().map_blocks(options, run, "cleaning", clean, |(deal, counts)| {
        summary.add_block(&counts);
        lines_kept += counts.lines_out;
        shuffler.add(&deal)
    })?;

    let bytes = shuffler.bytes();
    let shuffled = shuffler.finish()?;
    let (chunks, phrases) = match &recipe.phrases {
        Some(rule) => {
            let (chunks, counts) = count_words(shuffled, bytes, &scratch, recipe.memory_bytes, run)?;
            (chunks, Some(counts.into_phrases(rule)))
        }
        None => (shuffled_chunks(shuffled), None),
    };
    // Until now a signal could end the process: scratch files have no name to leave behind.
    run.guarded(|| write(chunks, bytes, phrases.as_ref(), output, &mut summary, run))?;
    summary.dropped.duplicate = lines_kept - summary.lines_out;
    Ok(summary)
}

fn shuffled_chunks(mut shuffled: Shuffled) -> Chunks<'static> {
    Box::new(std::iter::from_fn(move || shuffled.next_chunk(CHUNK_BYTES).transpose()))
}

/// Counts words and pairs, which must wait until duplicates are out, and keeps the text for another pass.
fn count_words<'a>(
    shuffled: Shuffled,
    bytes: u64,
    scratch: &'a Path,
    memory_bytes: usize,
    run: &Run,
) -> Result<(Chunks<'a>, Counts)> {
    let progress = run.progress("counting phrases", Some(bytes), Unit::Bytes);
    let mut file = tempfile::tempfile_in(scratch).map_err(Error::writing(scratch))?;
    let mut counts = Counts::new(memory_bytes / 2);
    let hash = |chunk: Vec<u8>| Ok((word_hashes(as_text(&chunk)), chunk));
    map_in_order(shuffled_chunks(shuffled), hash, |(words, chunk)| {
        run.check()?;
        counts.add(&words);
        progress.advance(chunk.len() as u64);
        file.write_all(&chunk).map_err(Error::writing(scratch))
    })?;
    file.rewind().map_err(Error::reading(scratch))?;
    let mut file = BufReader::new(file);
    let mut next_chunk = move || -> std::io::Result<_> {
        let mut chunk = Vec::new();
        file.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
        file.read_until(b'\n', &mut chunk)?;
        Ok((!chunk.is_empty()).then_some(chunk))
    };
    let chunks = std::iter::from_fn(move || next_chunk().map_err(Error::reading(scratch)).transpose());
    Ok((Box::new(chunks), counts))
}

fn write(
    chunks: Chunks,
    bytes: u64,
    phrases: Option<&Phrases>,
    output: &Destination,
    summary: &mut Summary,
    run: &Run,
) -> Result<()> {
    let progress = run.progress("writing", Some(bytes), Unit::Bytes);
    let failed = Error::writing(output.path());
    let compression = Compression::named_by(output.path());
    let finish = |mut chunk: Vec<u8>| {
        let joined = phrases.map_or(0, |phrases| {
            let spaces = phrases.spaces_to_join(as_text(&chunk));
            spaces.iter().for_each(|&space| chunk[space] = b'_');
            spaces.len()
        });
        let count = |byte| memchr::memchr_iter(byte, &chunk).count();
        let counts = [count(b'\n'), count(b' '), chunk.len(), joined].map(|count| count as u64);
        match compression {
            Some(compression) => Ok((compression.compress(&chunk).map_err(failed)?, counts)),
            None => Ok((chunk, counts)),
        }
    };
    let mut file = output.create()?;
    map_in_order(chunks, finish, |(stored, [lines, spaces, bytes, joined])| {
        run.check()?;
        summary.lines_out += lines;
        summary.words_out += lines + spaces;
        summary.bytes_out += bytes;
        summary.phrases_joined += joined;
        progress.advance(bytes);
        file.write_all(&stored).map_err(failed)
    })?;
    if summary.lines_out == 0 {
        // An empty file is no valid archive.
        file.write_all(&finish(Vec::new())?.0).map_err(failed)?;
    }
    file.commit()
}

fn as_text(chunk: &[u8]) -> &str {
    str::from_utf8(chunk).expect("a chunk is whole lines of checked text")
}
