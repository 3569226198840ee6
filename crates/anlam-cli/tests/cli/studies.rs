//! `eval vectors --emotions` and `--groups`.

use serde_json::Value;

use crate::support::{Sandbox, real_data, tiny};

const HEADER: &str = "emoji,anger,anticipation,disgust,fear,joy,sadness,surprise,trust";
const EMOTIONS: [&str; 8] =
    ["kızgınlık", "beklenti", "iğrenme", "korku", "sevinç", "üzüntü", "sürpriz", "güven"];
const GROUPS: &str = "para: lira dolar avro yok\nhayvan: at inek\n";

fn score<'a>(results: &'a Value, task: &str, category: Option<&str>, metric: &str) -> &'a Value {
    let is_it =
        |it: &&Value| it["task"] == task && it["category"].as_str() == category && it["metric"] == metric;
    results["scores"].as_array().unwrap().iter().find(is_it).unwrap()
}

fn is_near(value: &Value, wanted: f64) -> bool {
    (value.as_f64().unwrap() - wanted).abs() < 5e-3
}

/// Each emotion is an axis. An emoji's vector is its ratings, which rise from one emoji to the next, but for
/// sadness, which falls, and trust, where the model disagrees.
fn emoji_sandbox() -> (Sandbox, String) {
    let (sandbox, mut table) = (Sandbox::new(), format!("{HEADER}\n"));
    let mut model = String::new();
    for (at, word) in EMOTIONS.iter().enumerate() {
        let axis: Vec<_> = (0..9).map(|other| if other == at { "1" } else { "0" }).collect();
        model += &format!("{word} {}\n", axis.join(" "));
    }
    for (emoji, up) in ["😭", "😐", "🙂", "😂"].into_iter().zip([0.1, 0.2, 0.4, 0.8]) {
        let down = 1.0 - up;
        table += &format!("{emoji},{up},{up},{up},{up},{up},{down},{up},{up}\n");
        model += &format!("{emoji} {up} {up} {up} {} {up} {down} {up} {down} 100\n", 2.0 * up);
    }
    table += "🌈,0,0,0,0,1,0,0,1\n";
    sandbox.write("m.vec", model);
    sandbox.write("rated.csv", &table);
    (sandbox, table)
}

#[test]
fn emoji_are_correlated_with_each_emotion_and_its_opposite() {
    let results = emoji_sandbox().0.json(&["eval", "vectors", "m.vec", "--emotions", "rated.csv"]);
    let expected = [("M1", "anger", 1.0), ("M1", "sadness", 1.0), ("M1", "trust", -1.0)];
    // Fear grows faster than anger does, so their difference falls.
    for (measure, emotion, wanted) in expected.into_iter().chain([("M2", "anger", -1.0), ("M2", "joy", 1.0)])
    {
        let found = score(&results, &format!("rated {measure}"), Some(emotion), "spearman");
        assert!(is_near(&found["value"], wanted) && found["coverage"] == 0.8, "{found}");
    }
    assert!(is_near(&score(&results, "rated M1", None, "spearman")["value"], 0.75));
    let opposites = &results["listings"][0]["rows"];
    assert!(is_near(&opposites[0][2], 1.0) && is_near(&opposites[2][2], -1.0), "{opposites}");
}

#[test]
fn ratings_are_read_as_a_spreadsheet_saves_them() {
    let (sandbox, table) = emoji_sandbox();
    let run = ["eval", "vectors", "m.vec", "--emotions", "rated.csv"];
    let clean = sandbox.json(&run);
    let turkish = "Emoji,KIZGINLIK,Beklenti,İğrenme,Korku,Sevinç,Üzüntü,Sürpriz,Güven";
    let saved = table.replace(HEADER, turkish).replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    sandbox.write("rated.csv", format!("\u{feff}Duygular;;;;;;;;\r\n\r\n{saved}"));
    assert_eq!(sandbox.json(&run), clean);
    sandbox.write("rated.csv", table.replace(",trust", ",other"));
    assert!(sandbox.stderr(&run, 1).contains("rated.csv: expected a header with the columns emoji, anger"));
}

