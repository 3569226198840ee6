use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::*;
use crate::{Compression, Error, Result, Run};

const FORMATS: [Compression; 4] = [Compression::Gzip, Compression::Zstd, Compression::Xz, Compression::Bzip2];

fn save(name: &str, content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    (folder, path)
}

/// Each block's first record number and records.
fn blocks(path: &Path, options: &InputOptions) -> Result<Vec<(u64, Vec<String>)>> {
    let mut blocks = Vec::new();
    let collect = |block: &TextBlock| (block.first_record(), block.records().map(str::to_owned).collect());
    Inputs::resolve(&[path.to_owned()])?.map_blocks(options, &Run::default(), "", collect, |block| {
        blocks.push(block);
        Ok::<_, Error>(())
    })?;
    Ok(blocks)
}

fn read_with(name: &str, content: impl AsRef<[u8]>, options: &InputOptions) -> Result<Vec<String>, String> {
    let blocks = blocks(&save(name, content).1, options).map_err(|error| error.to_string())?;
    Ok(blocks.into_iter().flat_map(|(_, records)| records).collect())
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    read_with(name, content, &InputOptions::default())
}

fn column(wanted: &str) -> InputOptions {
    InputOptions { text_column: Some(wanted.into()), ..InputOptions::default() }
}

fn encoding(name: &str) -> InputOptions {
    InputOptions { encoding: Some(name.into()), ..InputOptions::default() }
}

#[track_caller]
fn assert_fails(result: Result<Vec<String>, String>, parts: &[&str]) {
    let message = result.unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn archives_are_told_by_content_and_read_to_their_last_stream() {
    for format in FORMATS {
        let streams = ["bir\nik", "", "i\n"].map(|part| format.compress(part.as_bytes()).unwrap());
        assert_eq!(read("plain.txt", streams.concat()).unwrap(), ["bir", "iki"], "{format:?}");
        assert_eq!(read("empty", &streams[1]).unwrap(), [""; 0], "{format:?}");
        for missing in [1, 8] {
            let whole = streams.concat();
            assert_fails(read("half", &whole[..whole.len() - missing]), &["half", "cut short"]);
        }
    }
    assert_eq!(read("not.gz", "BZh9 metin").unwrap(), ["BZh9 metin"]);
}

#[test]
fn tiny_files_and_every_line_ending_give_their_lines() {
    let cases: [(&str, &[&str]); 6] = [
        ("", &[]),
        ("\u{feff}", &[]),
        ("a", &["a"]),
        ("\n", &[""]),
        ("a\r\n\r\nb\r\n", &["a", "", "b"]),
        ("\u{feff}a\rb\0c\r", &["a", "b\0c"]),
    ];
    for (content, lines) in cases {
        assert_eq!(read("a.txt", content).unwrap(), lines, "{content:?}");
    }
}

#[test]
fn a_byte_order_mark_decides_before_the_option() {
    let units = || "\u{feff}ışık\r\n".encode_utf16();
    let marked: [Vec<u8>; 3] = [
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        "\u{feff}ışık".into(),
    ];
    for bytes in &marked {
        assert_eq!(read("a", bytes).unwrap(), ["ışık"]);
        assert_eq!(read_with("a", bytes, &encoding("windows-1254")).unwrap(), ["ışık"]);
    }
    assert_fails(read("a", &marked[0].repeat(9)[2..]), &["--encoding utf-16le"]);
    assert_eq!(read_with("a", &marked[0][2..], &encoding("UTF-16LE")).unwrap(), ["ışık"]);
    assert_fails(read_with("a", "x", &encoding("turkish")), &["not a known encoding"]);
}

#[test]
fn bytes_that_do_not_decode_give_their_line_and_the_remedy() {
    let content = ["text\n".repeat(300_000).as_bytes(), b"\xfd\xfe\xfdk\n"].concat();
    for (name, options) in [("a.txt", InputOptions::default()), ("a.csv", encoding("utf8"))] {
        assert_fails(read_with(name, &content, &options), &[name, "line 300001", "--encoding windows-1254"]);
        assert_eq!(read_with(name, &content, &encoding("cp1254")).unwrap().last().unwrap(), "ışık");
    }
    let error = read_text(&save("a", b"a\n\xfd").1, None).unwrap_err();
    assert!(matches!(error, Error::Line { line: 2, .. }));
}

#[test]
fn blocks_hold_whole_lines_and_do_not_follow_the_threads() {
    let mut lines: Vec<_> = (0..200_000).map(|number| format!("satır {number}")).collect();
    lines[1000] = "çok uzun ".repeat(300_000);
    let (_folder, path) = save("a.txt", lines.join("\n"));
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| blocks(&path, &InputOptions::default()).unwrap())
    });
    assert!(one == many && one.len() > 2);
    assert!(one.iter().all(|(first, records)| lines[*first as usize] == records[0]));
    assert!(one.iter().flat_map(|(_, records)| records).eq(&lines));
}

