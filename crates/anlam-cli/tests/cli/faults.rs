//! Full disks, kills, closed streams, and outputs that are inputs, for every command.

mod jobs;
mod overlaps;
mod streams;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::support::Sandbox;

/// Each file under a folder with its content, hidden ones too.
type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files_under(folder: &Path) -> Files {
    let of_path = |path: PathBuf| match path.is_dir() {
        true => files_under(&path),
        false => [(path.clone(), std::fs::read(path).unwrap())].into(),
    };
    folder.read_dir().unwrap().flat_map(|entry| of_path(entry.unwrap().path())).collect()
}

/// Runs `anlam` with the rest of a shell's `line`, after the shell's own commands in `setup`.
fn run(sandbox: &Sandbox, setup: &str, line: &str) -> Output {
    let script = format!("{setup}\nexec \"$0\" --threads 1 {line}");
    sandbox.shell(&script).env("TMPDIR", sandbox.path("tmp")).output().unwrap()
}

fn says(output: &Output, words: &str) -> bool {
    String::from_utf8_lossy(&output.stderr).contains(words)
}

/// Goes on after a failure, so that one run of a table shows them all.
#[derive(Default)]
struct Trials {
    count: usize,
    failures: Vec<String>,
}

impl Trials {
    /// Counts one trial, which fails by the first of its `checks` that does not hold.
    fn judge(&mut self, trial: &str, output: &Output, checks: &[(&str, bool)]) {
        let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
        let failed = checks.iter().find(|check| !check.1);
        self.failures
            .extend(failed.map(|(check, _)| format!("{trial}\n  expected: {check}\n  {status}: {stderr}")));
        self.count += 1;
    }

    fn finish(self) {
        println!("{} of {} trials failed", self.failures.len(), self.count);
        assert!(self.failures.is_empty(), "{}", self.failures.join("\n"));
    }
}
