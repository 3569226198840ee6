//! Scores a tagger.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anlam_eval::{Results, Score};
use anlam_io::Run;
use anlam_tag::Sentence;
use anlam_tag::eval::{Confusion, evaluate};
use anlam_tag::read::LabelMap;
use anlam_vectors::source_name;
use serde::Serialize;

use super::train::read_all;
use super::{BUNDLED_ENTITIES, BUNDLED_TAGGER, open_tagger};
use crate::Result;
use crate::eval::ResultFile;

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

pub(super) fn task_name(file: &Path) -> String {
    anlam_eval::without_extension(&source_name(file)).to_owned()
}

/// Tags a file's sentences and compares the result with its annotations.
pub fn eval_tagger(options: &EvalTaggerOptions, run: &Run) -> Result<TaggerResults> {
    let inputs = [&options.file].into_iter().chain(&options.model).chain(&options.label_map);
    let output = ResultFile::check(options.output.as_ref(), inputs)?;
    let mut labels = LabelMap::read(options.label_map.as_deref(), options.encoding.as_deref())?;
    let gold = read_all([&options.file], &mut labels, options.encoding.as_deref())?;
    labels.check(run)?;
    let has_words = gold
        .iter()
        .flat_map(Sentence::words)
        .any(|word| word.upos.is_some() || word.lemma.is_some() || word.feats.is_some());
    let model = options.model.as_deref().unwrap_or(Path::new(if has_words {
        BUNDLED_TAGGER
    } else {
        BUNDLED_ENTITIES
    }));
    let tagger = open_tagger(model, options.backend, run)?;
    let kinds: BTreeSet<_> = gold.iter().flat_map(anlam_tag::entities).map(|entity| entity.label).collect();
    let unknown: Vec<_> = kinds
        .into_iter()
        .filter(|&kind| tagger.outputs().entities && tagger.entity_types().all(|known| known != kind))
        .collect();
    if !unknown.is_empty() {
        run.note(format_args!(
            "types that the tagger does not know count as misses: {}; --label-map renames them",
            unknown.join(", ")
        ));
    }
    let evaluation = evaluate(&tagger, &gold, options.raw, options.seed)?;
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
    output.save(&results)?;
    Ok(results)
}
