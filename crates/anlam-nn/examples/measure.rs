//! The jobs that `bench/` times and checks beside PyTorch. Each prints its rate.
//!
//! `measure infer MODEL PRECISION TEXT [STATES]`, `measure lora|full MODEL PRECISION TEXT [OUT]`, `measure lstm PRECISION`.
//! `measure pos MODEL TRAIN TEST` prints an accuracy instead. The precision `cuda` is f32 on the GPU.

use std::path::Path;
use std::time::Instant;

use anlam_io::conllu::{self, FORM, Id, UPOS};
use anlam_io::{NewFolder, NpyWriter, Run};
use anlam_nn::encoder::{
    Encoder, FineTuning, Labelled, LoraSettings, Purpose, Setup, Tuning, Window, is_model_file,
};
use anlam_nn::ops::{Bags, Choice, Linear, Lstm, cross_entropy, look_up};
use anlam_nn::train::{Example, Schedule, Task, train};
use anlam_nn::{Backend, BackendOptions, Builder, DeviceKind, Init, Matrix, Pass, Precision, Spans, Weight};
use clap::ValueEnum;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LABELS: usize = 17;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let backend = |name| -> Result<Backend> {
        Ok(match name {
            "cuda" => BackendOptions { precision: None, device: DeviceKind::Cuda }.open()?,
            precision => Backend::Fused(Precision::from_str(precision, true)?),
        })
    };
    let rate = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["infer", model, precision, text, ref out @ ..] => {
            infer(model, &backend(precision)?, text, out.first())?
        }
        ["lora", model, precision, text, ref out @ ..] => {
            let tuning = Tuning::Lora(LoraSettings { lora_dropout: 0.0, ..LoraSettings::default() });
            tune(model, tuning, &backend(precision)?, text, out.first())?
        }
        ["full", model, precision, text, ref out @ ..] => {
            tune(model, Tuning::Full, &backend(precision)?, text, out.first())?
        }
        ["lstm", precision] => lstm(&backend(precision)?)?,
        ["pos", model, train, test] => parts_of_speech(model, &backend("mixed")?, [train, test])?,
        _ => return Err("see the head of measure.rs for its arguments".into()),
    };
    println!("{rate}");
    Ok(())
}

fn windows(encoder: &Encoder, text: &str) -> Result<Vec<Window>> {
    let mut windows = Vec::new();
    for line in std::fs::read_to_string(text)?.lines() {
        windows.extend(encoder.tokenizer.windows(&encoder.tokenizer.fed_ids(line)?));
    }
    Ok(windows)
}

fn tokens(windows: &[Window]) -> f64 {
    windows.iter().map(|window| window.ids.len() as f64).sum()
}

/// Tokens a second, in the second of two passes.
fn infer(model: &str, backend: &Backend, text: &str, out: Option<&&str>) -> Result<f64> {
    let encoder = Encoder::open(Path::new(model), Setup::default(), backend)?;
    let windows = windows(&encoder, text)?;
    let run =
        || encoder.read_windows(backend, &windows, &[encoder.config.layers], |_, states| states.to_vec());
    let (states, start) = (run()?, Instant::now());
    if let Some(out) = out {
        let mut matrix = NpyWriter::new(std::fs::File::create(out)?, encoder.config.hidden)?;
        matrix.write_rows(&states.concat())?;
        return Ok(matrix.finish().map(|_| 0.0)?);
    }
    run()?;
    Ok(tokens(&windows) / start.elapsed().as_secs_f64())
}

/// The share of a treebank's words that get the right part of speech after the whole model is tuned on another.
fn parts_of_speech(model: &str, backend: &Backend, treebanks: [&str; 2]) -> Result<f64> {
    let labels = (0..LABELS).map(|label| label.to_string()).collect();
    let setup = Setup { purpose: Purpose::Tokens, labels, tuning: Tuning::Full, ..Setup::default() };
    let (encoder, mut tags) = (Encoder::open(Path::new(model), setup, backend)?, Vec::new());
    let mut read = |path: &str| -> Result<Vec<Labelled>> {
        let (text, mut items) = (std::fs::read_to_string(path)?, Vec::new());
        for sentence in conllu::parse(&text, Path::new(path), 1)? {
            let (mut ids, mut labels) = (Vec::new(), Vec::new());
            for word in sentence.lines.iter().filter(|line| matches!(line.id, Id::Word(_))) {
                let known = tags.iter().position(|tag| tag == word.fields[UPOS]);
                let tag = known.unwrap_or(tags.len());
                tags.extend(known.is_none().then(|| word.fields[UPOS].to_owned()));
                ids.extend(encoder.tokenizer.fed_ids(word.fields[FORM])?);
                // A word is labelled at its last piece, where its suffixes are.
                labels.resize(ids.len() - 1, None);
                labels.push(Some(tag));
            }
            let mut labels = labels.into_iter();
            for window in encoder.tokenizer.windows(&ids) {
                let own = |place| if window.kept.contains(&place) { labels.next()? } else { None };
                items.push(Labelled { labels: (0..window.ids.len()).map(own).collect(), window });
            }
        }
        Ok(items)
    };
    let [learned, tested] = [read(treebanks[0])?, read(treebanks[1])?];
    let schedule = Schedule { epochs: 3, batch: 512, rate: 5e-4, ..Schedule::default() };
    let task = FineTuning { encoder: &encoder, backend, train: &learned, dev: &[] };
    train(&task, backend, &schedule, None, &Run::default())?;
    Ok(FineTuning { dev: &tested, ..task }.dev_score()?.ok_or("the test set is empty")?)
}

