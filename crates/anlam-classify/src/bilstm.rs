//! The embedding study's probe: a small BiLSTM over frozen word vectors, pooled by mean and maximum.

use std::io;
use std::sync::Arc;

use anlam_io::{Checkpoint, ModelFile, ModelWriter};
use anlam_nn::ops::{Bags, Linear, Lstm, combine, dropout, join, largest};
use anlam_nn::train::Schedule;
use anlam_nn::{Backend, Builder, Matrix, Pass, SavedWeights, Spans, Weight, WeightsToSave};
use anlam_vectors::{Card, Vectors};
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::Result;
use crate::calibration::HeldOut;
use crate::course::{Course, Reading};
use crate::trainer::{Lesson, MOST_HELD_OUT};

const HIDDEN: usize = 16;
const DROPOUT: f32 = 0.2;

pub(crate) struct Bilstm {
    vectors: Vectors,
    lstm: Lstm,
    head: Linear,
    weights: Vec<Weight>,
    backend: Backend,
}

/// Texts as rows of a table of their words' vectors. A word without a vector is left out.
struct Words<'a> {
    model: &'a Bilstm,
    table: Vec<Vec<f32>>,
    texts: Vec<Vec<usize>>,
}

impl Reading for &Words<'_> {
    fn length(&self, text: usize) -> usize {
        self.texts[text].len()
    }

    fn forward(&self, pass: &mut Pass, texts: &[usize]) -> anlam_nn::Result<Matrix> {
        let spans = Spans::from_lengths(texts.iter().map(|&text| self.texts[text].len()));
        let rows: Vec<_> =
            texts.iter().flat_map(|&text| &self.texts[text]).map(|&word| &self.table[word][..]).collect();
        let words = dropout(pass, Matrix::new(rows.concat(), self.model.vectors.dim()), DROPOUT)?;
        let (states, mut means) = (self.model.lstm.forward(pass, &words, &spans)?, Bags::default());
        spans.iter().for_each(|span| means.push_mean(span));
        let pooled = [combine(pass, &states, means)?, largest(pass, &states, &spans)?];
        let pooled = join(pass, &pooled)?;
        self.model.head.forward(pass, &pooled)
    }
}

impl Bilstm {
    fn new(builder: &mut Builder, vectors: Vectors, classes: usize, backend: Backend) -> Result<Self> {
        let lstm = Lstm::new(builder, "lstm", [vectors.dim(), HIDDEN], 2)?;
        let head = Linear::new(builder, "head", [4 * HIDDEN, classes])?.sensitive();
        Ok(Self { vectors, lstm, head, weights: builder.weights().to_vec(), backend })
    }

    fn look_up(&self, texts: &[&str]) -> Words<'_> {
        let (mut places, mut words) = (HashMap::new(), Vec::new());
        let mut place = |word| {
            *places.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() - 1
            })
        };
        let mut texts: Vec<Vec<_>> = texts
            .iter()
            .map(|text| anlam_text::tokens(text).map(|token| place(token.text(text))).collect())
            .collect();
        let vector = |word: &&str| {
            let mut vector = self.vectors.any_vector(word).unwrap_or_default();
            // Models differ in length, and the network should not have to learn that.
            let scale = (vector.len() as f32).sqrt()
                / 2.0
                / anlam_kernels::norm(&vector).max(f32::MIN_POSITIVE.sqrt());
            vector.iter_mut().for_each(|value| *value *= scale);
            vector
        };
        let table: Vec<_> = words.par_iter().map(vector).collect();
        texts.iter_mut().for_each(|words| words.retain(|&word| !table[word].is_empty()));
        Words { model: self, table, texts }
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        Ok((&self.look_up(texts)).scores(&self.backend, &(0..texts.len()).collect::<Vec<_>>())?)
    }

    /// The scores of each different word of `text`, when it stands alone.
    pub fn word_scores<'a>(&self, text: &'a str) -> Result<Vec<(&'a str, Vec<f32>)>> {
        let mut words: Vec<_> = anlam_text::tokens(text).map(|token| token.text(text)).collect();
        words.sort_unstable();
        words.dedup();
        Ok(self
            .scores(&words)?
            .into_iter()
            .zip(words)
            .filter_map(|(scores, word)| Some((word, scores?)))
            .collect())
    }

    pub fn train(
        lesson: &Lesson,
        vectors: &Vectors,
        backend: &Backend,
        card: &mut Card,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let model = Self::new(
            &mut Builder::fresh(lesson.seed),
            vectors.quantized(),
            lesson.weights.len(),
            backend.clone(),
        )?;
        let words = model.look_up(&lesson.texts());
        let course = Course {
            lesson,
            backend,
            reading: &words,
            weights: &model.weights,
            balance: 1.0,
            schedule: Schedule { epochs: 10, batch: 16, rate: 0.01, patience: 4, ..Schedule::default() },
            most_held_out: MOST_HELD_OUT,
        };
        let table: Vec<_> = words.table.iter().map(|vector| bytemuck::cast_slice::<_, u32>(vector)).collect();
        let held_out = course.run(card, checkpoint, table)?;
        Ok((model, held_out))
    }

    pub fn read(file: ModelFile, classes: usize, backend: Backend) -> Result<Self> {
        let vectors = Vectors::from_file(&file.nested("vectors")?)?;
        Self::new(&mut Builder::reading(&SavedWeights(Arc::new(file))), vectors, classes, backend)
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter) -> io::Result<()>) -> io::Result<()> {
        let (mut vectors, weights) = (Vec::new(), WeightsToSave::new(&self.weights)?);
        self.vectors.write(&mut vectors)?;
        let mut writer = ModelWriter::default();
        writer.array("vectors", &vectors);
        weights.write(&mut writer);
        save(writer)
    }
}
