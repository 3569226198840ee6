//! The loop, on a tiny network that tells whether a sequence began with an even symbol.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anlam_io::{Destination, Leftovers};

use super::*;
use crate::ops::{Bags, Choice, Linear, Lstm, combine, cross_entropy, dropout, look_up};
use crate::{Builder, Init, Precision, Spans};

const FUSED: Backend = Backend::Fused(Precision::F32);
const SCHEDULE: Schedule = Schedule {
    epochs: 6,
    batch: 40,
    rate: 0.05,
    warmup: 0.1,
    weight_decay: 0.01,
    clip: 1.0,
    patience: 9,
    restart: None,
    seed: 1,
};

struct Parity {
    weights: Vec<Weight>,
    lstm: Lstm,
    head: Linear,
    calls: AtomicUsize,
    /// Cancels the run at this call.
    interruption: Option<(usize, Run)>,
    dev_scores: Vec<f64>,
    /// The weights at the end of each epoch.
    history: std::sync::Mutex<Vec<Vec<f32>>>,
}

impl Parity {
    fn new() -> Self {
        let builder = &mut Builder::fresh(5);
        builder.table("symbols", [10, 8], Init::Random(1.0)).unwrap();
        let (lstm, head) =
            (Lstm::new(builder, "lstm", [8, 12], 1).unwrap(), Linear::new(builder, "head", [12, 2]).unwrap());
        let (calls, interruption, dev_scores, history) = Default::default();
        Self { weights: builder.weights().to_vec(), lstm, head, calls, interruption, dev_scores, history }
    }

    fn values(&self) -> Vec<f32> {
        self.weights.iter().flat_map(|weight| weight.matrix().to_floats().unwrap().to_vec()).collect()
    }
}

impl Task for Parity {
    fn weights(&self) -> Vec<Weight> {
        self.weights.clone()
    }

    fn examples(&self, _epoch: usize) -> Vec<Example> {
        (0..200).map(|index| Example { index, rows: 1 + index % 3 }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> Result<(Matrix, usize)> {
        let call = self.calls.fetch_add(1, SeqCst);
        self.interruption.iter().filter(|(at, _)| *at == call).for_each(|(_, run)| _ = run.cancel());
        let spans = Spans::from_lengths(examples.iter().map(|example| example.rows));
        let symbols = examples.iter().flat_map(|example| {
            (0..example.rows).map(|place| (example.index + place * example.index / 7) % 10)
        });
        let x = look_up(pass, &self.weights[0], Bags::picking(symbols))?;
        let x = dropout(pass, x, 0.05)?;
        let states = self.lstm.forward(pass, &x, &spans)?;
        let last = combine(pass, &states, Bags::picking(spans.iter().map(|span| span.end - 1)))?;
        let scores = self.head.forward(pass, &last)?;
        let choices: Vec<_> = examples
            .iter()
            .enumerate()
            .map(|(row, example)| Choice::row(&scores, row, example.index % 2))
            .collect();
        Ok((cross_entropy(pass, &scores, &choices, 0.0)?, examples.len()))
    }

    fn dev_score(&self) -> Result<Option<f64>> {
        let mut history = self.history.lock().unwrap();
        history.push(self.values());
        Ok(self.dev_scores.get(history.len() - 1).copied())
    }
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

#[test]
fn both_forms_learn_and_take_the_same_steps() {
    let [fused, plain] = [FUSED, Backend::plain().unwrap()].map(|backend| {
        let task = Parity::new();
        let epochs = on_one_thread(|| train(&task, &backend, &SCHEDULE, None, &Run::default())).unwrap();
        assert!(epochs[5].loss < 0.1 && epochs[0].loss > 0.3, "{epochs:?}");
        task.history.into_inner().unwrap().swap_remove(0)
    });
    assert!(fused.iter().zip(&plain).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn several_threads_learn_too() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let backend = Backend::Fused(Precision::Mixed);
    assert!(
        pool.install(|| train(&Parity::new(), &backend, &SCHEDULE, None, &Run::default())).unwrap()[5].loss
            < 0.1
    );
}

#[test]
fn an_interrupted_run_resumes_to_the_same_weights() {
    let folder = tempfile::tempdir().unwrap();
    let output = Destination::file(&folder.path().join("model"), [""; 0]).unwrap();
    let run_with = |task: &Parity, resume: bool, corpus, run: &Run| {
        let mut checkpoint = Checkpoint::beside(&output, &[], Leftovers { force: !resume, resume }, run)?;
        checkpoint.identify(Default::default(), corpus);
        on_one_thread(|| train(task, &FUSED, &SCHEDULE, Some(&mut checkpoint), run))
    };
    let (whole, resumed, run) = (Parity::new(), Parity::new(), Run::default());
    let epochs = run_with(&whole, false, 1, &Run::default()).unwrap();
    let interrupted = Parity { interruption: Some((24, run.clone())), ..Parity::new() };
    assert!(matches!(run_with(&interrupted, false, 1, &run), Err(Error::Io(anlam_io::Error::Cancelled))));
    assert!(run_with(&resumed, true, 2, &Run::default()).unwrap_err().to_string().contains("corpus changed"));
    assert_eq!(run_with(&resumed, true, 1, &Run::default()).unwrap(), epochs);
    assert_eq!(
        (resumed.values(), resumed.calls.load(SeqCst) + 25),
        (whole.values(), whole.calls.load(SeqCst))
    );
}

#[test]
fn training_stops_early_and_returns_to_its_best_epoch() {
    let task = Parity { dev_scores: vec![0.5, 0.9, 0.7, 0.8, 1.0], ..Parity::new() };
    let epochs = train(&task, &FUSED, &Schedule { patience: 2, ..SCHEDULE }, None, &Run::default()).unwrap();
    assert_eq!((epochs.len(), &task.values()), (4, &task.history.lock().unwrap()[1]));
}

#[test]
fn a_huge_rate_is_named_as_the_cause() {
    let outcome = train(&Parity::new(), &FUSED, &Schedule { rate: 1e20, ..SCHEDULE }, None, &Run::default());
    assert!(matches!(outcome, Err(Error::Diverged { .. })));
}

#[test]
fn batches_hold_each_example_once_and_are_alike_in_length() {
    let examples: Vec<_> = (0..1000).map(|index| Example { index, rows: 1 + index * 7 % 40 }).collect();
    let drawn = batches::draw(examples.clone(), 300, 1);
    let mut all = drawn.concat();
    all.sort_by_key(|example| example.index);
    assert_eq!(all, examples);
    assert!(drawn.iter().all(|batch| (200..400).contains(&batches::rows_of(batch))));
    let spread: usize = drawn.iter().map(|batch| batch[batch.len() - 1].rows - batch[0].rows).sum();
    assert!(spread < 8 * drawn.len());
}
