//! A logistic regression on the vectors that a frozen encoder gives to texts.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use anlam_io::{Checkpoint, ModelFile, ModelWriter, Run, Tensor, Unit};
use anlam_kernels::dot;
use anlam_nn::encoder::{AnyEncoder, Embedder, Pin, Setup};
use anlam_nn::ops::{Linear, dropout};
use anlam_nn::train::Schedule;
use anlam_nn::{Backend, Builder, Matrix, Pass, Precision};
use anlam_vectors::Card;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{BALANCE, BaseEncoder};
use crate::calibration::HeldOut;
use crate::course::{Course, Reading};
use crate::trainer::{Lesson, MOST_HELD_OUT};
use crate::{Result, Surroundings};

const DROPOUT: f32 = 0.3;
/// The texts that are encoded between two looks at the progress bar and for a cancel.
const TEXTS_AT_ONCE: usize = 256;

/// An encoder that no training changes, so that a text's vector serves every fold.
pub(crate) struct FrozenEncoder {
    encoder: AnyEncoder,
    pin: Pin,
    backend: Backend,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    vectors: HashMap<u128, Arc<[f32]>>,
    /// The time that they took to make.
    seconds: f64,
}

impl FrozenEncoder {
    pub fn open(base: &BaseEncoder, backend: &Backend) -> Result<Self> {
        let setup = Setup { feed: base.feed.clone(), ..Setup::default() };
        let encoder = AnyEncoder::open(&base.folder, setup, backend)?;
        let pin = base.pin.checked(encoder.sample(), &base.folder)?;
        Ok(Self { encoder, pin, backend: backend.clone(), memory: Mutex::default() })
    }

    fn embedder(&self) -> Result<Embedder<'_>> {
        Ok(self.encoder.embedder(&self.backend, None, None)?)
    }

    /// The vector of each text. It is encoded unless it has been remembered, and then remembered if `keeps`.
    fn vectors(&self, texts: &[&str], keeps: bool, run: &Run) -> Result<Vec<Arc<[f32]>>> {
        let (embedder, key) = (self.embedder()?, |text: &str| xxh3_128(text.as_bytes()));
        let memory = || self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let progress = run.progress("encoding", Some(texts.len() as u64), Unit::Items("texts"));
        let mut vectors = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_AT_ONCE) {
            run.check()?;
            let known: Vec<_> = texts.iter().map(|text| memory().vectors.get(&key(text)).cloned()).collect();
            let missing: Vec<_> =
                texts.iter().zip(&known).filter(|text| text.1.is_none()).map(|text| *text.0).collect();
            let start = Instant::now();
            let fresh = if missing.is_empty() { Vec::new() } else { embedder.texts(&missing)? };
            let mut fresh = fresh.chunks_exact(embedder.text_dim()).map(Arc::from);
            vectors.extend(known.into_iter().filter_map(|known| known.or_else(|| fresh.next())));
            if keeps {
                let new = vectors[vectors.len() - texts.len()..].iter().cloned();
                memory().vectors.extend(texts.iter().map(|text| key(text)).zip(new));
                memory().seconds += start.elapsed().as_secs_f64();
            }
            progress.advance(texts.len() as u64);
        }
        Ok(vectors)
    }

    /// Encodes `texts` now for every classifier that will meet them, and returns the seconds that a text takes.
    pub fn remember(&self, texts: &[&str], run: &Run) -> Result<f64> {
        self.vectors(texts, true, run)?;
        let Memory { vectors, seconds } = &*self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(seconds / vectors.len().max(1) as f64)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    encoder: Pin,
}

pub(crate) struct Head {
    frozen: Arc<FrozenEncoder>,
    /// A row for each class.
    weights: Tensor<f32>,
    biases: Tensor<f32>,
}

/// The training texts' vectors, with every dimension at mean 0 and deviation 1.
struct Standardized<'a> {
    texts: Vec<&'a str>,
    vectors: Vec<Arc<[f32]>>,
    means: Vec<f32>,
    scales: Vec<f32>,
    linear: Linear,
}

