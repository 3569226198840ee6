//! Models saved by released versions, which every later version must open with the same answers.
//! Never write these files again: add new ones for a new format.

use crate::support::Sandbox;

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
