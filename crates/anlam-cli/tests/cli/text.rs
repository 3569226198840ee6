//! `tokenize` and `normalize`.

use std::collections::HashSet;

use serde_json::json;

use crate::classify::objects;
use crate::support::{Sandbox, real_data};

/// What `anlam` prints for `input` on its standard input.
fn piped(arguments: &[&str], input: impl Into<Vec<u8>>) -> String {
    let output = Sandbox::new().command(arguments).write_stdin(input).assert().success();
    String::from_utf8(output.get_output().stdout.clone()).unwrap()
}

/// Runs once on the first of each pair, a line each, and expects the second.
fn assert_lines(arguments: &[&str], cases: &[(&str, &str)]) {
    let (input, expected): (String, String) =
        cases.iter().map(|(input, expected)| (format!("{input}\n"), format!("{expected}\n"))).unzip();
    assert_eq!(piped(arguments, input), expected);
}

#[test]
fn tokenize_prints_a_sentence_a_line() {
    let cases = [
        ("Takım 4. sıraya çıktı. Sevindik.", "Takım 4. sıraya çıktı .\nSevindik ."),
        ("Doç. Dr. Kaya XII. bölümü okudu.", "Doç. Dr. Kaya XII. bölümü okudu ."),
        ("5 GB'lık,\t5  GB’lık SİVAS'TAN", "5 GB'lık , 5 GB’lık SİVAS'TAN"),
        ("@ornek_hesap'a #deneme'de ornek.com'dan", "@ornek_hesap 'a #deneme 'de ornek.com 'dan"),
        ("izledim.ve doğrusu.film", "izledim . ve doğrusu . film"),
        ("%12,5, 1.250,75 TL, 14.30'da, 01.02.2021.", "%12,5 , 1.250,75 TL , 14.30'da , 01.02.2021 ."),
        (" \t", ""),
    ];
    assert_lines(&["tokenize"], &cases);
}

#[test]
fn json_offsets_count_the_characters_of_the_original() {
    let text = "😀 I\u{307}NCİR’i  s\u{327}eker";
    let tokens = json!([
        {"text": "😀", "start": 0, "end": 1, "kind": "emoji", "norm": "😀"},
        {"text": "I\u{307}NCİR’i", "start": 2, "end": 10, "kind": "word", "norm": "incir'i"},
        {"text": "s\u{327}eker", "start": 12, "end": 18, "kind": "word", "norm": "şeker"},
    ]);
    let expected = [
        json!({"row": 1, "text": "", "sentences": []}),
        json!({"row": 2, "text": text, "sentences": [{"start": 0, "end": 18, "tokens": tokens}]}),
    ];
    for arguments in [&["tokenize", "--json"][..], &["tokenize", "--format", "jsonl"]] {
        assert_eq!(objects(&piped(arguments, format!("\r\n{text}\r\n"))), expected);
    }
}

#[test]
fn conllu_has_offsets_and_accounts_for_blank_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "\nÇık,\tgel.Şimdi\n");
    let note = sandbox.stderr(&["tokenize", "in.txt", "-o", "out.conllu"], 0);
    assert!(note.contains("blank rows, which CoNLL-U cannot hold: 1"), "{note}");
    let written = String::from_utf8(sandbox.read("out.conllu")).unwrap().replace(&"\t_".repeat(7), "");
    let expected = "# sent_id = 2-1\n# text = Çık, gel.\n\
        1\tÇık\tSpaceAfter=No|TokenRange=0:3\n2\t,\tTokenRange=3:4\n\
        3\tgel\tSpaceAfter=No|TokenRange=5:8\n4\t.\tSpaceAfter=No|TokenRange=8:9\n\n\
        # sent_id = 2-2\n# text = Şimdi\n1\tŞimdi\tTokenRange=9:14\n\n";
    assert_eq!(written, expected);
}