#[test]
fn a_folder_gives_its_text_files_in_order() {
    let (folder, _) = save("b.txt", "b");
    let at = |name: &str| folder.path().join(name);
    let files: [(&str, &[u8]); 6] = [
        ("a/z.gz", &Compression::Gzip.compress(b"z").unwrap()),
        (".git/config", b"hidden"),
        (".anlam-1.tmp", b"half written"),
        ("m.anlam", b"\x40\x01\0\0\0\0\0\0{\"__metadata__\":"),
        ("paper.pdf", b"%PDF-1.7"),
        ("zeros.gz", &Compression::Gzip.compress(&[0; 99]).unwrap()),
    ];
    for (name, content) in files {
        fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        fs::write(at(name), content).unwrap();
    }
    let inputs = Inputs::resolve(&[folder.path().to_owned()]).unwrap();
    assert_eq!(inputs.paths(), ["a/z.gz", "b.txt"].map(at));
    assert_eq!(inputs.skipped(), ["m.anlam", "paper.pdf", "zeros.gz"].map(at));
    assert_fails(read("m.anlam", files[3].1), &["a model, not text"]);
    assert!(Inputs::resolve(&[tempfile::tempdir().unwrap().path().to_owned()]).is_err());
}

#[test]
fn tables_as_people_save_them_give_the_same_texts() {
    let tables = [
        ("a.csv", "id,text\n1,\"bir, iki\"\n2,üç\n"),
        ("A.CSV", "No;METİN;Puan\r\n1;bir, iki;7,25\r\n;;\r\n\r\n2;üç\r\n"),
        ("a.csv", "sep=;\nİçerik;x\nbir, iki;1\nüç;2;;\n"),
        ("a.csv", "Yorum,,\n\"Tarih: 1, 2\"\n\nno,yorum,puan\n1, \"bir, iki\" ,5\n2,üç,4"),
        ("a.csv", "text\nbir, iki\nüç\n"),
        ("a.csv", "Liste\n\ntext\nbir, iki\nüç\n"),
        ("a.csv", "tek sütun\n\"bir, iki\"\nüç\n"),
        ("a.csv", ",Full Text\n0,\"bir, iki\"\n1,üç\n"),
        ("a.tsv", "yorum\ttext\nx\tbir, iki\ny\tüç\n"),
        ("a.jsonl", "{\"id\":1,\"Metin\":\"bir, iki\"}\n\n{\"Metin\":\"\\u00fc\\u00e7\"}"),
    ];
    for (name, content) in tables {
        assert_eq!(read(name, content).unwrap(), ["bir, iki", "üç"], "{content}");
        let compressed = Compression::Xz.compress(content.as_bytes()).unwrap();
        assert_eq!(read(&format!("{name}.XZ"), compressed).unwrap(), ["bir, iki", "üç"], "{content}");
    }
}

