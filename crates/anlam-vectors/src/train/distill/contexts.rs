//! The teacher's sentence vectors, as X2Static learns from them.

use std::ops::Range;
use std::path::Path;

use anlam_io::Run;
use anlam_kernels::{add_scaled, normalize};

use super::lesson::Lesson;
use crate::linear::{Projection, center};
use crate::train::corpus::LINE_END;
use crate::train::spill::Spill;
use crate::{Result, Vocabulary};

/// The sentences that stand for all, in finding the main directions and as negatives.
const SAMPLE: usize = 1 << 15;
/// The sentences of one task, whose vectors stay in the L2 cache.
pub const BLOCK: usize = 256;
/// A whitened number is stored in a byte, in steps of this many standard deviations.
const STEP: f32 = 1.0 / 24.0;

/// Takes the mean out of sentence vectors, and evens out their main directions.
pub struct Whitener {
    mean: Vec<f32>,
    projection: Projection,
    /// Sentences from all over the text, whitened.
    pub sample: Vec<f32>,
}

impl Whitener {
    /// From vectors of `from` numbers to ones of `to`.
    pub fn new(lessons: &[Lesson], from: usize, to: usize, whitening: f64) -> Self {
        let stride = lessons.iter().map(Lesson::sentence_count).sum::<usize>().div_ceil(SAMPLE);
        let sentences =
            lessons.iter().flat_map(|lesson| (0..lesson.sentence_count()).map(move |at| (lesson, at)));
        let mut rows = Vec::new();
        for (lesson, at) in sentences.step_by(stride.max(1)) {
            rows.extend(lesson.sentence_states.rows(at..at + 1));
        }
        let mean = center(&mut rows, from);
        let projection = Projection::principal(&rows, from, to, whitening);
        Self { mean, sample: projection.apply(&rows), projection }
    }

    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        rows.chunks_mut(self.mean.len()).for_each(|row| add_scaled(row, -1.0, &self.mean));
        self.projection.apply(&rows)
    }
}

/// Every sentence's words and whitened direction, on disk in blocks.
pub struct Contexts {
    /// A [`LINE_END`] follows each sentence.
    ids: Spill<u32>,
    codes: Spill<i8>,
    /// Where each block lies in the two.
    blocks: Vec<[Range<u64>; 2]>,
    /// The codes of sentences from all over the text.
    pub sample: Vec<i8>,
}

impl Contexts {
    pub fn new(
        lessons: &[Lesson],
        vocabulary: &Vocabulary,
        whitener: Whitener,
        dim: usize,
        scratch: &Path,
        run: &Run,
    ) -> Result<Self> {
        let (ids, codes, mut blocks) = (Spill::new(scratch)?, Spill::new(scratch)?, Vec::new());
        for lesson in lessons {
            run.check()?;
            let known = lesson.ids_in(vocabulary);
            for start in (0..lesson.sentence_count()).step_by(BLOCK) {
                let sentences = start..lesson.sentence_count().min(start + BLOCK);
                let words = |at| lesson.sentence(at).filter_map(|own| known[own as usize]).chain([LINE_END]);
                let words: Vec<u32> = sentences.clone().flat_map(words).collect();
                let rows = whitener.apply(lesson.sentence_states.rows(sentences));
                blocks.push([ids.append(&words)?, codes.append(&encode(rows, dim))?]);
            }
        }
        Ok(Self { ids, codes, blocks, sample: encode(whitener.sample, dim) })
    }

    pub fn block_count(&self) -> u64 {
        self.blocks.len() as u64
    }

    pub fn block(&self, index: u64) -> Result<(Vec<u32>, Vec<i8>)> {
        let [ids, codes] = self.blocks[index as usize].clone();
        Ok((self.ids.read(ids)?, self.codes.read(codes)?))
    }
}

/// Each row's direction. A short sentence's mean is longer than a long one's, but no more telling.
fn encode(mut rows: Vec<f32>, dim: usize) -> Vec<i8> {
    rows.chunks_mut(dim).for_each(|row| _ = normalize(row));
    let scale = (dim as f32).sqrt() / STEP;
    rows.iter().map(|value| (value * scale).round() as i8).collect()
}

/// Writes the vector of `codes`, with the given `length`, to the start of `row`.
pub fn decode(codes: &[i8], length: f32, row: &mut [f32]) {
    let scale = length * STEP / (codes.len() as f32).sqrt();
    anlam_kernels::vectorized(
        #[inline(always)]
        || row.iter_mut().zip(codes).for_each(|(value, &code)| *value = scale * f32::from(code)),
    );
}
