//! Models saved by released versions, which every later version must open with the same answers.
//! Never write these files again: add new ones for a new format.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Sandbox, tiny};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const ANSWERS: &str = "answers.jsonl";

/// What a command printed with a stored model, when that model was new.
#[derive(Deserialize)]
struct Answer {
    model: String,
    /// The arguments before the model's path.
    command: Vec<String>,
    #[serde(default)]
    input: String,
    /// Each line, parsed if it is JSON.
    lines: Vec<Value>,
}

fn answers() -> Vec<Answer> {
    let lines = std::fs::read_to_string(format!("{STORED}/{ANSWERS}")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Processors round differently, and a later version may say more.
fn agrees(found: &Value, recorded: &Value) -> bool {
    match (found, recorded) {
        (Value::Number(found), Value::Number(recorded)) => {
            (found.as_f64().unwrap() - recorded.as_f64().unwrap()).abs() < 1e-3
        }
        (Value::Array(found), Value::Array(recorded)) => {
            found.len() == recorded.len() && found.iter().zip(recorded).all(|(a, b)| agrees(a, b))
        }
        (_, Value::Object(recorded)) => recorded.iter().all(|(key, value)| agrees(&found[key], value)),
        _ => found == recorded,
    }
}

#[test]
fn every_stored_model_gives_its_recorded_answers() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&tiny("bert"), "bert");
    sandbox.copy_folder(&format!("{STORED}/1-elmo"), "1-elmo");
    for Answer { model, command, input, lines } in answers() {
        // A model looks for its encoder beside itself.
        let stored = format!("{STORED}/{model}");
        let path = std::fs::copy(&stored, sandbox.path(&model)).map_or(stored, |_| model.clone());
        let mut run = sandbox.command(&[]);
        let printed = run.args(&command).arg(path).write_stdin(input).assert().success();
        let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(|_| Value::from(line));
        let found: Value = String::from_utf8_lossy(&printed.get_output().stdout).lines().map(parse).collect();
        assert!(agrees(&found, &lines.into()), "{command:?} {model}: {found}");
    }
}

#[test]
fn no_stored_model_is_without_answers() {
    let asked: BTreeSet<_> =
        answers().into_iter().map(|answer| answer.model).chain([ANSWERS.into()]).collect();
    let names =
        std::fs::read_dir(STORED).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(asked, names.collect());
}

#[test]
fn the_stored_tokenizer_goes_unchanged_into_a_new_encoder() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", "@user kediler ve bankalar İzmir'de 😀\n".repeat(40));
    let train =
        "train encoder text.txt -o m --layers 1 --hidden 8 --length 16 --batch 16 --steps 1 --tokenizer";
    sandbox.stdout(
        &[&train.split(' ').collect::<Vec<_>>()[..], &[&format!("{STORED}/1-tokenizer.json")]].concat(),
    );
    let parsed = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap();
    let stored = parsed(std::fs::read(format!("{STORED}/1-tokenizer.json")).unwrap());
    assert_eq!(parsed(sandbox.read("m/tokenizer.json")), stored);
}

#[test]
fn format_1_gives_its_answers_for_known_and_unseen_words() {
    let answers = [
        ("1-fasttext-int8.anlam", [-0.9920, 0.9753]),
        ("1-fasttext.anlam", [-0.9924, 0.9750]),
        ("1-turkish-int8.anlam", [-0.7662, 0.6055]),
        ("1-turkish.anlam", [-0.7656, 0.6045]),
    ];
    for (name, cosines) in answers {
        let model = format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"));
        for ([a, b], cosine) in [["kedi", "bankalar"], ["tilkilerden", "kedi"]].into_iter().zip(cosines) {
            let score = Sandbox::new().json(&["similarity", a, b, "-m", &model])["score"].as_f64().unwrap();
            assert!((score - cosine).abs() < 1e-4, "{name}: {a} {b} {score}");
        }
        let info = Sandbox::new().json(&["info", &model]);
        assert_eq!((info["words"].as_u64(), info["sources"][0].as_str()), (Some(16), Some("tiny.txt")));
    }
}

#[test]
fn format_1_classifiers_documents_and_taggers_give_their_answers() {
    let (sandbox, stored) =
        (Sandbox::new(), |name| format!("{}/tests/stored/1-{name}.anlam", env!("CARGO_MANIFEST_DIR")));
    let is_near =
        |found: &serde_json::Value, score: f64| (found["score"].as_f64().unwrap() - score).abs() < 1e-3;
    sandbox.write("in.txt", "Kedi, tilkiler ve köpek faiz\n");
    for (name, score) in [("linear", 0.9741), ("bilstm", 0.9274), ("neighbors", 0.9826)] {
        let answer = sandbox.json(&["classify", "in.txt", "-m", &stored(name)]);
        assert!(answer["label"] == "hayvan" && is_near(&answer, score), "{name}: {answer}");
    }
    let nearest = &sandbox.json(&["near", "kedi tilki köpek", "-m", &stored("documents")])[0];
    assert!(
        nearest["row"] == 18 && nearest["text"] == "tilki kuş köpek" && is_near(nearest, 0.8811),
        "{nearest}"
    );
    sandbox.write("in.txt", "tilki geldi\n");
    let tagged = sandbox.stdout(&["tag", "in.txt", "-m", &stored("window")]);
    assert!(tagged.contains("tilki\t_\tNOUN") && tagged.contains("geldi\t_\tVERB"), "{tagged}");
}

#[test]
fn format_1_classifiers_on_an_encoder_give_their_answers() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&tiny("bert"), "bert");
    sandbox.write("in.txt", "kitab güzel okudu\n");
    let answers = [
        ("head", "okuma", 0.6584),
        ("lora", "hava", 0.5095),
        ("full", "okuma", 0.5574),
        ("ensemble", "okuma", 0.9099),
    ];
    for (name, label, score) in answers {
        let stored = format!("{}/tests/stored/1-{name}.anlam", env!("CARGO_MANIFEST_DIR"));
        sandbox.write("m.anlam", std::fs::read(stored).unwrap());
        let answer = sandbox.json(&["classify", "in.txt", "-m", "m.anlam", "--precision", "f32"]);
        assert!(
            answer["label"] == label && (answer["score"].as_f64().unwrap() - score).abs() < 1e-3,
            "{name}: {answer}"
        );
    }
}
