//! `completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::Cli;
use crate::context::Context;

pub const EXAMPLES: &str = "Examples, each for its shell's start-up file:
  eval \"$(anlam completions bash)\"
  source <(anlam completions zsh)
  anlam completions fish | source
  anlam completions powershell | Out-String | Invoke-Expression";

pub fn run(shell: Shell, context: &Context) -> anyhow::Result<()> {
    // Into memory first, because the generator panics when a pipe closes.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "anlam", &mut script);
    let script = String::from_utf8(script)?;
    context.print(&json!({"shell": shell.to_string(), "script": script}), |out| write!(out, "{script}"))
}
