//! Inputs that are known to trip other tools, where no test of a single command covers them.

use std::process::Stdio;
use std::time::Duration;

use anlam::io::Run;
use serde_json::Value;

use crate::classify::{QUERIES, objects, rows, table};
use crate::support::Sandbox;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const ANIMALS: [&str; 7] = ["kedi", "köpek", "tavşan", "sincap", "kirpi", "tilki", "geyik"];

fn run(sandbox: &Sandbox, line: &str) -> String {
    sandbox.stdout(&line.split(' ').collect::<Vec<_>>())
}

fn on_text(line: &str, text: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", text);
    run(&sandbox, &format!("{line} in.txt"))
}

/// Lines of `length` words in no order.
fn babble(words: usize, length: usize) -> String {
    let word = |at: usize| {
        let pick =
            (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(at as u64 | 1) >> 40;
        [ANIMALS[pick as usize % 7], if (at + 1).is_multiple_of(length) { "\n" } else { " " }]
    };
    (0..words).flat_map(word).collect()
}

#[test]
fn straight_and_curly_apostrophes_get_the_same_answers() {
    let straight = "5 GB'lık paket SİVAS'TAN geldi.\n";
    for command in ["tokenize", "tag", "lemmatize", "classify -m offensive"] {
        let curly = on_text(command, &straight.replace('\'', "’"));
        assert_eq!(curly.replace('’', "'"), on_text(command, straight), "{command}");
    }
}

#[test]
fn a_mention_a_hashtag_and_a_url_keep_their_kind_before_a_suffix() {
    let row = objects(&on_text("tokenize --json", "@ornek_hesap'a #deneme'de ornek.com'dan")).remove(0);
    let tokens = row["sentences"][0]["tokens"].as_array().unwrap();
    let texts: Vec<_> = tokens.iter().map(|token| &token["text"]).collect();
    assert_eq!(texts, ["@ornek_hesap", "'a", "#deneme", "'de", "ornek.com", "'dan"]);
    assert_eq!([0, 2, 4].map(|at| &tokens[at]["kind"]), ["mention", "hashtag", "url"]);
}

#[test]
fn numbers_keep_their_values_in_lemmas_for_search() {
    let lemmas = on_text("lemmatize", "%12,5\n1.250,75 TL\n14.30'da\n01.02.2021\n");
    assert_eq!(lemmas, "%12,5\n1.250,75 tl\n14.30\n01.02.2021\n");
}

#[test]
fn an_odd_row_among_a_thousand_moves_no_label_vector_or_tag() {
    let mut texts: Vec<_> = (0..1000).map(|row| format!("{} geldi", ANIMALS[row % 7])).collect();
    let plain = texts.join("\n");
    (texts[3], texts[500], texts[998]) = (String::new(), "😀😀".into(), "ğ".repeat(5000));
    for command in ["classify -m offensive --json", "embed -m turkish", "tag --json"] {
        let [plain, odd] = [&plain, &texts.join("\n")].map(|text| objects(&on_text(command, text)));
        let changed: Vec<_> = (0..1000).filter(|&row| plain[row] != odd[row]).collect();
        assert_eq!((odd.len(), changed), (1000, vec![3, 500, 998]), "{command}");
    }
}

#[test]
fn documents_that_differ_only_after_30_000_words_get_different_vectors() {
    let sandbox = Sandbox::new();
    let long = babble(30_000, usize::MAX);
    sandbox.write("long.txt", format!("{long}{}\n{long}{}\n", "faiz ".repeat(20), "borsa ".repeat(20)));
    for method in ["dbow", "dm"] {
        run(
            &sandbox,
            &format!(
                "train documents long.txt -o m --force --dim 8 --epochs 2 --terms words --method {method}"
            ),
        );
        let vectors = objects(&run(&sandbox, "embed long.txt -m m"));
        assert_ne!(vectors[0]["vector"], vectors[1]["vector"], "{method}");
        // A word past a cut-off would be unknown.
        assert_eq!(run(&sandbox, "near borsa -m m -k 1").lines().count(), 1, "{method}");
    }
}

#[test]
fn a_text_gets_one_answer_twice_alone_and_in_a_batch() {
    let sandbox = Sandbox::new();
    let query = QUERIES.lines().next().unwrap();
    sandbox.write("news.csv", table(&rows(60)));
    sandbox.write("alone.txt", query);
    sandbox.write("batch.txt", format!("{}{query}\n", QUERIES.repeat(20)));
    run(&sandbox, "train documents news.csv -o documents --dim 8 --epochs 5 --sample 0");
    run(&sandbox, "train classifier news.csv -o neighbors --method neighbors --dim 8 --epochs 5 --sample 0");
    run(&sandbox, "train classifier news.csv -o linear");
    let encoder = format!("embed -m {STORED}/1-encoder");
    for (command, key) in [
        ("embed -m documents", "vector"),
        (&encoder, "vector"),
        ("classify -m neighbors --json --all", "scores"),
        ("classify -m linear --json --all", "scores"),
    ] {
        let [alone, batch] = ["alone.txt --threads 1", "batch.txt --threads 3"]
            .map(|input| objects(&run(&sandbox, &format!("{command} {input}"))));
        assert!(!alone[0][key].is_null() && batch.len() == 61, "{command}");
        assert!(batch.iter().step_by(3).all(|row| row[key] == alone[0][key]), "{command}");
    }
}

#[test]
fn the_mean_loss_of_a_long_epoch_is_that_of_a_short_one() {
    // Next to nothing is learned at this rate. The long epoch's sum is far past 2^24, where f32 stops counting.
    let [short, long] = [20_000, 1_200_000].map(|words| {
        let sandbox = Sandbox::new();
        sandbox.write("in.txt", babble(words, 1000));
        run(&sandbox, "train vectors in.txt -o m --method skipgram --dim 4 --window 20 --sample 0 --epochs 1 --rate 1e-9");
        let vectors = anlam::open_vectors(&sandbox.path("m"), &Run::default()).unwrap();
        vectors.card.scores["loss"][0].as_f64().unwrap()
    });
    assert!((long / short - 1.0).abs() < 0.01, "{short} {long}");
}

/// Starts `line` and kills it once its checkpoint holds two epochs. Returns whether that was in the third.
fn kill_after_two_epochs(sandbox: &Sandbox, line: &str) -> bool {
    let epochs = || {
        let bytes = std::fs::read(sandbox.path("m.checkpoint")).ok()?;
        let header = String::from_utf8_lossy(&bytes);
        Some(header.split_once("losses")?.1.split_once(']')?.0.split(',').count())
    };
    let mut child =
        sandbox.process(&line.split(' ').collect::<Vec<_>>()).stderr(Stdio::null()).spawn().unwrap();
    while epochs() < Some(2) && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    epochs() == Some(2)
}

#[test]
fn four_epochs_equal_a_kill_in_the_third_and_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", babble(300_000, 50));
    let train =
        "train vectors in.txt --method skipgram --dim 16 --sample 0 --epochs 4 --threads 1 --force -o";
    run(&sandbox, &format!("{train} whole"));
    // A busy machine may sleep through the third epoch.
    assert!((0..20).any(|_| kill_after_two_epochs(&sandbox, &format!("{train} m"))));
    run(&sandbox, &format!("{train} m --resume"));
    assert!(sandbox.read("m") == sandbox.read("whole"));
}

