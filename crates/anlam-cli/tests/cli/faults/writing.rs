//! A full disk or a kill never damages an earlier output, and the next run finishes the job and tidies up.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use super::jobs::{CHECKPOINTED, CONVERSIONS, ONE_PASS, RESULTS, workplace};
use super::{Files, Trials, files_under, run, says};
use crate::support::Sandbox;

/// The unit of the shell's limit on a file's size.
const BLOCK: usize = 512;
const OLD: &[u8] = b"an earlier output";

/// One job, after a run that nothing disturbed.
struct Job<'a> {
    sandbox: &'a Sandbox,
    line: String,
    whole: Files,
}

impl<'a> Job<'a> {
    fn new(sandbox: &'a Sandbox, line: String) -> Self {
        let output = run(sandbox, "rm -r out tmp; mkdir out tmp", &line);
        assert!(output.status.success(), "{line}: {output:?}");
        Self { sandbox, line, whole: files_under(&sandbox.path("out")) }
    }

    fn age_outputs(&self) {
        self.whole.keys().for_each(|path| std::fs::write(path, OLD).unwrap());
    }

    fn outputs_are_old(&self) -> bool {
        self.whole.keys().all(|path| std::fs::read(path).is_ok_and(|content| content == OLD))
    }

    /// The temporary files and folders that are there.
    fn litter(&self) -> usize {
        let entries = |folder| self.sandbox.path(folder).read_dir().unwrap().flatten();
        let is_hidden = |entry: &std::fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        entries("out").filter(is_hidden).count() + entries("tmp").count()
    }

    /// The disk is full at the first write, halfway through the largest file, and at that file's end.
    fn limits(&self) -> [usize; 3] {
        let largest = self.whole.values().map(Vec::len).max().unwrap();
        // An output that holds a time may be a few bytes shorter in the next run.
        [0, largest / 2 / BLOCK, largest.saturating_sub(64) / BLOCK]
    }

    fn fill_the_disk(&self, trials: &mut Trials) {
        for blocks in self.limits() {
            self.age_outputs();
            let output = run(self.sandbox, &format!("trap '' XFSZ; ulimit -f {blocks}"), &self.line);
            let is_named = says(&output, "cannot write out") || says(&output, "/out");
            let checks = [
                ("exit status 1", output.status.code() == Some(1)),
                ("the file and the cause", is_named && says(&output, ": File too large")),
                ("the old output", self.outputs_are_old()),
                ("no litter", self.litter() == 0),
            ];
            trials.judge(&format!("full disk after {blocks} blocks: {}", self.line), &output, &checks);
        }
    }

    /// The signal for a file that is too large ends a process as `kill -9` does, and always within a write.
    fn kill_in_mid_write(&self, trials: &mut Trials) {
        let (blocks, mut first_litter) = (self.limits()[1], None);
        for _ in 0..2 {
            self.age_outputs();
            let output = run(self.sandbox, &format!("ulimit -c 0; ulimit -f {blocks}"), &self.line);
            let checks = [
                ("a kill", output.status.signal().is_some()),
                ("the old output", self.outputs_are_old()),
                (
                    "no more litter than one kill leaves",
                    self.litter() <= *first_litter.get_or_insert(self.litter()),
                ),
            ];
            trials.judge(&format!("kill in mid-write: {}", self.line), &output, &checks);
        }
    }

    /// Kills it once it has a checkpoint. A run that gets to its end first is tried again.
    fn kill_after_a_checkpoint(&self) -> bool {
        let checkpoint = self.sandbox.path("out/m.checkpoint");
        let arguments: Vec<_> = self.line.split(' ').chain(["--threads", "1"]).collect();
        (0..50).any(|_| {
            self.age_outputs();
            let mut command = self.sandbox.process(&arguments);
            let mut child =
                command.env("TMPDIR", self.sandbox.path("tmp")).stderr(Stdio::null()).spawn().unwrap();
            while !checkpoint.exists() && child.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
            child.kill().and_then(|()| child.wait()).unwrap();
            checkpoint.exists() && self.outputs_are_old()
        })
    }

    fn finish(&self, options: &str, repeats_exactly: bool, trials: &mut Trials) {
        let had_checkpoint = self.sandbox.path("out/m.checkpoint").exists();
        let output = run(self.sandbox, "", &format!("{} {options}", self.line));
        let files = files_under(&self.sandbox.path("out"));
        let checks = [
            ("success", output.status.success()),
            ("no fresh start", !had_checkpoint || !says(&output, "from the beginning")),
            ("the outputs and nothing else", files.keys().eq(self.whole.keys()) && self.litter() == 0),
            ("new outputs", files.values().all(|content| content != OLD)),
            ("the undisturbed run's outputs", !repeats_exactly || files == self.whole),
        ];
        trials.judge(&format!("next run: {} {options}", self.line), &output, &checks);
    }
}

fn disturb_writing(lines: &[&str], options: &str, next_options: &str, repeats_exactly: bool) {
    let (sandbox, mut trials) = (workplace(), Trials::default());
    for line in lines {
        let job = Job::new(&sandbox, format!("{line} {options}"));
        job.fill_the_disk(&mut trials);
        job.kill_in_mid_write(&mut trials);
        job.finish(next_options, repeats_exactly, &mut trials);
    }
    trials.finish();
}

#[test]
fn training_survives_a_full_disk_and_a_kill_in_mid_write() {
    disturb_writing(&[CHECKPOINTED, ONE_PASS].concat(), "--force", "--resume", true);
}

#[test]
fn conversions_survive_a_full_disk_and_a_kill_in_mid_write() {
    disturb_writing(CONVERSIONS, "--force", "", true);
}

#[test]
fn results_survive_a_full_disk_and_a_kill_in_mid_write() {
    disturb_writing(RESULTS, "", "", false);
}

#[test]
fn every_killed_trainer_resumes_to_the_same_model_and_refuses_other_settings() {
    let (sandbox, mut trials) = (workplace(), Trials::default());
    for line in CHECKPOINTED {
        let job = Job::new(&sandbox, format!("{line} --force"));
        let was_killed = job.kill_after_a_checkpoint();
        let other = run(&sandbox, "", &format!("{} --resume --seed 2", job.line));
        let checks = [("a checkpoint", was_killed), ("a refusal", says(&other, "seed changed"))];
        trials.judge(&format!("kill -9, then another seed: {line}"), &other, &checks);
        job.finish("--resume", true, &mut trials);
    }
    trials.finish();
}

#[test]
fn a_card_names_at_most_a_hundred_sources() {
    let sandbox = workplace();
    (0..101).for_each(|file| sandbox.write(&format!("many/{file}.txt"), "kitap okudu ev hava güzel bugün\n"));
    let trainers = CHECKPOINTED.iter().filter(|line| line.contains("text.txt") && !line.contains("--from"));
    for line in trainers.filter(|line| !line.contains("--method") || line.contains("x2static")) {
        assert!(run(&sandbox, "rm -rf out/m", &line.replace("text.txt", "many")).status.success(), "{line}");
        let sources = &sandbox.json(&["info", "out/m"])["sources"];
        assert_eq!(sources.as_array().map(Vec::len), Some(100), "{line}");
        assert_eq!(sources[0], "0.txt");
    }
}
