//! `eval vectors`.

use std::collections::BTreeSet;

use anlam::eval::Results;
use anlam::io::Destination;
use anlam::vectors::{Card, Ngrams, Subwords, Table, Vectors, Vocabulary};
use serde_json::{Value, json};

use crate::support::{Sandbox, real_data};

const STEMS: [&str; 6] = ["ev", "yol", "göl", "kır", "dağ", "su"];
const DIM: usize = STEMS.len() + 1;
const PAIRS: &str = "ev evde 9\nyol yolda 7.25\nevde gölde 1\nev yol 1.5\nev zzqx 3\n";

type Rows = Vec<(String, Vec<f32>)>;

fn locative(stem: &str) -> String {
    format!("{stem}{}", if stem.contains(['e', 'ö']) { "de" } else { "da" })
}

/// A model that gets every analogy right: one axis for each stem, and one for the suffix.
pub fn perfect_rows() -> Rows {
    let row = |stem: usize, suffix: f32| {
        let mut row = vec![0.0; DIM];
        (row[stem], row[DIM - 1]) = (1.0, suffix);
        row
    };
    let forms = |(at, stem): (usize, &&str)| {
        [(stem.to_string(), row(at, 0.0)), (locative(stem), row(at, 1.0 + at as f32 / 50.0))]
    };
    STEMS.iter().enumerate().flat_map(forms).collect()
}

pub fn save(sandbox: &Sandbox, name: &str, rows: Rows, subwords: Option<Subwords>) {
    let (words, values): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let table = Table::new(values.concat(), DIM);
    let vectors = Vectors::new(Vocabulary::new(words, Vec::new()), table, subwords, Card::default());
    vectors.save(&Destination::file(&sandbox.path(name), [""; 0]).unwrap()).unwrap();
}

/// Subwords that give every word the vector of `ev`.
pub fn subwords_like_ev() -> Option<Subwords> {
    let table = Table::new(perfect_rows().swap_remove(0).1, DIM);
    Some(Subwords::new(Ngrams { min: 3, max: 3, buckets: 1 }, vec![(0, 0)], table))
}

/// Holds the perfect model `m`, 30 questions in `q.txt` and five pairs in `p.txt`.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, "m", perfect_rows(), None);
    let pairs = STEMS.iter().flat_map(|a| STEMS.iter().filter(move |c| a != *c).map(move |c| (a, c)));
    let questions = pairs.map(|(a, c)| format!("{a} {} {c} {}\n", locative(a), locative(c)));
    sandbox.write("q.txt", questions.collect::<String>());
    sandbox.write("p.txt", PAIRS);
    sandbox
}

fn scores(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    sandbox.json(&[&["eval", "vectors"], arguments].concat())["scores"].as_array().unwrap().clone()
}

fn column(scores: &[Value], metric: &str, field: &str) -> Value {
    scores.iter().filter(|score| score["metric"] == metric).map(|score| score[field].clone()).collect()
}

#[test]
fn sections_are_categories_and_unknown_words_are_misses() {
    let sandbox = sandbox();
    let known = ": hâl eki\nev evde yol yolda\nEV EVDE KIR KIRDA\n";
    sandbox.write("s.txt", format!("{known}: other\nev evde kir kirda\nev evde dâğ dağda\n"));
    for rule in ["3cosmul", "3CosAdd"] {
        let scores = scores(&sandbox, &["m", "--analogy", "s.txt", "--rule", rule]);
        assert_eq!(column(&scores, "mrr@10", "category"), json!([null, "hâl eki", "other"]));
        assert_eq!(column(&scores, "mrr@10", "value"), json!([0.5, 1.0, 0.0]));
        assert_eq!(column(&scores, "miss@10", "value"), json!([0.5, 0.0, 1.0]));
        assert_eq!(column(&scores, "accuracy@1", "coverage"), json!([0.5, 1.0, 0.0]));
    }
}

#[test]
fn each_folder_is_a_task_and_companion_files_are_no_questions() {
    let sandbox = sandbox();
    for name in ["all/noun/1. hal.txt", "all/noun/-de eki.txt", "all/verb/x.txt"] {
        sandbox.write(name, sandbox.read("q.txt"));
    }
    for name in ["all/noun-reference.csv", "all/noun/.DS_Store", "all/README.md"] {
        sandbox.write(name, "filename,mrr\nx.txt,0.5\n");
    }
    let scores = scores(&sandbox, &["m", "--analogy", "all"]);
    assert_eq!(column(&scores, "mrr@10", "task"), json!(["noun", "noun", "noun", "verb"]));
    assert_eq!(column(&scores, "mrr@10", "category"), json!([null, "-de eki", "1. hal", null]));
    assert_eq!(column(&scores, "mrr@10", "items"), json!([60, 30, 30, 30]));
}

