//! `train classifier` and `classify`.

use serde_json::Value;

use crate::support::Sandbox;

const TOPICS: [(&str, [&str; 7]); 3] = [
    ("spor", ["maç", "gol", "hakem", "takım", "kaleci", "lig", "forvet"]),
    ("ekonomi", ["faiz", "borsa", "dolar", "banka", "kredi", "vergi", "ihracat"]),
    ("sağlık", ["doktor", "ilaç", "aşı", "hasta", "tedavi", "virüs", "ameliyat"]),
];
pub const QUERIES: &str = "Hakem golü vermedi, takım maçı kaybetti.\nBORSA VE DOLAR DÜŞTÜ, faiz arttı\ndoktor hastaya ilaç ve aşı yazdı\n";

/// Labels and texts, no two of them alike.
pub fn rows(count: usize) -> Vec<(&'static str, String)> {
    let row = |row: usize| {
        let (label, words) = TOPICS[row % 3];
        let picks = [row / 3, row / 21 + row / 3 * 2, row / 147 + row / 3 * 3, row / 3 * 5 + 1];
        (label, format!("bugün {} oldu", picks.map(|pick| words[pick % 7]).join(" ")))
    };
    (0..count).map(row).collect()
}

pub fn table(rows: &[(&str, String)]) -> String {
    rows.iter().fold("label,text\n".to_owned(), |table, (label, text)| format!("{table}{label},{text}\n"))
}

pub fn objects(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn trained(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table(&rows(240)));
    sandbox.write("new.txt", QUERIES);
    sandbox.stdout(
        &[&["train", "classifier", "train.csv", "-o", "m.anlam", "--threads", "1"], options].concat(),
    );
    sandbox
}

const NEIGHBORS: [&str; 6] = ["--method", "neighbors", "--sample", "0", "--dim", "16"];

