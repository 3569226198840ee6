//! Runs each guide's shell examples in order, in a folder of its own.
//!
//! A file that `samples.sh` makes appears there when the guide first reads it, and `$ cat FILE` makes the file that
//! it shows. A `console` block must show what a terminal would, where `...` stands for the rest of a line or, alone,
//! of the output.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rayon::prelude::*;
use serde_json::json;

use super::assert_none;
use super::pages::{Example, Page, pages, root};
use super::shell::{bash, parsed_calls};
use crate::server::{Server, response};
use crate::support::Sandbox;

/// A command with one of these in it is only parsed, for this reason.
const NOT_RUN: [(&str, &str); 7] = [
    ("anlam data get", "downloads; the samples stand in for the benchmarks"),
    ("cargo install", "installs"),
    ("pip install", "installs; python/test.sh builds and installs the wheel"),
    ("pip wheel", "builds the wheel, as python/test.sh does"),
    ("./test.sh", "runs this test"),
    ("cargo test", "runs other tests"),
    ("python bench/", "takes up to hours, and needs real data and the peers"),
];

/// What a command is run with in place of what it says, and why. A hub model needs no change: the samples have a tiny
/// one under each name.
const CHANGED: [(&str, &str, &str); 9] = [
    ("cargo run --release --", "anlam", "the test has its own build"),
    ("--device cuda", "--device cpu", "no GPU"),
    ("--steps 3000", "--steps 2", "takes minutes"),
    ("anlam train tagger", "anlam train tagger --epochs 1", "a small treebank gets many epochs"),
    ("--unshuffled --split-repeats", "--unshuffled --split-repeats --epochs 1", "trains sixty models"),
    ("anlam serve", "exec anlam serve --port 0", "the port may be taken"),
    (" --port 8080", "", "the port may be taken"),
    ("curl ", "curl --silent --show-error --fail ", "a refusal must fail"),
    ("localhost:8765", "$SERVED", "the server that the page started"),
];

/// A scripted endpoint stands in for these.
const CHAT_ENDPOINTS: [&str; 2] = ["http://localhost:8080/v1", "https://api.openai.com/v1"];

/// Model cards and the fuzzer's page are only parsed: their commands need the whole corpora, or run for long.
fn is_run(page: &Page, example: &Example) -> bool {
    page.is_guide() && !NOT_RUN.iter().any(|(part, _)| example.command.contains(part))
}

#[test]
fn examples_that_cannot_run_here_parse_and_name_real_paths() {
    let mut faults = Vec::new();
    for page in &pages() {
        for Example { command, .. } in page.examples.iter().filter(|example| !is_run(page, example)) {
            let is_ours =
                |word: &&str| ["./", "bench/", "crates/", "fuzz/"].iter().any(|top| word.starts_with(top));
            let absent = command.split(' ').filter(is_ours).find(|path| !root().join(path).exists());
            let fault =
                absent.map(|path| format!("there is no {path}")).or_else(|| parsed_calls(command).err());
            faults.extend(fault.map(|fault| format!("{}: {command}\n{fault}", page.name)));
        }
    }
    assert_none(faults);
}

#[test]
fn every_exception_is_needed() {
    let pages = pages();
    let commands: Vec<_> =
        pages.iter().flat_map(|page| &page.examples).map(|example| &example.command).collect();
    let parts = NOT_RUN.map(|row| row.0).into_iter().chain(CHANGED.map(|row| row.0)).chain(CHAT_ENDPOINTS);
    assert_none(
        parts.filter(|part| !commands.iter().any(|command| command.contains(part))).map(str::to_owned),
    );
}

