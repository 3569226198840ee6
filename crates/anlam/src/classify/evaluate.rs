//! The `eval classifier` job.

use std::path::PathBuf;

use anlam_classify::eval::{Findings, Split, Trial, cross_validate};
use anlam_classify::{Dataset, Example};
use anlam_eval::Results;
use anlam_io::Run;
use anlam_vectors::source_name;

use super::{DatasetOptions, LearningOptions, LlmOptions, llm, open_classifier};
use crate::eval::ResultFile;
use crate::{Error, Result};

const DEFAULT_FOLDS: u16 = 10;

/// What [`eval_classifier`] scores, and how.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(mut_arg("llm", |llm| llm.group("protocol").conflicts_with_all(["grid", "unshuffled", "split_repeats"])))]
pub struct EvalClassifierOptions {
    /// Tables of texts and labels, fastText's __label__ lines, or folders with a folder for each label
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Score this classifier on each file
    #[arg(short, long, group = "protocol", conflicts_with = "grid")]
    pub model: Option<PathBuf>,
    /// Train and test on this many stratified folds of each file [default: 10]
    #[arg(long, value_name = "N", group = "protocol", value_parser = clap::value_parser!(u16).range(2..))]
    pub folds: Option<u16>,
    /// Train and test on the folds that this column names
    #[arg(long, value_name = "COLUMN", group = "protocol")]
    pub fold_column: Option<String>,
    /// Train on all files, and test on this one
    #[arg(long, value_name = "FILE", group = "protocol")]
    pub test: Option<PathBuf>,
    /// Test on each file, after training on all the others
    #[arg(long, group = "protocol")]
    pub leave_one_out: bool,
    /// Try each value of an option, such as method=linear,neighbors or k=1,3,6; may be repeated
    #[arg(long, value_name = "NAME=VALUES")]
    pub grid: Vec<String>,
    /// Cut each label's texts into folds in the file's order
    #[arg(long, conflicts_with_all = ["model", "fold_column", "test", "leave_one_out"])]
    pub unshuffled: bool,
    /// Let a test text's repeats be trained on, which flatters the scores
    #[arg(long, conflicts_with = "model")]
    pub split_repeats: bool,
    /// Also save the results, for 'anlam report'
    #[arg(long, short, value_name = "RESULT.json")]
    pub output: Option<PathBuf>,
    /// How to learn.
    #[command(flatten)]
    pub learning: LearningOptions,
    /// How to read the files.
    #[command(flatten)]
    pub dataset: DatasetOptions,
    /// A chat model to score instead.
    #[command(flatten)]
    pub llm: LlmOptions,
}

/// A test set's file, how it is used, and its splits.
type Task<'a> = (usize, String, Vec<Split<'a>>);

impl EvalClassifierOptions {
    fn tasks<'a>(&self, dataset: &'a Dataset) -> Result<Vec<Task<'a>>> {
        let against_rest = |file, how: &str| {
            Ok((
                file,
                how.to_owned(),
                vec![Split::new("", &dataset.examples, |_, example| example.file == file)],
            ))
        };
        let alone = |examples: &'a [Example]| {
            let (how, splits) = if self.model.is_some() {
                (String::new(), vec![Split::new("", examples, |_, _| true)])
            } else if self.fold_column.is_some() {
                ("given folds".into(), Split::given(examples)?)
            } else {
                let (count, seed) =
                    (self.folds.unwrap_or(DEFAULT_FOLDS), (!self.unshuffled).then_some(self.learning.seed));
                let order = if self.unshuffled { " unshuffled" } else { "" };
                (
                    format!("{count}{order} folds"),
                    Split::folds(examples, count.into(), seed, !self.split_repeats)?,
                )
            };
            Ok((examples[0].file, how, splits))
        };
        if self.test.is_some() {
            [against_rest(self.files.len(), "")].into_iter().collect()
        } else if self.leave_one_out {
            (0..self.files.len()).map(|file| against_rest(file, "trained on the other files")).collect()
        } else {
            dataset.examples.chunk_by(|a, b| a.file == b.file).map(alone).collect()
        }
    }
}