/// Tokens a second in token classification, after a first epoch on a few sequences.
fn tune(model: &str, tuning: Tuning, backend: &Backend, text: &str, out: Option<&&str>) -> Result<f64> {
    let (labels, is_full) = ((0..LABELS).map(|label| label.to_string()).collect(), tuning == Tuning::Full);
    let encoder = Encoder::open(
        Path::new(model),
        Setup { purpose: Purpose::Tokens, labels, tuning, ..Setup::default() },
        backend,
    )?;
    let windows = windows(&encoder, text)?;
    let label = |window: &Window| Labelled {
        window: window.clone(),
        labels: window.ids.iter().map(|&id| Some(id as usize % LABELS)).collect(),
    };
    let items: Vec<_> = windows.iter().map(label).collect();
    let schedule =
        Schedule { epochs: 1, batch: 512, rate: if is_full { 3e-5 } else { 1e-3 }, ..Schedule::default() };
    let fit = |items| {
        train(
            &FineTuning { encoder: &encoder, backend, train: items, dev: &[] },
            backend,
            &schedule,
            None,
            &Run::default(),
        )
    };
    fit(&items[..items.len().min(4)])?;
    let start = Instant::now();
    fit(&items)?;
    let rate = tokens(&windows) / start.elapsed().as_secs_f64();
    if let Some(out) = out {
        let folder = NewFolder::create(Path::new(out), &[], true, is_model_file)?;
        if is_full { encoder.save(&folder) } else { encoder.save_adapter(&folder, model, None) }?;
        folder.commit()?;
    }
    Ok(rate)
}

const LENGTH: usize = 12;
const SEQUENCES: usize = 64;
const SYMBOLS: usize = 64;
const STEPS: usize = 60;

/// Embeddings of 128, two BiLSTM layers of 256, and a label for each symbol.
struct Tagging {
    weights: Vec<Weight>,
    layers: [Lstm; 2],
    head: Linear,
}

impl Task for Tagging {
    fn weights(&self) -> Vec<Weight> {
        self.weights.clone()
    }

    fn examples(&self, _epoch: usize) -> Vec<Example> {
        (0..STEPS * SEQUENCES).map(|index| Example { index, rows: LENGTH }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> anlam_nn::Result<(Matrix, usize)> {
        let symbols = || {
            examples
                .iter()
                .flat_map(|example| (0..LENGTH).map(|place| (example.index * 7 + place * place) % SYMBOLS))
        };
        let (mut x, spans) = (
            look_up(pass, &self.weights[0], Bags::picking(symbols()))?,
            Spans::from_lengths(examples.iter().map(|_| LENGTH)),
        );
        for layer in &self.layers {
            x = layer.forward(pass, &x, &spans)?;
        }
        let scores = self.head.forward(pass, &x)?;
        let choices: Vec<_> =
            symbols().enumerate().map(|(row, symbol)| Choice::row(&scores, row, symbol)).collect();
        Ok((cross_entropy(pass, &scores, &choices, 0.0)?, choices.len()))
    }
}

/// Steps a second.
fn lstm(backend: &Backend) -> Result<f64> {
    let builder = &mut Builder::fresh(1);
    builder.table("symbols", [SYMBOLS, 128], Init::Random(1.0))?;
    let layers = [Lstm::new(builder, "first", [128, 256], 2)?, Lstm::new(builder, "second", [512, 256], 2)?];
    let head = Linear::new(builder, "head", [512, SYMBOLS])?;
    let (task, start) = (Tagging { weights: builder.weights().to_vec(), layers, head }, Instant::now());
    train(
        &task,
        backend,
        &Schedule { epochs: 1, batch: SEQUENCES * LENGTH, ..Schedule::default() },
        None,
        &Run::default(),
    )?;
    Ok(STEPS as f64 / start.elapsed().as_secs_f64())
}
