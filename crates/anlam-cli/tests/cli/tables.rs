//! Row-by-row commands write a table again, with a column more.

use crate::classify::objects;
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
    assert!(sandbox.stderr(&["normalize", "a.csv", "b.csv", "-o", "out.csv"], 1).contains("columns differ"));
    assert!(sandbox.stderr(&["tokenize", "a.csv", "-o", "out.xls"], 1).contains(".xlsx"));
    sandbox.write("many.txt", "a\n".repeat(1 << 20));
    assert!(sandbox.stderr(&["normalize", "many.txt", "-o", "out.xlsx"], 1).contains("1,048,576 rows"));
    assert!(!sandbox.path("out.csv").exists() && !sandbox.path("out.xlsx").exists());
}

#[test]
fn long_ids_and_formulas_come_back_whole_from_workbooks_and_parquet() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", TABLE);
    let expected = sandbox.stdout(&["normalize", "in.csv", "--json"]);
    for name in ["out.xlsx", "out.parquet"] {
        sandbox.stdout(&["normalize", "in.csv", "-o", name]);
        sandbox.stdout(&["normalize", name, "-o", &format!("again-{name}")]);
        let again = sandbox.stdout(&["normalize", &format!("again-{name}"), "--json"]);
        assert_eq!(again.lines().count(), 3);
        for (row, expected) in objects(&again).iter().zip(objects(&expected)) {
            let text = |value: &serde_json::Value| {
                if value.is_number() {
                    value.to_string()
                } else {
                    value.as_str().unwrap_or_default().to_owned()
                }
            };
            assert!(
                ["id", "yorum", "not"].iter().all(|key| text(&row[key]) == text(&expected[key])),
                "{name}: {row}"
            );
        }
        sandbox.write(&format!("cut-{name}"), &sandbox.read(name)[..300]);
        assert!(sandbox.stderr(&["normalize", &format!("cut-{name}")], 1).contains(name));
    }
}

#[test]
fn a_header_that_pandas_wrote_is_no_title_and_embeddings_keep_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", ",açıklama,tür\n0,Borsa düştü,haber\n1,Bence kötü,yorum\n");
    sandbox.stdout(&["embed", "in.csv", "--text-column", "2", "-o", "out.csv"]);
    let output = String::from_utf8(sandbox.read("out.csv")).unwrap();
    let lines: Vec<_> = output.lines().collect();
    assert!(
        lines.len() == 3
            && lines[0].starts_with(",açıklama,tür,dim_1,")
            && lines[1].starts_with("0,Borsa düştü,haber,")
    );
    let objects = objects(&sandbox.stdout(&["embed", "in.csv", "--text-column", "2"]));
    assert_eq!(objects[1]["vector"].as_array().unwrap().len(), lines[2].split(',').count() - 3);
}
