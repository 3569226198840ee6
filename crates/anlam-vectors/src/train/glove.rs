//! GloVe (Pennington et al., 2014): fits `word · context + biases` to the logarithm of each count.

use anlam_kernels::{SharedMatrix, add_scaled, dot};

use super::cooccurrence::{Cooccurrences, Pair};
use super::sampling::Random;
use super::schedule::{Learner, Loss, Task};
use super::session::Session;
use super::weights::{Step, Weights, randomize, zeros};
use crate::linear::{Projection, center};
use crate::{Card, Result, Table, Vectors};

/// Pairs of one word that share a step.
const BATCH: usize = 4;
/// A step changes a score in proportion to the vector's squared length, so beyond this it shrinks.
const LONG: f32 = 10.0;
/// The widest directions mostly tell how frequent a word is, so they are narrowed a little.
const WHITENING: f64 = 0.25;

/// The bias of each row and its AdaGrad sums: one sum for a whole vector, not one for each number.
struct Scalars(SharedMatrix);

impl Scalars {
    const BIAS: usize = 0;
    const BIAS_SQUARES: usize = 1;
    const VECTOR_SQUARES: usize = 2;

    fn new(rows: usize) -> Result<Self> {
        zeros(rows, 0, 3).map(Self)
    }

    fn bias(&self, row: u32) -> f32 {
        self.0.get(row, Self::BIAS)
    }

    /// Moves the bias by its `gradient`, and returns the factor for the vector's step.
    #[inline]
    fn adapt(&self, row: u32, gradient: f32, squares: f32, vector_scale: f32) -> f32 {
        let accumulate = |column, amount: f32| {
            let sum = self.0.get(row, column) + amount;
            self.0.set(row, column, sum);
            1.0 / (1.0 + sum).sqrt()
        };
        self.0.set(row, Self::BIAS, self.bias(row) + gradient * accumulate(Self::BIAS_SQUARES, squares));
        accumulate(Self::VECTOR_SQUARES, squares * vector_scale)
    }
}

struct Glove {
    weights: Weights,
    words: Scalars,
    contexts: Scalars,
    counts: Cooccurrences,
    rate: f32,
}

pub fn train(session: &mut Session) -> Result<Vectors> {
    let (vocabulary, settings) = (&session.corpus.vocabulary, session.settings);
    let counts = Cooccurrences::count(session.corpus, &settings, &session.scratch, session.run)?;
    let matrix = || zeros(vocabulary.len(), 0, settings.dim);
    let (mut weights, mut random) =
        (Weights { input: matrix()?, output: matrix()? }, Random::new(&[settings.seed]));
    randomize(&mut weights.input, &mut random);
    randomize(&mut weights.output, &mut random);
    let (words, contexts) = (Scalars::new(vocabulary.len())?, Scalars::new(vocabulary.len())?);
    let mut glove = Glove { weights, words, contexts, counts, rate: settings.rate as f32 };
    session.fit(&mut glove)?;

    // Each word's vector plus its context vector, as Stanford's tool writes them.
    let Weights { input, output } = &mut glove.weights;
    let mut values = Vec::with_capacity(vocabulary.len() * settings.dim);
    for (word, context) in input.rows_mut().zip(output.rows_mut()) {
        add_scaled(word, 1.0, context);
        values.extend_from_slice(word);
    }
    if settings.center {
        center(&mut values, settings.dim);
        values = Projection::principal(&values, settings.dim, settings.dim, WHITENING).apply(&values);
    }
    Ok(Vectors::new(vocabulary.clone(), Table::new(values, settings.dim), None, Card::default()))
}

impl Glove {
    #[inline]
    fn descend(&self, step: &mut Step, pairs: &[Pair], loss: &mut Loss) {
        let word = pairs[0].word;
        let (mut contexts, mut scores, mut pull, mut push) =
            ([0; BATCH], [0.0; BATCH], [0.0; BATCH], [0.0; BATCH]);
        contexts.iter_mut().zip(pairs).for_each(|(context, pair)| *context = pair.context);
        let contexts = &contexts[..pairs.len()];
        step.forward(&self.weights, (&[word], &[1.0]), contexts, &mut scores);
        let squared_length = dot(&step.hidden, &step.hidden);
        let rate = self.rate / (squared_length / LONG).max(1.0);
        let vector_scale = rate * rate * squared_length / step.hidden.len() as f32;
        let (bias, mut sum, mut squares) = (self.words.bias(word), 0.0, 0.0);
        for (at, pair) in pairs.iter().enumerate() {
            let error = pair.log_count - scores[at] - bias - self.contexts.bias(pair.context);
            let gradient = pair.weight * error;
            pull[at] = rate * gradient;
            push[at] =
                pull[at] * self.contexts.adapt(pair.context, gradient, gradient * gradient, vector_scale);
            sum += gradient;
            squares += gradient * gradient;
            *loss += Loss {
                total: f64::from(0.5 * gradient * error),
                untrained: f64::from(0.5 * pair.weight * (pair.log_count * pair.log_count + 1.0)),
                predictions: 1.0,
            };
        }
        // Pairs of full weight are averaged: their sum would overshoot where one at a time does not.
        let crowding = pairs.iter().map(|pair| pair.weight).sum::<f32>().max(1.0);
        let factor = self.words.adapt(word, sum / crowding, squares, vector_scale) / crowding;
        step.backward(&self.weights, &[word], contexts, &pull.map(|pull| pull * factor), &push);
    }
}

impl Learner for Glove {
    fn tasks(&self) -> u64 {
        self.counts.stripes()
    }

    fn learn(&self, task: Task) -> Result<Loss> {
        let pairs = self.counts.stripe(task.index)?;
        let (mut step, mut loss) = (Step::new(self.weights.input.dim()), Loss::default());
        let mut words = pairs.chunk_by(|a, b| a.word == b.word).peekable();
        while let Some(pairs) = words.next() {
            words.peek().into_iter().for_each(|next| self.weights.input.prefetch(next[0].word));
            pairs.chunks(BATCH).for_each(|batch| self.descend(&mut step, batch, &mut loss));
        }
        Ok(loss)
    }

    fn matrices(&mut self) -> Vec<&mut SharedMatrix> {
        vec![&mut self.weights.input, &mut self.weights.output, &mut self.words.0, &mut self.contexts.0]
    }
}
