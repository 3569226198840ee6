//! Gives a line to bash, which runs it or only tells how it would call `anlam`.

use std::path::Path;
use std::process::{Command, Stdio};

use anlam_cli::Cli;
use clap::Parser;
use clap::error::ErrorKind;

use crate::support::Sandbox;

/// No program can be found, and `anlam` writes down its arguments.
const PRETENCE: &str = r#"PATH=/nowhere
command_not_found_handle() { :; }
anlam() { (IFS=$'\t' && echo "$*") >>calls && echo printed; }"#;

/// `script` in `sandbox`, with `anlam` on the path and nothing else from this process's environment.
pub fn bash(sandbox: &Sandbox, script: &str) -> Command {
    let binaries = Path::new(env!("CARGO_BIN_EXE_anlam")).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-o", "pipefail", "-c", script]).current_dir(sandbox.path("")).stdin(Stdio::null());
    command.env_clear().env("PATH", path).env("HOME", sandbox.path(""));
    command
}

/// The arguments of each call of `anlam` in `line`, if bash and anlam can parse them. Nothing is run.
pub fn parsed_calls(line: &str) -> Result<Vec<Vec<String>>, String> {
    let sandbox = Sandbox::new();
    sandbox.write("calls", "");
    let syntax = bash(&sandbox, &format!("set -n\n{line}")).output().unwrap();
    if !syntax.status.success() {
        return Err(String::from_utf8(syntax.stderr).unwrap());
    }
    bash(&sandbox, &format!("{PRETENCE}\n{line}")).output().unwrap();
    let parse = |call: &str| match Cli::try_parse_from(["anlam"].into_iter().chain(call.split('\t'))) {
        Err(error) if error.kind() != ErrorKind::DisplayHelp => Err(error.to_string()),
        _ => Ok(call.split('\t').map(str::to_owned).collect()),
    };
    String::from_utf8(sandbox.read("calls")).unwrap().lines().map(parse).collect()
}
