//! Classifiers on encoders, ensembles, and the classifiers that have names.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use crate::classify::{objects, rows, table};
use crate::support::{Sandbox, real_data, tiny};

/// Two classes in words that the tiny BERT knows, with the encoder copied to `base`.
fn lesson() -> Sandbox {
    let (sandbox, words) = (Sandbox::new(), [["kitap", "okudu", "ev"], ["hava", "güzel", "Bugün"]]);
    let row = |row: usize| {
        let picks = [2, 6, 18, 54, 162].map(|step| words[row % 2][row / step % 3]);
        (["okuma", "hava"][row % 2], picks.join(" "))
    };
    sandbox.write("train.csv", table(&(0..240).map(row).collect::<Vec<_>>()));
    sandbox.write("new.txt", format!("ev kitap okudu\n\nBugün hava güzel\n{}\n", "hava güzel ".repeat(60)));
    sandbox.copy_folder(&tiny("bert"), "base");
    sandbox
}

fn train(sandbox: &Sandbox, options: &[&str]) -> Value {
    sandbox.json(
        &[&["train", "classifier", "train.csv", "-o", "m.anlam", "--force", "--threads", "1"], options]
            .concat(),
    )
}

fn answers(sandbox: &Sandbox, model: &str) -> Vec<Value> {
    objects(&sandbox.stdout(&[
        "classify",
        "new.txt",
        "-m",
        model,
        "--json",
        "--all",
        "--explain",
        "--precision",
        "f32",
    ]))
}

fn labels(answers: &[Value]) -> Vec<&str> {
    answers.iter().map(|answer| answer["label"].as_str().unwrap()).collect()
}

#[test]
fn each_method_learns_and_a_tuned_one_leaves_as_a_folder() {
    let sandbox = lesson();
    for (method, rate) in [("head", "0.02"), ("lora", "0.01"), ("full", "0.005")] {
        let options = ["--method", method, "--encoder", "base", "--epochs", "4", "--rate", rate];
        assert_eq!(train(&sandbox, &options)["settings"]["encoder"], "base");
        let own = answers(&sandbox, "m.anlam");
        assert_eq!(([0, 2].map(|row| labels(&own)[row]), own.len()), (["okuma", "hava"], 4), "{method}");
        assert!(
            own[1]["score"] == 0.5 && !own[0]["explanation"].as_array().unwrap().is_empty(),
            "{method}: {own:?}"
        );
        let saved = sandbox.read("m.anlam");
        train(&sandbox, &options);
        assert!(saved == sandbox.read("m.anlam"), "{method} does not repeat");
        if method == "head" {
            assert!(sandbox.stderr(&["convert", "m.anlam", "head"], 2).contains("lora or a full"));
            continue;
        }
        assert!(sandbox.stderr(&["convert", "m.anlam", "base", "--force"], 1).contains("both an input"));
        sandbox.stdout(&["convert", "m.anlam", method]);
        assert_eq!(sandbox.path(method).join("adapter_config.json").exists(), method == "lora");
        // Explanations are differences of logits, which calibration does not touch.
        let exported = answers(&sandbox, method);
        assert_eq!(
            [0, 2].map(|row| &exported[row]["explanation"]),
            [0, 2].map(|row| &own[row]["explanation"])
        );
    }
}

