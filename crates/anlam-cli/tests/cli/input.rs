//! What every command that reads text shares.

use crate::support::{Sandbox, real_data};

#[test]
fn standard_input_takes_archives_encodings_and_tables() {
    let sandbox = Sandbox::new();
    let table = anlam::io::Compression::Gzip.compress(b"no;ileti\r\n1;\xfd\xfe\xfdk a\xe7\xfdk\r\n").unwrap();
    let arguments = ["corpus", "-", "-o", "out", "--text-column", "2"];
    let failed = sandbox.command(&arguments).write_stdin(table.clone()).assert().code(1);
    let message = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(
        message.contains("standard input, line 2") && message.contains("--encoding windows-1254"),
        "{message}"
    );
    sandbox.command(&arguments).args(["--encoding", "windows-1254"]).write_stdin(table).assert().success();
    assert_eq!(sandbox.read("out"), "ışık açık\n".as_bytes());
}

#[test]
fn whatever_is_skipped_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", "Mart yorumları\n\nno,yorum\n1,iyi\n");
    sandbox.write("in/b.csv", "ilk satır\nikinci satır\n");
    sandbox.write("in/c.bin", [0; 64]);
    let notes = sandbox.stderr(&["corpus", "in", "-o", "out"], 0);
    for part in ["c.bin: not text", "a.csv: skipped the title", "b.csv: took line 1 as the header"] {
        assert!(notes.contains(part), "{notes}");
    }
    assert_eq!(sandbox.stderr(&["corpus", "in", "-o", "out", "--quiet"], 0), "");
}

#[test]
fn odd_rows_keep_their_places() {
    let sandbox = Sandbox::new();
    let mut texts: Vec<_> = (0..1000).map(|number| format!("satır {number}")).collect();
    (texts[3], texts[500], texts[999]) = (String::new(), "😀😀".into(), "ğ".repeat(5000));
    let rows = texts.iter().enumerate().map(|(number, text)| format!("{number},{text}\n"));
    sandbox.write("a.csv", "id,text\n".to_owned() + &rows.collect::<String>());
    sandbox.stdout(&["normalize", "a.csv", "-o", "a.txt"]);
    assert!(String::from_utf8(sandbox.read("a.txt")).unwrap().lines().eq(&texts));
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn unquoted_tweets_lose_no_row() {
    let tables = [
        ("sentiment/tsatweets.tsv", 6001),
        ("hate/offenseval-train.tsv", 31_756),
        ("hate/mayda-v2.tsv", 10_224),
    ];
    for (name, rows) in tables {
        assert_eq!(
            Sandbox::new().json(&["corpus", &real_data(name), "-o", "out"])["lines_in"],
            rows,
            "{name}"
        );
    }
}
