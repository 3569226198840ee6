//! `distill`: what each method makes of a tiny teacher, and the cache of the teacher's pass.

use anlam::io::Run;
use anlam::kernels::{add_scaled, dot, norm};
use anlam::vectors::Vectors;
use serde_json::Value;

use crate::support::{Sandbox, tiny};

const TOPICS: [[&str; 4]; 2] = [["kitap", "kitaplar", "oku", "okudu"], ["hava", "güzel", "Bugün", "İzmir"]];
const TEXT: &str = "Bugün hava güzel. Bugün ev güzel!\nbugün İzmir'de kitap okudu\n";

fn with_text(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", text);
    sandbox
}

/// Lines of three words that each keep to one topic.
fn topical() -> String {
    let line = |at: usize| [1, 3, 5].map(|shift| TOPICS[at % 2][(at >> shift) % 4]).join(" ") + "\n";
    (0..1024).map(line).collect()
}

/// The notes of a run with `options`, which must exit with `code`.
fn run(sandbox: &Sandbox, teacher: &str, options: &str, code: i32) -> String {
    let usual = ["distill", teacher, "text.txt", "-o", "m.anlam", "--cache", "kept", "--precision", "f32"];
    sandbox.stderr(&[&usual[..], &options.split_whitespace().collect::<Vec<_>>()].concat(), code)
}

fn distilled(sandbox: &Sandbox, options: &str) -> Vectors {
    run(sandbox, &tiny("bert"), &format!("--force {options}"), 0);
    // A copy, since the next run replaces the mapped file.
    sandbox.write("copy.anlam", sandbox.read("m.anlam"));
    let vectors = anlam::open_vectors(&sandbox.path("copy.anlam"), &Run::default()).unwrap();
    std::fs::remove_file(sandbox.path("copy.anlam")).unwrap();
    vectors
}

/// The mean of the vectors that `embed` gives the first word of each of `lines`.
fn mean_first_word(sandbox: &Sandbox, lines: &[&str]) -> Vec<f32> {
    let mut mean = vec![0.0; 16];
    for line in lines {
        sandbox.write("line.txt", line);
        let words = sandbox.stdout(&[
            "embed",
            "line.txt",
            "-m",
            &tiny("bert"),
            "--level",
            "word",
            "--precision",
            "f32",
        ]);
        let first: Value = serde_json::from_str(words.lines().next().unwrap()).unwrap();
        add_scaled(
            &mut mean,
            1.0 / lines.len() as f32,
            &serde_json::from_value::<Vec<f32>>(first["vector"].clone()).unwrap(),
        );
    }
    mean
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) / norm(a) / norm(b)
}

#[test]
fn isolated_reads_the_commonest_spelling_and_averaged_every_sentence() {
    let sandbox = with_text(TEXT);
    let sentences = ["Bugün hava güzel.", "Bugün ev güzel!", "bugün İzmir'de kitap okudu"];
    for (method, lines, tolerance) in [("isolated", &["Bugün"][..], 1e-5), ("averaged", &sentences, 0.02)] {
        let vectors = distilled(&sandbox, &format!("--method {method} --no-center"));
        assert_eq!(
            (vectors.vocabulary().word(0), vectors.vocabulary().counts()),
            ("bugün".into(), &[3, 2][..])
        );
        let (found, wanted) = (vectors.vector("BUGÜN").unwrap().values, mean_first_word(&sandbox, lines));
        assert!(found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} {wanted:?}");
        assert!(vectors.card.settings["teacher"] == "bert" && vectors.card.settings["method"] == method);
    }
    let cut = distilled(&sandbox, "--method averaged --min-count 1 --dim 3");
    let mut sum = [0.0; 3];
    (0..cut.vocabulary().len()).for_each(|id| cut.table().add_row(id, 1.0, &mut sum));
    assert!(cut.dim() == 3 && norm(&sum) < 1e-3, "{sum:?}");
}

#[test]
fn words_that_share_sentences_come_out_alike() {
    let sandbox = with_text(&topical());
    for options in ["", "--subwords none", "--subwords ngrams", "--method turkish --dim 16"] {
        let vectors = distilled(&sandbox, &format!("--sample 0 {options}"));
        let similarity =
            |a, b| cosine(&vectors.vector(a).unwrap().values, &vectors.vector(b).unwrap().values);
        let mean = |a: usize, b: usize| {
            let pairs =
                TOPICS[a].iter().flat_map(|x| TOPICS[b].iter().filter(move |y| x != *y).map(move |y| (x, y)));
            pairs.clone().map(|(x, y)| similarity(x, y)).sum::<f32>() / pairs.count() as f32
        };
        assert!(
            mean(0, 0).min(mean(1, 1)) > mean(0, 1) + 0.2,
            "{options}: {:?}",
            [mean(0, 0), mean(1, 1), mean(0, 1)]
        );
        let losses: Vec<f64> = serde_json::from_value(vectors.card.scores["loss"].clone()).unwrap();
        // With ten negatives, vectors that know nothing have a loss of 3.35.
        assert!(losses.iter().sum::<f64>() < 3.0 * losses.len() as f64, "{options}: {losses:?}");
        assert_eq!(vectors.any_vector("kitaplardan").is_some(), options != "--subwords none");
    }
}