impl<'a> Standardized<'a> {
    fn new(texts: Vec<&'a str>, vectors: Vec<Arc<[f32]>>, linear: Linear) -> Self {
        let mean = |term: &dyn Fn(&[f32]) -> f32| {
            (vectors.iter().map(|vector| f64::from(term(vector))).sum::<f64>() / vectors.len() as f64) as f32
        };
        let means: Vec<_> = (0..vectors[0].len()).map(|place| mean(&|vector| vector[place])).collect();
        let scale = |(place, centre): (usize, &f32)| {
            (mean(&|vector| (vector[place] - centre).powi(2)) + 1e-12).sqrt().recip()
        };
        Self { scales: means.iter().enumerate().map(scale).collect(), texts, vectors, means, linear }
    }
}

impl Reading for &Standardized<'_> {
    fn length(&self, text: usize) -> usize {
        usize::from(!self.texts[text].trim().is_empty())
    }

    fn forward(&self, pass: &mut Pass, texts: &[usize]) -> anlam_nn::Result<Matrix> {
        let row = |&text: &usize| self.vectors[text].iter().zip(&self.means).zip(&self.scales);
        let rows = texts.iter().flat_map(row).map(|((value, mean), scale)| (value - mean) * scale);
        let rows = dropout(pass, Matrix::new(rows.collect::<Vec<_>>(), self.means.len()), DROPOUT)?;
        self.linear.forward(pass, &rows)
    }
}

impl Head {
    pub fn train(
        lesson: &Lesson,
        frozen: Arc<FrozenEncoder>,
        card: &mut Card,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let vectors = frozen.vectors(&lesson.texts(), true, lesson.run)?;
        let (mut builder, dim) = (Builder::fresh(lesson.seed), vectors[0].len());
        let texts = Standardized::new(
            lesson.texts(),
            vectors,
            Linear::new(&mut builder, "head", [dim, lesson.weights.len()])?,
        );
        let schedule = Schedule {
            epochs: 30,
            batch: lesson.examples.len().div_ceil(16).min(128),
            rate: 3e-3,
            weight_decay: 3.0,
            patience: usize::MAX,
            ..Schedule::default()
        };
        let course = Course {
            lesson,
            backend: &Backend::Fused(Precision::F32),
            reading: &texts,
            weights: builder.weights(),
            balance: BALANCE,
            schedule,
            most_held_out: MOST_HELD_OUT,
        };
        let held_out = course.run(card, checkpoint, frozen.pin.fingerprint)?;

        let [weights, biases] = [0, 1].map(|index| builder.weights()[index].matrix().to_floats());
        let weights: Vec<_> =
            weights?.iter().zip(texts.scales.iter().cycle()).map(|(weight, scale)| weight * scale).collect();
        let biases: Vec<_> = biases?
            .iter()
            .zip(weights.chunks(dim))
            .map(|(bias, row)| bias - dot(row, &texts.means))
            .collect();
        Ok((Self { frozen, weights: weights.into(), biases: biases.into() }, held_out))
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        let score = |(vector, text): (Arc<[f32]>, &&str)| {
            let rows = self.weights.chunks_exact(vector.len()).zip(self.biases.iter());
            (!text.trim().is_empty()).then(|| rows.map(|(row, bias)| dot(row, &vector) + bias).collect())
        };
        Ok(self.frozen.vectors(texts, false, &Run::default())?.into_iter().zip(texts).map(score).collect())
    }

    pub fn read(file: &ModelFile, classes: usize, around: &Surroundings) -> Result<Self> {
        let Header { encoder } = file.header(crate::KIND)?;
        let frozen = Arc::new(FrozenEncoder::open(&(around.encoder)(&encoder)?, &around.backend)?);
        let head = Self { frozen, weights: file.tensor("weights")?, biases: file.tensor("biases")? };
        if [head.weights.len(), head.biases.len()] != [classes * head.frozen.embedder()?.text_dim(), classes]
        {
            return Err(file.damaged("its head does not fit its encoder").into());
        }
        Ok(head)
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter, Header) -> io::Result<()>) -> io::Result<()> {
        let mut writer = ModelWriter::default();
        writer.array("weights", &self.weights);
        writer.array("biases", &self.biases);
        save(writer, Header { encoder: self.frozen.pin.clone() })
    }
}