#[test]
fn a_column_is_named_or_numbered_or_else_listed() {
    let table = "Anket sonuçları\n\nno;Açıklama\n1;bir\n2;iki\n";
    for wanted in ["Açıklama", "AÇIKLAMA", "2"] {
        assert_eq!(read_with("a.txt", table, &column(wanted)).unwrap(), ["bir", "iki"]);
    }
    assert_fails(read("a.csv", table), &["line 3", "--text-column", "1 \"no\", 2 \"Açıklama\""]);
    assert_fails(read_with("a.csv", table, &column("3")), &["no column \"3\"", "2 \"Açıklama\""]);
    assert_eq!(read_with("a", "{\"a\":1,\"b\":null}", &column("b")).unwrap(), [""]);
    assert_eq!(read("a.jsonl", "{\"id\":1}\n{\"id\":2,\"text\":\"a\"}").unwrap(), ["", "a"]);

    let no_header = InputOptions { no_header: true, ..column("2") };
    assert_eq!(read_with("a", "1\ttext\n2\tiki\n", &no_header).unwrap(), ["text", "iki"]);
    let no_header = InputOptions { no_header: true, ..InputOptions::default() };
    assert_eq!(read_with("a.csv", "bir, iki\nüç\n", &no_header).unwrap(), ["bir, iki", "üç"]);
}

#[test]
fn stray_quotes_in_tsv_lose_no_row() {
    let texts = ["\"açık kaldı", "arada", "sonda kapandı\"", "\"bir\" ve \"iki\"", "\"", "\"son"];
    for row in [|text| format!("a\t{text}\n"), |text| format!("{text}\ta\n")] as [fn(&str) -> String; 2] {
        assert_eq!(read("a.tsv", row("text") + &texts.map(row).concat()).unwrap(), texts);
    }
}

#[test]
fn quoted_cells_keep_their_newlines_separators_and_quotes() {
    for (name, separator) in [("a.csv", ","), ("a.tsv", "\t")] {
        let table =
            "id|text\n1|\"bir\r\n\r\n\"\"iki\"\"\"\n2|\"a|b\"\n3|\n4|\"c\nd\"\n".replace('|', separator);
        assert_eq!(read(name, table).unwrap(), ["bir\n\n\"iki\"", &format!("a{separator}b"), "", "c\nd"]);
    }
    assert_eq!(read("a.csv", "text\n\"\"\n\nbir\n").unwrap(), ["", "bir"]);
}

#[test]
fn a_row_that_does_not_fit_is_an_error_with_its_line() {
    assert_fails(read("a.csv", "id,text\n1,\"a\nb\"\n2,c, d\n"), &["line 4", "3 cells", "2 columns"]);
    assert_fails(read("a.jsonl", "{\"text\":\"a\"}\n{\"text\":\n"), &["line 2", "not a JSON object"]);
    assert_fails(read("a.xml", "<mediawiki>\n</mediawiki>"), &["anlam corpus"]);
}

#[test]
fn small_files_split_on_whatever_separates_them() {
    let files = [
        "kedi\tköpek\t7,25\nev\tkapı\t3\n",
        "\u{feff}kedi;\"köpek\";7,25;;\r\n;;\r\nev ; kapı ; 3,0\r\n",
        "kedi,köpek,\"7,25\"\nev,kapı,3\n",
        "  kedi   köpek 7,25 \n\nev kapı 3,0",
        "kedi köpek\t7.25\nev kapı\t3\n",
    ];
    for content in &files[..4] {
        let rows = read_rows(&save("a", content).1, None).unwrap();
        let read = |row: &Row| (row.fields[..2].join("+"), parse_number(&row.fields[2]), row.fields.len());
        let expected = [("kedi+köpek".to_owned(), Some(7.25), 3), ("ev+kapı".to_owned(), Some(3.0), 3)];
        assert_eq!(rows.iter().map(read).collect::<Vec<_>>(), expected, "{content}");
    }
    let rows = read_rows(&save("a", files[4]).1, None).unwrap();
    assert_eq!(rows[1], Row { line: 2, fields: vec!["ev kapı".into(), "3".into()] });
    assert_eq!(["nan", "1,2,3", ""].map(parse_number), [None; 3]);
}
