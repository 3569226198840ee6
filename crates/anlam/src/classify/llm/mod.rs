//! Zero-shot labels from a chat model behind an OpenAI-compatible endpoint.

mod endpoint;
mod jobs;
mod journal;
mod prompt;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use anlam_io::{Run, Unit};
use serde::Serialize;

use crate::{Error, Result};
pub use endpoint::LlmError;
use endpoint::{Endpoint, Reply};
pub(super) use jobs::{classify_rows, score_files};
use journal::Journal;
pub use prompt::Language;
use prompt::Prompt;

const DEFAULT_CONCURRENCY: u16 = 4;
const HARMLESS_TEXT: &str = "Merhaba.";

/// Which chat model to ask, and how. Nothing is sent anywhere unless `llm` is set.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Asking a chat model")]
pub struct LlmOptions {
    /// Send the texts to this OpenAI-compatible endpoint, such as http://localhost:8080/v1; a key is read from ANLAM_LLM_KEY
    #[allow(rustdoc::bare_urls)]
    #[arg(long, value_name = "URL", conflicts_with = "model")]
    pub llm: Option<String>,
    /// The endpoint's name for the model, if it serves several
    #[arg(long, value_name = "NAME", requires = "llm")]
    pub llm_model: Option<String>,
    /// The labels to choose among [default in eval: the files' own]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "llm")]
    pub labels: Vec<String>,
    /// The language of the prompt [default: turkish]
    #[arg(long, value_enum, ignore_case = true, value_name = "LANGUAGE", requires = "llm")]
    pub prompt: Option<Language>,
    /// What to ask about each text, such as "Bu metin nefret söylemi içeriyor mu?"
    #[arg(long, value_name = "TEXT", requires = "llm")]
    pub question: Option<String>,
    /// The most requests at once [default: 4]
    #[arg(long, value_name = "N", requires = "llm", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub concurrency: Option<u16>,
    /// What a million tokens sent and a million received cost, for the estimate
    #[arg(long, value_name = "IN,OUT", value_delimiter = ',', requires = "llm")]
    pub price: Vec<f64>,
    /// Set a field of every request to a JSON value, or remove it with null; may be repeated
    #[arg(long, value_name = "NAME=VALUE", requires = "llm")]
    pub request_field: Vec<String>,
    /// Give the estimate, and send nothing
    #[arg(long, requires = "llm")]
    pub dry_run: bool,
    /// Keep the answers that an interrupted run got, and ask only for the rest
    #[arg(long, requires = "llm")]
    pub resume: bool,
    /// Throw those answers away, and start again
    #[arg(long, requires = "llm", conflicts_with = "resume")]
    pub force: bool,
}

/// What asking will take, or took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Usage {
    /// One for each different text that is not blank.
    pub requests: usize,
    /// The tokens sent.
    pub tokens_in: u64,
    /// The tokens received.
    pub tokens_out: u64,
    /// In the currency of the price, if one was given.
    pub cost: Option<f64>,
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} requests, {} tokens in and {} out, ",
            self.requests, self.tokens_in, self.tokens_out
        )?;
        match self.cost {
            Some(cost) => write!(out, "costing {cost:.4}"),
            None => write!(out, "at a cost that --price would show"),
        }
    }
}

/// One job's questions to one endpoint.
struct Interview<'a> {
    options: &'a LlmOptions,
    prompt: Prompt,
    endpoint: Endpoint,
    /// The different texts that are not blank, the shortest first.
    texts: Vec<&'a str>,
    run: &'a Run,
}

/// What the model said of each text.
struct Answers<'a> {
    /// Its words, and the class that they name if they can be read.
    of_text: HashMap<&'a str, (String, Option<usize>)>,
    /// The time that a new request took, on average.
    seconds_each: f64,
    journal: Journal,
}

impl<'a> Interview<'a> {
    fn new(
        options: &'a LlmOptions,
        labels: &[String],
        texts: impl Iterator<Item = &'a str>,
        run: &'a Run,
    ) -> Result<Self> {
        if ![0, 2].contains(&options.price.len())
            || !options.price.iter().all(|price| (0.0..1e9).contains(price))
        {
            return Err(Error::Usage(
                "--price takes two amounts with decimal points, such as 0.15,0.60".into(),
            ));
        }
        let different: HashSet<_> = texts.filter(|text| !text.trim().is_empty()).collect();
        let mut texts: Vec<_> = different.into_iter().collect();
        texts.sort_unstable_by_key(|text| (text.len(), *text));
        let (prompt, url) = (Prompt::new(options, labels)?, options.llm.as_deref().unwrap_or_default());
        Ok(Self { options, prompt, endpoint: Endpoint::new(url)?, texts, run })
    }

