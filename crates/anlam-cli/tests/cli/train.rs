//! `train vectors`: every method learns.

mod survival;

use anlam::io::Run;
use anlam::vectors::Vectors;

use crate::support::{Sandbox, real_data};

const TOPICS: [[&str; 6]; 2] = [
    ["kedi", "köpek", "tavşan", "sincap", "kirpi", "tilki"],
    ["banka", "faiz", "kredi", "borsa", "döviz", "vergi"],
];
const METHODS: [&str; 5] = ["turkish", "skipgram", "cbow", "fasttext", "glove"];

/// A seeded stream of numbers below a bound.
fn dice() -> impl FnMut(usize) -> usize {
    let mut state = 1u64;
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

/// Lines of `length` words that each keep to one topic.
fn topical(lines: usize, length: usize) -> String {
    let mut roll = dice();
    (0..lines)
        .map(|line| (0..length).map(|_| TOPICS[line % 2][roll(6)]).collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

fn with_text(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", text);
    sandbox
}

fn arguments(options: &str) -> Vec<&str> {
    ["train", "vectors", "text.txt"].into_iter().chain(options.split_whitespace()).collect()
}

fn open(sandbox: &Sandbox, name: &str) -> Vectors {
    anlam::open_vectors(&sandbox.path(name), &Run::default()).unwrap()
}

fn train(sandbox: &Sandbox, options: &str) -> Vectors {
    // With a dozen words, fastText's subsampling would leave next to nothing.
    let sample =
        if options.contains("fasttext") && !options.contains("--sample") { "--sample 0.01" } else { "" };
    sandbox.stdout(&arguments(&format!("-o m.anlam --force {sample} {options}")));
    open(sandbox, "m.anlam")
}

fn cosine(vectors: &Vectors, a: &str, b: &str) -> f32 {
    vectors.vector(a).unwrap().similarity(&vectors.vector(b).unwrap())
}

fn assert_knows_topics(vectors: &Vectors, label: &str) {
    for topic in TOPICS {
        let near = vectors.near(&[vectors.vector(topic[0]).unwrap()], &[], 5).unwrap();
        assert!(near.iter().all(|neighbor| topic.contains(&neighbor.word.as_str())), "{label}: {near:?}");
    }
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_method_objective_and_side_learns_the_topics() {
    let sandbox = with_text(&topical(4000, 10));
    let variants = [
        "--method skipgram --loss hierarchical",
        "--method cbow --loss hierarchical",
        "--method cbow --min-n 2 --max-n 4",
        "--method fasttext --loss hierarchical",
        "--method skipgram --window-side left",
        "--method cbow --window-side right",
        "--method glove --window-side left --memory 1",
        "--method skipgram --window 30 --negative 20",
        "--method skipgram --threads 7",
    ];
    for options in
        METHODS.map(|method| format!("--method {method}")).into_iter().chain(variants.map(String::from))
    {
        assert_knows_topics(&train(&sandbox, &format!("--dim 24 {options}")), &options);
    }
    assert_eq!(files(&sandbox), ["m.anlam", "text.txt"]);
}

#[test]
fn default_rates_are_safe_on_repetitive_text() {
    let sandbox = with_text(&("evet hayır ".repeat(30_000) + "\n" + &"ha ".repeat(60_000)));
    for method in METHODS {
        let sample = if method == "glove" { "" } else { "--sample 0" };
        assert_eq!(train(&sandbox, &format!("--method {method} --epochs 3 {sample}")).vocabulary().len(), 3);
    }
}

#[test]
fn a_one_sided_window_sees_only_its_side() {
    // `elma` and `armut` follow the same word; `elma` and `kalem` come before the same word.
    let sandbox = with_text(&"yeşil elma düştü\nyeşil armut çürüdü\nsivri kalem düştü\n".repeat(500));
    for (side, alike, unlike) in [("left", "armut", "kalem"), ("right", "kalem", "armut")] {
        let vectors = train(&sandbox, &format!("--method skipgram --dim 16 --sample 0 --window-side {side}"));
        assert!(cosine(&vectors, "elma", alike) > cosine(&vectors, "elma", unlike) + 0.1, "{side}");
    }
}

#[test]
fn every_instruction_set_learns_the_same_vectors() {
    let sandbox = with_text(&topical(1000, 10));
    let options = "--method skipgram --dim 40 --threads 1";
    let best = train(&sandbox, options);
    let refusal = sandbox.command(&["near", "ev"]).env("ANLAM_SIMD", "none").assert().code(2);
    let message = String::from_utf8_lossy(&refusal.get_output().stderr).into_owned();
    for level in message.trim().split_once("choose from ").unwrap().1.split(", ") {
        sandbox
            .command(&arguments(&format!("-o level.anlam --force {options}")))
            .env("ANLAM_SIMD", level)
            .assert()
            .success();
        let (a, b) = (best.table().row(0), open(&sandbox, "level.anlam").table().row(0));
        assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3), "{level}");
    }
}

#[test]
fn one_thread_and_a_seed_repeat_exactly() {
    let sandbox = with_text(&topical(500, 10));
    for method in METHODS {
        let model = |seed| {
            train(&sandbox, &format!("--method {method} --dim 16 --threads 1 --seed {seed}"));
            (sandbox.read("m.anlam"), open(&sandbox, "m.anlam").table().row(0))
        };
        let first = model(1);
        assert!(first == model(1) && first.1 != model(2).1, "{method}");
    }
}

#[test]
fn a_word_near_the_end_of_one_long_line_is_trained() {
    let sandbox =
        with_text(&format!("{} {}", topical(60, 500).replace('\n', " "), "kedi pati köpek ".repeat(150)));
    let vectors = train(&sandbox, "--method skipgram --dim 16 --sample 0");
    assert!(cosine(&vectors, "pati", "tavşan") > cosine(&vectors, "pati", "faiz") + 0.2);
}

#[test]
fn short_and_long_lines_both_train_on_many_threads() {
    for (lines, length) in [(20_000, 5), (200, 500)] {
        let vectors = train(&with_text(&topical(lines, length)), "--method skipgram --dim 16 --threads 4");
        assert_knows_topics(&vectors, &format!("{length} words a line"));
    }
}

#[test]
fn each_epoch_reports_its_own_mean_loss() {
    let sandbox = with_text(&topical(2000, 10));
    for method in METHODS {
        let vectors = train(&sandbox, &format!("--method {method} --dim 16 --epochs 40 --threads 1"));
        let losses: Vec<f64> = serde_json::from_value(vectors.card.scores["loss"].clone()).unwrap();
        assert!(
            losses.len() == 40 && losses[39] < losses[0] && losses[39] > 0.0 && losses[39] != losses[38],
            "{method}: {losses:?}"
        );
    }
}

#[test]
fn raw_text_is_cased_the_turkish_way_and_damage_is_left_out() {
    let sandbox =
        with_text(&"IĞDIR'IN ÜZÜMÜ, İYİ.\nkır kir\nki\u{fffd}tap okur\nlambanýn ýþýðý\n".repeat(10));
    let notes = sandbox.stderr(&arguments("-o m.anlam --dim 8"), 0);
    assert!(notes.contains("20 damaged"), "{notes}");
    let vectors = open(&sandbox, "m.anlam");
    let words: Vec<_> = (0..vectors.vocabulary().len()).map(|id| vectors.vocabulary().word(id)).collect();
    assert_eq!(words, ["iyi", "kir", "kır", "üzümü", "ığdır'ın"]);
    assert_eq!(vectors.find("Iğdır’ın"), Some(4));
    assert!(train(&sandbox, "--pretokenized --dim 8").vocabulary().id("ÜZÜMÜ,").is_some());
}

#[test]
fn standard_input_trains_like_a_file() {
    let text = topical(300, 10);
    let sandbox = with_text(&text);
    let from_file = train(&sandbox, "--dim 16 --threads 1");
    sandbox
        .command(&["train", "vectors", "-o", "piped.anlam", "--dim", "16", "--threads", "1"])
        .write_stdin(text)
        .assert()
        .success();
    assert_eq!(open(&sandbox, "piped.anlam").table().row(3), from_file.table().row(3));
}

#[test]
fn subwords_place_an_unseen_word() {
    let sandbox = with_text(&topical(4000, 10));
    for method in ["fasttext", "turkish"] {
        let vectors = train(&sandbox, &format!("--method {method} --dim 24"));
        assert!(cosine(&vectors, "tavşanlar", "kedi") > cosine(&vectors, "tavşanlar", "faiz"), "{method}");
    }
}

#[test]
fn hopeless_runs_name_their_cause_and_leave_no_file() {
    let mut cases = vec![
        (topical(400, 1), "--method glove".to_owned(), 1, "no line holds two known words"),
        ("tek\n".to_owned(), String::new(), 1, "too little text"),
        (String::new(), String::new(), 1, "too little text"),
        (String::new(), "--dim 0".to_owned(), 2, "--dim must be"),
        (String::new(), "--rate nan".to_owned(), 2, "--rate must be"),
        (String::new(), "--method glove --negative 3".to_owned(), 2, "glove takes no"),
    ];
    for rate in [50.0, 1e9] {
        cases.extend(
            METHODS.map(|method| {
                (topical(400, 10), format!("--method {method} --rate {rate}"), 1, "lower --rate")
            }),
        );
    }
    for (text, options, code, cause) in cases {
        let sandbox = with_text(&text);
        let message = sandbox.stderr(&arguments(&format!("-o m.anlam {options}")), code);
        assert!(message.contains(cause), "{options}: {message}");
        assert_eq!(files(&sandbox), ["text.txt"]);
    }
}

#[test]
fn going_on_adds_new_words_and_leaves_unseen_ones_alone() {
    for method in ["turkish", "fasttext", "glove"] {
        let sandbox = with_text(&(topical(4000, 10) + &"eski sözcük\n".repeat(20)));
        let old = train(&sandbox, &format!("--method {method} --dim 24"));
        sandbox.write("text.txt", topical(600, 10).replace("tilki", "gelincik"));
        sandbox.stdout(&arguments("--from m.anlam -o new.anlam"));
        let new = open(&sandbox, "new.anlam");
        assert!(cosine(&new, "gelincik", "tilki") > cosine(&new, "gelincik", "faiz") + 0.2, "{method}");
        assert_eq!(new.vector("eski").unwrap().values, old.vector("eski").unwrap().values);
        assert!(new.vector("kedi").unwrap().similarity(&old.vector("kedi").unwrap()) > 0.9, "{method}");
        assert_eq!(
            (new.vocabulary().len(), new.covers_unseen()),
            (old.vocabulary().len() + 1, old.covers_unseen())
        );
        assert!(sandbox.stderr(&arguments("--from m.anlam -o m.anlam --force"), 1).contains("both an input"));
    }
}

#[test]
fn merged_models_keep_every_word_and_what_they_knew() {
    let sandbox = with_text(&topical(3000, 10));
    sandbox.stdout(&arguments("-o a.anlam --method skipgram --dim 8"));
    sandbox.write("text.txt", topical(3000, 10).replace("tilki", "gelincik"));
    sandbox.stdout(&arguments("-o b.anlam --method fasttext --dim 12 --seed 2"));
    for (method, dim) in [("average", 8), ("concatenate", 20)] {
        let saved =
            sandbox.json(&["merge", "a.anlam", "b.anlam", "-o", "m.anlam", "--force", "--method", method]);
        assert_eq!((saved["words"].as_u64(), saved["dim"].as_u64()), (Some(13), Some(dim)));
        let merged = open(&sandbox, "m.anlam");
        assert_knows_topics(&Vectors::first_words(merged.clone(), 12), method);
        assert!(cosine(&merged, "gelincik", "kedi") > cosine(&merged, "gelincik", "faiz"), "{method}");
        assert!(merged.covers_unseen());
    }
    sandbox.stderr(&["merge", "a.anlam", "-o", "one.anlam"], 2);
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_default_method_beats_fasttext_on_suffixes_in_real_text() {
    let sandbox = Sandbox::new();
    let mrr = |method: &str| {
        let text = real_data("corpus/columns.txt.zst");
        sandbox.stdout(&[
            "train",
            "vectors",
            &text,
            "-o",
            "m.anlam",
            "--force",
            "--method",
            method,
            "--dim",
            "64",
            "--epochs",
            "2",
            "--min-count",
            "10",
        ]);
        let result = sandbox.json(&[
            "eval",
            "vectors",
            "m.anlam",
            "--analogy",
            &real_data("analogy/noun"),
            "--half",
            "dev",
        ]);
        result["scores"][0]["value"].as_f64().unwrap()
    };
    let (turkish, fasttext) = (mrr("turkish"), mrr("fasttext"));
    assert!(turkish > fasttext && fasttext > 0.1, "{turkish} {fasttext}");
}
