//! Paragraph vectors (Le and Mikolov, 2014): a document's vector learns to predict its words.

use std::ops::Range;

use anlam_io::{Checkpoint, Run};
use anlam_kernels::{LANES, Row, SharedMatrix, add_scaled, logistic_gradients};
use xxhash_rust::xxh3::xxh3_64;

use super::predict::{FINAL_RATE_SHARE, NOISE_EXPONENT};
use super::sampling::{AliasTable, Random, keep_thresholds};
use super::schedule::{self, Learner, Loss, Plan, Task};
use super::weights::{Weights, randomize, zeros};
use crate::Result;
use crate::documents::DocumentSettings;

const TASK_WORDS: usize = 16_384;
/// PV-DBOW predicts this many words in one step, since they all have the same input.
const GROUP: usize = 8;
/// It draws at most this many negatives for each word, and weights them to count as many as are due.
const DRAWS: usize = 2;

/// What a trained model needs to give a vector to a new document.
pub struct Paragraphs {
    settings: DocumentSettings,
    keep: Vec<u32>,
    noise: AliasTable,
    /// For each half of a vector. PV-DBOW's have no input rows.
    pub halves: Vec<Weights>,
}

/// One thread's buffers.
struct Worker<'a> {
    model: &'a Paragraphs,
    random: Random,
    /// Whether the words' rows learn too.
    is_training: bool,
    document: Row,
    hidden: Row,
    gradient: Row,
    kept: Vec<u32>,
    context: Vec<u32>,
    targets: Vec<u32>,
    /// For each target: its score, its label, its weight and its gradient.
    lanes: [Vec<f32>; 4],
    loss: Loss,
}

impl Paragraphs {
    /// An untrained model for words with these `counts`.
    pub fn new(settings: DocumentSettings, counts: &[u64]) -> Result<Self> {
        let half = |&has_memory: &bool| {
            let inputs = if has_memory { counts.len() } else { 0 };
            Ok(Weights {
                input: zeros(inputs, 0, settings.dim)?,
                output: zeros(counts.len(), 0, settings.dim)?,
            })
        };
        Ok(Self {
            settings,
            keep: keep_thresholds(counts, settings.sample),
            noise: AliasTable::new(counts.iter().map(|&count| (count as f64).powf(NOISE_EXPONENT))),
            halves: settings.method.memories().iter().map(half).collect::<Result<_>>()?,
        })
    }

    /// Trains on `documents`, and returns their vectors and each epoch's loss.
    pub fn fit(
        &mut self,
        documents: &[Vec<u32>],
        checkpoint: Option<&mut Checkpoint>,
        run: &Run,
    ) -> Result<(Vec<f32>, Vec<f64>)> {
        let DocumentSettings { dim, epochs, seed, rate, .. } = self.settings;
        let (mut random, mut vectors) = (Random::new(&[seed]), Vec::new());
        for half in &mut self.halves {
            let mut matrix = zeros(documents.len(), 0, dim)?;
            randomize(&mut half.input, &mut random);
            randomize(&mut matrix, &mut random);
            vectors.push(matrix);
        }
        // Files are often sorted by topic.
        let mut order: Vec<u32> = (0..documents.len() as u32).collect();
        order.sort_by_cached_key(|_| random.bits());
        let (mut tasks, mut start, mut words) = (Vec::new(), 0, 0);
        for (end, &document) in (1..).zip(&order) {
            words += documents[document as usize].len();
            if words >= TASK_WORDS || end == order.len() {
                tasks.push(start..end);
                (start, words) = (end, 0);
            }
        }
        let plan =
            Plan { epochs, seed, rate, tokens: documents.iter().map(|words| words.len() as u64).sum() };
        let mut learner = DocumentLearner { model: self, documents, order, tasks, vectors };
        let losses = schedule::train(&mut learner, &plan, checkpoint, run)?;
        let mut halves: Vec<_> = learner.vectors.iter_mut().map(SharedMatrix::rows_mut).collect();
        let mut values = Vec::new();
        for _ in documents {
            halves.iter_mut().filter_map(Iterator::next).for_each(|half| values.extend_from_slice(half));
        }
        Ok((values, losses))
    }

    /// Learns the `vector` of a new document. Its words seed every random choice, so the same ones give the same.
    pub fn infer(&self, words: &[u32], vector: &mut [f32]) {
        let DocumentSettings { dim, epochs, seed, .. } = self.settings;
        let mut worker = Worker::new(self, Random::new(&[seed, xxh3_64(bytemuck::cast_slice(words))]), false);
        for (half, vector) in self.halves.iter().zip(vector.chunks_exact_mut(dim)) {
            worker.document.fill(0.0);
            (0..epochs).for_each(|epoch| worker.read(half, words, epoch as f32 / epochs as f32));
            vector.copy_from_slice(&worker.document);
        }
    }
}

