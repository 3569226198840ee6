//! `convert` and `info`.

use anlam::io::Destination;
use anlam::vectors::{Card, Ngrams, Subwords, Table, Vectors, Vocabulary};
use serde_json::json;

use crate::support::Sandbox;

const GLOVE: &str = "ev 1.0 0.5\nışık -0.25 2.0\nsu 0.125 -1.0\n";

/// A sandbox with `m.anlam`, which has these words and subwords.
fn with_model(words: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let table = |rows| Table::from_fn(rows, 2, |id, row| row.copy_from_slice(&[id as f32, 0.5]));
    let subwords = Subwords::new(Ngrams { min: 3, max: 6, buckets: 100 }, vec![(7, 0), (40, 1)], table(2));
    let mut card = Card { sources: vec!["haber.txt".into()], ..Card::default() };
    card.settings.insert("window".into(), json!(3));
    card.scores.insert("loss".into(), json!([2.5f32, 1.1f32]));
    let vectors = Vectors::new(Vocabulary::new(words, Vec::new()), table(words.len()), Some(subwords), card);
    vectors.save(&Destination::file(&sandbox.path("m.anlam"), [""; 0]).unwrap()).unwrap();
    sandbox
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

/// What `info` says on standard error about a file with this content.
fn complaint(content: impl AsRef<[u8]>, code: i32) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("m.bin", content);
    sandbox.stderr(&["info", "m.bin"], code)
}

/// A zstd frame that stores `content` as it is.
fn zstd(content: &[u8]) -> Vec<u8> {
    let last_raw_block = ((content.len() as u32) << 3 | 1).to_le_bytes();
    [b"\x28\xB5\x2F\xFD\x00\x58", &last_raw_block[..3], content].concat()
}

#[test]
fn content_decides_the_format_whatever_the_name_and_compression() {
    let sandbox = Sandbox::new();
    sandbox.write("in", GLOVE);
    for format in ["anlam", "word2vec-bin", "word2vec-text", "glove", "fasttext"] {
        sandbox.stdout(&["convert", "in", "m.bin", "--to", format, "--force"]);
        sandbox.write("packed.bin", zstd(&sandbox.read("m.bin")));
        for name in ["m.bin", "packed.bin"] {
            assert_eq!(sandbox.json(&["convert", name, "out", "--to", "glove", "--force"])["from"], format);
            assert_eq!(text(&sandbox, "out"), GLOVE);
        }
        sandbox.command(&["info", "-"]).write_stdin(sandbox.read("m.bin")).assert().success();
    }
}

#[test]
fn the_extension_chooses_the_format_where_it_is_clear() {
    let sandbox = with_model(&["ev"]);
    for (name, format) in [("a.anlam", "anlam"), ("a.BIN", "word2vec-bin"), ("a.vec", "word2vec-text")] {
        sandbox.stdout(&["convert", "m.anlam", name]);
        assert_eq!(sandbox.json(&["info", name])["format"], format);
    }
    assert!(sandbox.stderr(&["convert", "m.anlam", "a.model"], 2).contains("--to"));
    assert!(sandbox.stderr(&["convert", "m.anlam", "a.vec.gz"], 2).contains("compress"));
    assert!(sandbox.stderr(&["convert", "m.anlam", "b.vec", "--quantize"], 2).contains("--to anlam"));
    sandbox.stderr(&["convert", "m.anlam", "b.vec", "--limit", "0"], 2);
}

