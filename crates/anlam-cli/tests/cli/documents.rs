//! `train documents`, and `near` and `embed` with its models.

use crate::classify::{QUERIES, objects, rows, table};
use crate::support::Sandbox;

#[test]
fn every_method_finds_documents_of_the_same_topic_and_repeats_itself() {
    let (sandbox, rows) = (Sandbox::new(), rows(240));
    sandbox.write("news.csv", table(&rows));
    sandbox.write("new.txt", format!("{QUERIES}zzz\n{QUERIES}"));
    for (method, terms, dim) in [("dbow", "stems", 16), ("dm", "words", 16), ("both", "lemmas", 32)] {
        let train = "train documents news.csv -o m.anlam --force --dim 16 --sample 0 --epochs 80 --stop-words --threads 1";
        let info = sandbox.json(
            &[&train.split(' ').collect::<Vec<_>>()[..], &["--method", method, "--terms", terms]].concat(),
        );
        assert!(
            info["documents"] == 240 && info["dim"] == dim && info == sandbox.json(&["info", "m.anlam"]),
            "{info}"
        );
        let near = sandbox.json(&["near", "Faiz, borsa ve dolar", "-m", "m.anlam", "-k", "3"]);
        for found in near.as_array().unwrap() {
            let (label, text) = &rows[found["row"].as_u64().unwrap() as usize - 1];
            assert!(*label == "ekonomi" && found["text"] == *text, "{method}: {near}");
        }
        let vectors: Vec<_> = objects(&sandbox.stdout(&["embed", "new.txt", "-m", "m.anlam"]))
            .into_iter()
            .map(|row| row["vector"].clone())
            .collect();
        assert!(vectors[..3] == vectors[4..] && vectors[0] != vectors[1], "{method}");
        assert_eq!(vectors[3], serde_json::json!(vec![0.0; dim]));
        assert!(sandbox.stderr(&["near", "zzz", "-m", "m.anlam"], 1).contains("no word"));
    }
}