#[test]
fn names_let_a_model_without_emoji_take_part() {
    let sandbox = emoji_sandbox().0;
    let run = ["eval", "vectors", "turkish", "--emotions", "rated.csv", "--emoji-names"];
    let results = sandbox.json(&run);
    let joy = score(&results, "rated M2", Some("joy"), "spearman");
    assert!(joy["coverage"] == 1.0 && joy["conditions"][0] == "by name" && joy["value"].is_f64(), "{joy}");
    let missing = sandbox.stderr(&["eval", "vectors", "turkish", "--emotions", "emotag1200"], 1);
    assert!(missing.contains("anlam data get emotag1200"), "{missing}");
}

#[test]
fn groups_are_compared_within_between_and_with_random_words() {
    let sandbox = Sandbox::new();
    sandbox.write("m.vec", "lira 1 0 0\ndolar 2 0 0\navro 3 4 0\nat 0 1 0\ninek 0 3 0\nve 0 0 1\nbu 0 0 2\n");
    sandbox.write("sets.txt", GROUPS);
    let results = sandbox.json(&["eval", "vectors", "m.vec", "--groups", "sets.txt", "--plot", "sets.svg"]);
    // Only `avro` is nearer to the animals than to its own group.
    for (metric, wanted) in
        [("separation", 2.0 / 3.0), ("within", 2.2 / 3.0), ("between", 0.8 / 3.0), ("random", 0.0)]
    {
        let found = score(&results, "sets", Some("para"), metric);
        assert!(is_near(&found["value"], wanted) && found["coverage"] == 0.75, "{found}");
    }
    assert!(is_near(&score(&results, "sets", None, "separation")["value"], 0.8));
    assert_eq!(results["listings"][0]["rows"][2], serde_json::json!(["random", 0.0, 0.0, 1.0]));
    let picture = String::from_utf8(sandbox.read("sets.svg")).unwrap();
    assert!(
        [">dolar<", ">yok<", ">hayvan: between<", ">among random words<"]
            .iter()
            .all(|it| picture.contains(it))
    );
}

#[test]
fn encoders_take_the_studies_beside_vectors_and_no_other_task() {
    let (sandbox, encoder) = (emoji_sandbox().0, tiny("roberta"));
    sandbox.write("sets.txt", GROUPS);
    let studies =
        ["--emotions", "rated.csv", "--groups", "sets.txt", "--random-words", "20", "--plot", "p.png"];
    let results =
        sandbox.json(&[&["eval", "vectors", &encoder, "m.vec", "-o", "r.json"], &studies[..]].concat());
    for (task, metric) in [("rated M1", "spearman"), ("sets", "separation")] {
        let found = score(&results, task, None, metric);
        assert!(
            found["model"] == "roberta" && found["coverage"] == 1.0 && found["value"].is_f64(),
            "{found}"
        );
    }
    assert!(["p-1.png", "p-2.png"].iter().all(|name| sandbox.read(name).starts_with(b"\x89PNG")));
    assert!(
        sandbox.stdout(&["report", "r.json"]).contains("| separation | items | roberta | coverage | m.vec |")
    );

    assert!(sandbox.stderr(&["eval", "vectors", &encoder], 1).contains("anlam distill"));
    assert!(
        sandbox
            .stderr(&["eval", "vectors", "m.vec", "--groups", "sets.txt", "--layer", "1"], 2)
            .contains("encoder")
    );
    sandbox.write("lone.txt", "para: lira\n");
    assert!(
        sandbox.stderr(&["eval", "vectors", "m.vec", "--groups", "lone.txt"], 1).contains("several words")
    );
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_ratings_of_emotag1200_give_the_m3_that_scipy_does() {
    let ratings = real_data("emoji/emotag1200");
    let results =
        Sandbox::new().json(&["eval", "vectors", "turkish", "--emotions", &ratings, "--emoji-names"]);
    for (row, scipy) in
        results["listings"][0]["rows"].as_array().unwrap().iter().zip([0.766, 0.513, -0.602, -0.556])
    {
        assert!(is_near(&row[2], scipy), "{row}");
    }
    assert_eq!(results["scores"][0]["items"], 150);
}
