//! Row-by-row commands write a table again, with a column more.

use crate::support::Sandbox;

const TABLE: &str =
    "id;yorum;not\n1234567890123456789;\"İYİ\nÜRÜN\";-3,5\n2;;=1+1\n3;\"KIRIK; \"\"ÇOK\"\"\";\n";

#[test]
fn every_row_and_column_is_kept_in_the_kind_that_the_output_names() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", TABLE);
    let run = |output: &str| {
        sandbox.stdout(&["normalize", "--lower", "in.csv", "-o", output]);
        String::from_utf8(sandbox.read(output)).unwrap()
    };
    let csv = "id;yorum;not;normalized\n1234567890123456789;\"İYİ\nÜRÜN\";-3,5;\"iyi\nürün\"\n2;;'=1+1;\n3;\"KIRIK; \"\"ÇOK\"\"\";;\"kırık; \"\"çok\"\"\"\n";
    assert_eq!([run("out.csv"), sandbox.stdout(&["normalize", "--lower", "in.csv"])], [csv; 2]);
    assert_eq!(run("out.txt"), "iyi ürün\n\nkırık; \"çok\"\n");
    assert_eq!(
        run("out.jsonl").lines().nth(1),
        Some(r#"{"id":"2","yorum":"","not":"=1+1","normalized":""}"#)
    );
    assert!(run("out.tsv").starts_with("id\tyorum\tnot\tnormalized\n"));
    let again = sandbox.stdout(&["normalize", "out.csv", "--text-column", "not", "--json"]);
    assert!(again.contains(r#""not":"=1+1","normalized":"","normalized_2":"=1+1""#), "{again}");
}

#[test]
fn json_lines_keep_their_own_text_and_a_bare_header_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("in.jsonl", "{\"id\": 123456789012345678901234, \"text\": \"EV\"}\n");
    assert_eq!(
        sandbox.stdout(&["normalize", "--lower", "in.jsonl"]),
        "{\"id\": 123456789012345678901234, \"text\": \"EV\",\"normalized\":\"ev\"}\n"
    );
    sandbox.write("empty.csv", "id,text\n");
    assert_eq!(sandbox.stdout(&["normalize", "empty.csv"]), "id,text,normalized\n");
}

#[test]
fn what_would_lose_columns_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", TABLE);
    sandbox.write("b.csv", "text\nev\n");
    assert!(sandbox.stderr(&["normalize", "a.csv", "b.csv", "-o", "out.csv"], 2).contains("columns differ"));
    assert!(sandbox.stderr(&["tokenize", "a.csv", "-o", "out.xlsx"], 1).contains(".csv"));
    assert!(!sandbox.path("out.csv").exists() && !sandbox.path("out.xlsx").exists());
}