/// The labels that `split` tests but that are not `known`, which are bound to be missed.
fn note_unknown(name: &str, split: &Split, labels: &[String], known: impl Iterator<Item = usize>, run: &Run) {
    let mut is_unknown = vec![false; labels.len()];
    split.test.iter().for_each(|example| is_unknown[example.class] = true);
    known.for_each(|class| is_unknown[class] = false);
    let unknown: Vec<_> =
        labels.iter().zip(is_unknown).filter(|label| label.1).map(|label| &label.0[..]).take(10).collect();
    if !unknown.is_empty() {
        run.note(format_args!(
            "{name}: labels that are not trained on count as mistakes: {}; --label-map renames them",
            unknown.join(", ")
        ));
    }
}

/// Scores a classifier on each file, or trains and scores one for each setting and fold.
pub fn eval_classifier(options: &EvalClassifierOptions, run: &Run) -> Result<Results> {
    let EvalClassifierOptions { learning, model, .. } = options;
    if options.leave_one_out && options.files.len() < 2 {
        return Err(Error::Usage(
            "--leave-one-out leaves out one file at a time, so it needs two or more".into(),
        ));
    } else if (model.is_some() || options.llm.llm.is_some()) && !learning.is_empty() {
        return Err(Error::Usage(
            "-m and --llm score a model as it is; leave out the options for training".into(),
        ));
    } else if options.llm.llm.is_some() {
        return llm::score_files(options, run);
    }
    let (grid, files) =
        (learning.settings(&options.grid)?, [&options.files, options.test.as_slice()].concat());
    let paths = options.dataset.paths(&files)?.into_iter().chain(learning.paths()).chain(model.clone());
    let output = ResultFile::check(options.output.as_ref(), paths)?;
    let (mut names, settings): (Vec<_>, Vec<_>) =
        grid.iter().map(|(name, options)| (name.clone(), options)).unzip();
    let trainer = learning.trainer(&settings, options.dataset.labelled.input.encoding.as_deref(), run)?;
    let classifier = model.as_ref().map(|model| open_classifier(model, learning.backend, run)).transpose()?;
    names = model.as_ref().map_or(names, |model| vec![source_name(model)]);
    let known = classifier.as_ref().map_or(&[][..], |classifier| classifier.labels());
    let mut dataset = options.dataset.read(&files, known, options.fold_column.as_deref(), run)?;
    learning.drop_seen(&trainer, &mut dataset, run)?;
    let task_names = dataset.task_names();

    let mut results = Results::new(Vec::new());
    for (file, how, mut splits) in options.tasks(&dataset)? {
        let (task, labels) = (task_names[file].clone(), &dataset.labels[..]);
        let dropped: usize =
            splits.iter_mut().filter(|_| !options.split_repeats).map(Split::drop_repeats).sum();
        if dropped > 0 && splits.iter().any(|split| split.train.is_empty()) {
            let problem =
                "every training text repeats a test text; test on others, or allow it with --split-repeats";
            return Err(anlam_io::Error::content(&files[file], problem).into());
        } else if dropped > 0 {
            run.note(format_args!("{task}: repeats of test texts, left out of training: {dropped}"));
        }
        if let [split] = &splits[..] {
            note_unknown(
                &task,
                split,
                labels,
                (0..known.len()).chain(split.train.iter().map(|example| example.class)),
                run,
            );
        }
        let trials = match &classifier {
            Some(classifier) => vec![vec![Trial::run(classifier, &splits[0].test)?]],
            None => cross_validate(&trainer, &dataset, &splits, &settings, run)?,
        };
        let conditions = [&how[..], if options.split_repeats { "repeats split" } else { "" }];
        let conditions =
            conditions.into_iter().filter(|condition| !condition.is_empty()).map(String::from).collect();
        let models: Vec<_> =
            names.iter().zip(&trials).map(|(name, trials)| (&name[..], &trials[..])).collect();
        Findings { task, conditions, labels, splits: &splits, seed: learning.seed }
            .report(&models, &mut results);
    }
    output.save(&results)?;
    Ok(results)
}
