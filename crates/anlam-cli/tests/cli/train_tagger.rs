//! `train tagger`, and probing vectors, on a made-up treebank.

use std::process::Stdio;

use crate::support::Sandbox;
use crate::tagging::score;

/// Sentences such as `Ali kitabı okudu.`, with a multiword token in some.
fn treebank() -> String {
    let objects =
        [["kitabı", "kitap"], ["ağacı", "ağaç"], ["evi", "ev"], ["okulu", "okul"], ["kalemi", "kalem"]];
    let sentence = |index: usize| {
        let (name, [object, lemma]) = (["Ali", "Ayşe", "Deniz"][index % 3], objects[index % 5]);
        let line = |id, form, lemma, upos, feats, misc| {
            format!("{id}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t_\t_\t{misc}\n")
        };
        let mut lines = line("1", name, name, "PROPN", "Case=Nom", "NER=B-PER")
            + &line("2", object, lemma, "NOUN", "Case=Acc", "_");
        if index.is_multiple_of(2) {
            return lines
                + &line("3", "gördü", "gör", "VERB", "Tense=Past", "SpaceAfter=No")
                + &line("4", ".", ".", "PUNCT", "_", "_")
                + "\n";
        }
        lines += &(line("3-4", "severdi", "_", "_", "_", "SpaceAfter=No")
            + &line("3", "sever", "sev", "VERB", "Tense=Pres", "_"));
        lines
            + &line("4", "di", "y", "AUX", "Tense=Past", "_")
            + &line("5", ".", ".", "PUNCT", "_", "_")
            + "\n"
    };
    (0..60).map(sentence).collect()
}

fn with_treebank() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.conllu", treebank());
    let words = "ali ayşe deniz kitabı ağacı evi okulu kalemi gördü sever di .".split(' ').enumerate();
    let row = |(index, word): (usize, &str)| {
        (0..6).fold(word.to_owned(), |row, column| {
            format!("{row} {}", ((index * 7 + column * column * index) as f32).sin())
        }) + "\n"
    };
    sandbox.write("v.txt", words.map(row).collect::<String>());
    sandbox
}

fn train(options: &str) -> Vec<&str> {
    "train tagger train.conllu --vectors v.txt".split(' ').chain(options.split(' ')).collect()
}

fn copy_encoder(sandbox: &Sandbox, model: &str) {
    sandbox.stdout(&[
        "convert",
        &format!("{}/../anlam-nn/tests/tiny/{model}", env!("CARGO_MANIFEST_DIR")),
        "encoder",
        "--force",
    ]);
}

#[test]
fn every_method_learns_what_it_predicts() {
    let sandbox = with_treebank();
    copy_encoder(&sandbox, "electra");
    for (options, metrics) in [
        ("--hidden 16 --epochs 20", &["upos", "ufeats", "lemma", "words", "span f1"][..]),
        ("--method window --hidden 32", &["upos"]),
        ("--method window --hidden 32 --whole-sentence --epochs 30", &["upos"]),
        ("--method bilstm", &["upos"]),
        (
            "--method context --encoder encoder --hidden 16 --epochs 20 --tuned-epochs 2",
            &["upos", "lemma", "span f1"],
        ),
        (
            "--method context --encoder encoder --hidden 16 --epochs 25 --decoder sequenced --tuned-epochs 0",
            &["upos", "ufeats", "lemma"],
        ),
    ] {
        sandbox.stdout(&train(&format!("-o m.anlam --force {options}")));
        let raw = metrics.contains(&"words").then_some("--raw");
        let results = sandbox.json(
            &["eval", "tagger", "train.conllu", "-m", "m.anlam"].into_iter().chain(raw).collect::<Vec<_>>(),
        );
        metrics.iter().for_each(|metric| assert!(score(&results, metric) > 0.97, "{options}: {metric}"));
    }
}