#[test]
fn an_odd_row_is_neither_lost_nor_moved() {
    let mut rows: Vec<String> = (0..1000).map(|number| format!("ev {number}")).collect();
    (rows[10], rows[500], rows[999]) = (String::new(), "👨‍👩‍👧".into(), "ş".repeat(5000));
    let input = rows.join("\n") + "\n";
    assert_eq!(piped(&["tokenize"], &*input), input);
    assert_eq!(piped(&["normalize", "--lower", "--stem", "--restore-diacritics"], &*input), input);
    for (command, key) in [("tokenize", "text"), ("normalize", "normalized")] {
        let objects = objects(&piped(&[command, "--json"], &*input));
        assert_eq!(objects.iter().map(|object| object[key].as_str().unwrap()).collect::<Vec<_>>(), rows);
    }
}

#[test]
fn rows_are_numbered_across_blocks_on_any_thread_count() {
    let input = format!("{}\n", "a".repeat(999)).repeat(2500);
    let output = piped(&["tokenize", "--json", "--threads", "3"], &*input);
    assert!(objects(&output).iter().map(|object| object["row"].as_u64().unwrap()).eq(1..=2500));
    assert!(output == piped(&["tokenize", "--json", "--threads", "1"], input));
}

#[test]
fn misuse_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "EV\n");
    assert!(sandbox.stderr(&["tokenize", "in.txt", "--json", "--format", "conllu"], 2).contains("--json"));
    assert!(sandbox.stderr(&["normalize", "--lower", "in.txt", "-o", "in.txt"], 1).contains("both an input"));
    sandbox.write("old.txt", b"iyi\n\xfd\xfe\xfdk\n");
    let message = sandbox.stderr(&["normalize", "old.txt", "-o", "in.txt"], 1);
    assert!(message.contains("line 2") && message.contains("--encoding windows-1254"), "{message}");
    assert_eq!(sandbox.read("in.txt"), b"EV\n");
    assert_eq!(sandbox.stdout(&["normalize", "old.txt", "--encoding", "windows-1254"]), "iyi\nışık\n");
}

#[test]
fn normalize_composes_and_lowers() {
    assert_lines(&["normalize"], &[("I\u{307}NCİR  i\u{307}\ts\u{327}eker", "İNCİR  i\tşeker")]);
    let cases =
        [("IĞDIR'IN ÜZÜMÜ İYİ", "ığdır'ın üzümü iyi"), ("I\u{307}NCİR KIR KİR KÂĞIT", "incir kır kir kâğıt")];
    assert_lines(&["normalize", "--lower"], &cases);
}

#[test]
fn steps_combine() {
    assert_lines(
        &["normalize", "--stem"],
        &[("Ankara'dan  kitapları, (okullarda)!", "Ankara  kitap, (okul)!")],
    );
    let all = ["normalize", "--lower", "--stem", "--restore-diacritics"];
    assert_lines(&all, &[("ISTANBUL'DAKI COCUKLAR", "istanbul çocuk")]);
}

#[test]
fn diacritics_come_back_with_case_and_spacing_kept() {
    let cases = [
        ("Yarin OGLEN gel.", "Yarın ÖĞLEN gel."),
        ("ISTANBUL'DAN  IGDIR'A\tgidiyorum", "İSTANBUL'DAN  IĞDIR'A\tgidiyorum"),
        ("Iki kisi kazada oldu.", "İki kişi kazada öldü."),
        ("Cok guzel oldu.", "Çok güzel oldu."),
        ("Su anda bir bardak su iciyor.", "Şu anda bir bardak su içiyor."),
        ("Geldin mi, aldin mi, gordun mu?", "Geldin mi, aldın mı, gördün mü?"),
        ("zimbirtilastiramadiklarimizdan", "zımbırtılaştıramadıklarımızdan"),
        ("1990'li yillarda II. ko\u{ad}pru", "1990'lı yıllarda II. kö\u{ad}prü"),
        ("Bugün okula gitmedim cunku hastayım.", "Bugün okula gitmedim çünkü hastayım."),
    ];
    assert_lines(&["normalize", "--restore-diacritics"], &cases);
}

