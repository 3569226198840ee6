//! Every command that writes, as a small job whose output goes into `out/`.

use super::run;
use crate::support::{Sandbox, tiny};

/// The trainers that keep a checkpoint.
pub const CHECKPOINTED: &[&str] = &[
    "train vectors text.txt --dim 8 --epochs 8 -o out/m",
    "train vectors text.txt --dim 8 --epochs 8 --method skipgram -o out/m",
    "train vectors text.txt --dim 8 --epochs 8 --method cbow -o out/m",
    "train vectors text.txt --dim 8 --epochs 8 --method fasttext --buckets 500 -o out/m",
    "train vectors text.txt --dim 8 --epochs 8 --method glove -o out/m",
    "train vectors text.txt --from v.anlam --epochs 8 -o out/m",
    "train documents text.txt --dim 8 --epochs 8 -o out/m",
    "train documents text.txt --dim 8 --epochs 8 --method dm -o out/m",
    "train documents text.txt --dim 8 --epochs 8 --method both -o out/m",
    "train tagger words.conllu --vectors v.anlam --hidden 4 --epochs 4 -o out/m",
    "train tagger words.conllu --vectors v.anlam --hidden 4 --epochs 8 --method window -o out/m",
    "train tagger words.conllu --vectors v.anlam --hidden 4 --epochs 8 --method bilstm -o out/m",
    "train tagger words.conllu --vectors v.anlam --hidden 4 --epochs 2 --tuned-epochs 2 --method context --encoder bert -o out/m",
    "train classifier rows.csv --method neighbors --dim 8 --epochs 8 -o out/m",
    "train classifier rows.csv --method bilstm --vectors v.anlam --epochs 4 -o out/m",
    "train classifier rows.csv --method head --encoder bert --epochs 8 -o out/m",
    "train classifier rows.csv --method lora --encoder bert --epochs 4 -o out/m",
    "train classifier rows.csv --method full --encoder bert --epochs 4 -o out/m",
    "train classifier rows.csv --method ensemble --vectors v.anlam --encoder bert --epochs 1 -o out/m",
    "train encoder text.txt --layers 1 --hidden 16 --length 16 --batch 32 --steps 8 --check-every 1 -o out/m",
    "train encoder text.txt --from bert --length 16 --batch 32 --steps 8 --check-every 1 -o out/m",
    "train elmo text.txt --preset tiny --cells 8 --projection 4 --batch 32 --steps 8 --check-every 1 -o out/m",
    "distill bert text.txt --method x2static --dim 8 --epochs 8 -o out/m",
    "distill bert text.txt --method turkish --dim 8 --epochs 8 -o out/m",
];

/// The trainers of one pass, for which `--resume` starts again or goes on from the lessons.
pub const ONE_PASS: &[&str] = &[
    "train classifier rows.csv --vectors v.anlam -o out/m",
    "train tokenizer text.txt -o out/m.json",
    "train tokenizer text.txt -o out/m",
    "distill bert text.txt --method averaged -o out/m",
    "distill bert text.txt --method isolated -o out/m",
];

/// Jobs that make a model of others.
pub const CONVERSIONS: &[&str] = &[
    "convert v.anlam out/m.anlam --quantize",
    "convert v.anlam out/m.bin",
    "convert v.anlam out/m.vec",
    "convert v.anlam out/m --to glove",
    "convert v.anlam out/m --to fasttext",
    "convert v.anlam out/m --to projector",
    "convert long_words.txt out/m.tsv --to projector",
    "convert bert out/m",
    "convert lora.anlam out/m",
    "merge v.anlam v.anlam -o out/m",
];