#[test]
fn a_tuned_encoder_is_shared_and_pinned() {
    let sandbox = with_treebank();
    copy_encoder(&sandbox, "electra");
    sandbox.stdout(&train(
        "-o m.anlam --method context --encoder encoder --hidden 8 --epochs 1 --tuned-epochs 1",
    ));
    let shared = sandbox.json(&train(
        "-o n.anlam --method context --encoder m.anlam --hidden 8 --epochs 1 --decoder separate",
    ));
    assert_eq!(
        (&shared["settings"]["epochs"], &shared["settings"]["encoder"]),
        (&1.into(), &"encoder".into())
    );
    copy_encoder(&sandbox, "bert");
    assert!(
        sandbox
            .stderr(&["tag", "train.conllu", "-m", "n.anlam"], 1)
            .contains("not the encoder that the model was trained on")
    );
    std::fs::remove_dir_all(sandbox.path("encoder")).unwrap();
    assert!(sandbox.stderr(&["tag", "train.conllu", "-m", "n.anlam"], 1).contains("is gone"));
}

#[test]
fn unimorph_tags_lemmas_alone_and_mapped_entities_are_learned() {
    let sandbox = with_treebank();
    let rewrite = |change: fn(&mut Vec<&str>)| {
        let line = |line: &str| {
            let mut fields: Vec<_> = line.split('\t').collect();
            if fields.len() == 10 {
                change(&mut fields);
            }
            fields.join("\t") + "\n"
        };
        sandbox.write("train.conllu", treebank().lines().map(line).collect::<String>());
    };
    let predicted =
        || sandbox.json(&train("-o m.anlam --force --hidden 8 --epochs 15"))["predicts"].to_string();
    rewrite(|fields| {
        (fields[3], fields[5], fields[9]) = ("_", if fields[3] == "NOUN" { "SG;N;ACC" } else { "_" }, "_")
    });
    assert_eq!(predicted(), r#"{"upos":false,"feats":true,"lemmas":true,"entities":false}"#);
    assert!(sandbox.stdout(&["tag", "train.conllu", "-m", "m.anlam"]).contains("kitap\t_\t_\tACC;N;SG"));
    rewrite(|fields| (fields[3], fields[5], fields[9]) = ("_", "_", "_"));
    assert_eq!(predicted(), r#"{"upos":false,"feats":false,"lemmas":true,"entities":false}"#);

    sandbox.write("train.conllu", "");
    sandbox.write("names.txt", "[PER Ali ] [LOC Van ] 'da [DATE dün ] kaldı\n".repeat(40));
    sandbox.write("map.csv", "PER,KİŞİ\ndate,O\n");
    let info = sandbox.json(&[
        "train",
        "tagger",
        "names.txt",
        "--label-map",
        "map.csv",
        "--vectors",
        "v.txt",
        "--epochs",
        "1",
        "-o",
        "e.anlam",
    ]);
    assert_eq!(info["entities"], serde_json::json!(["KİŞİ", "LOC"]));
    assert!(
        sandbox
            .stderr(&["lemmatize", "names.txt", "-m", "e.anlam"], 1)
            .contains("not trained to find lemmas")
    );
}

#[cfg(unix)]
#[test]
fn a_killed_run_resumes_to_the_same_model() {
    let (sandbox, options) = (with_treebank(), "-o m.anlam --hidden 8 --epochs 25 --threads 1");
    sandbox.stdout(&train(options));
    let whole = sandbox.read("m.anlam");
    assert!(sandbox.stderr(&train(options), 1).contains("--force"));
    std::fs::remove_file(sandbox.path("m.anlam")).unwrap();
    let mut child = sandbox.process(&train(options)).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("m.anlam.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be killed");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(sandbox.stderr(&train(&format!("{options} --resume --rate 0.1")), 1).contains("rate changed"));
    sandbox.stdout(&train(&format!("{options} --resume")));
    assert!(sandbox.read("m.anlam") == whole && !sandbox.path("m.anlam.checkpoint").exists());
}

#[test]
fn a_probe_scores_vectors_over_seeds_with_their_coverage() {
    let sandbox = with_treebank();
    sandbox.write("blank.txt", "başka 1 2\nsözler 2 1\n");
    let [good, blank] = ["v.txt", "blank.txt"]
        .map(|model| sandbox.json(&["eval", "vectors", model, "--probe", "train.conllu"]));
    assert!(score(&good, "upos") > 0.97 && good["scores"][0]["interval"].is_array());
    assert!(
        good["scores"][0]["coverage"] == 1.0
            && blank["scores"][0]["coverage"] == 0.0
            && score(&blank, "upos") <= score(&good, "upos")
    );
}
