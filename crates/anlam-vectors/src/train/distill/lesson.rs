//! What a teacher made of one piece of text, and its file.

use std::ops::Range;
use std::path::Path;

use anlam_io::{Destination, ModelFile, ModelWriter, Tensor};
use anlam_kernels::add_scaled;
use anlam_text::Preprocessing;

use crate::linear::center;
use crate::train::corpus::LINE_END;
use crate::{Result, Table, Vocabulary, VocabularyBuilder};

const KIND: &str = "lesson";

/// Vectors in int8. Their mean is kept apart, since an encoder's few huge numbers would round the rest to nothing.
pub struct States {
    mean: Tensor<f32>,
    offsets: Table,
}

impl States {
    fn new(mut rows: Vec<f32>, dim: usize) -> Self {
        Self { mean: center(&mut rows, dim).into(), offsets: Table::new(rows, dim).quantized() }
    }

    /// `sum += weight × row`.
    pub fn add_row(&self, id: usize, weight: f32, sum: &mut [f32]) {
        add_scaled(sum, weight, &self.mean);
        self.offsets.add_row(id, weight, sum);
    }

    /// Consecutive rows, end to end.
    pub fn rows(&self, ids: Range<usize>) -> Vec<f32> {
        let mut rows = vec![0.0; ids.len() * self.mean.len()];
        ids.zip(rows.chunks_mut(self.mean.len())).for_each(|(id, row)| self.add_row(id, 1.0, row));
        rows
    }

    fn read(file: &ModelFile, name: &str, [rows, dim]: [usize; 2]) -> Result<Self> {
        let states = Self { mean: file.tensor(&format!("{name}.mean"))?, offsets: Table::read(file, name)? };
        if [states.offsets.rows(), states.offsets.dim(), states.mean.len()] != [rows, dim, dim] {
            return Err(file.damaged(format!("'{name}' has the wrong size")).into());
        }
        Ok(states)
    }

    fn write<'a>(&'a self, name: &str, writer: &mut ModelWriter<'a>) {
        writer.array(&format!("{name}.mean"), &self.mean);
        self.offsets.write(name, writer);
    }
}

pub struct Lesson {
    /// Every word of the piece, with its count there.
    pub words: Vocabulary,
    /// Each word's mean over its contexts.
    pub word_states: States,
    /// The text as ids into `words`, with its own line ends.
    pub ids: Tensor<u32>,
    /// Where in `ids` each sentence ends.
    ends: Tensor<u32>,
    /// The mean of each sentence's words.
    pub sentence_states: States,
}

impl Lesson {
    pub fn open(path: &Path, dim: usize) -> Result<Self> {
        let file = ModelFile::open(path)?;
        file.header::<serde_json::Value>(KIND)?;
        let (words, ids, ends) = (Vocabulary::read(&file)?, file.tensor::<u32>("ids")?, file.tensor("ends")?);
        let ends_fit = ends.is_sorted() && ends.last().is_none_or(|&end: &u32| end as usize <= ids.len());
        if !ends_fit || ids.iter().any(|&id| id != LINE_END && id as usize >= words.counts().len()) {
            return Err(file.damaged("its text does not fit its words").into());
        }
        Ok(Self {
            word_states: States::read(&file, "words", [words.len(), dim])?,
            sentence_states: States::read(&file, "sentences", [ends.len(), dim])?,
            words,
            ids,
            ends,
        })
    }

    pub fn save(&self, destination: &Destination) -> Result<()> {
        let mut writer = ModelWriter::default();
        self.words.write(&mut writer);
        writer.array("ids", &self.ids);
        writer.array("ends", &self.ends);
        self.word_states.write("words", &mut writer);
        self.sentence_states.write("sentences", &mut writer);
        Ok(destination.write(|file| writer.write(KIND, &serde_json::Map::new(), file))?)
    }

    /// The id that each of its words has in `vocabulary`.
    pub fn ids_in(&self, vocabulary: &Vocabulary) -> Vec<Option<u32>> {
        self.words.iter().map(|word| vocabulary.id(word).map(|id| id as u32)).collect()
    }

    pub fn sentence_count(&self) -> usize {
        self.ends.len()
    }

    /// The ids of a sentence's words.
    pub fn sentence(&self, index: usize) -> impl Iterator<Item = u32> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ids[start as usize..self.ends[index] as usize].iter().copied().filter(|&id| id != LINE_END)
    }
}

/// A lesson that the teacher is still giving.
#[derive(Default)]
pub struct Notes {
    words: VocabularyBuilder,
    counts: Vec<u64>,
    word_sums: Vec<f32>,
    ids: Vec<u32>,
    ends: Vec<u32>,
    sentence_means: Vec<f32>,
}

impl Notes {
    /// Adds a sentence, given as its tokens with their states.
    pub fn add_sentence<'a>(
        &mut self,
        tokens: impl ExactSizeIterator<Item = (&'a str, &'a [f32])>,
        dim: usize,
        preprocessing: Preprocessing,
    ) {
        let (share, mut mean, mut word) = (1.0 / tokens.len() as f32, vec![0.0; dim], String::new());
        for (token, state) in tokens {
            word.clear();
            preprocessing.push_word(token, &mut word);
            let (id, is_new) = self.words.insert(word.as_bytes());
            if is_new {
                self.counts.push(0);
                self.word_sums.resize((id + 1) * dim, 0.0);
            }
            self.counts[id] += 1;
            self.ids.push(id as u32);
            add_scaled(&mut self.word_sums[id * dim..][..dim], 1.0, state);
            add_scaled(&mut mean, share, state);
        }
        self.ends.push(self.ids.len() as u32);
        self.sentence_means.extend(mean);
    }

    pub fn end_line(&mut self) {
        self.ids.push(LINE_END);
    }

    pub fn finish(mut self, dim: usize) -> Lesson {
        for (sum, &count) in self.word_sums.chunks_mut(dim).zip(&self.counts) {
            sum.iter_mut().for_each(|value| *value /= count as f32);
        }
        Lesson {
            words: self.words.build(self.counts),
            word_states: States::new(self.word_sums, dim),
            ids: self.ids.into(),
            ends: self.ends.into(),
            sentence_states: States::new(self.sentence_means, dim),
        }
    }
}
