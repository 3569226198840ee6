//! The embedding study's probe: a small BiLSTM over frozen word vectors, pooled by mean and maximum.

use std::hash::Hash;
use std::io;
use std::sync::Arc;

use anlam_eval::{ClassScorer, Decision};
use anlam_io::{Checkpoint, ModelFile, ModelWriter};
use anlam_kernels::math::best;
use anlam_nn::ops::{Bags, Choice, Linear, Lstm, combine, cross_entropy, dropout, join, largest};
use anlam_nn::train::{Example, Schedule, Task, train};
use anlam_nn::{Backend, Builder, Matrix, Pass, SavedWeights, Spans, Weight, WeightsToSave, map_chunks};
use anlam_vectors::{Card, Vectors};
use hashbrown::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::Result;
use crate::calibration::HeldOut;
use crate::trainer::Lesson;

const HIDDEN: usize = 16;
const DROPOUT: f32 = 0.2;
const BATCH_TEXTS: usize = 16;
/// One text in this many chooses the best epoch and calibrates it.
const DEV_PARTS: usize = 10;
/// With fewer texts than this, none can be spared.
const FEWEST_FOR_DEV: usize = 200;

pub(crate) struct Bilstm {
    vectors: Vectors,
    lstm: Lstm,
    head: Linear,
    weights: Vec<Weight>,
    backend: Backend,
}

/// Texts as rows of a table of their words' vectors. A word without a vector is left out.
struct Reading {
    table: Vec<Vec<f32>>,
    texts: Vec<Vec<usize>>,
}

impl Bilstm {
    fn new(builder: &mut Builder, vectors: Vectors, classes: usize, backend: Backend) -> Result<Self> {
        let lstm = Lstm::new(builder, "lstm", [vectors.dim(), HIDDEN], 2)?;
        let head = Linear::new(builder, "head", [4 * HIDDEN, classes])?.sensitive();
        Ok(Self { vectors, lstm, head, weights: builder.weights().to_vec(), backend })
    }

