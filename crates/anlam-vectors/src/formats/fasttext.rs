//! fastText's `.bin` and `.ftz`: settings, a dictionary, the rows of words and buckets, an output matrix.

use std::io::{self, Read, Write};

use anlam_io::Result;
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::collector::{Collector, assemble};
use super::product_quantizer;
use super::source::{STEP_BYTES, Source};
use super::spelling::Spellings;
use super::write::write_rows;
use crate::{Ngrams, Subwords, Table, Vectors};

const MAGIC: u32 = 793_712_314;
const VERSION: u32 = 12;
const SUPERVISED: u32 = 3;
const NOT_PRUNED: i64 = -1;
/// A NUL, a count and a type.
const SMALLEST_ENTRY: usize = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    dim: u32,
    window: u32,
    epochs: u32,
    min_count: u32,
    negative: u32,
    word_ngrams: u32,
    loss: u32,
    model: u32,
    buckets: u32,
    min_ngram: u32,
    max_ngram: u32,
    rate_updates: u32,
    sample: f64,
}

impl Settings {
    fn is_plausible(&self) -> bool {
        (1..1 << 16).contains(&self.dim) && (1..=4).contains(&self.loss) && (1..=3).contains(&self.model)
    }

    fn ngrams(&self) -> Option<Ngrams> {
        let ngrams = Ngrams { min: self.min_ngram, max: self.max_ngram, buckets: self.buckets };
        (ngrams.buckets > 0 && ngrams.max >= ngrams.min.max(1)).then_some(ngrams)
    }

