//! One thread's way through one task of skip-gram or CBOW: the innermost loop of training.

use std::ops::Range;

use anlam_kernels::{LANES, logistic_gradients};

use super::hot_rows::Borrowed;
use super::{Contrast, Predictor};
use crate::train::corpus::LINE_END;
use crate::train::sampling::Random;
use crate::train::schedule::Loss;
use crate::train::settings::{Method, Objective, Settings};
use crate::train::weights::Step;

/// The loss needs logarithms, so it is measured on one step in this many.
const LOSS_INTERVAL: usize = 61;
/// Where the window's reach is drawn, one draw holds for this many words. That keeps its
/// distribution, and lets the CPU predict the loops' lengths.
const REACH_RUN: usize = 16;
/// Each negative joins the pool this many times: after the first it comes from the L2 cache, and
/// the rounds lie enough steps apart that it meets other words.
const ROUNDS: usize = 3;
const ROUND_STEPS: usize = 40;
/// No Huffman tree over 64-bit counts is deeper.
const LONGEST_PATH: usize = 96;
/// A step handles many targets at once. If they all push the same way it would overshoot, so their
/// net push is capped at that of this many lone targets.
const NET_PUSH: f32 = 4.0;

/// A task's words as rows. Looking them all up at once overlaps the cache misses.
pub struct Text {
    /// Word `i` is made of `rows[starts[i]..starts[i + 1]]`, so a run of words is one slice too.
    starts: Vec<usize>,
    rows: Vec<u32>,
    weights: Vec<f32>,
    /// Each word's output row or, under hierarchical softmax, its leaf.
    classes: Vec<u32>,
}

impl Text {
    pub fn new(model: &Predictor, words: &[u32], inputs: &Borrowed, outputs: &Borrowed) -> Self {
        // A line end is never trained on, so any word may hold its place.
        let words = words.iter().map(|&word| if word == LINE_END { 0 } else { word });
        let mut classes: Vec<u32> = words.clone().map(|word| model.class_of[word as usize]).collect();
        if model.settings.loss == Objective::Negative {
            classes.iter_mut().for_each(|class| *class = outputs.row(*class));
        }
        let parts: Vec<_> = words.map(|word| model.composition.of(word)).collect();
        let mut text = Self { starts: vec![0], rows: Vec::new(), weights: Vec::new(), classes };
        for (rows, weights) in parts {
            for (&row, &weight) in rows.iter().zip(weights) {
                text.rows.push(inputs.row(row));
                text.weights.push(weight);
            }
            text.starts.push(text.rows.len());
        }
        text
    }

    #[inline]
    fn inputs(&self, words: Range<usize>) -> (&[u32], &[f32]) {
        let span = self.starts[words.start]..self.starts[words.end];
        (&self.rows[span.clone()], &self.weights[span])
    }
}

/// The output rows of one step, each with the label it should get and how much it counts.
struct Targets {
    rows: Vec<u32>,
    labels: Vec<f32>,
    weights: Vec<f32>,
    scores: Vec<f32>,
    gradients: Vec<f32>,
}

impl Targets {
    /// Room for `negatives` rows labelled 0, followed by `others` labelled 1.
    fn new(negatives: usize, others: usize) -> Self {
        let ones = vec![1.0; (negatives + others).next_multiple_of(LANES)];
        let mut labels = ones.clone();
        labels[..negatives].fill(0.0);
        Self { rows: Vec::new(), labels, weights: ones.clone(), scores: ones.clone(), gradients: ones }
    }

    /// The loss, with the last `fresh` of the first `pool` rows standing in for all those: the older
    /// ones have just been trained on, and would flatter it.
    fn loss(&self, pool: usize, fresh: usize) -> Loss {
        let predictions = if pool > 0 { self.weights[pool..self.rows.len()].iter().sum() } else { 1.0 };
        let mut loss = Loss { predictions: f32::into(predictions), ..Loss::default() };
        for at in pool - fresh..self.rows.len() {
            let weight =
                f64::from(self.weights[at]) * if at < pool { pool as f64 / fresh as f64 } else { 1.0 };
            loss.add_logistic(self.scores[at], self.labels[at], weight);
        }
        loss
    }
}

pub struct Worker<'a> {
    model: &'a Predictor<'a>,
    text: &'a Text,
    outputs: &'a Borrowed<'a>,
    random: Random,
    reach: usize,
    step: Step,
    steps: usize,
    /// Every negative of the task, drawn ahead so that they can be prefetched.
    negatives: Vec<u32>,
    /// CBOW's input rows and their weights.
    context: (Vec<u32>, Vec<f32>),
    targets: Targets,
    /// The numbers of words before and after that the targets' weights were last set for.
    weighed_for: [usize; 2],
    pub loss: Loss,
}

