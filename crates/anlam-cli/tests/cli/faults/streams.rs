//! Standard output and standard error that are closed, full or a file.

use std::process::Output;

use super::jobs::workplace;
use super::{Trials, run, says};
use crate::support::Sandbox;

const PRINTERS: &[&str] = &[
    "--help",
    "tokenize text.txt",
    "tokenize text.txt --json",
    "normalize rows.csv",
    "lemmatize text.txt",
    "tag text.txt -m tagger.anlam",
    "classify rows.csv -m c.anlam",
    "classify rows.csv -m c.anlam --json",
    "classify rows.csv -m c.anlam -o stdout.xlsx",
    "classify rows.csv -m c.anlam -o stdout.parquet",
    "embed text.txt -m v.anlam",
    "embed text.txt -m bert --level word",
    "fill-mask 'kitap [MASK]' -m bert",
    "near kitap -m v.anlam",
    "analogy kitap ev hava -m v.anlam",
    "similarity kitap ev -m v.anlam --json",
    "info v.anlam",
    "info bert",
    "data list",
    "corpus text.txt -o out/o.txt",
    "corpus text.txt --any-language -o /dev/stdout",
    "convert v.anlam /dev/stdout --to glove",
    "merge v.anlam v.anlam -o out/m --force --json",
    "train vectors text.txt --dim 4 --epochs 1 -o out/m --force --json",
    "eval vectors v.anlam --similarity pairs.tsv",
    "eval tagger words.conllu -m tagger.anlam",
    "eval classifier rows.csv -m c.anlam",
    "report result.json",
    "plot words -f groups.txt -m v.anlam -o out/o.svg --json",
    "plot timeline days.csv",
];

/// Failures, whose message has nowhere to go, and their exit statuses.
const FAILURES: [(&str, i32); 2] = [("info missing", 1), ("info --wrong", 2)];

fn with_links_to_standard_output() -> Sandbox {
    let sandbox = workplace();
    for name in ["stdout.xlsx", "stdout.parquet"] {
        std::os::unix::fs::symlink("/dev/stdout", sandbox.path(name)).unwrap();
    }
    sandbox
}

/// Runs `line` with a pipe that nobody reads as its descriptor 0, which the line redirects.
fn with_closed_pipe(sandbox: &Sandbox, line: &str) -> Output {
    let (_, writer) = std::io::pipe().unwrap();
    sandbox.shell(&format!("exec \"$0\" {line} < /dev/null")).stdin(writer).output().unwrap()
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (sandbox, mut trials) = (with_links_to_standard_output(), Trials::default());
    for line in PRINTERS {
        let output = with_closed_pipe(&sandbox, &format!("--quiet {line} >&0"));
        trials.judge(
            line,
            &output,
            &[("success", output.status.success()), ("silence", output.stderr.is_empty())],
        );
    }
    trials.finish();
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_named() {
    let (sandbox, mut trials) = (workplace(), Trials::default());
    for line in PRINTERS.iter().filter(|line| !line.contains("stdout")) {
        let output = run(&sandbox, "", &format!("{line} > /dev/full"));
        let is_named = says(&output, "cannot write standard output: No space left on device");
        trials.judge(
            line,
            &output,
            &[("exit status 1", output.status.code() == Some(1)), ("the cause", is_named)],
        );
    }
    trials.finish();
}

#[cfg(target_os = "linux")]
#[test]
fn a_broken_standard_error_changes_no_outcome() {
    let (sandbox, mut trials) = (with_links_to_standard_output(), Trials::default());
    for (line, status) in PRINTERS.iter().map(|&line| (line, 0)).chain(FAILURES) {
        for line in ["2>&0", "2>&-", "2> /dev/full"].map(|broken| format!("{line} {broken}")) {
            let output = with_closed_pipe(&sandbox, &line);
            trials.judge(&line, &output, &[("its usual exit status", output.status.code() == Some(status))]);
        }
    }
    trials.finish();
}

#[test]
fn naming_standard_output_keeps_what_the_shell_is_adding_to() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "Yeni satır.\n");
    sandbox.write("all.txt", "eski\n");
    assert!(run(&sandbox, "", "tokenize in.txt -o /dev/stdout >> all.txt").status.success());
    assert_eq!(sandbox.read("all.txt"), "eski\nYeni satır .\n".as_bytes());
    assert!(says(&run(&sandbox, "", "corpus in.txt -o -"), "/dev/stdout") && !sandbox.path("-").exists());
}
