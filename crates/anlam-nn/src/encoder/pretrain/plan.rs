//! Which of a corpus's sequences each step learns from, with no list of them in memory.
//!
//! The training loop's epoch is a round of some hundred steps here. Each ends with a held-out loss and a checkpoint.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anlam_io::{Checkpoint, Run};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::train::{Example, Schedule, Task, mix, train};
use crate::{Backend, Error, Matrix, Pass, Result, Weight};

const EPOCHS: f64 = 3.0;
/// One sequence in this many is held out, until they hold `MOST_HELD_OUT` tokens.
const HELD_OUT: usize = 20;
const MOST_HELD_OUT: f64 = 16_384.0;

/// How long and how fast a language model learns.
#[derive(Debug, Clone, clap::Args)]
pub struct PretrainingOptions {
    /// Steps to train for; 0 saves the model as it starts [default: as many as --epochs takes]
    #[arg(long, value_name = "N", conflicts_with = "epochs")]
    pub steps: Option<u32>,
    /// Passes over the text, such as 0.5 or 10 [default: 3]
    #[arg(long, value_name = "N")]
    pub epochs: Option<f64>,
    /// About how many tokens make one step [default: by the model's size]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    pub batch: Option<u32>,
    /// The peak learning rate [default: by the model's size]
    #[arg(long)]
    pub rate: Option<f32>,
    /// The most steps between held-out scores and checkpoints
    #[arg(long, value_name = "STEPS", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    pub check_every: u32,
    /// Decides the first weights, the order of the text, the masks and dropout.
    #[arg(skip)]
    pub seed: u64,
}

impl PretrainingOptions {
    /// Fails if an option is out of range.
    pub fn check(&self) -> Result<()> {
        for (name, value) in [("rate", self.rate.map(f64::from)), ("epochs", self.epochs)] {
            if value.is_some_and(|value| !(value > 0.0 && value.is_finite())) {
                return Err(Error::Setting(format!("--{name} must be above 0")));
            }
        }
        Ok(())
    }
}

/// A model's own batch and rate, for the options that were left out.
#[derive(Debug, Clone, Copy)]
pub(in crate::encoder) struct Pace {
    pub batch: u32,
    pub rate: f32,
}

/// A corpus as numbered sequences, and a model's loss on them.
pub(in crate::encoder) trait Lessons: Sync {
    fn weights(&self) -> Vec<Weight>;

    /// The share of the learning rate that `weight` gets.
    fn rate_share(&self, _weight: &Weight) -> f32 {
        1.0
    }

    /// The tokens of a sequence.
    fn rows(&self, sequence: usize) -> usize;

    /// The summed loss, and the number of predictions.
    fn loss(&self, pass: &mut Pass, sequences: &[usize]) -> Result<(Matrix, usize)>;

    /// The mean loss, on the same predictions every time.
    fn held_out_loss(&self, sequences: &[usize]) -> Result<f64>;

    /// The mean loss of the tokens' frequencies alone, on those predictions.
    fn unigram_loss(&self, sequences: &[usize]) -> f64;
}

/// How training went. Losses are cross-entropies on held-out text, in nats.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The options that it ran with, defaults filled in.
    #[serde(skip)]
    pub settings: Map<String, Value>,
    /// The tokens of the corpus.
    pub corpus_tokens: u64,
    /// The loss of the saved weights, which are those of the best round.
    pub held_out_loss: f64,
    /// Its exponential.
    pub perplexity: f64,
    /// The perplexity of the tokens' frequencies alone.
    pub unigram_perplexity: f64,
    /// The loss before training, and after each round.
    pub history: Vec<f64>,
    /// How fast this process's steps were. A saved model does not record it.
    #[serde(skip)]
    pub tokens_per_second: f64,
}

pub(in crate::encoder) struct Plan {
    sequences: usize,
    tokens: usize,
    /// The first of the order are never trained on.
    held_out: usize,
    /// The order is `start`, `start + stride` and so on, around the corpus.
    start: usize,
    stride: usize,
    steps: usize,
    per_step: usize,
    schedule: Schedule,
}

impl Plan {
    /// For a corpus of so many `sequences`, with so many `tokens` in all.
    pub fn new(options: &PretrainingOptions, pace: Pace, sequences: usize, tokens: usize) -> Result<Self> {
        if sequences < 2 {
            return Err(Error::TooLittleText { tokens });
        }
        let length = tokens as f64 / sequences as f64;
        let held_out = (sequences / HELD_OUT).min((MOST_HELD_OUT / length) as usize).max(1);
        let per_step = (f64::from(options.batch.unwrap_or(pace.batch)) / length).round().max(1.0);
        let by_epochs = options.epochs.unwrap_or(EPOCHS) * (sequences - held_out) as f64 / per_step;
        let steps = options.steps.unwrap_or(by_epochs.ceil() as u32) as usize;
        // Steps of the golden section leave no large gap, so that every round sees every part of the corpus.
        let golden = (sequences as f64 * 0.618_033_988_749_895) as usize;
        let stride = (golden..).find(|&stride| common_divisor(stride, sequences) == 1).unwrap_or(1);
        let schedule = Schedule {
            epochs: steps.div_ceil(options.check_every as usize),
            batch: (per_step * length).round() as usize,
            rate: options.rate.unwrap_or(pace.rate),
            warmup: 0.06,
            patience: usize::MAX,
            seed: options.seed,
            ..Schedule::default()
        };
        let start = mix(options.seed, 0) as usize % sequences;
        Ok(Self { sequences, tokens, held_out, start, stride, steps, per_step: per_step as usize, schedule })
    }