#[test]
fn a_saved_folder_opens_after_a_move() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", QUERIES);
    for name in ["1-encoder", "1-elmo"] {
        sandbox.copy_folder(&format!("{STORED}/{name}"), "saved");
        let before = sandbox.stdout(&["embed", "in.txt", "-m", "saved"]);
        let moved = format!("başka yer {name}");
        std::fs::rename(sandbox.path("saved"), sandbox.path(&moved)).unwrap();
        assert_eq!(sandbox.stdout(&["embed", "in.txt", "-m", &moved]), before);
        assert!(matches!(objects(&before)[2]["vector"], Value::Array(_)));
    }
}

#[test]
fn every_bundled_model_works_in_an_empty_home_with_no_network() {
    let (sandbox, nowhere) = (Sandbox::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    nowhere.set_nonblocking(true).unwrap();
    let proxy = format!("http://{}", nowhere.local_addr().unwrap());
    for (line, expected) in [
        ("near kedi", "köpek"),
        ("normalize --restore-diacritics", "öğretmen"),
        ("tag --entities", "NER=B-"),
        ("lemmatize", "gel"),
        ("classify -m offensive", "not-offensive"),
    ] {
        let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
        command.envs(["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &proxy)));
        let output = command.write_stdin("Orhan Pamuk ve ogretmen Ankara'ya geldi.").assert().success();
        assert!(String::from_utf8_lossy(&output.get_output().stdout).contains(expected), "{line}");
    }
    assert!(nowhere.accept().is_err() && std::fs::read_dir(sandbox.path("")).unwrap().next().is_none());
}