#[test]
fn one_pass_serves_every_method_and_a_rerun_repeats_exactly() {
    let (sandbox, teacher) = (with_text(&topical()), tiny("bert"));
    assert!(run(&sandbox, &teacher, "--threads 1", 0).contains("kept the teacher's lessons in kept"));
    let first = sandbox.read("m.anlam");
    for options in ["--method averaged --min-count 9", "--method turkish --dim 8", "--threads 1"] {
        let notes = run(&sandbox, &teacher, &format!("--force {options}"), 0);
        assert!(
            notes.contains("1 of the teacher's 1 lesson(s) are cached") && !notes.contains("kept the"),
            "{notes}"
        );
    }
    assert!(sandbox.read("m.anlam") == first);

    let lesson = sandbox.path("kept").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(&lesson, &std::fs::read(&lesson).unwrap()[..900]).unwrap();
    assert!(run(&sandbox, &teacher, "--force --threads 1", 0).contains("kept the"));
    assert!(sandbox.read("m.anlam") == first);
}

#[test]
fn the_cache_notices_another_teacher_layer_or_text_but_not_a_move() {
    let sandbox = with_text(TEXT);
    for file in std::fs::read_dir(tiny("bert")).unwrap().map(Result::unwrap) {
        sandbox.write(&format!("copy/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    let teaches = |teacher: &str, options: &str| {
        run(&sandbox, teacher, &format!("--force --method averaged {options}"), 0).contains("kept the")
    };
    assert!(teaches(&tiny("bert"), "") && !teaches("copy", ""));
    assert!(teaches("copy", "--layer 1") && teaches("copy", "--pretokenized --min-count 1"));
    assert!(teaches(&tiny("bert-token"), "") && !teaches(&tiny("bert-token"), ""));
    sandbox.write(
        "copy/vocab.txt",
        String::from_utf8(sandbox.read("copy/vocab.txt")).unwrap().replace("hava", "su"),
    );
    assert!(teaches("copy", ""));
    sandbox.write("text.txt", TEXT.replace("ev", "kitap"));
    assert!(teaches("copy", ""));
}

#[test]
fn standard_input_is_read_once_and_its_lessons_stay_only_until_the_model_is_saved() {
    let sandbox = Sandbox::new();
    let command = || sandbox.command(&["distill", &tiny("roberta"), "-o", "m.anlam"]);
    command().args(["--min-count", "99"]).write_stdin(TEXT).assert().code(1);
    assert_eq!(sandbox.path("m.anlam.lessons").read_dir().unwrap().count(), 1);
    let notes = command().write_stdin(TEXT).assert().success().get_output().stderr.clone();
    assert!(String::from_utf8(notes).unwrap().contains("are cached"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
    assert!(sandbox.stdout(&["near", "bugün", "-m", "m.anlam"]).starts_with("güzel"));
}

#[test]
fn wrong_use_is_refused_before_the_teacher_runs() {
    let (sandbox, teacher) = (with_text(TEXT), tiny("bert"));
    for (options, message) in [
        ("--dim 17", "--dim must be from 2 to 16"),
        ("--whitening 2", "--whitening must be"),
        ("--method isolated --epochs 2", "are for --method x2static"),
        ("--method averaged --subwords none", "--subwords is for"),
        ("--no-center", "--no-center is for"),
        ("--layer 9", "--layer must be"),
    ] {
        assert!(run(&sandbox, &teacher, options, 2).contains(message), "{options}");
    }
    assert!(run(&sandbox, "turkish", "", 1).contains("no such folder"));
    sandbox.write("m.anlam", "mine");
    assert!(run(&sandbox, &teacher, "", 1).contains("--force"));
    assert!(!sandbox.path("kept").exists());
    for (text, method) in [("", "x2static"), ("", "isolated"), ("...\nev\n", "averaged")] {
        sandbox.write("text.txt", text);
        assert!(
            run(&sandbox, &teacher, &format!("--force --method {method}"), 1).contains("too little text")
        );
    }
    assert_eq!(sandbox.read("m.anlam"), b"mine");
}

#[test]
fn an_elmo_teaches_too() {
    let (sandbox, elmo) = (with_text(TEXT), format!("{}/tests/stored/1-elmo", env!("CARGO_MANIFEST_DIR")));
    for method in ["isolated", "x2static"] {
        run(&sandbox, &elmo, &format!("--force --method {method} --min-count 1"), 0);
        assert_eq!(sandbox.json(&["near", "hava", "-m", "m.anlam", "-k", "3"]).as_array().unwrap().len(), 3);
    }
}
