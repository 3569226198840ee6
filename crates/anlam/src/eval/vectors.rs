//! Scores word vectors on benchmarks and probes, and encoders too in the studies.

use std::path::PathBuf;

use anlam_eval::{Results, Score};
use anlam_io::Run;
use anlam_nn::BackendOptions;
use anlam_vectors::AnalogyRule;
use anlam_vectors::eval::{
    AnalogyScoring, Benchmark, BenchmarkReader, Half, Lexicon, Pair, Question, score_analogies,
    score_similarity,
};
use clap::ValueEnum;

use super::probe::Probe;
use super::studies::{Studies, StudyOptions, Subject};
use crate::encoders::is_encoder;
use crate::eval::ResultFile;
use crate::open::open_finite;
use crate::{Error, Result, data};

/// What [`eval_vectors`] scores, and how.
#[derive(Debug, Clone, clap::Args)]
pub struct EvalVectorsOptions {
    /// The models to score; several are also scored on the words that they share
    #[arg(required = true, value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    /// Analogy questions: a file with ': section' lines, a folder of files, or a folder of such folders
    #[arg(long, value_name = "PATH")]
    pub analogy: Vec<PathBuf>,
    /// Word pairs with scores: a file, or a folder of files
    #[arg(long, value_name = "PATH")]
    pub similarity: Vec<PathBuf>,
    /// Train a small BiLSTM over the vectors on this file's parts of speech, entities or labelled texts, and score that
    #[arg(long, value_name = "FILE")]
    pub probe: Vec<PathBuf>,
    /// The test file of each --probe, in order [default: a tenth is held out]
    #[arg(long, value_name = "FILE", requires = "probe")]
    pub probe_test: Vec<PathBuf>,
    /// How many times a probe is trained
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    pub probe_seeds: u8,
    /// The studies of emoji and of word groups.
    #[command(flatten)]
    pub studies: StudyOptions,
    /// An encoder's layer: 0 for the embeddings, -1 for the last [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub layer: Option<isize>,
    /// How to run an encoder.
    #[command(flatten)]
    pub backend: BackendOptions,
    /// How the candidates for an analogy are ranked
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub rule: AnalogyRule,
    /// An answer ranked lower than this is a miss
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub top: u32,
    /// Let subword vectors stand in for unknown words in questions and pairs
    #[arg(long)]
    pub subwords: bool,
    /// Use one of two halves that share no stem
    #[arg(long, value_enum)]
    pub half: Option<Half>,
    /// The score's column, by name or number, in a similarity file that has several
    #[arg(long, value_name = "COLUMN")]
    pub score_column: Option<String>,
    /// Also save the results, for 'anlam report'
    #[arg(long, short, value_name = "RESULT.json")]
    pub output: Option<PathBuf>,
    /// Seeds the bootstrap intervals.
    #[arg(skip)]
    pub seed: u64,
    /// The encoding of benchmark files with no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

impl EvalVectorsOptions {
    /// Whether a task is named that only word vectors can take.
    fn names_a_benchmark(&self) -> bool {
        !(self.analogy.is_empty() && self.similarity.is_empty() && self.probe.is_empty())
    }

