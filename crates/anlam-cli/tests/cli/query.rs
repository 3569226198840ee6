//! `near`, `analogy` and `similarity`, on small files and on the bundled vectors.

use anlam::vectors::{Card, Ngrams, Subwords, Table, Vectors, Vocabulary};
use serde_json::Value;

use crate::support::{Sandbox, real_data};

const ROWS: &str = "erkek 1 0 0\nkadın 0 1 0\nkral 1 0 1\nkraliçe 0 1 1\nkâğıt -1 0 0\nhala 0 -1 0\n\
                    öğretmen 0 0 -1\nev_NOUN 1 1 0\nkır 1 -1 0\nkir -1 1 0\n";

fn small() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.txt", ROWS);
    sandbox
}

fn ask(sandbox: &Sandbox, question: &str) -> Value {
    sandbox.json(&question.split(' ').collect::<Vec<_>>())
}

fn words(answer: &Value) -> Vec<&str> {
    answer.as_array().unwrap().iter().map(|neighbor| neighbor["word"].as_str().unwrap()).collect()
}

#[test]
fn a_phrase_is_the_sum_of_its_words_unless_the_model_knows_it() {
    let sandbox = small();
    let near = |typed: &[&str]| sandbox.stdout(&[&["near", "-m", "m.txt", "-k", "1"], typed].concat());
    assert_eq!(near(&["kral kadın"]), near(&["kral", "kadın"]));
    sandbox.write("m.txt", format!("{ROWS}kral kadın 0 0 -2\n"));
    assert_eq!(near(&["kral kadın"]), "öğretmen\t1.0000\n");
}

#[test]
fn the_three_queries_answer_from_a_foreign_file() {
    let sandbox = small();
    assert_eq!(
        sandbox.stdout(&["near", "kral", "-k", "2", "-m", "m.txt"]),
        "erkek\t0.7071\nkraliçe\t0.5000\n"
    );
    assert_eq!(words(&ask(&sandbox, "near kral kadın --minus erkek -k 1 -m m.txt")), ["kraliçe"]);
    assert_eq!(words(&ask(&sandbox, "near kral -k 99 -m m.txt")).len(), 9);
    sandbox.write("royal.txt", "erkek 1 0 0\nkadın 0 1 0\nkral 1 0 1\nprens 1 0 2\nkraliçe 0 1 1\n");
    for (rule, score) in [("3cosmul", "1.2803"), ("3cosadd", "1.2071")] {
        let question = ["analogy", "erkek", "kral", "kadın", "-k", "1", "--rule", rule, "-m", "royal.txt"];
        assert_eq!(sandbox.stdout(&question), format!("kraliçe\t{score}\n"));
    }
    assert_eq!(sandbox.stdout(&["similarity", "kral", "kraliçe", "-m", "m.txt"]), "0.5000\n");
    assert!(sandbox.stderr(&["near", "kral", "--minus", "kral", "-m", "m.txt"], 1).contains("all zeros"));
}

#[test]
fn a_query_finds_its_word_despite_case_circumflex_or_tag() {
    let sandbox = small();
    for (typed, stored, cosine) in [
        ("KIR", "kır", 1.0),
        ("KİR", "kır", -1.0),
        ("kağıt", "kâğıt", 1.0),
        ("hâlâ", "hala", 1.0),
        ("ev", "ev_NOUN", 1.0),
    ] {
        let score =
            ask(&sandbox, &format!("similarity {typed} {stored} -m m.txt"))["score"].as_f64().unwrap();
        assert!((score - cosine).abs() < 1e-6, "{typed}");
    }
}

#[test]
fn an_unknown_word_gets_suggestions() {
    let sandbox = small();
    assert!(sandbox.stderr(&["near", "ogretmen", "-m", "m.txt"], 1).contains("did you mean öğretmen?"));
    assert!(sandbox.stderr(&["near", "kralçie", "-m", "m.txt"], 1).contains("did you mean kraliçe?"));
}

#[test]
fn a_subword_vector_is_marked_and_a_word_that_no_ngram_fits_is_unknown() {
    let sandbox = Sandbox::new();
    let subwords =
        Subwords::new(Ngrams { min: 5, max: 5, buckets: 1 }, vec![(0, 0)], Table::new(vec![1.0, 0.0], 2));
    let vectors = Vectors::new(
        Vocabulary::new(["ev"], Vec::new()),
        Table::new(vec![1.0, 0.0], 2),
        Some(subwords),
        Card::default(),
    );
    vectors.write(&mut std::fs::File::create(sandbox.path("m.anlam")).unwrap()).unwrap();
    assert!(sandbox.stderr(&["near", "evler", "-m", "m.anlam"], 0).contains("subword vector"));
    assert!(sandbox.stderr(&["near", "ğ", "-m", "m.anlam"], 1).contains("'ğ' is not in the model"));
}

#[test]
fn a_moved_model_still_opens_and_a_missing_one_is_named() {
    let sandbox = small();
    sandbox.stdout(&["convert", "m.txt", "m.anlam"]);
    sandbox.write("başka yer/taşınan.anlam", sandbox.read("m.anlam"));
    std::fs::remove_file(sandbox.path("m.anlam")).unwrap();
    assert_eq!(sandbox.stdout(&["similarity", "kır", "kir", "-m", "başka yer/taşınan.anlam"]), "-1.0000\n");
    assert!(sandbox.stderr(&["near", "kır", "-m", "m.anlam"], 1).contains("m.anlam"));
}

#[test]
fn the_bundled_vectors_answer_in_an_empty_home() {
    let sandbox = Sandbox::new();
    assert!(words(&ask(&sandbox, "near KEDİ -k 20")).contains(&"köpek"));
    assert_eq!(words(&ask(&sandbox, "analogy ev evlerden kitap -k 1")), ["kitaplardan"]);
    assert!(words(&ask(&sandbox, "near öğretmenlerimizdekilerden -k 1"))[0].starts_with("öğretmen"));
    assert!(sandbox.stderr(&["near", "kitaplıklarımızdaki"], 0).contains("subword vector"));
    assert_eq!(ask(&sandbox, "info turkish")["storage"], "int8");
    sandbox.stdout(&["plot", "words", "elma armut", "kedi köpek", "-o", "words.svg"]);
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_bundled_vectors_beat_skipgram_on_the_same_text() {
    let (analogy, similarity) = (real_data("analogy"), real_data("similarity"));
    let result = Sandbox::new().json(&[
        "eval",
        "vectors",
        "turkish",
        "--analogy",
        &analogy,
        "--similarity",
        &similarity,
    ]);
    // gensim 4.4's skip-gram on the 40 million words.
    for (task, metric, peer) in [
        ("verb", "mrr@10", 0.269),
        ("noun", "mrr@10", 0.214),
        ("semantic", "mrr@10", 0.355),
        ("anlamver", "spearman", 0.53),
        ("wordsimtr", "spearman", 0.593),
    ] {
        let is_overall = |score: &&Value| {
            score["task"] == task && score["metric"] == metric && score["category"].is_null()
        };
        let score = result["scores"].as_array().unwrap().iter().find(is_overall).unwrap();
        assert!(score["value"].as_f64().unwrap() > peer, "{task}: {}", score["value"]);
    }
}