    fn for_card(&self) -> Map<String, Value> {
        let settings = [
            ("model", json!(["cbow", "skipgram", "supervised"][self.model as usize - 1])),
            ("loss", json!(["hs", "ns", "softmax", "one-vs-all"][self.loss as usize - 1])),
            ("window", json!(self.window)),
            ("epochs", json!(self.epochs)),
            ("min_count", json!(self.min_count)),
            ("negative", json!(self.negative)),
            ("sample", json!(self.sample)),
        ];
        settings.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// Whether a file starts with the magic number or, as the oldest do, with the settings.
pub fn recognises(head: &[u8]) -> bool {
    let settings = head.get(..size_of::<Settings>()).map(bytemuck::pod_read_unaligned::<Settings>);
    head.starts_with(bytes_of(&MAGIC)) || settings.is_some_and(|settings| settings.is_plausible())
}

struct Dictionary {
    /// The first words, up to the limit.
    kept: Collector,
    words: usize,
    /// The buckets that pruning left, each with its row after the words.
    pruned: Option<Vec<(u32, u32)>>,
}

/// The input matrix.
struct Rows {
    words: Vec<f32>,
    subwords: Option<Subwords>,
}

pub fn read(source: &mut Source, limit: usize) -> Result<Vectors> {
    let modern = source.peek(size_of_val(&MAGIC))? == bytes_of(&MAGIC);
    let version = if modern { source.value::<[u32; 2]>()?[1] } else { 0 };
    if version > VERSION {
        return Err(
            source.fault(format!("fastText format {version} is newer than anlam reads; use its .vec"))
        );
    }
    let mut settings: Settings = source.value()?;
    if !settings.is_plausible() {
        return Err(source.damaged("its settings are out of range"));
    }
    if version == 11 && settings.model == SUPERVISED {
        settings.max_ngram = 0;
    }
    settings.ngrams().map_or(Ok(()), Ngrams::check).map_err(|why| source.damaged(why))?;
    let (dictionary, dim) = (read_dictionary(source, modern, limit)?, settings.dim as usize);
    let Rows { words: mut values, subwords } = if modern && source.value::<u8>()? != 0 {
        read_quantized_rows(source, &settings, &dictionary)?
    } else {
        let rows = read_rows(source, &settings, &dictionary)?;
        pass_output_matrix(source, modern)?;
        rows
    };

    let vocabulary = dictionary.kept.finish(&mut values, dim, source)?;
    if let Some(subwords) = &subwords {
        values.par_chunks_mut(dim).enumerate().for_each(|(id, row)| {
            let word = vocabulary.bytes(id);
            let mut count = 1 + subwords.add_ngrams(word, row);
            if dictionary.pruned.is_some() {
                let uncount_if_pruned = |bucket| count -= usize::from(subwords.row_of(bucket).is_none());
                subwords.ngrams().for_each_bucket(word, uncount_if_pruned);
            }
            row.iter_mut().for_each(|value| *value /= count as f32);
        });
    }
    let mut vectors = assemble(vocabulary, Table::new(values, dim), subwords, source)?;
    vectors.card.settings = settings.for_card();
    Ok(vectors)
}

fn read_dictionary(source: &mut Source, modern: bool, limit: usize) -> Result<Dictionary> {
    let [entries, words, labels] = source.value::<[u32; 3]>()?.map(|count| count as usize);
    let _tokens: u64 = source.value()?;
    let pruned_count = if modern { source.value()? } else { NOT_PRUNED };
    source.expect(entries, SMALLEST_ENTRY)?;
    if entries != words + labels {
        return Err(source.damaged("its words and labels do not add up"));
    }
    let (mut kept, mut word) = (Collector::default(), Vec::new());
    for entry in 0..entries {
        source.word(0, &mut word)?;
        let (count, _is_label) = (source.value::<u64>()?, source.value::<u8>()?);
        if entry < words.min(limit) {
            kept.push(&word, Some(count));
        }
    }
    let read_pairs = |count| (0..count).map(|_| source.value::<[u32; 2]>().map(Into::into)).collect();
    let pruned = u64::try_from(pruned_count).ok().map(read_pairs).transpose()?;
    Ok(Dictionary { kept, words, pruned })
}

fn read_rows(source: &mut Source, settings: &Settings, dictionary: &Dictionary) -> Result<Rows> {
    let (dim, buckets, kept) = (settings.dim as usize, settings.buckets as usize, dictionary.kept.rows());
    let (row_bytes, [rows, columns]) =
        (dim * size_of::<f32>(), source.value::<[u64; 2]>()?.map(|n| n as usize));
    source.expect(rows, row_bytes)?;
    if [rows, columns] != [dictionary.words + buckets, dim] || dictionary.pruned.is_some() {
        return Err(source.damaged("its matrix does not fit its dictionary"));
    }
    let mut words = source.room_for(kept * dim);
    source.append(kept * dim, &mut words)?;
    source.skip((dictionary.words - kept) * row_bytes)?;
    let Some(ngrams) = settings.ngrams() else {
        // A classifier's buckets can serve word n-grams alone.
        source.skip(buckets * row_bytes)?;
        return Ok(Rows { words, subwords: None });
    };

    let (mut values, mut entries, mut block) = (Vec::new(), Vec::new(), Vec::<f32>::new());
    let step = STEP_BYTES / row_bytes;
    for first in (0..buckets).step_by(step) {
        block.clear();
        source.append(step.min(buckets - first) * dim, &mut block)?;
        for (bucket, row) in (first as u32..).zip(block.chunks(dim)) {
            if row.iter().fold(false, |used, &value| used | (value != 0.0)) {
                entries.push((bucket, entries.len() as u32));
                values.extend_from_slice(row);
            }
        }
    }
    Ok(Rows { words, subwords: Some(Subwords::new(ngrams, entries, Table::new(values, dim))) })
}

fn read_quantized_rows(source: &mut Source, settings: &Settings, dictionary: &Dictionary) -> Result<Rows> {
    let dim = settings.dim as usize;
    let buckets = dictionary.pruned.as_ref().map_or(settings.buckets as usize, Vec::len);
    let mut words = product_quantizer::read_matrix(source, dictionary.words + buckets, dim)?;
    let table = Table::new(words.split_off(dictionary.words * dim), dim);
    words.truncate(dictionary.kept.rows() * dim);
    let every_bucket = || (0..settings.buckets).map(|bucket| (bucket, bucket)).collect();
    let entries = dictionary.pruned.clone().unwrap_or_else(every_bucket);
    let ngrams = settings.ngrams().filter(|_| buckets > 0);
    Ok(Rows { words, subwords: ngrams.map(|ngrams| Subwords::new(ngrams, entries, table)) })
}

/// The output matrix is of no use here, but half a download should not pass for a model.
fn pass_output_matrix(source: &mut Source, modern: bool) -> Result<()> {
    source.skip(usize::from(modern))?;
    let [rows, columns] = source.value::<[u64; 2]>()?.map(|size| size as usize);
    let row_bytes = columns.saturating_mul(size_of::<f32>());
    source.expect(rows, row_bytes)?;
    if !source.is_plain() {
        source.skip(rows * row_bytes)?;
        // Reading past the end makes the decompressor compare its checksum.
        source.peek(1)?;
    }
    Ok(())
}

/// Writes a skip-gram model whose output matrix is zeros.
pub fn write(vectors: &Vectors, spellings: &Spellings, out: &mut (impl Write + Send)) -> io::Result<()> {
    let (words, dim, subwords) = (vectors.vocabulary().len(), vectors.dim(), vectors.subwords());
    let ngrams = subwords.map_or(Ngrams { min: 0, max: 0, buckets: 0 }, Subwords::ngrams);
    let setting = |name| vectors.card.settings.get(name).and_then(Value::as_u64).filter(|&value| value > 0);
    let settings = Settings {
        dim: dim as u32,
        window: setting("window").unwrap_or(5) as u32,
        epochs: setting("epochs").unwrap_or(5) as u32,
        min_count: 1,
        negative: setting("negative").unwrap_or(5) as u32,
        word_ngrams: 1,
        loss: 2,
        model: 2,
        buckets: ngrams.buckets,
        min_ngram: ngrams.min,
        max_ngram: ngrams.max,
        rate_updates: 100,
        sample: 1e-4,
    };
    // Without counts, the order of the words is the only hint of their frequency.
    let count = |id: usize| vectors.vocabulary().counts().get(id).map_or((words - id) as u64, |&count| count);
    out.write_all(cast_slice(&[MAGIC, VERSION]))?;
    out.write_all(bytes_of(&settings))?;
    out.write_all(cast_slice(&[words as u32, words as u32, 0]))?;
    out.write_all(bytes_of(&(0..words).map(count).fold(0, u64::saturating_add)))?;
    out.write_all(bytes_of(&NOT_PRUNED))?;
    for id in 0..words {
        out.write_all(&[spellings.get(id), &[0], bytes_of(&count(id)), &[0]].concat())?;
    }

    let matrix_header = |rows: usize| [&[0], cast_slice::<u64, u8>(&[rows as u64, dim as u64])].concat();
    out.write_all(&matrix_header(words + ngrams.buckets as usize))?;
    write_rows(words, dim, out, |id, row, bytes| {
        // fastText takes the mean of a word's own row and its n-grams' rows; this undoes that.
        row.fill(0.0);
        let ngram_count = subwords.map_or(0, |subwords| subwords.add_ngrams(spellings.get(id), row));
        row.iter_mut().for_each(|value| *value = -*value);
        vectors.table().add_row(id, (ngram_count + 1) as f32, row);
        bytes.extend_from_slice(cast_slice(row));
    })?;
    if let Some(subwords) = subwords {
        write_rows(ngrams.buckets as usize, dim, out, |bucket, row, bytes| {
            match subwords.row_of(bucket as u32) {
                Some(id) => subwords.table().copy_row(id, row),
                None => row.fill(0.0),
            }
            bytes.extend_from_slice(cast_slice(row));
        })?;
    }
    out.write_all(&matrix_header(words))?;
    io::copy(&mut io::repeat(0).take((words * dim * size_of::<f32>()) as u64), out).map(drop)
}