    fn usage(&self, tokens: impl Iterator<Item = [u64; 2]>) -> Usage {
        let mut usage = Usage::default();
        for [sent, received] in tokens {
            usage.requests += 1;
            usage.tokens_in = usage.tokens_in.saturating_add(sent);
            usage.tokens_out = usage.tokens_out.saturating_add(received);
        }
        let cost = |[sent, received]: [f64; 2]| {
            (sent * usage.tokens_in as f64 + received * usage.tokens_out as f64) / 1e6
        };
        Usage { cost: self.options.price[..].try_into().ok().map(cost), ..usage }
    }

    /// What asking about `texts` will take.
    fn estimate(&self, texts: &[&str]) -> Usage {
        self.usage(texts.iter().map(|text| self.prompt.guess_tokens(text)))
    }

    /// Gets an answer for every text, and keeps each one beside the `output` as it arrives.
    fn hold(&self, output: Option<&Path>) -> Result<Answers<'a>> {
        let journal =
            Journal::open(output, &self.endpoint, &self.prompt, &self.texts, self.options, self.run)?;
        let missing: Vec<_> =
            self.texts.iter().copied().filter(|text| journal.reply(text).is_none()).collect();
        self.run.note(format_args!("estimate for {}: {}", self.endpoint.host(), self.estimate(&missing)));
        let start = Instant::now();
        self.ask(&missing, &journal).inspect_err(|_| journal.note_how_to_resume(self.run))?;
        let seconds_each = start.elapsed().as_secs_f64() / missing.len().max(1) as f64;
        let replies: Vec<Reply> = self.texts.iter().filter_map(|text| journal.reply(text)).collect();
        if replies.iter().any(|reply| reply.tokens != [0; 2]) {
            self.run.note(format_args!("used {}", self.usage(replies.iter().map(|reply| reply.tokens))));
        }
        let read = |Reply { text, is_refusal, .. }| {
            let class = self.prompt.read(&text).filter(|_| !is_refusal);
            (text, class)
        };
        let of_text = self.texts.iter().copied().zip(replies.into_iter().map(read)).collect();
        Ok(Answers { of_text, seconds_each, journal })
    }

    fn ask(&self, texts: &[&str], journal: &Journal) -> Result<()> {
        let progress = self.run.progress("asking", Some(texts.len() as u64), Unit::Items("texts"));
        let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let ask_next = || -> Result<bool> {
            let Some(text) = texts.get(next.fetch_add(1, SeqCst)) else { return Ok(false) };
            let goes_on =
                || if has_failed.load(SeqCst) { Err(anlam_io::Error::Cancelled) } else { self.run.check() };
            let ask = |text| self.endpoint.ask(&self.prompt.request(text), !journal.is_empty(), goes_on);
            let reply = match ask(text) {
                // If a harmless text is refused too, the fault is with the account or the settings.
                Err(Error::Llm(refusal)) if refusal.may_be_about_the_text() => {
                    ask(HARMLESS_TEXT)?;
                    Reply { text: refusal.to_string(), is_refusal: true, tokens: [0; 2] }
                }
                other => other?,
            };
            journal.add(text, reply)?;
            progress.advance(1);
            Ok(true)
        };
        // A wrong address or key then fails before the workers start.
        ask_next()?;
        let work = || loop {
            match ask_next() {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) => return if has_failed.swap(true, SeqCst) { Ok(()) } else { Err(error) },
            }
        };
        std::thread::scope(|scope| {
            let workers = 0..self.options.concurrency.unwrap_or(DEFAULT_CONCURRENCY);
            let workers: Vec<_> = workers.map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

impl Answers<'_> {
    /// Tells the user how many of `texts` got an answer that names no label.
    fn note_unreadable<'t>(&self, texts: impl Iterator<Item = &'t str>, run: &Run) {
        let unreadable = texts.filter(|text| self.of_text.get(text).is_some_and(|answer| answer.1.is_none()));
        if let count @ 1.. = unreadable.count() {
            run.note(format_args!("unreadable answers, left without a label: {count}"));
        }
    }
}
