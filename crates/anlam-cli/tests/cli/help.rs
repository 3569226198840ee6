//! `--help` and `completions`.

use anlam_cli::Cli;
use clap::{Command, CommandFactory};

use crate::manual::shell::{bash, parsed_calls};
use crate::support::Sandbox;

/// Every command and family of commands, with the words that name it.
pub fn commands() -> Vec<(Vec<String>, Command)> {
    let mut found = vec![(Vec::new(), Cli::command())];
    let mut next = 0;
    while let Some((path, command)) = found.get(next).cloned() {
        let named = |inner: &Command| ([&path[..], &[inner.get_name().to_owned()]].concat(), inner.clone());
        found.extend(command.get_subcommands().map(named));
        next += 1;
    }
    found
}

#[test]
fn every_command_has_an_example_of_itself_and_every_example_parses() {
    let sandbox = Sandbox::new();
    for (path, _) in commands() {
        let words: Vec<_> = path.iter().map(String::as_str).chain(["--help"]).collect();
        let help = sandbox.stdout(&words);
        let under_heading = help.lines().skip_while(|line| !line.starts_with("Example")).skip(1);
        let examples = under_heading.take_while(|line| !line.is_empty());
        let calls =
            examples.flat_map(|line| parsed_calls(line).unwrap_or_else(|fault| panic!("{line}\n{fault}")));
        assert!(calls.filter(|call| call.starts_with(&path)).count() > 0, "{path:?} has no example");
    }
}

#[test]
fn every_argument_has_its_help() {
    for (path, command) in commands() {
        assert!(command.get_about().is_some(), "{path:?}");
        for argument in command.get_arguments() {
            assert!(argument.get_help().is_some(), "{path:?}: {}", argument.get_id());
        }
    }
}

#[test]
fn each_shell_gets_a_script_with_commands_and_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = sandbox.stdout(&["completions", shell]);
        assert!(script.contains("fill-mask") && script.contains("restore-diacritics"), "{shell}");
        assert_eq!(sandbox.json(&["completions", shell])["script"], script);
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let sandbox = Sandbox::new();
    for (typed, offered) in [
        ("lem", "lemmatize"),
        ("train cl", "classifier"),
        ("fill-mask --mod", "--model"),
        ("train vectors --method sk", "skipgram"),
    ] {
        let script = format!(
            r#"eval "$(anlam completions bash)"
            COMP_WORDS=(anlam {typed}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _anlam anlam "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        let printed = bash(&sandbox, &script).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap().trim(), offered, "{typed}");
    }
}