    fn check(&self) -> Result<()> {
        let encoder = self.models.iter().find(|model| is_encoder(model));
        let problem = match encoder {
            Some(encoder) if self.names_a_benchmark() || !self.studies.asks_for_any() => {
                let problem = "an encoder takes only --emotions and --groups; the other tasks need word vectors, \
                    which `anlam distill` makes of it";
                return Err(anlam_io::Error::content(encoder, problem).into());
            }
            None if self.layer.is_some() => "--layer needs an encoder",
            _ if ![0, self.probe.len()].contains(&self.probe_test.len()) => {
                "give one --probe-test for each --probe, or none"
            }
            _ if self.half.is_some() && self.studies.asks_for_any() => {
                "--emotions and --groups have no --half"
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(problem.into()))
    }
}

/// Scores each model on each benchmark, and then all of them on their shared vocabulary.
/// With no benchmark named, the five standard ones are read from the cache.
pub fn eval_vectors(options: &EvalVectorsOptions, run: &Run) -> Result<Results> {
    options.check()?;
    let (encoding, score_column) = (options.encoding.as_deref(), options.score_column.as_deref());
    let reader = BenchmarkReader { encoding, half: options.half, score_column, run };
    let tasks = Tasks::read(options, reader)?;
    let studies = Studies::read(&options.studies, &options.models, reader, options.seed)?;
    let read_probe = |(index, file)| Probe::read(file, options.probe_test.get(index), encoding, run);
    let probes: Vec<_> = options.probe.iter().enumerate().map(read_probe).collect::<Result<_>>()?;
    let inputs = options.models.iter().chain(tasks.files()).chain(&options.probe).chain(&options.probe_test);
    let output = ResultFile::check(
        options.output.as_ref(),
        inputs.chain(studies.files()).chain(&options.studies.plot),
    )?;
    let names = model_names(&options.models)?;
    let models = options.models.iter().filter(|path| !is_encoder(path));
    let models: Vec<_> = models.map(|path| open_finite(path, run)).collect::<Result<_>>()?;

    let (mut results, mut opened) = (Results::new(Vec::new()), models.iter());
    for (index, (name, path)) in names.iter().zip(&options.models).enumerate() {
        let Some(model) = (!is_encoder(path)).then(|| opened.next()).flatten() else {
            let subject = Subject::Encoder { model: path, layer: options.layer, backend: options.backend };
            studies.run(index, name, subject, &mut results, run)?;
            continue;
        };
        let scores = &mut results.scores;
        if options.subwords && !model.covers_unseen() {
            run.note(format!("{name} has no subwords, so only its known words count"));
        }
        scores.extend(tasks.score(name, &Lexicon::whole(model, options.subwords), None, options, run)?);
        for probe in &probes {
            scores.extend(probe.score(name, model, options.seed, options.probe_seeds, run)?);
        }
        let subject = Subject::Static { vectors: model, use_subwords: options.subwords };
        studies.run(index, name, subject, &mut results, run)?;
    }
    if models.len() > 1 && tasks.files().next().is_some() {
        let lexicons = Lexicon::shared(&models);
        let shared = lexicons.iter().map(Lexicon::size).min();
        for (name, lexicon) in names.iter().zip(&lexicons) {
            results.scores.extend(tasks.score(name, lexicon, shared, options, run)?);
        }
    }
    results.listings.extend(studies.listings());
    output.save(&results)?;
    Ok(results)
}

struct Tasks {
    analogies: Vec<Benchmark<Question>>,
    similarities: Vec<Benchmark<Pair>>,
}

impl Tasks {
    fn read(options: &EvalVectorsOptions, reader: BenchmarkReader) -> Result<Self> {
        let mut tasks = Self { analogies: Vec::new(), similarities: Vec::new() };
        let is_standard = !options.names_a_benchmark() && !options.studies.asks_for_any();
        let paths = |given: &[PathBuf], standard: &[&str]| -> Result<Vec<PathBuf>> {
            if is_standard {
                standard.iter().map(|name| data::cached(name)).collect()
            } else {
                Ok(given.to_vec())
            }
        };
        for path in &paths(&options.analogy, &["analogy-verb", "analogy-noun", "analogy-semantic"])? {
            tasks.analogies.extend(reader.analogies(path)?);
        }
        for path in &paths(&options.similarity, &["anlamver", "wordsimtr"])? {
            tasks.similarities.extend(reader.similarities(path)?);
        }
        let analogies = tasks.analogies.iter_mut().map(|task| &mut task.name);
        anlam_eval::number_repeats(analogies.chain(tasks.similarities.iter_mut().map(|task| &mut task.name)));
        Ok(tasks)
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let analogies = self.analogies.iter().flat_map(|task| &task.files);
        analogies.chain(self.similarities.iter().flat_map(|task| &task.files))
    }

    /// `shared` is the size of the shared vocabulary, if `lexicon` is cut down to it.
    fn score(
        &self,
        model: &str,
        lexicon: &Lexicon,
        shared: Option<usize>,
        options: &EvalVectorsOptions,
        run: &Run,
    ) -> Result<Vec<Score>> {
        let &EvalVectorsOptions { rule, top, seed, .. } = options;
        let words = shared.map(|size| format!("{size} shared words"));
        let words = words.or(options.subwords.then(|| "with subwords".into()));
        let half = options.half.map(|half| format!("{} half", value_name(half)));
        let other_rule = (rule != AnalogyRule::default()).then(|| value_name(rule));
        let label = |scores: Vec<Score>, rule: &Option<String>| {
            let conditions: Vec<_> = [&half, rule, &words].into_iter().flatten().cloned().collect();
            let label = move |score| Score { model: model.into(), conditions: conditions.clone(), ..score };
            scores.into_iter().map(label)
        };
        let scoring = AnalogyScoring { rule, top, skip_unknown: shared.is_some(), seed };
        let mut scores = Vec::new();
        for task in &self.analogies {
            scores.extend(label(score_analogies(task, lexicon, scoring, run)?, &other_rule));
        }
        for task in &self.similarities {
            scores.extend(label(score_similarity(task, lexicon, seed), &None));
        }
        Ok(scores)
    }
}

fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Each model's file name, or its path where that is needed to tell it from another.
fn model_names(paths: &[PathBuf]) -> Result<Vec<String>> {
    let name = |path: &PathBuf| {
        if paths.iter().filter(|other| *other == path).count() > 1 {
            return Err(Error::Usage(format!("{} is named twice; name each model once", path.display())));
        }
        let is_unique = paths.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
        Ok(path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str()).to_string_lossy().into_owned())
    };
    paths.iter().map(name).collect()
}
