//! An output that is also an input is refused, under any name, and nothing changes.

use std::os::unix::fs::symlink;

use super::jobs::workplace;
use super::{Trials, files_under, run, says};
use crate::support::Sandbox;

/// A command up to its output, and the files that it reads.
const READERS: &[(&str, &str)] = &[
    ("tokenize text.txt -o", "text.txt"),
    ("normalize rows.csv -o", "rows.csv"),
    ("lemmatize text.txt --stop-words=list.txt -o", "text.txt list.txt"),
    ("tag text.txt -m tagger.anlam --entities=c.anlam -o", "text.txt tagger.anlam c.anlam"),
    ("classify rows.csv -m c.anlam -o", "rows.csv c.anlam"),
    ("embed rows.csv -m v.anlam -o", "rows.csv v.anlam"),
    ("corpus text.txt -o", "text.txt"),
    ("train vectors text.txt --from v.anlam --force -o", "text.txt v.anlam"),
    ("train documents text.txt --stop-words=list.txt --force -o", "text.txt list.txt"),
    (
        "train tagger words.conllu --dev text.txt --also list.txt --label-map map.csv --vectors v.anlam --method bilstm --encoder tagger.anlam --force -o",
        "words.conllu text.txt list.txt map.csv v.anlam tagger.anlam",
    ),
    (
        "train classifier rows.csv --method ensemble --members linear,neighbors --label-map map.csv --vectors v.anlam --base c.anlam --word-list list.txt --stop-words=groups.txt --force -o",
        "rows.csv map.csv v.anlam c.anlam list.txt groups.txt",
    ),
    ("train tokenizer result.json --force -o", "result.json"),
    ("distill bert text.txt --force -o", "text.txt"),
    ("convert --to glove --force v.anlam", "v.anlam"),
    ("merge v.anlam long_words.txt --force -o", "v.anlam long_words.txt"),
    (
        "eval vectors v.anlam --similarity pairs.tsv --analogy questions.txt --groups groups.txt --probe words.conllu -o",
        "v.anlam pairs.tsv questions.txt groups.txt words.conllu",
    ),
    ("eval tagger words.conllu -m tagger.anlam --label-map map.csv -o", "words.conllu tagger.anlam map.csv"),
    (
        "eval classifier rows.csv --test days.csv --label-map map.csv --vectors v.anlam -o",
        "rows.csv days.csv map.csv v.anlam",
    ),
    ("eval classifier rows.csv -m c.anlam -o", "c.anlam"),
    ("report result.json --reference map.csv --to csv -o", "result.json map.csv"),
    ("plot words -f words.svg -m v.anlam -o", "words.svg"),
    ("plot timeline days.csv --table", "days.csv"),
];

/// Inputs that no argument names as a file.
const INDIRECT: &[&str] = &[
    "tokenize texts -o texts/a.txt",
    "corpus texts -o texts/a.txt",
    "classify texts -m c.anlam -o texts/a.txt",
    "train vectors texts --force -o texts/a.txt",
    "train documents texts --force -o texts/a.txt",
    "train tokenizer texts --force -o texts",
    "train encoder texts --force -o texts",
    "train elmo texts --force -o texts",
    "distill bert texts --force -o texts/a.txt",
    "eval vectors v.anlam --analogy sets -o sets/questions.txt",
    "tokenize -o text.txt < text.txt",
    "embed -m v.anlam -o rows.csv < rows.csv",
    "corpus -o text.txt < text.txt",
    "train vectors --force -o text.txt < text.txt",
    "train classifier --force -o rows.csv < rows.csv",
    "train elmo --steps 1 --force -o bert < bert/vocab.txt",
    "plot timeline --table days.csv < days.csv",
    "tokenize text.txt >> text.txt",
    "normalize < text.txt >> text.txt",
    "lemmatize texts >> texts/a.txt",
    "tag text.txt -m tagger.anlam >> tagger.anlam",
    "classify rows.csv -m c.anlam >> rows.csv",
    "embed text.txt -m bert --level word >> text.txt",
    "corpus text.txt -o /dev/stdout >> text.txt",
    "train encoder text.txt --from bert --force -o bert",
    "train encoder text.txt --tokenizer bert --force -o bert",
    "convert bert bert --force",
    "convert lora.anlam bert --force",
    "embed text.txt -m bert -o bert/config.json",
    "classify text.txt -m lora.anlam -o bert/vocab.txt",
    "eval classifier rows.csv -m lora.anlam -o bert/config.json",
    "eval vectors bert --groups groups.txt --random-words 4 -o bert/config.json",
    "distill bert text.txt --force -o bert/vocab.txt",
    "train classifier rows.csv --method head --encoder bert --force -o bert/pytorch_model.bin",
    "train tagger words.conllu --vectors v.anlam --method bilstm --encoder bert --force -o bert/pytorch_model.bin",
];

fn with_side_files() -> Sandbox {
    let sandbox = workplace();
    let questions = ": a\nkitap ev hava güzel\n";
    for (name, content) in [
        ("list.txt", "ev\n"),
        ("map.csv", "olumlu,iyi\n"),
        ("words.svg", "kitap ev\n"),
        ("questions.txt", questions),
        ("sets/questions.txt", questions),
        ("texts/a.txt", "kitap okudu\n"),
    ] {
        sandbox.write(name, content);
    }
    sandbox
}

fn expect_refusal(sandbox: &Sandbox, line: &str, trials: &mut Trials) {
    let before = files_under(&sandbox.path(""));
    // A job that reads what it prints must not fill the disk.
    let output = run(sandbox, "ulimit -c 0; ulimit -f 4096", line);
    let is_unchanged = files_under(&sandbox.path("")) == before;
    let is_refused = output.status.code() == Some(1) && says(&output, "choose another output");
    trials.judge(line, &output, &[("no file changes", is_unchanged), ("a refusal", is_refused)]);
    before
        .iter()
        .filter(|_| !is_unchanged)
        .for_each(|(path, content)| std::fs::write(path, content).unwrap());
}

#[test]
fn no_command_writes_over_a_file_that_it_is_given_or_a_link_to_it() {
    let (sandbox, mut trials) = (with_side_files(), Trials::default());
    for (command, files) in READERS {
        for file in files.split(' ') {
            let links = ["soft", "hard"].map(|kind| format!("{kind}-{file}"));
            symlink(file, sandbox.path(&links[0])).unwrap();
            std::fs::hard_link(sandbox.path(file), sandbox.path(&links[1])).unwrap();
            for output in [&format!("out/../{file}"), &links[0], &links[1]] {
                expect_refusal(&sandbox, &format!("{command} {output}"), &mut trials);
            }
            links.iter().for_each(|link| std::fs::remove_file(sandbox.path(link)).unwrap());
        }
    }
    trials.finish();
}

#[test]
fn no_command_writes_over_what_it_reads_from_a_folder_a_stream_or_an_encoder() {
    let (sandbox, mut trials) = (with_side_files(), Trials::default());
    INDIRECT.iter().for_each(|line| expect_refusal(&sandbox, line, &mut trials));
    trials.finish();
}

#[test]
fn an_output_may_stand_beside_its_inputs() {
    let sandbox = with_side_files();
    sandbox.write("config.json", "{}");
    let lines = [
        "embed text.txt -m bert -o bert/o.npy",
        "tokenize text.txt -o vocab.txt",
        "train vectors texts text.txt --force --dim 4 -o texts/m",
    ];
    for line in [lines, lines].concat() {
        let output = run(&sandbox, "", line);
        assert!(output.status.success(), "{line}: {output:?}");
    }
}