#[test]
fn existing_files_are_safe() {
    let sandbox = with_model(&["ev"]);
    sandbox.write("old.vec", "old");
    sandbox.write("bad", "1 2\nev 1 nan\n");
    assert!(sandbox.stderr(&["convert", "m.anlam", "old.vec"], 1).contains("--force"));
    assert!(sandbox.stderr(&["convert", "m.anlam", "m.anlam", "--force"], 1).contains("both an input"));
    sandbox.stderr(&["convert", "bad", "old.vec", "--force"], 1);
    sandbox.stderr(&["convert", "bad", "board", "--to", "projector"], 1);
    assert_eq!(sandbox.read("old.vec"), b"old");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn quantising_and_limiting_keep_the_card_and_subwords() {
    let sandbox = with_model(&["ev", "su", "at"]);
    sandbox.stdout(&["convert", "m.anlam", "small.anlam", "--quantize", "--limit", "2"]);
    let expected = "\
format            anlam
words             2
dimension         2
subwords          3 to 6 letters, 2 vectors for 100 buckets
storage           int8
preprocessing     whitespace
sources           haber.txt
settings
  window          3
scores
  loss            2.5, 1.1
";
    assert_eq!(sandbox.stdout(&["info", "small.anlam"]), expected);
}

#[test]
fn a_card_names_a_foreign_file_without_its_folder() {
    let sandbox = with_model(&["ev"]);
    sandbox.write("private/.keep", "");
    sandbox.stdout(&["convert", "m.anlam", "private/cc.bin", "--to", "fasttext"]);
    sandbox.stdout(&["convert", "private/cc.bin", "cc.anlam"]);
    let info = sandbox.json(&["info", "cc.anlam"]);
    assert_eq!((&info["sources"], &info["settings"]["window"]), (&json!(["cc.bin"]), &json!(3)));
    assert_eq!(info["subwords"], json!({"min": 3, "max": 6, "buckets": 100, "rows": 2}));
}

#[test]
fn what_a_format_cannot_hold_is_noted_and_no_row_is_lost() {
    let sandbox = with_model(&["ya da", "ya_da", "iki\nsatır", ""]);
    let notes = sandbox.stderr(&["convert", "m.anlam", "m.bin"], 0);
    assert!(notes.contains("no subwords") && notes.contains("3, such as 'ya da', now 'ya_da_'"), "{notes}");
    sandbox.stdout(&["convert", "m.bin", "m.vec"]);
    assert_eq!(text(&sandbox, "m.vec"), "4 2\nya_da_ 0.0 0.5\nya_da 1.0 0.5\niki_satır 2.0 0.5\n_ 3.0 0.5\n");
}

#[test]
fn the_projector_gets_a_label_for_every_row() {
    let sandbox = with_model(&["ya da", "a\tb", "\u{a0}"]);
    sandbox.stdout(&["convert", "m.anlam", "board", "--to", "projector"]);
    assert_eq!(text(&sandbox, "board/vectors.tsv"), "0.0\t0.5\n1.0\t0.5\n2.0\t0.5\n");
    assert_eq!(text(&sandbox, "board/metadata.tsv"), "ya da\na_b\n\u{a0}_\n");
    assert!(text(&sandbox, "board/projector_config.pbtxt").contains("tensor_path: \"vectors.tsv\""));
    assert!(sandbox.stderr(&["convert", "m.anlam", "board", "--to", "projector"], 1).contains("--force"));
    assert!(sandbox.stderr(&["info", "board/vectors.tsv"], 1).contains("no words"));
    let files = &sandbox.json(&["convert", "m.anlam", "m.tsv", "--to", "projector"])["files"];
    assert_eq!(files, &json!(["m.tsv", "m.metadata.tsv"]));
}

#[test]
fn words_cut_in_mid_character_stay_apart_with_one_warning() {
    let (sandbox, file) = (Sandbox::new(), b"2 1\na\xC4 \0\0\x80?\na\xC5 \0\0\0@\n");
    sandbox.write("m.bin", file);
    assert_eq!(sandbox.stderr(&["convert", "m.bin", "out.bin"], 0).matches("warning").count(), 1);
    assert_eq!(sandbox.read("out.bin"), file);
}

#[test]
fn text_from_windows_is_recoded_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("m.txt", b"\xFD\xFE\xFDk 1 2\r\n");
    assert!(sandbox.stderr(&["info", "m.txt"], 0).contains("--encoding windows-1254"));
    sandbox.stdout(&["convert", "m.txt", "m.vec", "--encoding", "windows-1254"]);
    assert_eq!(text(&sandbox, "m.vec"), "1 2\nışık 1.0 2.0\n");
}

#[test]
fn doubtful_rows_are_counted() {
    assert!(complaint("ev 1 2\nev 3 4\nsu 5 6\nev 7 8\n", 0).contains("repeat a word: 2, such as 'ev'"));
    assert!(complaint("ev 1 2\nsu 3 4\nilk 11 5 6\n", 0).contains("the first on line 3"));
    assert!(complaint("1 2\nev 1 2\nsu 3 4\nat 5 6\n", 0).contains("all 3 were read"));
}

#[test]
fn bad_files_get_their_cause_and_a_remedy() {
    let cases: [(&[u8], &str); 15] = [
        (b"\x80\x04\x95\x10\0\0\0\0\0\0\0\x8c\x1agensim.models.keyedvectors", "save_word2vec_format"),
        (b"\x80\x02cgensim.models.word2vec\nWord2Vec\nq\0", "Python pickle"),
        (b"PK\x03\x04\x14\0\0\0", "unpack"),
        (b"\x93NUMPY\x01\0", "NumPy array"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull"),
        (b"\n<!DOCTYPE html>\n<title>404</title>", "web page"),
        (b"Bu bir metin.\n", "not word vectors"),
        (b"", "empty"),
        (b"0 300\n", "no words"),
        (b"3 2\nev 1 2\nsu 3\nat 5 6\n", "m.bin, line 3: expected a word and 2 numbers"),
        (b"ev 1 2\nsu 3 4\nat 5", "cut short"),
        (b"3 2\nev 1.00 2.00\nsu 3.00 4.00\n", "announces 3 rows and has 2"),
        (b"ev 1 2\nsu NaN NaN\n", "'su' holds NaN"),
        (b"1 1\nev \0\0\xC0\x7F", "'ev' holds NaN"),
        (b"1 1\nya da \0\0\x80?", "more follows"),
    ];
    for (content, expected) in cases {
        let message = complaint(content, 1);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn half_a_download_is_cut_short_with_no_large_allocation() {
    for header in ["1000000000000 2", "4000000000 2", "2 1000000000000", "18446744073709551615 2"] {
        for row in [&b"\nev \0\0\x80?\0\0\x80?"[..], b"\nev 1 2\n"] {
            let file = [header.as_bytes(), row].concat();
            for message in [complaint(&file, 1), complaint(zstd(&file), 1)] {
                assert!(message.contains("cut short") || message.contains("line 2"), "{header}: {message}");
            }
        }
    }
    let sandbox = with_model(&["ev"]);
    sandbox.stdout(&["convert", "m.anlam", "m.bin", "--to", "fasttext"]);
    let packed = zstd(&sandbox.read("m.bin"));
    assert!(complaint(&packed[..packed.len() - 3], 1).contains("cut short"));
}