impl<'a> Worker<'a> {
    pub fn new(model: &'a Predictor, text: &'a Text, outputs: &'a Borrowed, mut random: Random) -> Self {
        let Settings { dim, window, .. } = model.settings;
        let (negatives, targets) = match &model.contrast {
            Contrast::Pool { noise, size, fresh } => {
                let (mut negatives, block) = (Vec::new(), fresh * ROUND_STEPS);
                while negatives.len() < size + fresh * (text.classes.len() + 1) {
                    let start = negatives.len();
                    negatives.extend((0..block).map(|_| outputs.row(noise.draw(&mut random))));
                    (1..ROUNDS).for_each(|_| negatives.extend_from_within(start..start + block));
                }
                (negatives, Targets::new(*size, 2 * window))
            }
            Contrast::Tree(_) => (Vec::new(), Targets::new(0, LONGEST_PATH)),
        };
        let (step, context, loss) = (Step::new(dim), Default::default(), Loss::default());
        Self {
            model,
            text,
            outputs,
            random,
            reach: window,
            step,
            steps: 0,
            negatives,
            context,
            targets,
            weighed_for: [0; 2],
            loss,
        }
    }

    /// Learns from the word at `at`, within its `line`.
    #[inline]
    pub fn visit(&mut self, at: usize, line: Range<usize>, rate: f32) {
        let (settings, text) = (&self.model.settings, self.text);
        let weighs_distance = settings.method != Method::Cbow && settings.loss == Objective::Negative;
        if !weighs_distance && at.is_multiple_of(REACH_RUN) {
            self.reach = 1 + self.random.below(settings.window);
        }
        self.prefetch(at);
        let context = settings.window_side.around(at, self.reach, line);
        let size = context[0].len() + context[1].len();
        if size == 0 {
            return;
        }
        if settings.method != Method::Cbow {
            return self.predict(text.inputs(at..at + 1), context.map(|span| &text.classes[span]), rate);
        }
        let (mut rows, mut weights) = std::mem::take(&mut self.context);
        rows.clear();
        weights.clear();
        let share = 1.0 / size as f32;
        for (side_rows, side_weights) in context.map(|span| text.inputs(span)) {
            rows.extend_from_slice(side_rows);
            weights.extend(side_weights.iter().map(|weight| weight * share));
        }
        self.predict((&rows, &weights), [&[], &text.classes[at..=at]], rate);
        self.context = (rows, weights);
    }

    /// Starts loading the rows that the step after the one at `at` will be the first to touch.
    #[inline]
    fn prefetch(&self, at: usize) {
        let Predictor { weights, settings, contrast, .. } = self.model;
        let (next, edge) = (at + 1, at + 1 + self.reach);
        let (input, output) = if settings.method == Method::Cbow { (edge, next) } else { (next, edge) };
        if edge >= self.text.classes.len() {
            return;
        }
        self.text.inputs(input..input + 1).0.iter().for_each(|&row| weights.input.prefetch(row));
        if let Contrast::Pool { size, fresh, .. } = contrast {
            weights.output.prefetch(self.text.classes[output]);
            self.negatives[self.steps * fresh + size..][..*fresh]
                .iter()
                .for_each(|&row| weights.output.prefetch(row));
        }
    }

    /// Learns to predict the classes `before` and `after` from the weighted sum of the `inputs` rows.
    #[inline]
    fn predict(&mut self, inputs: (&[u32], &[f32]), [before, after]: [&[u32]; 2], rate: f32) {
        let Predictor { settings, contrast, closeness, .. } = self.model;
        match *contrast {
            Contrast::Pool { size, fresh, .. } => {
                for rows in [&self.negatives[self.steps * fresh..][..size], before, after] {
                    self.targets.rows.extend_from_slice(rows);
                }
                if self.weighed_for != [before.len(), after.len()] {
                    self.weighed_for = [before.len(), after.len()];
                    let closeness = &closeness[settings.window - before.len()..settings.window + after.len()];
                    let negatives_due = closeness.iter().sum::<f32>() * settings.negative as f32;
                    self.targets.weights[..size].fill(negatives_due / size as f32);
                    self.targets.weights[size..][..closeness.len()].copy_from_slice(closeness);
                }
                self.descend(inputs, size, fresh, rate);
            }
            // Paths share their top, whose summed step would overshoot: take one path at a time.
            Contrast::Tree(ref tree) => {
                for &class in before.iter().chain(after) {
                    for ((node, turn), label) in tree.path(class).zip(&mut self.targets.labels) {
                        self.targets.rows.push(self.outputs.row(node));
                        *label = turn.into();
                    }
                    self.descend(inputs, 0, 0, rate);
                }
            }
        }
    }

    #[inline]
    fn descend(&mut self, inputs: (&[u32], &[f32]), pool: usize, fresh: usize, rate: f32) {
        let (weights, targets) = (&self.model.weights, &mut self.targets);
        self.step.forward(weights, inputs, &targets.rows, &mut targets.scores);
        if self.steps.is_multiple_of(LOSS_INTERVAL) {
            self.loss += targets.loss(pool, fresh);
        }
        let Targets { rows, labels, weights: shares, scores, gradients } = targets;
        let net = logistic_gradients(rows.len(), [scores, labels, shares], rate, gradients).abs();
        if net > NET_PUSH * rate {
            gradients.iter_mut().for_each(|gradient| *gradient *= NET_PUSH * rate / net);
        }
        self.step.backward(weights, inputs.0, rows, gradients, gradients);
        rows.clear();
        self.steps += 1;
    }
}