    fn look_up<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Reading {
        let (mut places, mut words) = (HashMap::new(), Vec::new());
        let mut place = |word| {
            *places.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() - 1
            })
        };
        let mut texts: Vec<Vec<_>> = texts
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
        Reading { table, texts }
    }

    /// A row of scores for each of `texts`, none of which is empty.
    fn forward(&self, pass: &mut Pass, reading: &Reading, texts: &[usize]) -> anlam_nn::Result<Matrix> {
        let spans = Spans::from_lengths(texts.iter().map(|&text| reading.texts[text].len()));
        let rows: Vec<_> = texts
            .iter()
            .flat_map(|&text| &reading.texts[text])
            .map(|&word| &reading.table[word][..])
            .collect();
        let words = dropout(pass, Matrix::new(rows.concat(), self.vectors.dim()), DROPOUT)?;
        let (states, mut means) = (self.lstm.forward(pass, &words, &spans)?, Bags::default());
        spans.iter().for_each(|span| means.push_mean(span));
        let pooled = [combine(pass, &states, means)?, largest(pass, &states, &spans)?];
        let pooled = join(pass, &pooled)?;
        self.head.forward(pass, &pooled)
    }

    fn scores_of(&self, reading: &Reading, texts: &[usize]) -> anlam_nn::Result<Vec<Vec<f32>>> {
        let lengths = texts.iter().map(|&text| reading.texts[text].len());
        let chunks = map_chunks(&self.backend, lengths, |pass, range| {
            self.forward(pass, reading, &texts[range])?.to_floats()
        })?;
        Ok(chunks
            .iter()
            .flat_map(|chunk| chunk.chunks_exact(self.head.outputs()))
            .map(<[f32]>::to_vec)
            .collect())
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        let reading = self.look_up(texts.iter().copied());
        let filled: Vec<_> = (0..texts.len()).filter(|&text| !reading.texts[text].is_empty()).collect();
        let mut scores = self.scores_of(&reading, &filled)?.into_iter();
        Ok(reading.texts.iter().map(|words| if words.is_empty() { None } else { scores.next() }).collect())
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
        mut checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let Lesson { examples, options, seed, .. } = *lesson;
        let model =
            Self::new(&mut Builder::fresh(seed), vectors.quantized(), lesson.weights.len(), backend.clone())?;
        let (reading, parts) =
            (model.look_up(examples.iter().map(|example| &example.text[..])), lesson.parts(DEV_PARTS));
        let filled = (0..examples.len()).filter(|&text| !reading.texts[text].is_empty());
        let (dev, texts): (Vec<_>, Vec<_>) =
            filled.partition(|&text| parts[text] == 0 && examples.len() >= FEWEST_FOR_DEV);
        if texts.is_empty() {
            return Err(crate::Error::Setting("the vectors know no word of the training texts".into()));
        }
        let words: usize = texts.iter().map(|&text| reading.texts[text].len()).sum();
        let (epochs, rate) = (options.documents.epochs.unwrap_or(10), options.documents.rate.unwrap_or(0.01));
        let batch = words.div_ceil(texts.len()) * BATCH_TEXTS;
        let schedule =
            Schedule { epochs, batch, rate: rate as f32, patience: 4, seed, ..Schedule::default() };
        card.settings.extend([
            ("epochs".into(), epochs.into()),
            ("rate".into(), rate.into()),
            ("seed".into(), seed.into()),
        ]);
        if let Some(checkpoint) = &mut checkpoint {
            let mut fingerprint = Xxh3::new();
            examples.hash(&mut fingerprint);
            reading.table.iter().flatten().for_each(|value| value.to_bits().hash(&mut fingerprint));
            checkpoint.identify(card.settings.clone(), fingerprint.digest());
        }
        let task = Learning { model: &model, lesson, reading, texts, dev };
        train(&task, backend, &schedule, checkpoint, lesson.run)?;
        let held_out = task.held_out()?;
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

struct Learning<'a> {
    model: &'a Bilstm,
    lesson: &'a Lesson<'a>,
    reading: Reading,
    texts: Vec<usize>,
    dev: Vec<usize>,
}

impl Learning<'_> {
    fn held_out(&self) -> anlam_nn::Result<Vec<HeldOut>> {
        let classes = self.dev.iter().map(|&text| self.lesson.examples[text].class);
        Ok(self.model.scores_of(&self.reading, &self.dev)?.into_iter().zip(classes).collect())
    }
}

impl Task for Learning<'_> {
    fn weights(&self) -> Vec<Weight> {
        self.model.weights.clone()
    }

    fn examples(&self, _epoch: usize) -> Vec<Example> {
        self.texts.iter().map(|&index| Example { index, rows: self.reading.texts[index].len() }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> anlam_nn::Result<(Matrix, usize)> {
        let texts: Vec<_> = examples.iter().map(|example| example.index).collect();
        let scores = self.model.forward(pass, &self.reading, &texts)?;
        let classes = texts.iter().map(|&text| self.lesson.examples[text].class).enumerate();
        let choices: Vec<_> = classes
            .map(|(row, class)| Choice {
                weight: self.lesson.weights[class],
                ..Choice::row(&scores, row, class)
            })
            .collect();
        Ok((cross_entropy(pass, &scores, &choices, 0.0)?, texts.len()))
    }

    fn dev_score(&self) -> anlam_nn::Result<Option<f64>> {
        let decision =
            |(scores, gold): HeldOut| Decision { gold, predicted: best(&scores), confidence: 1.0, group: 0 };
        let decisions: Vec<_> = self.held_out()?.into_iter().map(decision).collect();
        Ok((!decisions.is_empty()).then(|| ClassScorer::plain(&decisions, self.lesson.weights.len())[0]))
    }
}
