//! The API gives the answers that the command line gives.

use serde_json::{Value, json};

use super::client::{Served, column, stored};
use crate::support::Sandbox;

fn assert_same_list(served: &Value, printed: &Value) {
    assert_eq!(
        [column(served, "word"), column(served, "score")],
        [column(printed, "word"), column(printed, "score")]
    );
}

#[test]
fn the_bundled_vectors_answer_as_on_the_command_line() {
    let served = Served::start(&[]);
    for (path, command) in [
        ("/v1/near?word=KİTAP", "near kitap"),
        ("/v1/near?word=kral&word=kadın&minus=erkek&k=3", "near kral kadın --minus erkek -k 3"),
        ("/v1/near?word=kitap&pos=verb&k=4&model=turkish", "near kitap --pos VERB -k 4"),
        ("/v1/analogy?a=ev&b=evler&c=kitap&rule=3cosadd", "analogy ev evler kitap --rule 3cosadd"),
    ] {
        let printed = served.sandbox.json(&command.split(' ').collect::<Vec<_>>());
        assert_same_list(&served.get(path).json()["neighbors"], &printed);
    }
    let score = &served.sandbox.json(&["similarity", "kedi", "köpek"])["score"];
    assert_eq!(served.get("/v1/similarity?a=kedi&b=köpek").json()["score"], *score);

    let words = ["ev", "su", "deniz", "okul", "kedi", "gel", "mavi", "yol", "kent"];
    let batch = served.post("/v1/near", json!({"queries": words})).json();
    std::thread::scope(|scope| {
        for (word, together) in words.iter().zip(batch["results"].as_array().unwrap()) {
            let served = &served;
            scope.spawn(move || assert_eq!(served.get(&format!("/v1/near?word={word}")).json(), *together));
        }
    });

    let folded = served.get("/v1/near?word=çocuklar&fold=true").json();
    let mut lemmas = column(&folded["neighbors"], "lemma");
    let own = &folded["neighbors"][lemmas.iter().position(|lemma| lemma == "çocuk").unwrap()];
    assert!(own["forms"].as_array().unwrap().len() > 1, "{own}");
    lemmas.sort_by_key(Value::to_string);
    lemmas.dedup();
    assert_eq!((lemmas.len(), &folded["query"][0]["frequency"]), (10, &json!("high")));

    assert_eq!(served.get("/v1/complete?prefix=OGRETMEN").json()["words"][0]["word"], "öğretmen");
    let unseen = served.get("/v1/near?word=kitaplıklarımızdan").json();
    assert_eq!(unseen["query"], json!([{"word": "kitaplıklarımızdan", "frequency": null}]));
    let rude = served.post("/v1/classify", json!({"text": "Sen tam bir salaksın."})).json();
    assert_eq!([&rude["model"], &rude["results"][0]["label"]], ["offensive"; 2]);
    let scores = served.get("/v1/scores").json();
    assert!(column(&scores["scores"], "model").contains(&json!("turkish")));
    assert!(served.get("/v1/models/tagger/card").json()["markdown"].as_str().unwrap().contains("BOUN"));
}

#[test]
fn an_unknown_word_fails_only_its_own_item() {
    let served = Served::start(&["odd.vec"]);
    let alone = served.get("/v1/near?word=ogretmen");
    assert_eq!(
        (alone.refusal(), &alone.error()["suggestions"]),
        ("404 unknown_word".into(), &json!(["öğretmen"]))
    );
    let queries = json!(["yok", {"plus": ["kedi"], "minus": ["kedi"]}, "kedi"]);
    for (path, body, codes) in [
        ("near", json!({"queries": queries}), json!(["unknown_word", "zero_query", null])),
        ("near", json!({"queries": queries, "fold": true}), json!(["unknown_word", "zero_query", null])),
        ("similarity", json!({"pairs": [["kedi", "=1+1"], ["kedi", "yok"]]}), json!([null, "unknown_word"])),
        ("analogy", json!({"questions": [["yok", "kedi", "kedi"]]}), json!(["unknown_word"])),
    ] {
        let errors = json!(column(&served.post(&format!("/v1/{path}"), body).json()["results"], "error"));
        assert_eq!(json!(column(&errors, "code")), codes);
    }
}

