//! Scores a tagger, and word vectors by the tagger that they make possible.

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_eval::{Estimate, Results, Score};
use anlam_io::{Destination, Run};
use anlam_tag::eval::{Confusion, evaluate};
use anlam_tag::train::{Training, TrainingOptions};
use anlam_tag::{Companions, Method, Sentence};
use anlam_vectors::{Vectors, source_name};
use serde::Serialize;

use super::train::read_all;
use super::{BUNDLED_ENTITIES, BUNDLED_TAGGER, open_tagger};
use crate::Result;

/// Without a test file, a probe is tested on one sentence in this many.
const HELD_OUT: usize = 10;

/// What [`eval_tagger`] scores, and how.
#[derive(Debug, Clone, clap::Args)]
pub struct EvalTaggerOptions {
    /// Annotated sentences: CoNLL-U, BIO or brackets
    pub file: PathBuf,
    /// The tagger [default: the bundled one, or for a file of entities the bundled entities]
    #[arg(short, long)]
    pub model: Option<PathBuf>,
    /// Start from the running text, not from the file's sentences and words
    #[arg(long)]
    pub raw: bool,
    /// A table of the file's entity types and their new names; one renamed O is dropped
    #[arg(long, value_name = "FILE")]
    pub label_map: Option<PathBuf>,
    /// Also save the results, for 'anlam report'
    #[arg(long, short, value_name = "RESULT.json")]
    pub output: Option<PathBuf>,
    /// How to run the network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Seeds the bootstrap intervals.
    #[arg(skip)]
    pub seed: u64,
    /// The encoding of files with no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

/// A tagger's scores and its commonest mistakes.
#[derive(Debug, Clone, Serialize)]
pub struct TaggerResults {
    /// The scores.
    #[serde(flatten)]
    pub results: Results,
    /// The mistakes.
    pub confusions: Vec<Confusion>,
}

fn task_name(file: &Path) -> String {
    let name = source_name(file);
    anlam_eval::without_extension(&name).trim_end_matches(".conllu").trim_end_matches(".conll").to_owned()
}

/// Tags a file's sentences and compares the result with its annotations.
pub fn eval_tagger(options: &EvalTaggerOptions, run: &Run) -> Result<TaggerResults> {
    let inputs = [&options.file].into_iter().chain(&options.model).chain(&options.label_map);
    let destination = options.output.as_ref().map(|path| Destination::file(path, inputs)).transpose()?;
    let gold = read_all([&options.file], options.label_map.as_deref(), options.encoding.as_deref())?;
    let has_words = gold
        .iter()
        .flat_map(Sentence::words)
        .any(|word| word.upos.is_some() || word.lemma.is_some() || word.feats.is_some());
    let model = options.model.as_deref().unwrap_or(Path::new(if has_words {
        BUNDLED_TAGGER
    } else {
        BUNDLED_ENTITIES
    }));
    let evaluation = evaluate(&open_tagger(model, options.backend, run)?, &gold, options.raw, options.seed)?;
    if evaluation.scores.iter().all(|score| score.task == "segmentation") {
        return Err(anlam_io::Error::content(
            &options.file,
            format!("it has none of the annotations that {} predicts", model.display()),
        )
        .into());
    }
    let label = |score: Score| Score {
        model: source_name(model),
        task: task_name(&options.file),
        conditions: [if options.raw { "raw text" } else { "gold words" }, &score.task]
            .into_iter()
            .filter(|&name| name != "words")
            .map(str::to_owned)
            .collect(),
        ..score
    };
    let results = TaggerResults {
        results: Results::new(evaluation.scores.into_iter().map(label).collect()),
        confusions: evaluation.confusions,
    };
    if let Some(destination) = destination {
        destination.write(|file| writeln!(file, "{}", serde_json::to_string(&results)?))?;
    }
    Ok(results)
}

/// Sentences to train a probe on, and to test it on.
pub(crate) struct Probe {
    name: String,
    train: Vec<Sentence>,
    test: Vec<Sentence>,
}

pub(crate) fn probe(file: &PathBuf, test: Option<&PathBuf>, encoding: Option<&str>) -> Result<Probe> {
    let (mut train, name) = (read_all([file], None, encoding)?, task_name(test.unwrap_or(file)));
    let mut places = 1..;
    let test = match test {
        Some(test) => read_all([test], None, encoding)?,
        None => train
            .extract_if(.., |_| places.next().is_some_and(|place: usize| place.is_multiple_of(HELD_OUT)))
            .collect(),
    };
    if test.is_empty() {
        return Err(
            anlam_io::Error::content(file, format!("a probe needs at least {HELD_OUT} sentences")).into()
        );
    }
    Ok(Probe { name, train, test })
}

impl Probe {
    /// The accuracy on parts of speech, or the span F1 on entities, of a small BiLSTM: its mean over `seeds`.
    pub fn score(
        &self,
        model: &str,
        vectors: &Vectors,
        first_seed: u64,
        seeds: u8,
        run: &Run,
    ) -> Result<Vec<Score>> {
        let mut runs = Vec::new();
        for seed in (0..seeds).map(|run| first_seed.wrapping_add(run.into())) {
            let (options, companions) = (
                &TrainingOptions { method: Method::Bilstm, seed, ..TrainingOptions::default() },
                Companions { vectors: vectors.clone(), restorer: None },
            );
            let tagger = Training {
                treebanks: vec![self.train.clone()],
                dev: &[],
                options,
                companions,
                encoder: None,
                backend: anlam_nn::BackendOptions::default().open()?,
            }
            .run(None, run)?;
            let mut scores = evaluate(&tagger, &self.test, false, seed)?.scores;
            scores.retain(|score| {
                score.category.is_none() && ["upos", "span f1"].contains(&score.metric.as_str())
            });
            runs.push(scores);
        }
        let words: Vec<_> = self
            .test
            .iter()
            .flat_map(Sentence::words)
            .filter(|word| word.form.contains(char::is_alphabetic))
            .collect();
        let coverage = words.iter().filter(|word| vectors.find(&word.form).is_some()).count() as f64
            / words.len().max(1) as f64;
        let combine = |(index, first): (usize, &Score)| Score {
            model: model.to_owned(),
            task: self.name.clone(),
            conditions: vec![format!("{} probe, {seeds} seeds", first.task)],
            coverage,
            estimate: Estimate::over_runs(
                &runs
                    .iter()
                    .filter_map(|scores: &Vec<Score>| scores[index].estimate.value)
                    .collect::<Vec<_>>(),
            ),
            ..first.clone()
        };
        Ok(runs.iter().take(1).flatten().enumerate().map(combine).collect())
    }
}