#[test]
fn a_head_reads_an_elmo_too() {
    let (sandbox, elmo) = (lesson(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/1-elmo"));
    train(&sandbox, &["--method", "head", "--encoder", elmo, "--rate", "0.02"]);
    assert_eq!([0, 2].map(|row| answers(&sandbox, "m.anlam")[row]["label"].clone()), ["okuma", "hava"]);
}

#[test]
fn a_classifier_finds_its_moved_encoder_and_refuses_another() {
    let sandbox = lesson();
    train(&sandbox, &["--method", "lora", "--encoder", "base", "--epochs", "1", "--targets", "query-value"]);
    let before = answers(&sandbox, "m.anlam");
    sandbox.write("far/m.anlam", sandbox.read("m.anlam"));
    std::fs::rename(sandbox.path("base"), sandbox.path("far/base")).unwrap();
    assert_eq!(answers(&sandbox, "far/m.anlam"), before);
    assert!(sandbox.stderr(&["classify", "new.txt", "-m", "m.anlam"], 1).contains("is gone"));
    sandbox.write("base/config.json", sandbox.read("far/base/config.json"));
    sandbox.stdout(&["convert", &tiny("bert-sequence"), "base", "--force"]);
    assert!(sandbox.stderr(&["classify", "new.txt", "-m", "m.anlam"], 1).contains("not the encoder"));
}

#[test]
fn options_that_a_method_would_ignore_are_refused() {
    let sandbox = lesson();
    let wrong: [&[&str]; 6] = [
        &["--encoder", "base"],
        &["--word-list", "new.txt"],
        &["--method", "head", "--rank", "4"],
        &["--method", "lora", "--alpha", "NaN"],
        &["--method", "ensemble", "--members", "linear,ensemble"],
        &["--method", "ensemble", "--members", "linear", "--epochs", "3"],
    ];
    for options in wrong {
        sandbox.stderr(&[&["train", "classifier", "train.csv", "-o", "m.anlam"], options].concat(), 2);
    }
    assert!(sandbox.stderr(&["classify", "new.txt", "-m", "base"], 1).contains("no head"));
}

#[test]
fn peft_adapters_give_pefts_probabilities() {
    let sandbox = Sandbox::new();
    let expected: Value = serde_json::from_slice(&std::fs::read(tiny("bertweet.json")).unwrap()).unwrap();
    sandbox.write("new.txt", expected["texts"][0].as_str().unwrap());
    let odds: Vec<_> = expected["sequence"][0]
        .as_array()
        .unwrap()
        .iter()
        .map(|logit| logit.as_f64().unwrap().exp())
        .collect();
    let answer = &answers(&sandbox, &tiny("bertweet-sequence"))[0];
    assert!(
        answer["label"] == "LABEL_2"
            && (answer["score"].as_f64().unwrap() - odds[2] / odds.iter().sum::<f64>()).abs() < 1e-4
    );
}

/// A twin of TurkishBERTweet and its sentiment adapter, in the hub's cache.
#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn sentiment_names_the_adapter_and_feeds_it_as_it_was_trained() {
    let (sandbox, commit) = (Sandbox::new(), "0".repeat(40));
    let snapshot = |name: &str| format!("hub/models--VRLLab--{name}/snapshots/{commit}");
    for (name, twin) in [("TurkishBERTweet", "bertweet"), ("TurkishBERTweet-Lora-SA", "bertweet-sequence")] {
        sandbox.copy_folder(&tiny(twin), &snapshot(name));
        sandbox.write(&format!("hub/models--VRLLab--{name}/refs/main"), &commit);
    }
    let config = format!("{}/adapter_config.json", snapshot("TurkishBERTweet-Lora-SA"));
    sandbox.write(
        &config,
        String::from_utf8(sandbox.read(&config))
            .unwrap()
            .replace("\"bertweet\"", "\"VRLLab/TurkishBERTweet\""),
    );
    let offline = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        command
            .env("HF_HOME", sandbox.path(""))
            .env("HF_HUB_OFFLINE", "1")
            .env("ANLAM_CACHE", sandbox.path("cache"));
        command.output().unwrap()
    };
    sandbox.write("raw.txt", "KITAP #Ev! @ali 😂\n");
    let arguments = ["classify", "raw.txt", "-m", "sentiment", "--all", "--json", "--precision", "f32"];
    assert!(
        String::from_utf8_lossy(&offline(&arguments).stderr).contains("anlam data get turkishbertweet-emoji")
    );
    sandbox.copy_folder(&real_data("emoji/turkishbertweet"), "cache/emoji/turkishbertweet");
    let answer: Value = serde_json::from_slice(&offline(&arguments).stdout).unwrap();
    let fed = "kitap <hashtag> ev! </hashtag> @user <emoji> sevinç_gözyaşlarıyla_yüzleşmek </emoji>";
    sandbox.write("new.txt", fed);
    let plain = &answers(&sandbox, &tiny("bertweet-sequence"))[0]["scores"];
    assert_eq!(
        answer["scores"],
        json!({"negative": plain["LABEL_0"], "neutral": plain["LABEL_1"], "positive": plain["LABEL_2"]})
    );
}