#[test]
fn texts_are_tagged_classified_and_embedded() {
    let elmo = format!("{}/tests/stored/1-elmo", env!("CARGO_MANIFEST_DIR"));
    let encoder = format!("{}/../anlam-nn/tests/tiny/bert", env!("CARGO_MANIFEST_DIR"));
    let served =
        Served::start(&[&stored("linear"), &stored("neighbors"), &stored("documents"), &encoder, &elmo]);
    let text = "😀 Ayşe dün Ankara'dan kedi getiriyordu.";
    served.sandbox.write("in.txt", text);
    let first = |path: &str, body| served.post(path, body).json()["results"][0].take();
    let printed = |arguments: &[&str]| served.sandbox.json(&[arguments, &["in.txt"]].concat());

    assert_eq!(
        first("/v1/tag", json!({"text": text}))["sentences"],
        printed(&["tag", "--entities"])["sentences"]
    );
    let lemmas = served.post("/v1/lemmatize", json!({"texts": ["Kitapları okudum", ""]})).json();
    assert_eq!(lemmas["results"], json!([{"lemmas": "kitap oku"}, {"lemmas": ""}]));
    for name in ["linear", "neighbors"] {
        let answer =
            first("/v1/classify", json!({"texts": [text], "model": format!("1-{name}"), "explain": true}));
        let expected = printed(&["classify", "--explain", "-m", &stored(name)]);
        assert_eq!(
            [&answer["label"], &answer["explanation"]],
            [&expected["label"], &expected["explanation"]]
        );
        assert_eq!(answer["top"][0]["score"], answer["score"]);
    }
    let documents = first("/v1/documents", json!({"text": "kedi tilki köpek"}));
    assert_eq!(
        documents["documents"],
        served.sandbox.json(&["near", "kedi tilki köpek", "-m", &stored("documents")])
    );

    let numbers = |list: &Value| -> Vec<f64> { serde_json::from_value(list.clone()).unwrap() };
    let unit = numbers(
        &served.post("/v1/embeddings", json!({"input": text, "model": "bert"})).json()["data"][0]["embedding"],
    );
    let raw = numbers(&printed(&["embed", "-m", &encoder])["vector"]);
    let length = raw.iter().map(|value| value * value).sum::<f64>().sqrt();
    assert!(
        unit.len() == raw.len() && unit.iter().zip(raw).all(|(unit, raw)| (unit - raw / length).abs() < 1e-5)
    );

    let replaced =
        served.post("/v1/substitutes", json!({"text": "Işık, [MASK] güzel!", "k": 3})).json()["results"]
            .take();
    assert_eq!(
        json!([column(&replaced, "text"), column(&replaced, "start")]),
        json!([["Işık", "MASK", "güzel"], [0, 7, 13]])
    );
    let words = column(&replaced[0]["substitutes"], "word");
    assert!(
        words.len() == 3
            && words
                .iter()
                .all(|word| word != "Işık" && word.as_str().unwrap().starts_with(char::is_uppercase))
    );

    let by_elmo = first("/v1/substitutes", json!({"text": "kedi geldi", "model": "1-elmo"}));
    assert_eq!(column(&by_elmo["substitutes"], "word").len(), 10);

    for name in ["1-linear", "1-neighbors", "1-documents", "bert", "tagger"] {
        assert_eq!(served.get(&format!("/v1/models/{name}/download")).refusal(), "404 unknown_model");
    }
    assert!(!served.get("/v1/models").text().contains("tests/"));
}

#[test]
fn webvectors_routes_keep_their_shapes_and_words_stay_text() {
    let served = Served::start(&["odd.vec"]);
    let listed = served.get("/odd/kedi/api/json/").json();
    let words: Vec<_> = listed["odd"]["kedi"].as_object().unwrap().keys().collect();
    assert_eq!(words, ["<script>alert(1)</script>", "=1+1", "\"a\",@b", "öğretmen"]);
    let table = served.get("/odd/öğretmen/api/csv/");
    assert!(table.head.contains("attachment; filename=\"ogretmen.csv\""), "{}", table.head);
    let cells: Vec<_> =
        table.text().lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect();
    assert_eq!(cells[..4], ["odd", "öğretmen", "\"\"\"a\"\",'@b\"", "'=1+1"]);
    assert_eq!(served.get("/odd/kedi__öğretmen/api/similarity/").text(), "-0.70710677\tkedi\töğretmen\todd");
    assert_eq!(served.get("/odd/kedi/api/xml/").refusal(), "400 invalid");

    let map = |format| {
        served
            .post("/v1/map", json!({"groups": ["<b>: kedi <script>alert(1)</script> yok"], "format": format}))
    };
    let drawn = map("json").json();
    assert_eq!((column(&drawn["points"], "word").len(), &drawn["unknown"]), (2, &json!(["yok"])));
    let picture = map("svg").text();
    assert!(picture.contains("&lt;script&gt;") && !picture.contains("<script") && !picture.contains("<b>"));
    assert!(map("png").body.starts_with(b"\x89PNG"));
}

#[test]
fn the_repository_has_cards_scores_and_downloads() {
    let sandbox = Sandbox::new();
    std::fs::copy(stored("fasttext"), sandbox.path("mine.anlam")).unwrap();
    sandbox.write("mine.md", "# Benim <b>modelim</b>");
    let score = json!({"model": "mine.anlam", "task": "t", "category": null, "metric": "m", "items": 9, "coverage": 1.0, "value": 0.5});
    sandbox.write("r.json", json!({"format": 1, "scores": [score]}).to_string());
    let served = Served::start_in(sandbox, &["mine.anlam", "odd.vec", "--results", "r.json"]);

    let models = served.get("/v1/models").json()["data"].take();
    assert_eq!(column(&models, "id"), ["mine", "odd", "tagger", "entities"]);
    assert_eq!(served.get("/v1/models/mine/card").json()["markdown"], "# Benim <b>modelim</b>");
    assert_eq!(served.get("/v1/models/odd/card").refusal(), "404 not_found");
    let scores = served.get("/v1/scores").json()["scores"].take();
    assert_eq!(
        scores.as_array().unwrap().last().map(|it| json!([it["model"], it["value"]])),
        Some(json!(["mine", 0.5]))
    );
    for format in ["anlam", "word2vec-bin", "word2vec-text"] {
        served.sandbox.stdout(&["convert", "mine.anlam", format, "--to", format]);
        assert!(
            served.get(&format!("/v1/models/mine/download?format={format}")).body
                == served.sandbox.read(format)
        );
    }
}
