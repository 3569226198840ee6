//! `eval classifier`, and probes on labelled texts.

use serde_json::{Value, json};

use crate::classify::{rows, table};
use crate::support::{Sandbox, real_data};

/// The overall value of `metric` for each model and task.
fn values(results: &Value, metric: &str) -> Vec<f64> {
    let scores = results["scores"].as_array().unwrap().iter();
    scores.filter(|score| score["metric"] == metric).map(|score| score["value"].as_f64().unwrap()).collect()
}

fn listing<'a>(results: &'a Value, title: &str) -> &'a Value {
    &results["listings"].as_array().unwrap().iter().find(|listing| listing["title"] == title).unwrap()["rows"]
}

#[test]
fn a_saved_model_is_scored_and_every_report_shows_its_errors_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table(&rows(60)));
    sandbox.write(
        "test.csv",
        "text,label\nmaç gol,SPOR\nfaiz borsa,ekonomi\n<b>doktor ilaç 100%,spor\nlig,spor\n",
    );
    sandbox.stdout(&["train", "classifier", "train.csv", "-o", "m.anlam"]);
    let results = sandbox.json(&["eval", "classifier", "test.csv", "-m", "m.anlam", "-o", "r.json"]);
    assert_eq!([values(&results, "accuracy"), values(&results, "macro f1")], [[0.75], [0.6]]);
    assert_eq!(
        listing(&results, "most confident errors")[0].as_array().unwrap()[..3],
        [json!(3), json!("spor"), json!("sağlık")]
    );
    assert!(
        listing(&results, "confusion matrix").as_array().unwrap().contains(&json!(["spor", 2, 1, 0])),
        "{results}"
    );
    for (format, text) in
        [("markdown", "doktor ilaç"), ("html", "&lt;b&gt;doktor"), ("latex", "100\\%"), ("csv", "<b>doktor")]
    {
        let report = sandbox.stdout(&["report", "r.json", "--to", format]);
        assert!(
            report.contains(text) && report.contains("weighted f1") && report.contains("recall"),
            "{report}"
        );
    }
    let trained = sandbox.json(&["eval", "classifier", "train.csv", "--test", "test.csv"]);
    assert_eq!(values(&trained, "macro f1"), [0.6]);
}

#[test]
fn repeats_never_straddle_a_fold_unless_asked_to() {
    let (sandbox, mut file) = (Sandbox::new(), "label,text,fold\n".to_owned());
    let letters = |number: u64| {
        format!("{:x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15)).replace(char::is_numeric, "z")
    };
    for (text, copy) in (1..=60).flat_map(|text| (0..3).map(move |copy| (text, copy))) {
        file += &format!("{},{} {copy},{copy}\n", ["a", "b"][text % 2], letters(text as u64));
    }
    sandbox.write("noise.csv", file + &format!("a,{}!,0\n", letters(1)));
    for protocol in [["--folds", "3"], ["--fold-column", "fold"]] {
        let command = [&["eval", "classifier", "noise.csv"][..], &protocol].concat();
        let leaking = sandbox.json(&[&command[..], &["--split-repeats"]].concat());
        assert!(values(&leaking, "accuracy")[0] > 0.85);
        if protocol[0] == "--folds" {
            let results = sandbox.json(&command);
            assert!(values(&results, "accuracy")[0] < 0.7);
            assert_eq!(listing(&results, "repeats"), &json!([[181, 121, 1]]));
            assert_eq!(listing(&results, "folds").as_array().unwrap().len(), 3 + 2);
        } else {
            assert!(sandbox.stderr(&command, 1).contains("--split-repeats"));
        }
    }
}

#[test]
fn a_grid_scores_each_setting_as_if_it_ran_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("news.csv", table(&rows(60)));
    let run = |options: &str| {
        let command =
            format!("eval classifier news.csv --folds 2 --threads 1 --dim 8 --sample 0 --epochs 3 {options}");
        sandbox.json(&command.split(' ').collect::<Vec<_>>())
    };
    let grid = run("--grid method=linear,neighbors --grid k=1,5");
    let mut models: Vec<_> =
        grid["scores"].as_array().unwrap().iter().map(|score| score["model"].as_str().unwrap()).collect();
    models.dedup();
    assert_eq!(models, ["linear", "neighbors k=1", "neighbors k=5"]);
    assert_eq!(
        values(&grid, "calibration error")[2..],
        values(&run("--method neighbors -k 5"), "calibration error")
    );
}

#[test]
fn each_file_is_left_out_in_turn_under_a_label_map() {
    let (sandbox, rows) = (Sandbox::new(), rows(90));
    sandbox.write("a.csv", table(&rows[..45]));
    sandbox.write("b.csv", table(&rows[45..]).replace("spor,", "0,").replace("ekonomi,", "1,"));
    sandbox.write("map.csv", "dataset;old;new\nb;0;Spor\nb.csv;1;ekonomi\n;SAĞLIK;-\n");
    let results =
        sandbox.json(&["eval", "classifier", "a.csv", "b.csv", "--leave-one-out", "--label-map", "map.csv"]);
    assert!(values(&results, "accuracy") == [1.0, 1.0] && results["scores"][0]["items"] == 30, "{results}");
    assert!(
        sandbox
            .stderr(&["eval", "classifier", "a.csv", "b.csv", "--leave-one-out"], 0)
            .contains("--label-map")
    );
}

#[test]
fn labelled_texts_probe_word_vectors() {
    let sandbox = Sandbox::new();
    sandbox.write("news.csv", table(&rows(150)));
    let results = sandbox.json(&["eval", "vectors", "turkish", "--probe", "news.csv", "--probe-seeds", "2"]);
    assert!(
        values(&results, "macro f1")[0] > 0.9
            && results["scores"][0]["conditions"][0] == "label probe, 2 seeds",
        "{results}"
    );
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_default_beats_the_stored_peers_and_is_calibrated() {
    let [train, test] = ["train", "test"].map(|part| real_data(&format!("hate/offenseval-{part}.tsv")));
    let results = Sandbox::new().json(&["eval", "classifier", &train, "--test", &test]);
    // A TF-IDF SVM has 0.775, and fastText 0.756.
    assert!(
        values(&results, "macro f1")[0] > 0.775 && values(&results, "calibration error")[0] < 0.05,
        "{results}"
    );
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn neighbors_sort_real_news() {
    let command = [
        "eval",
        "classifier",
        &real_data("news/ttc3600.tsv"),
        "--method",
        "neighbors",
        "--folds",
        "2",
        "--dim",
        "100",
    ];
    assert!(values(&Sandbox::new().json(&command), "accuracy")[0] > 0.89);
}