#[test]
fn a_tie_counts_against_the_answer() {
    let (sandbox, mut rows) = (sandbox(), perfect_rows());
    rows.push(("ikiz".into(), rows[3].1.clone()));
    save(&sandbox, "twin", rows, None);
    sandbox.write("one.txt", "ev evde yol yolda");
    assert_eq!(scores(&sandbox, &["twin", "--analogy", "one.txt"])[0]["value"], 0.5);
    assert_eq!(scores(&sandbox, &["twin", "--analogy", "one.txt", "--top", "1"])[0]["value"], 0.0);
}

#[test]
fn zero_vectors_score_nothing_and_nan_is_an_error() {
    let (sandbox, mut rows) = (sandbox(), perfect_rows());
    rows.iter_mut().for_each(|(_, row)| row.fill(0.0));
    save(&sandbox, "zero", rows.clone(), None);
    let scores = scores(&sandbox, &["zero", "--analogy", "q.txt", "--similarity", "p.txt"]);
    assert_eq!(column(&scores, "mrr@10", "value"), json!([0.0]));
    assert_eq!(column(&scores, "spearman", "value"), json!([null]));
    rows[2].1[0] = f32::NAN;
    save(&sandbox, "nan", rows, None);
    let message = sandbox.stderr(&["eval", "vectors", "nan", "--analogy", "q.txt"], 1);
    assert!(message.contains("'yol'") && message.contains("NaN"), "{message}");
}

#[test]
fn a_tagged_vocabulary_is_found() {
    let sandbox = sandbox();
    save(&sandbox, "tagged", perfect_rows().into_iter().map(|(w, row)| (w + "_NOUN", row)).collect(), None);
    assert_eq!(scores(&sandbox, &["tagged", "--analogy", "q.txt"])[0]["value"], 1.0);
}

#[test]
fn pairs_read_the_same_however_they_are_saved() {
    let sandbox = sandbox();
    let clean = scores(&sandbox, &["m", "--similarity", "p.txt"]);
    assert!((clean[0]["value"].as_f64().unwrap() - 0.8).abs() < 1e-9 && clean[0]["coverage"] == 0.8);
    assert!((clean[0]["p_value"].as_f64().unwrap() - 0.2).abs() < 1e-9);
    let commas = PAIRS.replace('.', ",");
    for saved in [
        format!("\u{feff}Kelime 1;Kelime 2;Puan\r\n{}", commas.replace(' ', ";").replace('\n', "\r\n")),
        format!("Benzerlik\n\n# a comment\nw1\tw2\tscore\n{}", PAIRS.replace(' ', "\t")),
        commas,
    ] {
        sandbox.write("p.txt", &saved);
        assert_eq!(scores(&sandbox, &["m", "--similarity", "p.txt"]), clean, "{saved}");
    }
}

#[test]
fn questions_read_the_same_however_they_are_saved() {
    let sandbox = sandbox();
    for saved in [
        "ev\u{a0}evde yol yolda\ngöl gölde su suda\n",
        "Benzeşim\r\n\r\nKELİME 1;KELİME 2;KELİME 3;KELİME 4\r\nev;evde;yol;yolda\r\ngöl;gölde;su;suda\r\n",
        "id,answer,c,b,a\n1,yolda,yol,evde,ev\n2,suda,su,gölde,göl\n",
    ] {
        sandbox.write("s.txt", saved);
        let score = &scores(&sandbox, &["m", "--analogy", "s.txt"])[0];
        assert_eq!([&score["items"], &score["value"]], [2.0, 1.0], "{saved}");
    }
}

#[test]
fn stray_lines_are_reported_and_a_wrong_file_is_refused() {
    let sandbox = sandbox();
    sandbox.write("s.txt", "ev evde yol yolda\nev evde yol\n");
    let note = sandbox.stderr(&["eval", "vectors", "m", "--analogy", "s.txt"], 0);
    assert!(note.contains("skipped 1 line") && note.contains("line 2"), "{note}");
    assert!(sandbox.stderr(&["eval", "vectors", "m", "--analogy", "p.txt"], 1).contains("p.txt, line 1"));
    assert!(sandbox.stderr(&["eval", "vectors", "m", "--similarity", "q.txt"], 1).contains("and a score"));
    let onto_input = ["eval", "vectors", "m", "--analogy", "q.txt", "-o", "q.txt"];
    assert!(sandbox.stderr(&onto_input, 1).contains("both an input and the output"));
}

#[test]
fn several_models_are_also_scored_on_their_shared_words() {
    let (sandbox, mut rows) = (sandbox(), perfect_rows());
    save(&sandbox, "small", rows[..8].to_vec(), None);
    rows.push(("ikiz".into(), rows[3].1.clone()));
    save(&sandbox, "twin", rows, None);
    let scores = scores(&sandbox, &["twin", "small", "--analogy", "q.txt"]);
    let shared = ["8 shared words"];
    assert_eq!(column(&scores, "mrr@10", "conditions"), json!([[], [], shared, shared]));
    assert_eq!(column(&scores, "mrr@10", "value"), json!([27.5 / 30.0, 0.4, 1.0, 1.0]));
    assert_eq!(column(&scores, "mrr@10", "coverage"), json!([1.0, 0.4, 0.4, 0.4]));
}

