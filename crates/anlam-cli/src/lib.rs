//! The `anlam` command: parse, call the library, print. The binary and the Python package both run it from here.
//!
//! [`main`] runs a command line as a whole process, and [`Cli::call`] runs one within another program. The work and
//! the options themselves are in the `anlam` crate.

mod commands;
mod context;
mod tips;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use anlam::io::Run;
use clap::Parser;

pub use context::Printed;
use context::{Context, GlobalOptions, printing_failed};

const INTERRUPTED: u8 = 130;

/// The toolkit for Turkish text: train and explore word and document vectors, and tag, lemmatize and classify.
#[derive(Parser)]
#[command(name = "anlam", version, after_help = commands::EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    options: GlobalOptions,
}

impl Cli {
    /// Runs the command on the current rayon pool, and returns its result instead of printing it. A command that
    /// writes row by row still needs an output file.
    pub fn call(self, run: Run) -> anyhow::Result<Printed> {
        Context::keeping(self.options, run, |context| self.command.run(context))
    }

    fn run_as_process(self, arguments: &[OsString]) -> anyhow::Result<()> {
        anlam::kernels::simd_level().map_err(|error| anlam::Error::Usage(error.to_string()))?;
        if let Some(threads) = self.options.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        let context = Context::new(self.options);
        tips::refuse_list_among_texts(arguments)?;
        tips::announce_typing(arguments, &context.run);
        let run = context.run.clone();
        ctrlc::set_handler(move || {
            if !run.cancel() {
                std::process::exit(INTERRUPTED.into());
            }
        })?;
        self.command.run(&context)
    }
}

/// Runs a command line as the whole of this process, and returns the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.run_as_process(&arguments),
        Err(wrong) if wrong.use_stderr() => tips::improve(wrong, &arguments).exit(),
        Err(help) => help.print().map_err(printing_failed),
    };
    let Err(error) = outcome else { return 0 };
    if is_closed_pipe(&error) {
        return 0;
    }
    let _ = writeln!(std::io::stderr(), "error: {error}{}", tips::after(&error, &arguments));
    match error.downcast_ref() {
        Some(anlam::Error::Usage(_)) => 2,
        Some(anlam::Error::Io(anlam::io::Error::Cancelled)) => INTERRUPTED,
        _ => 1,
    }
}

/// `anlam ... | head` is not a failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(anlam::Error::Io(anlam::io::Error::Write { cause, .. })) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
