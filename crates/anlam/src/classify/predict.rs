//! The `classify` job.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use anlam_io::Run;
use anlam_io::input::TextBlock;

use super::output::{Answer, Shown, TAKEN_PREFIX};
use super::{LlmOptions, Usage, llm, open_classifier};
use crate::Result;
use crate::text::{Added, RowOptions};

/// What to classify, and what to say of it.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ClassifyOptions {
    /// The input and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// offensive, sentiment, a model that `anlam train classifier` made, a Hugging Face or PEFT folder, or hf:owner/name
    #[arg(short, long, required_unless_present = "llm")]
    pub model: Option<PathBuf>,
    /// Give the N likeliest labels
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub top: Option<u32>,
    /// Give every label's probability
    #[arg(long)]
    pub all: bool,
    /// Give no label where its probability is below this
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    pub threshold: f32,
    /// Give the words behind each decision, or for neighbors the texts that voted
    #[arg(long)]
    pub explain: bool,
    /// How to run a network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// A chat model to ask instead.
    #[command(flatten)]
    pub llm: LlmOptions,
    /// Write an object for each row, unless the output is named as a table.
    #[arg(skip)]
    pub json: bool,
}

fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("it is a probability, from 0 to 1")
}

/// Writes each row's label and its probability to the output file, or to `out` if there is none.
/// A dry run for a chat model writes nothing, and returns its estimate.
pub fn classify(
    options: &ClassifyOptions,
    run: &Run,
    out: &mut (impl Write + Send),
) -> Result<Option<Usage>> {
    let Some(model) = &options.model else { return run.guarded(|| llm::classify_rows(options, run, out)) };
    let inputs = options.rows.inputs([model])?;
    let (classifier, abstained) = (open_classifier(model, options.backend, run)?, AtomicU64::new(0));
    let inputs = inputs.with_whole_files().with_block_bytes(classifier.block_bytes(options.explain));
    let answer = |texts: &[&str]| -> Result<Vec<_>> {
        let answer = |(prediction, text): (super::Prediction, &&str)| {
            let is_sure = prediction.score() >= options.threshold;
            if !is_sure {
                abstained.fetch_add(1, Ordering::Relaxed);
            }
            let reasons = options.explain.then(|| classifier.explain(text, prediction.class)).transpose()?;
            Ok(Answer { prediction, is_sure, reasons })
        };
        classifier.predict(texts)?.into_iter().zip(texts).map(answer).collect()
    };
    let shown = Shown { labels: classifier.labels(), options };
    if options.json && options.rows.table_kind()?.is_none() {
        let render = |block: &TextBlock| Ok(shown.objects(&answer(&block.records().collect::<Vec<_>>())?));
        options.rows.render_blocks(&inputs, run, "classifying", out, render)?;
    } else {
        let added = Added { columns: &shown.columns(), prefix: TAKEN_PREFIX, json: false };
        options.rows.add_columns(inputs, added, run, out, |texts| Ok(shown.cells(&answer(texts)?)))?;
    }
    if let count @ 1.. = abstained.into_inner() {
        run.note(format_args!("texts below the threshold, left without a label: {count}"));
    }
    Ok(None)
}