    fn at(&self, place: usize) -> usize {
        ((self.start as u128 + place as u128 * self.stride as u128) % self.sequences as u128) as usize
    }

    fn round(&self, round: usize) -> impl Iterator<Item = usize> {
        let first = |round: usize| round * self.steps / self.schedule.epochs.max(1) * self.per_step;
        (first(round)..first(round + 1))
            .map(|shown| self.at(self.held_out + shown % (self.sequences - self.held_out)))
    }

    /// Trains the model. The object `settings` and `fingerprint` tell this run from others, along with the plan's own.
    pub fn run(
        &self,
        lessons: &impl Lessons,
        (settings, fingerprint): (Value, u64),
        backend: &Backend,
        checkpoint: &mut Checkpoint,
        run: &Run,
    ) -> Result<Outcome> {
        let Schedule { epochs, batch, rate, seed, .. } = self.schedule;
        let own = json!({"steps": self.steps, "rounds": epochs, "batch": batch, "rate": rate, "seed": seed});
        let settings: Map<_, _> =
            [settings, own].iter().filter_map(Value::as_object).flat_map(Map::clone).collect();
        checkpoint.identify(settings.clone(), fingerprint);
        let held_out: Vec<_> = (0..self.held_out).map(|place| self.at(place)).collect();
        let first = lessons.held_out_loss(&held_out)?;
        let (shown, scoring_nanos) = Default::default();
        let rounds = Rounds { plan: self, lessons, held_out: &held_out, run, shown, scoring_nanos };
        let started = Instant::now();
        let epochs = train(&rounds, backend, &self.schedule, Some(checkpoint), run)?;
        let seconds = started.elapsed().as_secs_f64() - rounds.scoring_nanos.into_inner() as f64 / 1e9;
        let losses = || epochs.iter().filter_map(|round| round.dev_score).map(|score| -score);
        let best = losses().reduce(f64::min).unwrap_or(first);
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        Ok(Outcome {
            settings,
            corpus_tokens: self.tokens as u64,
            held_out_loss: rounded(best),
            perplexity: rounded(best.exp()),
            unigram_perplexity: rounded(lessons.unigram_loss(&held_out).exp()),
            history: [first].into_iter().chain(losses()).map(rounded).collect(),
            tokens_per_second: (rounds.shown.into_inner() as f64 / seconds).round(),
        })
    }
}

fn common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

struct Rounds<'a, L> {
    plan: &'a Plan,
    lessons: &'a L,
    held_out: &'a [usize],
    run: &'a Run,
    shown: AtomicU64,
    scoring_nanos: AtomicU64,
}

impl<L: Lessons> Task for Rounds<'_, L> {
    const EPOCH: &'static str = "round";

    fn weights(&self) -> Vec<Weight> {
        self.lessons.weights()
    }

    fn rate_share(&self, weight: &Weight) -> f32 {
        self.lessons.rate_share(weight)
    }

    fn examples(&self, round: usize) -> Vec<Example> {
        self.plan.round(round).map(|index| Example { index, rows: self.lessons.rows(index) }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> Result<(Matrix, usize)> {
        self.shown.fetch_add(examples.iter().map(|example| example.rows as u64).sum(), Relaxed);
        self.lessons.loss(pass, &examples.iter().map(|example| example.index).collect::<Vec<_>>())
    }

    fn dev_score(&self) -> Result<Option<f64>> {
        let started = Instant::now();
        let loss = self.lessons.held_out_loss(self.held_out)?;
        if !loss.is_finite() {
            return Err(Error::Diverged { rate: self.plan.schedule.rate });
        }
        self.run.note(format_args!("held-out loss {loss:.4}"));
        self.scoring_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        Ok(Some(-loss))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_shows_each_sequence_once_but_for_the_held_out() {
        for sequences in [2, 3, 40, 210, 1001] {
            let (steps, batch, rate) = (None, None, None);
            let options =
                PretrainingOptions { steps, epochs: Some(1.0), batch, rate, check_every: 7, seed: 5 };
            let plan = Plan::new(&options, Pace { batch: 10, rate: 1.0 }, sequences, 10 * sequences).unwrap();
            let shown = (0..plan.schedule.epochs).flat_map(|round| plan.round(round));
            let mut all: Vec<_> = shown.chain((0..plan.held_out).map(|place| plan.at(place))).collect();
            all.sort_unstable();
            assert_eq!(all, (0..sequences).collect::<Vec<_>>());
        }
    }
}