struct DocumentLearner<'a> {
    model: &'a mut Paragraphs,
    documents: &'a [Vec<u32>],
    order: Vec<u32>,
    tasks: Vec<Range<usize>>,
    /// The documents' vectors, for each half.
    vectors: Vec<SharedMatrix>,
}

impl Learner for DocumentLearner<'_> {
    fn tasks(&self) -> u64 {
        self.tasks.len() as u64
    }

    fn learn(&self, Task { index, progress, random, .. }: Task) -> Result<Loss> {
        let mut worker = Worker::new(self.model, random, true);
        for (half, vectors) in self.model.halves.iter().zip(&self.vectors) {
            for &document in &self.order[self.tasks[index as usize].clone()] {
                vectors.gather(&[document], &[1.0], &mut worker.document);
                worker.read(half, &self.documents[document as usize], progress.start);
                vectors.store(&[document], &worker.document);
            }
        }
        Ok(worker.loss)
    }

    fn matrices(&mut self) -> Vec<&mut SharedMatrix> {
        let words = self.model.halves.iter_mut().flat_map(|half| [&mut half.input, &mut half.output]);
        words.chain(&mut self.vectors).collect()
    }
}

impl<'a> Worker<'a> {
    fn new(model: &'a Paragraphs, random: Random, is_training: bool) -> Self {
        let row = Row::new(model.settings.dim);
        let lanes = vec![0.0; (GROUP * (1 + model.settings.negative)).next_multiple_of(LANES)];
        Self {
            model,
            random,
            is_training,
            document: row.clone(),
            hidden: row.clone(),
            gradient: row,
            kept: Vec::new(),
            context: Vec::new(),
            targets: Vec::new(),
            lanes: std::array::from_fn(|_| lanes.clone()),
            loss: Loss::default(),
        }
    }

    /// One pass of `self.document` over its `words`, when a share `done` of training is over.
    fn read(&mut self, weights: &Weights, words: &[u32], done: f32) {
        let DocumentSettings { rate, window, negative, .. } = self.model.settings;
        let (rate, mut kept) =
            (rate as f32 * (1.0 - done).max(FINAL_RATE_SHARE), std::mem::take(&mut self.kept));
        kept.clear();
        kept.extend(words.iter().filter(|&&word| self.random.bits() <= self.model.keep[word as usize]));
        if weights.input.rows() == 0 {
            for (step, group) in kept.chunks(GROUP).enumerate() {
                self.hidden.copy_from_slice(&self.document);
                self.predict(weights, group, negative.min(DRAWS), rate, step == 0);
            }
        } else {
            let ones = vec![1.0; 2 * window];
            for at in 0..kept.len() {
                let reach = 1 + self.random.below(window);
                self.context.clear();
                self.context.extend(&kept[at.saturating_sub(reach)..at]);
                self.context.extend(&kept[at + 1..kept.len().min(at + 1 + reach)]);
                weights.input.gather(&self.context, &ones[..self.context.len()], &mut self.hidden);
                let share = 1.0 / (1 + self.context.len()) as f32;
                anlam_kernels::vectorized(
                    #[inline(always)]
                    || {
                        self.hidden
                            .iter_mut()
                            .zip(&*self.document)
                            .for_each(|(sum, own)| *sum = (*sum + own) * share)
                    },
                );
                self.predict(weights, &kept[at..=at], negative, rate, at == 0);
                if self.is_training {
                    weights.input.scatter(&self.context, &self.gradient);
                }
            }
        }
        self.kept = kept;
    }

    /// Learns to tell `words` from `draws` negatives each, given `self.hidden`.
    #[inline]
    fn predict(&mut self, weights: &Weights, words: &[u32], draws: usize, rate: f32, measures: bool) {
        let [scores, labels, shares, gradients] = &mut self.lanes;
        self.targets.clear();
        self.targets.extend(words);
        self.targets.extend((0..words.len() * draws).map(|_| self.model.noise.draw(&mut self.random)));
        let (count, due) = (self.targets.len(), self.model.settings.negative as f32 / draws as f32);
        for (place, (label, share)) in labels.iter_mut().zip(&mut *shares).take(count).enumerate() {
            (*label, *share) = if place < words.len() { (1.0, 1.0) } else { (0.0, due) };
        }
        weights.output.dots(&self.targets, &self.hidden, scores);
        logistic_gradients(count, [scores, labels, shares], rate, gradients);
        if self.is_training {
            weights.output.exchange(&self.targets, &self.hidden, gradients, gradients, &mut self.gradient);
        } else {
            weights.output.gather(&self.targets, &gradients[..count], &mut self.gradient);
        }
        add_scaled(&mut self.document, 1.0, &self.gradient);
        if measures && self.is_training {
            self.loss.predictions += words.len() as f64;
            (0..count)
                .for_each(|place| self.loss.add_logistic(scores[place], labels[place], shares[place].into()));
        }
    }
}
