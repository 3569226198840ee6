//! The command line, described to Python and run for it.

use std::any::TypeId;
use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anlam_cli::Cli;
use clap::{Arg, ArgAction, Command, CommandFactory, Parser};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

use crate::errors::exception;
use crate::work::Watcher;

/// Runs the `anlam` command as the whole of this process, and returns the exit status.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| anlam_cli::main(arguments))
}

/// Runs a command, and returns its result as JSON and as plain text.
#[pyfunction]
pub fn call(arguments: Vec<OsString>, watcher: Watcher) -> PyResult<(String, String)> {
    let printed = watcher.run_alone(|run| parse_command(arguments)?.call(run.clone()))?;
    Ok((printed.json, printed.plain))
}

/// Fails if the command line would refuse these arguments.
#[pyfunction]
pub fn check(arguments: Vec<OsString>) -> PyResult<()> {
    parse_command(arguments).map(drop).map_err(exception)
}

fn parse_command(arguments: Vec<OsString>) -> anyhow::Result<Cli> {
    Ok(Cli::try_parse_from(["anlam".into()].into_iter().chain(arguments))?)
}

/// Serves until the watcher raises an exception. `ready` is called with the URL once the models are open.
#[pyfunction]
pub fn serve(arguments: Vec<OsString>, ready: Py<PyAny>, watcher: Watcher) -> PyResult<()> {
    let tell = |address| _ = Python::attach(|py| ready.call1(py, (format!("http://{address}/"),)));
    watcher.run_alone(|run| Ok(anlam_server::serve(&parse(arguments)?, run, tell)?))
}

/// One job's options, and the encoding of the files that it reads.
#[derive(Parser)]
#[command(no_binary_name = true)]
pub struct Job<T: clap::Args> {
    #[command(flatten)]
    pub options: T,
    #[arg(long)]
    pub encoding: Option<String>,
}

/// The options of a job that reads no text file.
pub fn parse<T: clap::Args>(arguments: Vec<OsString>) -> anyhow::Result<T> {
    Ok(Job::try_parse_from(arguments)?.options)
}

/// Every command's arguments as JSON, by its name. The empty name has those that all commands take.
#[pyfunction]
pub fn describe() -> String {
    let (root, mut commands) = (Cli::command(), Map::new());
    commands.insert(String::new(), root.get_arguments().map(describe_argument).collect());
    add_commands(&root, "", &mut commands);
    Value::from(commands).to_string()
}

fn add_commands(parent: &Command, prefix: &str, commands: &mut Map<String, Value>) {
    for command in parent.get_subcommands() {
        let name = [prefix, command.get_name()].concat();
        if command.has_subcommands() {
            add_commands(command, &(name + " "), commands);
        } else {
            commands.insert(name, command.get_arguments().map(describe_argument).collect());
        }
    }
}

fn describe_argument(argument: &Arg) -> Value {
    let short = || argument.get_short().map(|letter| format!("-{letter}"));
    let choices = argument.get_possible_values();
    let is_list = argument.get_num_args().is_some_and(|count| count.max_values() > 1);
    json!({
        "name": argument.get_long().unwrap_or(argument.get_id().as_str()),
        "flag": argument.get_long().map(|long| format!("--{long}")).or_else(short),
        "kind": kind(argument),
        "choices": choices.iter().map(|choice| choice.get_name()).collect::<Vec<_>>(),
        "repeats": is_list || matches!(argument.get_action(), ArgAction::Append),
        "stands_alone": argument.get_num_args().is_some_and(|count| count.min_values() == 0),
        "default": argument.get_default_values().first().map(|value| value.to_string_lossy()),
        "help": argument.get_help().map(ToString::to_string).unwrap_or_default(),
    })
}

/// The name of the Python type of its values.
fn kind(argument: &Arg) -> &'static str {
    let parsed = argument.get_value_parser().type_id();
    macro_rules! is_one_of {
        ($($kind:ty),*) => { $(parsed == TypeId::of::<$kind>())||* };
    }
    if !argument.get_action().takes_values() {
        "bool"
    } else if is_one_of!(u8, u16, u32, u64, usize, i32, i64, isize, NonZeroU32, NonZeroU64, NonZeroUsize) {
        "int"
    } else if is_one_of!(f32, f64) {
        "float"
    } else if is_one_of!(PathBuf) {
        "path"
    } else {
        "str"
    }
}