#[test]
fn the_other_examples_run_and_print_what_is_shown() {
    let answer = json!({"choices": [{"message": {"content": "olumlu"}}]}).to_string();
    let world = World {
        samples: Sandbox::new(),
        chat: Server::start(move |_, _| response("200 OK", "", answer.as_bytes())),
        proxy: Server::start(|_, _| response("403 Forbidden", "", b"")),
    };
    let mut making = world.bash(&world.samples, r#". "$CRATES/anlam-cli/tests/cli/manual/samples.sh""#);
    assert_cmd::assert::Assert::new(making.env("CRATES", root().join("crates")).output().unwrap()).success();

    let faults: Vec<_> = pages().par_iter().with_max_len(1).flat_map(|page| world.follow(page)).collect();
    assert_none(faults);
    assert!(!world.chat.requests.lock().unwrap().is_empty());
    assert_none(
        world.proxy.requests.lock().unwrap().iter().map(|request| format!("{} was asked for", request.path)),
    );
}

/// All that an example can reach.
struct World {
    samples: Sandbox,
    chat: Server,
    /// Takes and refuses whatever is meant for another machine.
    proxy: Server,
}

/// An `anlam serve`, until the page's next one or its end.
struct Serving {
    process: Child,
    address: String,
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl World {
    fn bash(&self, sandbox: &Sandbox, script: &str) -> Command {
        let mut command = bash(sandbox, script);
        command.env("ALL_PROXY", &self.proxy.address).env("NO_PROXY", "127.0.0.1");
        command.env("ANLAM_CACHE", self.samples.path("cache"));
        command.env("HF_HUB_CACHE", self.samples.path("hub")).env("HF_HUB_OFFLINE", "1");
        command
    }

    /// What goes wrong for a reader who types the page's examples.
    fn follow(&self, page: &Page) -> Vec<String> {
        let (sandbox, mut serving) = (Sandbox::new(), None);
        let examples = page.examples.iter().filter(|example| is_run(page, example));
        let fault = |example: &Example| {
            let fault = self.run(example, &sandbox, &mut serving).err()?;
            Some(format!("{}: {}\n{fault}", page.name, example.command))
        };
        examples.filter_map(fault).collect()
    }

    fn run(&self, example: &Example, sandbox: &Sandbox, serving: &mut Option<Serving>) -> Result<(), String> {
        if let (Some(file), Some(content)) = (example.command.strip_prefix("cat "), &example.shown) {
            sandbox.write(file, format!("{}\n", content.trim_end()));
            return Ok(());
        }
        self.supply(&example.command, sandbox);
        let line = CHANGED.iter().fold(example.command.clone(), |line, (from, to, _)| line.replace(from, to));
        let line =
            CHAT_ENDPOINTS.iter().fold(line, |line, endpoint| line.replace(endpoint, &self.chat.address));
        if line.contains("anlam serve") {
            let mut process =
                self.bash(sandbox, &line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let mut url = String::new();
            BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
            let address = url.trim().trim_end_matches('/').to_owned();
            let is_up = serving.insert(Serving { process, address }).address.starts_with("http://127.0.0.1:");
            return if is_up { Ok(()) } else { Err("the server did not start".into()) };
        }
        let mut command = self.bash(sandbox, &format!("set -eu && exec 2>&1\n{line}"));
        let output =
            command.envs(serving.as_ref().map(|serving| ("SERVED", &serving.address))).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let shows_failure = example.shown.as_ref().is_some_and(|shown| shown.starts_with("error: "));
        let is_as_shown = example.shown.as_ref().is_none_or(|shown| is_shown(&printed, shown));
        if is_as_shown && output.status.success() != shows_failure {
            return Ok(());
        }
        Err(format!("{}, and it printed:\n{printed}", output.status))
    }

    fn supply(&self, command: &str, sandbox: &Sandbox) {
        let words: Vec<_> = command.split([' ', '=']).collect();
        for pair in words.windows(2).filter(|pair| pair[0] != "-o") {
            let name = pair[1].trim_end_matches('/');
            let (sample, place) = (self.samples.path(&format!("files/{name}")), sandbox.path(name));
            if sample.exists() && !place.exists() {
                std::os::unix::fs::symlink(sample, place).unwrap();
            }
        }
    }
}

fn is_shown(printed: &str, shown: &str) -> bool {
    let mut printed = printed.trim_end().lines();
    for line in shown.trim_end().lines() {
        let is_same = |actual: &str| match line.strip_suffix("...") {
            Some(start) => actual.starts_with(start),
            None => are_alike(actual.trim_end(), line.trim_end()),
        };
        if line == "..." {
            return printed.next().is_some();
        }
        if !printed.next().is_some_and(is_same) {
            return false;
        }
    }
    printed.next().is_none()
}

/// Equal, but for the last digits of scores, which depend on the CPU.
fn are_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|line| line.split([' ', '\t']).collect::<Vec<_>>());
    let is_close = |(a, b): (&&str, &&str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => (a - b).abs() < 0.002,
        _ => a == b,
    };
    one.len() == other.len() && one.iter().zip(&other).all(is_close)
}

#[test]
fn shown_output_may_be_cut_but_not_wrong() {
    let printed = "kedi\t0.7637\nköpek\t0.5\n";
    for shown in ["kedi\t0.7638\nköpek\t0.5", "kedi\t0.7637\n...", "ke...\nkö..."] {
        assert!(is_shown(printed, shown), "{shown}");
    }
    for shown in ["kedi\t0.7637", "kedi\t0.77\n...", "kuş\t0.7637\n...", "ke...\nkö...\n...", ""] {
        assert!(!is_shown(printed, shown), "{shown}");
    }
}
