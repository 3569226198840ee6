//! Progress, notes and cancelling for one job.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use crate::{Error, Result};

/// How a job talks to whoever started it. Work runs on the current rayon pool.
#[derive(Debug, Clone, Default)]
pub struct Run {
    verbose: bool,
    cancelled: Arc<AtomicBool>,
    guards: Arc<AtomicUsize>,
    watch: Option<Arc<Mutex<Watch>>>,
}

/// What a watched run keeps until it is asked.
#[derive(Debug, Default)]
struct Watch {
    notes: Vec<String>,
    bars: Vec<(Weak<ProgressBar>, Unit)>,
}

/// How far a stage of a watched run has come.
#[derive(Debug, Clone)]
pub struct Stage {
    /// What is being done.
    pub name: String,
    /// How much is done.
    pub done: u64,
    /// How much there is, if that is known.
    pub total: Option<u64>,
    /// What those count.
    pub unit: Unit,
    /// The text after the bar, such as the loss.
    pub message: String,
}

/// What a progress bar counts.
#[derive(Debug, Clone, Copy)]
pub enum Unit {
    /// Bytes, shown as KiB, MiB and so on.
    Bytes,
    /// Things with this plural name.
    Items(&'static str),
}

impl Run {
    /// A run that writes notes to standard error, and progress too if that is a terminal.
    /// [`Run::default`] is silent.
    pub fn verbose() -> Self {
        Self { verbose: true, ..Self::default() }
    }

    /// A run that prints nothing, and keeps its notes and progress for a caller that shows them its own way.
    pub fn watched() -> Self {
        Self { watch: Some(Arc::default()), ..Self::default() }
    }

    fn watch(&self) -> Option<MutexGuard<'_, Watch>> {
        self.watch.as_ref()?.lock().ok()
    }

    /// The notes of a watched run since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        self.watch().map(|mut watch| std::mem::take(&mut watch.notes)).unwrap_or_default()
    }

    /// The outermost stage that a watched run is in.
    pub fn stage(&self) -> Option<Stage> {
        let (bar, unit) = self.watch()?.bars.iter().find_map(|(bar, unit)| Some((bar.upgrade()?, *unit)))?;
        Some(Stage {
            name: bar.prefix(),
            done: bar.position(),
            total: bar.length(),
            unit,
            message: bar.message(),
        })
    }

    /// The same job, for a part of it that shows nothing. Cancelling either stops both.
    pub fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), guards: self.guards.clone(), ..Self::default() }
    }

    /// Tells the user something that is not part of the result.
    pub fn note(&self, message: impl std::fmt::Display) {
        use std::io::{IsTerminal, Write};
        if self.verbose {
            // A note takes the line of a bar, if one is showing. A closed standard error stops nothing.
            let clear = if std::io::stderr().is_terminal() { "\r\x1b[2K" } else { "" };
            let _ = writeln!(std::io::stderr(), "{clear}{message}");
        } else if let Some(mut watch) = self.watch() {
            watch.notes.push(message.to_string());
        }
    }

    /// Asks the job to stop. Returns whether it has something to save or clean up first; if not, or
    /// if it was asked before, the caller may as well end the process.
    pub fn cancel(&self) -> bool {
        !self.cancelled.swap(true, Ordering::SeqCst) && self.guards.load(Ordering::SeqCst) > 0
    }

    /// Runs `work`, which polls [`Self::check`] and wants to be left to stop by itself.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> T {
        self.guards.fetch_add(1, Ordering::SeqCst);
        let result = work();
        self.guards.fetch_sub(1, Ordering::SeqCst);
        result
    }

    /// Fails once the job has been asked to stop.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Starts a bar with the rate and, if `total` is known, the time left.
    pub fn progress(&self, stage: &'static str, total: Option<u64>, unit: Unit) -> Progress {
        let template = match total {
            Some(_) => "{prefix} {bar:24} {percent:>3}%  {rate}/s  {eta} left  {msg}",
            None => "{prefix} {done}  {rate}/s  {msg}",
        };
        let amount = move |of: fn(&ProgressState) -> u64| {
            move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = match unit {
                    Unit::Bytes => write!(out, "{}", HumanBytes(of(state))),
                    Unit::Items(name) => write!(out, "{} {name}", HumanCount(of(state))),
                };
            }
        };
        let style = ProgressStyle::with_template(template)
            .expect("both templates are valid")
            .with_key("done", amount(ProgressState::pos))
            .with_key("rate", amount(|state| state.per_sec() as u64));
        let target =
            if self.verbose { ProgressDrawTarget::stderr_with_hz(4) } else { ProgressDrawTarget::hidden() };
        let bar = Arc::new(ProgressBar::with_draw_target(total, target).with_style(style).with_prefix(stage));
        if let Some(mut watch) = self.watch() {
            watch.bars.retain(|(bar, _)| bar.strong_count() > 0);
            watch.bars.push((Arc::downgrade(&bar), unit));
        }
        Progress { is_seen: !bar.is_hidden() || self.watch.is_some(), bar }
    }
}

/// One stage's bar, shared between threads. It clears itself when dropped.
#[derive(Debug)]
pub struct Progress {
    bar: Arc<ProgressBar>,
    is_seen: bool,
}

impl Progress {
    /// Counts `amount` more as done.
    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
    }

    /// Sets the text after the bar, such as the loss.
    pub fn describe(&self, message: impl FnOnce() -> String) {
        if self.is_seen {
            self.bar.set_message(message());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
