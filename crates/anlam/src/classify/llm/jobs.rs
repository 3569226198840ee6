//! `classify` and `eval classifier`, with a chat model in place of a classifier.

use std::io::Write;
use std::path::PathBuf;

use anlam_classify::eval::{Findings, Split, Trial};
use anlam_eval::{Decision, Listing, Results};
use anlam_io::input::{Inputs, TextBlock, open_bytes};
use anlam_io::table::{Cell, NewColumn};
use anlam_io::{Destination, Run};
use serde_json::json;
use tempfile::{NamedTempFile, TempPath};

use super::{Interview, Usage};
use crate::classify::{ClassifyOptions, EvalClassifierOptions};
use crate::eval::ResultFile;
use crate::text::{Added, RowOptions};
use crate::{Error, Result};

/// The files to read, with a copy in place of each pipe, since the texts are read before and after the asking.
fn rereadable(inputs: &Inputs) -> Result<(Vec<PathBuf>, Vec<TempPath>)> {
    let (mut paths, mut copies) = (inputs.paths().to_vec(), Vec::new());
    for path in paths.iter_mut().filter(|path| path.as_os_str() == "-" || !path.is_file()) {
        let mut copy = NamedTempFile::new().map_err(anlam_io::Error::writing(&std::env::temp_dir()))?;
        std::io::copy(&mut open_bytes(path)?, &mut copy).map_err(anlam_io::Error::reading(path))?;
        *path = copy.path().to_owned();
        copies.push(copy.into_temp_path());
    }
    Ok((paths, copies))
}

/// Writes each row's label, and the answer that it was read from. A dry run returns its estimate instead.
pub(crate) fn classify_rows(
    options: &ClassifyOptions,
    run: &Run,
    out: &mut (impl Write + Send),
) -> Result<Option<Usage>> {
    let ClassifyOptions { rows, llm, .. } = options;
    if options.top.is_some() || options.all || options.explain || options.threshold > 0.0 {
        return Err(Error::Usage(
            "a chat model gives no probabilities, so --top, --all, --threshold and --explain do not apply"
                .into(),
        ));
    }
    let given = rows.inputs([])?;
    let output = rows.output_file().map(|path| RowOptions::destination(path, &given)).transpose()?;
    let is_objects = rows.table_kind()?.is_none() && options.json;
    let (paths, copies) = rereadable(&given)?;
    let (inputs, mut texts) = (if copies.is_empty() { given } else { Inputs::resolve(&paths)? }, Vec::new());
    let inputs = inputs.with_whole_files().without_doubtful_tables();
    let collect = |block: &TextBlock| block.records().map(str::to_owned).collect::<Vec<_>>();
    inputs.map_blocks(&rows.input, run, "reading", collect, |own| {
        texts.extend(own);
        Ok::<_, Error>(())
    })?;
    let interview = Interview::new(llm, &llm.labels, texts.iter().map(String::as_str), run)?;
    if llm.dry_run {
        return Ok(Some(interview.estimate(&interview.texts)));
    }
    let answers = interview.hold(output.as_ref().map(Destination::path))?;
    let said = |text: &str| match answers.of_text.get(text) {
        Some((answer, class)) => (class.map(|class| &interview.prompt.labels[class][..]), answer.trim()),
        None => (None, ""),
    };
    let written = if is_objects {
        let object =
            |(label, answer)| format!("{}\n", json!({"label": label, "score": null, "answer": answer}));
        let render =
            |block: &TextBlock| Ok(block.records().map(said).map(object).collect::<String>().into_bytes());
        rows.render_blocks(&inputs, &run.quiet(), "writing", out, render)
    } else {
        let added = Added {
            columns: &["label", "answer"].map(NewColumn::text),
            prefix: crate::classify::TAKEN_PREFIX,
            json: false,
        };
        let cells = |(label, answer): (Option<&str>, &str)| {
            [label.unwrap_or_default(), answer].map(|text| Cell::from(text.to_owned()))
        };
        rows.add_columns(inputs, added, &run.quiet(), out, |texts| {
            Ok(texts.iter().copied().map(said).flat_map(cells).collect())
        })
    };
    written.inspect_err(|_| answers.journal.note_how_to_resume(run))?;
    answers.note_unreadable(texts.iter().map(String::as_str), run);
    answers.journal.remove();
    Ok(None)
}

/// Scores the chat model on each file. An unreadable answer is a mistake, and lowers the coverage.
pub(crate) fn score_files(options: &EvalClassifierOptions, run: &Run) -> Result<Results> {
    let EvalClassifierOptions { files, llm, .. } = options;
    let output = ResultFile::check(options.output.as_ref(), options.dataset.paths(files)?)?;
    let given: Vec<_> = llm.labels.iter().map(|label| label.trim().to_owned()).collect();
    let dataset = options.dataset.read(files, &given, None, run)?;
    if let Some(other) = dataset.labels.get(given.len()).filter(|_| !given.is_empty()) {
        return Err(Error::Usage(format!(
            "the label \"{other}\" is not among --labels; rename it with --label-map"
        )));
    }
    let texts = || dataset.examples.iter().map(|example| &example.text[..]);
    let (interview, mut results) =
        (Interview::new(llm, &dataset.labels, texts(), run)?, Results::new(Vec::new()));
    let name = llm.llm_model.clone().unwrap_or_else(|| "zero-shot".into());
    if llm.dry_run {
        let Usage { requests, tokens_in, tokens_out, cost } = interview.estimate(&interview.texts);
        results.listings.push(Listing {
            model: name,
            task: dataset.task_names().join(", "),
            title: "estimate".into(),
            columns: ["requests", "tokens in", "tokens out", "cost"].map(String::from).into(),
            rows: vec![vec![json!(requests), json!(tokens_in), json!(tokens_out), json!(cost)]],
        });
        return Ok(results);
    }
    let answers = interview.hold(options.output.as_deref())?;
    for (examples, task) in dataset.examples.chunk_by(|a, b| a.file == b.file).zip(dataset.task_names()) {
        let decide = |example: &anlam_classify::Example| Decision {
            gold: example.class,
            predicted: answers
                .of_text
                .get(&example.text[..])
                .and_then(|answer| answer.1)
                .unwrap_or(Decision::NONE),
            confidence: f32::NAN,
            group: example.group,
        };
        let trial = Trial {
            decisions: examples.iter().map(decide).collect(),
            seconds: answers.seconds_each * examples.len() as f64,
        };
        let splits = [Split::new("", examples, |_, _| true)];
        Findings {
            task,
            conditions: Vec::new(),
            labels: &dataset.labels,
            splits: &splits,
            seed: options.learning.seed,
        }
        .report(&[(&name, &[trial])], &mut results);
    }
    output.save(&results).inspect_err(|_| answers.journal.note_how_to_resume(run))?;
    answers.note_unreadable(texts(), run);
    answers.journal.remove();
    Ok(results)
}
