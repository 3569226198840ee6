//! The `anlam` command: parse, call the library, print.

mod commands;
mod context;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use context::{Context, GlobalOptions};

// Networks allocate each activation afresh, and the system allocator would fault its pages in every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INTERRUPTED: u8 = 130;

/// The toolkit for Turkish text: train and explore word and document vectors, and tag, lemmatize and classify.
#[derive(Parser)]
#[command(name = "anlam", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    options: GlobalOptions,
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::from(match error.downcast_ref() {
        Some(anlam::Error::Usage(_)) => 2,
        Some(anlam::Error::Io(anlam::io::Error::Cancelled)) => INTERRUPTED,
        _ => 1,
    })
}

fn run(cli: Cli) -> anyhow::Result<()> {
    anlam::kernels::simd_level().map_err(|error| anlam::Error::Usage(error.to_string()))?;
    if let Some(threads) = cli.options.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let context = Context::new(cli.options);
    let run = context.run.clone();
    ctrlc::set_handler(move || {
        if !run.cancel() {
            std::process::exit(INTERRUPTED.into());
        }
    })?;
    cli.command.run(&context)
}

/// `anlam ... | head` is not a failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(anlam::Error::Io(anlam::io::Error::Write { cause, .. })) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