#[test]
fn subwords_stand_in_only_on_request() {
    let sandbox = sandbox();
    save(&sandbox, "sub", perfect_rows(), subwords_like_ev());
    sandbox.write("s.txt", "evv evde yol yolda\nev evde yol zzqx\n");
    let arguments = ["sub", "--analogy", "s.txt", "--similarity", "p.txt", "--subwords"];
    let (without, with) = (scores(&sandbox, &arguments[..5]), scores(&sandbox, &arguments));
    assert_eq!([&without[0]["value"], &without[3]["coverage"]], [0.0, 0.8]);
    assert_eq!([&with[0]["value"], &with[3]["coverage"]], [0.5, 1.0]);
}

#[test]
fn results_follow_the_seed_and_not_the_threads() {
    let sandbox = sandbox();
    save(&sandbox, "small", perfect_rows()[..8].to_vec(), None);
    let with = |flag, value| scores(&sandbox, &["small", "--analogy", "q.txt", flag, value]);
    assert_eq!(with("--threads", "1"), with("--threads", "3"));
    assert_ne!(with("--seed", "1"), with("--seed", "2"));
    let printed = sandbox.stdout(&["eval", "vectors", "small", "--analogy", "q.txt", "-o", "r.json"]);
    assert!(printed.contains("40.0%") && printed.contains("0.4000"), "{printed}");
    let saved: Value = serde_json::from_slice(&sandbox.read("r.json")).unwrap();
    assert_eq!(saved["scores"], json!(with("--seed", "1")));
}

/// A GloVe file of most benchmark words, with vectors made from their first and last letters.
fn spelling_model() -> String {
    let folders = ["analogy/noun", "analogy/verb", "analogy/semantic", "similarity"].map(real_data);
    let files = folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let words: BTreeSet<&str> = texts.iter().flat_map(|text| text.split_whitespace()).collect();
    let noise = |letters: &[char], axis: u32| {
        let mixed = letters.iter().fold(axis + 1, |hash, &letter| {
            let hash = (hash ^ letter as u32).wrapping_mul(2_654_435_761);
            hash ^ hash >> 15
        });
        (mixed % 201) as i32 - 100
    };
    let row = |(_, word): (usize, &str)| {
        let all: Vec<char> = word.chars().collect();
        let (start, end) = (&all[..all.len().min(3)], &all[all.len().saturating_sub(2)..]);
        let value = |axis| format!(" {}", 2 * noise(start, axis) + 2 * noise(end, axis) + noise(&all, axis));
        format!("{word}{}\n", (0..24).map(value).collect::<String>())
    };
    words.into_iter().enumerate().filter(|(at, _)| at % 11 != 0).rev().map(row).collect()
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_standard_benchmarks_agree_with_a_numpy_scorer() {
    let (sandbox, analogy, similarity) = (Sandbox::new(), real_data("analogy"), real_data("similarity"));
    sandbox.write("m.txt", spelling_model());
    // Of noun, semantic, verb, anlamver and wordsimtr.
    for (half, expected) in [
        (&[][..], [0.0485, 0.0016, 0.1047, 0.1170, -0.3231]),
        (&["--half", "dev"], [0.0507, 0.0, 0.1108, 0.1414, -0.2726]),
        (&["--half", "test"], [0.0437, 0.0036, 0.0926, 0.0792, -0.3838]),
    ] {
        let mut scores = scores(
            &sandbox,
            &[&["m.txt", "--analogy", &analogy, "--similarity", &similarity], half].concat(),
        );
        scores.retain(|score| score["category"].is_null());
        scores.dedup_by_key(|score| score["task"].clone());
        let found: Vec<f64> = scores.iter().map(|score| score["value"].as_f64().unwrap()).collect();
        assert_eq!(found.iter().map(|value| (value * 1e4).round() / 1e4).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_empty_cache_names_the_download() {
    let sandbox = sandbox();
    let failed = sandbox.command(&["eval", "vectors", "m"]).env("ANLAM_CACHE", "cache").assert().code(1);
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("anlam data get benchmarks"));
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn with_no_task_the_cached_benchmarks_are_run() {
    let sandbox = sandbox();
    let mut command = sandbox.command(&["eval", "vectors", "m", "--json"]);
    let printed = command.env("ANLAM_CACHE", real_data("")).assert().success().get_output().stdout.clone();
    let mut scores = serde_json::from_slice::<Results>(&printed).unwrap().scores;
    scores.dedup_by_key(|score| score.task.clone());
    let tasks: Vec<_> = scores.iter().map(|score| (score.task.as_str(), score.items)).collect();
    assert_eq!(
        tasks,
        [("verb", 14231), ("noun", 14005), ("semantic", 3296), ("anlamver", 500), ("wordsimtr", 140)]
    );
}