#[test]
fn restoring_leaves_typed_letters_and_addresses_alone() {
    let lines = [
        "kırdığım",
        "Şaçma yazılmış bır kelıme, İSPARTA ve kâğıt",
        "@ogretmen #cokguzel ogrenci@ornek.com https://ornek.com/cok-guzel turkiye.gov.tr",
        "Microsoft Windows için yeni bir sürüm çıktı.",
    ];
    assert_lines(&["normalize", "--restore-diacritics"], &lines.map(|line| (line, line)));
}

/// Each sentence's text and its tokens as they are written, so a multiword token counts once.
fn treebank(name: &str) -> (Vec<String>, Vec<Vec<String>>) {
    let file = std::fs::read_to_string(real_data(name)).unwrap();
    let sentence = |block: &str| {
        let text = block.lines().find_map(|line| line.strip_prefix("# text = "))?;
        let mut covered = 0;
        let forms = block.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (id, rest) = line.split_once('\t')?;
            let last: usize = id.rsplit('-').next()?.parse().ok().filter(|&last| last > covered)?;
            covered = last;
            Some(rest.split('\t').next()?.replace(' ', ""))
        });
        Some((text.to_owned(), forms.collect()))
    };
    file.split("\n\n").filter_map(sentence).unzip()
}

/// The F1, in per cent, of two ways to cut one text into pieces of these lengths.
fn span_f1(lengths: [Vec<usize>; 2]) -> f64 {
    let [gold, found] = lengths.map(|lengths| {
        let span = |end: &mut usize, length| Some((std::mem::replace(end, *end + length), *end));
        lengths.into_iter().scan(0, span).collect::<HashSet<_>>()
    });
    200.0 * gold.intersection(&found).count() as f64 / (gold.len() + found.len()) as f64
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn tokens_and_sentences_match_imst() {
    let (texts, gold) = treebank("ud/imst/tr_imst-ud-test.conllu");
    let output = piped(&["tokenize"], texts.join(" "));
    let found: Vec<Vec<String>> =
        output.lines().map(|line| line.split(' ').map(Into::into).collect()).collect();
    let both = [&gold, &found];
    let tokens = span_f1(both.map(|sentences| sentences.iter().flatten().map(String::len).collect()));
    let sentences =
        span_f1(both.map(|sentences| sentences.iter().map(|tokens| tokens.concat().len()).collect()));
    println!("token F1 {tokens:.2}, sentence F1 {sentences:.2}");
    assert!(tokens >= 99.3 && sentences >= 96.0);
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn diacritics_are_restored_in_boun() {
    let text = treebank("ud/boun/tr_boun-ud-test.conllu").0.join("\n");
    let accuracy = |letters: &str, plain: &str| {
        let strip = |letter| {
            letters.chars().zip(plain.chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
        };
        let restored =
            piped(&["normalize", "--restore-diacritics"], text.chars().map(strip).collect::<String>());
        let pairs = text.split_whitespace().zip(restored.split_whitespace());
        let words: Vec<_> = pairs.filter(|(word, _)| word.contains(char::is_alphabetic)).collect();
        100.0 * words.iter().filter(|(word, restored)| word == restored).count() as f64 / words.len() as f64
    };
    let restored = accuracy("çğıöşüÇĞİÖŞÜ", "cgiosuCGIOSU");
    let without_circumflexes = accuracy("çğıöşüÇĞİÖŞÜâîûÂÎÛ", "cgiosuCGIOSUaiuAIU");
    let left_alone = accuracy("", "");
    println!(
        "restored {restored:.2}, circumflexes stripped too {without_circumflexes:.2}, left alone {left_alone:.2}"
    );
    assert!(restored >= 98.5 && without_circumflexes >= 97.0 && left_alone >= 99.8);
}