#[test]
fn every_method_labels_new_texts_alike_alone_and_among_odd_ones() {
    for options in [&[][..], &NEIGHBORS, &["--method", "bilstm"]] {
        let sandbox = trained(options);
        let answers = objects(&sandbox.stdout(&[
            "classify",
            "new.txt",
            "-m",
            "m.anlam",
            "--json",
            "--all",
            "--explain",
        ]));
        for (answer, (label, _)) in answers.iter().zip(TOPICS) {
            let total: f64 = answer["scores"].as_object().unwrap().values().filter_map(Value::as_f64).sum();
            assert!(
                answer["label"] == label && answer["score"] == answer["scores"][label],
                "{options:?}: {answer}"
            );
            assert!(
                (total - 1.0).abs() < 1e-4 && answer["explanation"][0].is_object(),
                "{options:?}: {answer}"
            );
        }
        sandbox.write("odd.txt", format!("\n😀\n{}\n{QUERIES}", "a".repeat(5000)));
        let odd = objects(&sandbox.stdout(&[
            "classify",
            "odd.txt",
            "-m",
            "m.anlam",
            "--json",
            "--all",
            "--explain",
        ]));
        assert_eq!((odd.len(), &odd[3..]), (6, &answers[..]), "{options:?}");
        assert_eq!(sandbox.json(&["info", "m.anlam"])["labels"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn a_table_keeps_its_columns_and_gains_what_was_asked_for() {
    let sandbox = trained(&[]);
    sandbox.write("in.csv", "id;metin;label\n7;Kaleci gol yedi;x\n8;;y\n");
    let output = sandbox.stdout(&[
        "classify",
        "in.csv",
        "-m",
        "m.anlam",
        "--top",
        "2",
        "--threshold",
        "0.5",
        "--explain",
    ]);
    let rows: Vec<Vec<_>> = output.lines().map(|line| line.split(';').collect()).collect();
    let added =
        ["label", "score", "label_2", "score_2", "explanation"].map(|name| format!("predicted_{name}"));
    assert!(rows[0][..3] == ["id", "metin", "label"] && rows[0][3..] == added, "{output}");
    assert_eq!([&rows[1][..4], &rows[2][..4]], [["7", "Kaleci gol yedi", "x", "spor"], ["8", "", "y", ""]]);
    assert!(rows[1][7].contains("Kaleci (") && rows[1][7].contains("gol ("), "{output}");
    assert!(sandbox.stdout(&["classify", "new.txt", "-m", "m.anlam"]).starts_with("spor\t0."));
}

#[test]
fn every_way_to_save_labelled_texts_gives_the_same_model() {
    let (sandbox, mut rows) = (Sandbox::new(), rows(30));
    rows.sort_by_key(|row| row.0);
    sandbox.write("new.txt", QUERIES);
    sandbox.write("clean.csv", table(&rows));
    let (mut messy, mut marked) = ("Anket\r\n\r\nMetin;Etiket\r\n".to_owned(), String::new());
    for (place, (label, text)) in rows.iter().enumerate() {
        messy += &format!(
            "{text};{}\r\n;\r\n",
            if place % 5 == 0 { format!(" {}", label.to_uppercase()) } else { label.to_string() }
        );
        marked += &format!("__label__{label} {text}\n");
        sandbox.write(&format!("folders/{label}/{place:02}.txt"), text);
    }
    sandbox.write("messy.csv", messy + "etiketsiz bir metin;\r\n");
    sandbox.write("marked.txt", marked);
    for table in ["t.xlsx", "t.parquet", "t.jsonl"] {
        sandbox.stdout(&["normalize", "clean.csv", "-o", table]);
    }
    let answers = |file: &str| {
        sandbox.stdout(&["train", "classifier", file, "-o", "m.anlam", "--force"]);
        sandbox.stdout(&["classify", "new.txt", "-m", "m.anlam", "--all"])
    };
    let clean = answers("clean.csv");
    for file in ["messy.csv", "marked.txt", "folders", "t.xlsx", "t.parquet", "t.jsonl"] {
        assert_eq!(answers(file), clean, "{file}");
    }
}

#[test]
fn a_rare_label_is_still_found() {
    let (sandbox, mut rows) = (Sandbox::new(), rows(400));
    let mut rare = 0..;
    rows.retain(|row| row.0 != "sağlık" || rare.next() < Some(3));
    sandbox.write("train.csv", table(&rows));
    sandbox.write("new.txt", "bugün hasta oldu\n");
    sandbox.stdout(&["train", "classifier", "train.csv", "-o", "m.anlam"]);
    assert_eq!(sandbox.json(&["classify", "new.txt", "-m", "m.anlam"])["label"], "sağlık");
}

#[test]
fn mistakes_name_their_cause_and_change_no_file() {
    let sandbox = trained(&[]);
    let model = sandbox.read("m.anlam");
    sandbox.write("one.csv", "text,label\nev,a\nkedi,A\n");
    sandbox.write("unclear.csv", "text,a,b\nev,1,2\n");
    for (command, code, cause) in [
        ("train classifier train.csv -o m.anlam", 1, "--force"),
        ("train classifier one.csv -o x.anlam", 1, "two labels"),
        ("train classifier unclear.csv -o x.anlam", 1, "--label-column"),
        ("train classifier train.csv -o x.anlam -k 3", 2, "does not apply"),
        ("train classifier train.csv -o x.anlam --label-map unclear.csv", 1, "none of its rows"),
        (
            "train classifier train.csv -o x.anlam --method neighbors --stop-words stop.txt",
            2,
            "--stop-words=stop.txt",
        ),
        ("eval classifier train.csv -o x.html", 2, "anlam report"),
        ("classify new.txt -m train.csv", 1, "train classifier"),
        ("classify new.txt -m m.anlam -o m.anlam", 1, "input"),
        ("classify new.txt -m m.anlam --threshold 80", 2, "0 to 1"),
        ("near ev -m m.anlam", 1, "classifier"),
    ] {
        let message = sandbox.stderr(&command.split(' ').collect::<Vec<_>>(), code);
        assert!(message.contains(cause), "{command}: {message}");
    }
    assert!(sandbox.read("m.anlam") == model && !sandbox.path("x.anlam").exists());
}