/// Jobs whose output replaces an earlier one without `--force`.
pub const RESULTS: &[&str] = &[
    "corpus text.txt --any-language -o out/o.txt",
    "corpus text.txt --any-language --phrases -o out/o.txt.zst",
    "tokenize text.txt -o out/o.txt",
    "tokenize text.txt -o out/o.conllu",
    "normalize rows.csv --lower -o out/o.csv",
    "lemmatize rows.csv -o out/o.csv",
    "tag text.txt -m tagger.anlam -o out/o.conllu",
    "tag text.txt -m tagger.anlam -o out/o.xlsx",
    "classify rows.csv -m c.anlam -o out/o.txt",
    "classify rows.csv -m c.anlam -o out/o.csv",
    "classify rows.csv -m c.anlam -o out/o.tsv",
    "classify rows.csv -m c.anlam -o out/o.jsonl",
    "classify rows.csv -m c.anlam -o out/o.xlsx",
    "classify rows.csv -m c.anlam -o out/o.parquet",
    "embed text.txt -m v.anlam -o out/o.npy",
    "embed text.txt -m v.anlam -o out/o.parquet",
    "embed long_words.txt -m bert --level word -o out/o.npy",
    "embed text.txt -m bert --level word -o out/o.jsonl",
    "eval vectors v.anlam --similarity pairs.tsv -o out/o.json",
    "eval vectors v.anlam --groups groups.txt --random-words 4 --plot out/o.svg",
    "eval tagger words.conllu -m tagger.anlam -o out/o.json",
    "eval classifier rows.csv -m c.anlam -o out/o.json",
    "report result.json -o out/o.html",
    "report result.json -o out/o.csv",
    "plot words -f groups.txt -m v.anlam -o out/o.svg",
    "plot words -f groups.txt -m v.anlam -o out/o.png",
    "plot timeline days.csv -o out/o.svg",
    "plot timeline days.csv --table out/o.xlsx",
];

const TOPICS: [[&str; 3]; 2] = [["kitap", "okudu", "ev"], ["hava", "güzel", "bugün"]];
const LABELS: [&str; 2] = ["olumlu", "olumsuz"];

/// A sandbox with all that the jobs read.
pub fn workplace() -> Sandbox {
    let sandbox = Sandbox::new();
    let words = |row: usize| [2, 6, 18, 1, 5].map(|step| TOPICS[row % 2][row / step % 3]);
    let lines =
        |count, line: &dyn Fn(usize) -> String| (0..count).map(|row| line(row) + "\n").collect::<String>();
    let text = |row| words(row).join(" ");
    let token = |(word, id): (&str, usize)| {
        format!("{id}\t{word}\t{word}\t{}\t_\t_\t_\t_\t_\t_\n", if word == "okudu" { "VERB" } else { "NOUN" })
    };
    sandbox.write("text.txt", lines(120, &text));
    sandbox.write(
        "rows.csv",
        "text,label\n".to_owned() + &lines(40, &|row| format!("{},{}", text(row), LABELS[row % 2])),
    );
    sandbox.write(
        "days.csv",
        "date,label\n".to_owned() + &lines(20, &|row| format!("2023-05-1{},{}", row % 7, LABELS[row % 2])),
    );
    sandbox.write("words.conllu", lines(10, &|row| words(row).into_iter().zip(1..).map(token).collect()));
    // As vectors or as text, its words take more room than their numbers, so a job's second file is its largest.
    sandbox.write("long_words.txt", lines(8, &|row| format!("{} {row}", "kitap".repeat(90 + row))));
    sandbox.write("pairs.tsv", "kitap\tev\t8\nkitap\thava\t2\nhava\tgüzel\t9\nev\tbugün\t1\n");
    sandbox.write("groups.txt", "okuma: kitap okudu\nhava: hava güzel\n");
    sandbox.copy_folder(&tiny("bert"), "bert");
    let models = [
        "train vectors text.txt --method skipgram --dim 64 --epochs 1 -o v.anlam",
        "train tagger words.conllu --vectors v.anlam --method window --hidden 4 --epochs 1 -o tagger.anlam",
        "train classifier rows.csv --vectors v.anlam -o c.anlam",
        "train classifier rows.csv --method lora --encoder bert --epochs 1 -o lora.anlam",
        "eval classifier rows.csv -m c.anlam -o result.json",
    ];
    for line in models {
        let output = run(&sandbox, "mkdir -p out tmp", line);
        assert!(output.status.success(), "{line}: {output:?}");
    }
    sandbox
}
