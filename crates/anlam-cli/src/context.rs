//! The options that every command takes, and printing that honours them.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::OnceLock;

use anlam::io::Run;
use anlam::vectors::{Card, Vectors};
use serde::Serialize;
use serde_json::json;

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct GlobalOptions {
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Threads to work on [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Seed for everything random
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Encoding of input text that has no byte-order mark, such as windows-1254 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME")]
    pub encoding: Option<String>,
    /// Print no progress or notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

/// A command's result, both ways that it can be printed.
#[derive(Default)]
pub struct Printed {
    /// As under `--json`.
    pub json: String,
    /// As without.
    pub plain: String,
}

pub struct Context {
    pub options: GlobalOptions,
    pub run: Run,
    /// Takes the result in place of standard output.
    kept: Option<OnceLock<Printed>>,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Self {
        let run = if options.quiet { Run::default() } else { Run::verbose() };
        Self { options, run, kept: None }
    }

    /// What `work` would print.
    pub fn keeping(
        options: GlobalOptions,
        run: Run,
        work: impl FnOnce(&Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<Printed> {
        let context = Self { options, run, kept: Some(OnceLock::new()) };
        work(&context)?;
        Ok(context.kept.and_then(OnceLock::into_inner).unwrap_or_default())
    }

    /// Says what a command has saved at `path`.
    pub fn print_saved(&self, vectors: &Vectors, path: &Path) -> anyhow::Result<()> {
        let (model, words, dim) = (path.display().to_string(), vectors.vocabulary().len(), vectors.dim());
        self.run.note(format_args!("saved {words} words of {dim} dimensions to {model}"));
        let Card { settings, scores, .. } = &vectors.card;
        self.print(
            &json!({"model": model, "words": words, "dim": dim, "settings": settings, "scores": scores}),
            |_| Ok(()),
        )
    }

    /// Prints `result` as one line of JSON under `--json`, and through `plain` otherwise.
    pub fn print(
        &self,
        result: &impl Serialize,
        plain: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        if let Some(kept) = &self.kept {
            let (json, mut text) = (serde_json::to_string(result)?, Vec::new());
            plain(&mut text)?;
            kept.get_or_init(|| Printed { json, plain: String::from_utf8_lossy(&text).into_owned() });
            return Ok(());
        }
        let mut out = BufWriter::new(io::stdout().lock());
        let written = match self.options.json {
            true => writeln!(out, "{}", serde_json::to_string(result)?),
            false => plain(&mut out),
        };
        written.and_then(|()| out.flush()).map_err(printing_failed)
    }
}

pub fn printing_failed(cause: io::Error) -> anyhow::Error {
    anlam::Error::Io(anlam::io::Error::writing(Path::new("standard output"))(cause)).into()
}
