//! `convert` and `info`.

use std::io::{self, Write};
use std::path::PathBuf;

use anlam::classify::{convert_classifier, is_classifier};
use anlam::convert::{Conversion, ConvertOptions, convert};
use anlam::encoders::{convert_encoder, is_encoder};
use anlam::info::{ModelInfo, SubwordInfo, VectorsInfo, info};
use serde_json::Value;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Convert word vectors between formats, or write an adapter, an ELMo or a tuned classifier as a folder
    #[command(after_help = "Examples:
  anlam convert cc.tr.300.bin.gz cc.anlam --limit 200000 --quantize
  anlam convert m.anlam m.bin --to fasttext
  anlam convert m.anlam board --to projector --limit 10000
  anlam convert my-adapter/ merged/
  anlam convert lora-classifier.anlam adapter/
  anlam convert ELMoForManyLangs-Turkish/ elmo/")]
    Convert(ConvertOptions),
    /// Describe a model: its format, size, settings, sources and scores
    #[command(after_help = "Examples:\n  anlam info mine.anlam\n  anlam info offensive")]
    Info {
        /// Any model: a file, a folder, hf:owner/name, or the bundled turkish, tagger, entities or offensive
        model: PathBuf,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Convert(options) if is_encoder(&options.input) => {
                let info = convert_encoder(&options, &context.run)?;
                context.run.note(format_args!("saved the whole model to {}", options.output.display()));
                context.print(&info, |_| Ok(()))
            }
            Self::Convert(options) if is_classifier(&options.input) => {
                let info = convert_classifier(&options, &context.run)?;
                context.run.note(format_args!("saved the classifier to {}", options.output.display()));
                context.print(&info, |_| Ok(()))
            }
            Self::Convert(options) => {
                let options = ConvertOptions { encoding: context.options.encoding.clone(), ..options };
                let conversion = convert(&options, &context.run)?;
                let Conversion { from, to, words, dim, files } = &conversion;
                // A note, because OUT may be standard output.
                let files = files.join(", ");
                context.run.note(format_args!("{words} words x {dim}, from {from} to {to}: {files}"));
                context.print(&conversion, |_| Ok(()))
            }
            Self::Info { model } => match info(&model, &context.run)? {
                ModelInfo::Vectors(info) => context.print(&info, |out| print_info(&info, out)),
                other => context.print(&other, |out| print_fields(&serde_json::to_value(&other)?, "", out)),
            },
        }
    }
}

fn print_fields(fields: &Value, indent: &str, out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in fields.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) if indent.is_empty() => {
                writeln!(out, "{name}")?;
                print_fields(value, "  ", out)?;
            }
            _ if value.is_null() || plain(value).is_empty() => {}
            _ => writeln!(out, "{:<17} {}", [indent, name].concat(), plain(value))?,
        }
    }
    Ok(())
}

fn print_info(info: &VectorsInfo, out: &mut dyn Write) -> io::Result<()> {
    let without_ngrams = if info.affixes.is_some() { "stems and suffixes" } else { "none" };
    let subwords =
        info.subwords.as_ref().map_or(without_ngrams.to_owned(), |SubwordInfo { ngrams, rows }| {
            format!("{} to {} letters, {rows} vectors for {} buckets", ngrams.min, ngrams.max, ngrams.buckets)
        });
    let mut field = |name: &str, value: &dyn std::fmt::Display| writeln!(out, "{name:<17} {value}");
    field("format", &info.format)?;
    field("words", &info.words)?;
    field("dimension", &info.dim)?;
    field("subwords", &subwords)?;
    field("storage", &info.storage)?;
    field("preprocessing", &plain(&serde_json::to_value(info.card.preprocessing)?["tokenizer"]))?;
    if !info.card.sources.is_empty() {
        field("sources", &info.card.sources.join(", "))?;
    }
    for (title, entries) in [("settings", &info.card.settings), ("scores", &info.card.scores)] {
        if !entries.is_empty() {
            writeln!(out, "{title}")?;
        }
        entries.iter().try_for_each(|(name, value)| writeln!(out, "  {name:<15} {}", plain(value)))?;
    }
    Ok(())
}

/// A JSON value without its quotes and brackets, and with no more digits than a model's floats have.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() as f32).to_string(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries
            .iter()
            .map(|(name, value)| format!("{name} {}", plain(value)))
            .collect::<Vec<_>>()
            .join(", "),
        other => other.to_string(),
    }
}