/// A word that shares little with any other.
fn made_up(number: usize) -> String {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(number);
    hash.to_be_bytes()[..7].iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

#[test]
fn an_ensemble_learns_from_a_word_list_what_its_members_cannot() {
    let sandbox = Sandbox::new();
    let row = |row: usize| (["temiz", "kaba"][row % 2], format!("bu {} oldu", made_up(row)));
    sandbox.write("train.csv", table(&(0..200).map(row).collect::<Vec<_>>()));
    sandbox
        .write("list.txt", (0..400).skip(1).step_by(2).map(|row| made_up(row) + "\r\n").collect::<String>());
    sandbox.write("new.txt", format!("bu {} oldu\nbu {} oldu\n", made_up(301), made_up(302)));
    let options =
        ["--method", "ensemble", "--members", "linear", "--word-list", "list.txt", "--base", "offensive"];
    train(&sandbox, &options);
    std::fs::remove_file(sandbox.path("list.txt")).unwrap();
    assert_eq!(labels(&answers(&sandbox, "m.anlam")), ["kaba", "temiz"]);

    // With no list there is nothing to learn, though a member that saw a text would know its label.
    train(&sandbox, &options[..4]);
    sandbox.write("new.txt", (0..200).map(|number| row(number).1 + "\n").collect::<String>());
    let scores = objects(&sandbox.stdout(&["classify", "new.txt", "-m", "m.anlam", "--json"]));
    let mean = scores.iter().map(|answer| answer["score"].as_f64().unwrap()).sum::<f64>() / 200.0;
    assert!(mean < 0.7, "{mean}");
}

#[test]
fn no_fold_sees_a_base_model_that_was_trained_on_it() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table(&rows(30)));
    train(&sandbox, &[]);
    let evaluate = [
        "eval",
        "classifier",
        "other.csv",
        "--folds",
        "2",
        "--method",
        "ensemble",
        "--members",
        "linear",
        "--base",
        "m.anlam",
    ];
    sandbox.write("other.csv", table(&rows(30)).replace("oldu", "OLDU!"));
    assert!(sandbox.stderr(&evaluate, 1).contains("it was trained on other.csv"));
    sandbox.write("other.csv", table(&rows(120)[27..]));
    assert!(sandbox.stderr(&evaluate, 0).contains("texts that m.anlam was trained on, left out: 3 of 93"));
}

#[test]
fn an_ensemble_with_an_encoder_opens_again() {
    let sandbox = lesson();
    let info = train(
        &sandbox,
        &["--method", "ensemble", "--encoder", "base", "--epochs", "2", "--base", &tiny("bert-sequence")],
    );
    assert_eq!(info["settings"]["members"], json!(["linear", "bilstm", "head"]));
    assert_eq!([0, 2].map(|row| answers(&sandbox, "m.anlam")[row]["label"].clone()), ["okuma", "hava"]);
}

#[test]
fn a_tweet_classifier_normalises_what_it_is_asked() {
    let sandbox = Sandbox::new();
    let row =
        |row: usize| (["miyav", "hav"][row % 2], format!("{} {}", made_up(row), ["kedi", "köpek"][row % 2]));
    sandbox.write("train.csv", table(&(0..20).map(row).collect::<Vec<_>>()));
    sandbox.write("new.txt", "🐕\n🐈\n");
    train(&sandbox, &["--tweet"]);
    assert_eq!(labels(&answers(&sandbox, "m.anlam")), ["hav", "miyav"]);
    train(&sandbox, &["--tweet", "--method", "ensemble", "--members", "linear"]);
    assert_eq!(labels(&answers(&sandbox, "m.anlam")), ["hav", "miyav"]);
}

#[test]
fn the_bundled_classifier_works_offline_and_fits_its_budget() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "new.txt",
        "Sen tam bir aptalsın, şerefsiz herif\nKomşum Suriyeli, bize sık sık çaya gelir.\n",
    );
    assert_eq!(labels(&answers(&sandbox, "offensive")), ["offensive", "not-offensive"]);
    let file = std::fs::metadata(concat!(env!("CARGO_MANIFEST_DIR"), "/../anlam/models/offensive.anlam"));
    assert!(file.unwrap().len() <= 4_000_000);
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_bundled_classifier_keeps_its_score() {
    let sandbox = Sandbox::new();
    sandbox.write("names.csv", "OFF,offensive\nNOT,not-offensive\n");
    let results = sandbox.json(&[
        "eval",
        "classifier",
        &real_data("hate/offenseval-test.tsv"),
        "-m",
        "offensive",
        "--label-map",
        "names.csv",
    ]);
    assert!(results["scores"][0]["value"].as_f64() >= Some(0.77), "{}", results["scores"][0]);
}
