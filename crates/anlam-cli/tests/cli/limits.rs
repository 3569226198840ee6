//! Input past a limit of `docs/limits.md` gets its message under a cap on memory and processor time.
#![cfg(target_os = "linux")]

use anlam::io::Compression;

use crate::support::Sandbox;

/// The exit code and the standard error of a run that may use 3 GB of addresses and a minute of processor time.
fn capped(sandbox: &Sandbox, line: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -v 3000000; ulimit -t 60; exec \"$0\" {line} --threads 2 >/dev/null");
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_anlam")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[track_caller]
fn assert_refused(line: &str, content: impl AsRef<[u8]>, expected: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(line.rsplit(' ').next().unwrap(), content);
    let (code, message) = capped(&sandbox, line);
    assert!(code == Some(1) && message.contains(expected), "{line}: {code:?} {message:.500}");
}

/// `start`, and then 4 GB of `unit`.
fn bomb(format: Compression, start: &str, unit: &str) -> Vec<u8> {
    let pack = |text: &str| format.compress(text.as_bytes()).unwrap();
    [pack(start), pack(&unit.repeat((1 << 20) / unit.len())).repeat(4000)].concat()
}

#[test]
fn an_endless_word_is_refused_in_every_compression() {
    for format in [Compression::Gzip, Compression::Zstd, Compression::Xz, Compression::Bzip2] {
        assert_refused(
            "tokenize a",
            bomb(format, "ev\n", "a"),
            "line 2 has more than 64 MiB without a space",
        );
    }
}

#[test]
fn an_endless_line_row_page_or_sentence_is_refused() {
    for (line, start, unit, expected) in [
        ("tag a.txt", "ev\n", "ev ", "line 2: this line has more than 128 MiB"),
        ("normalize a.csv", "id,text\n1,", "ev ", "line 2: this row has more than 64 MiB"),
        ("normalize a.jsonl", "{\"text\":\"", "ev ", "line 1: this row has more than 64 MiB"),
        (
            "corpus -o out a.html",
            "<html></html>\n",
            "<b>bir iki üç dört beş altı ",
            "line 1: this page has more than 64 MiB",
        ),
        (
            "corpus -o out a.xml",
            "<mediawiki>",
            "<b>bir iki üç dört beş altı ",
            "this page has more than 64 MiB",
        ),
        ("tag a.conllu", "", "# bir iki üç dört beş altı\n", "this sentence has more than 64 MiB"),
    ] {
        assert_refused(line, bomb(Compression::Zstd, start, unit), expected);
    }
}

#[test]
fn a_file_that_unpacks_past_belief_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a", bomb(Compression::Zstd, "", "ev\n"));
    let mut bytes = anlam::io::input::open_bytes(&sandbox.path("a")).unwrap();
    let message = std::io::copy(&mut bytes, &mut std::io::sink()).unwrap_err().to_string();
    assert!(message.contains("more than 1 GiB and over 1000 times"), "{message}");
}

#[test]
fn a_window_of_more_than_two_gigabytes_is_refused() {
    // Both hold "ev\n", with a window of 256 GiB and a dictionary of 4 GiB.
    let zstd = b"\x28\xb5\x2f\xfd\0\xe0\x19\0\0ev\n";
    let xz = b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4\x46\x02\0\x21\x01\x28\0\0\0\xe6\xa0\x11\xb3\x01\0\x02ev\n\0\0";
    for file in [&zstd[..], xz] {
        assert_refused("tokenize a", file, "more than 2 GiB of memory");
    }
}

#[test]
fn too_many_columns_and_too_deep_a_nesting_are_refused() {
    let keys: String = (0..100_000).map(|key| format!(",\"{key}\":0")).collect();
    assert_refused(
        "normalize a.csv",
        format!("text{}\nev\n", ",a".repeat(3_000_000)),
        "more than 100000 columns",
    );
    assert_refused("normalize a.jsonl", format!("{{\"text\":\"ev\"{keys}}}"), "more than 100000 columns");
    assert_refused(
        "normalize a.jsonl",
        format!("{{\"a\":{}", "[".repeat(1_000_000)),
        "nest more than 127 deep",
    );
    assert_refused("report a.json", "[".repeat(1_000_000), "recursion limit");
}

#[test]
fn a_long_word_takes_no_quadratic_time() {
    let sandbox = Sandbox::new();
    let words = ["ğ", "la", "A'", "1.", "\u{301}"].map(|unit| format!("ev {} ev\n", unit.repeat(100_000)));
    sandbox.write("in.txt", words.concat());
    for line in [
        "tokenize",
        "normalize --tweet --lower --stem --restore-diacritics",
        "lemmatize",
        "classify -m offensive",
        "embed -m turkish",
        "corpus -o corpus.txt",
        "train vectors -o m --min-count 1 --dim 4 --epochs 1",
    ] {
        let (code, message) = capped(&sandbox, &format!("{line} in.txt"));
        assert_eq!(code, Some(0), "{line}: {message:.500}");
    }
}
