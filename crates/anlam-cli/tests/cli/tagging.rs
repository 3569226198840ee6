//! `tag`, `lemmatize` and `eval tagger` with the bundled models.

use serde_json::Value;

use crate::support::{Sandbox, real_data};

fn run(arguments: &[&str], input: &str) -> String {
    let sandbox = Sandbox::new();
    String::from_utf8(
        sandbox.command(arguments).write_stdin(input).assert().success().get_output().stdout.clone(),
    )
    .unwrap()
}

/// The lemma, part of speech and features of `form` in `text`.
fn analysis(text: &str, form: &str) -> [String; 3] {
    let output = run(&["tag"], text);
    let fields = output
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>())
        .find(|fields| fields.get(1) == Some(&form))
        .expect(&output);
    [2, 3, 5].map(|column| fields[column].to_owned())
}

#[test]
fn context_decides_between_a_noun_and_a_verb() {
    assert_eq!(
        [analysis("Kırmızı gül soldu.", "gül"), analysis("Biraz gül artık.", "gül")].map(|[_, upos, _]| upos),
        ["NOUN", "VERB"]
    );
}

#[test]
fn lemmas_undo_sound_changes_and_keep_names_and_numbers() {
    for (text, form, lemma) in [
        ("Kitabı dün okudum.", "Kitabı", "kitap"),
        ("Çocuğun ağzı yandı.", "ağzı", "ağız"),
        ("Annem gel diyor.", "diyor", "de"),
        ("İnegöl’den geldik", "İnegöl’den", "İnegöl"),
        ("QZRT'nin kararı", "QZRT'nin", "QZRT"),
        ("Toplantı 14.30'da başladı.", "14.30'da", "14.30"),
        ("Fiyatı 1.250,75 TL oldu.", "1.250,75", "1.250,75"),
        ("Diş macunu aldım.", "macunu", "macun"),
        ("Faiz %12,5 oldu.", "%12,5", "%12,5"),
        ("Ogretmenler okula geldi.", "Ogretmenler", "öğretmen"),
    ] {
        assert_eq!(analysis(text, form)[0], lemma, "{text}");
    }
    assert!(analysis("İnegöl’den geldik", "İnegöl’den")[2].contains("Case=Abl"));
    assert_eq!(
        analysis("Masadaki kâğıtları topla.", "kâğıtları")[1..],
        analysis("Masadaki kağıtları topla.", "kağıtları")[1..]
    );
}

#[test]
fn raw_text_gets_sentences_multiword_tokens_spacing_and_offsets() {
    let output = run(&["tag"], "\nAyşe çok mutluydu. Geldik 😀\n");
    let columns = |line: &str| {
        line.split('\t')
            .enumerate()
            .filter(|(column, _)| [0, 1, 3, 9].contains(column))
            .map(|pair| pair.1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let expected = "# sent_id = 2-1\n# text = Ayşe çok mutluydu.\n1 Ayşe PROPN TokenRange=0:4\n2 çok ADV TokenRange=5:8\n\
                    3-4 mutluydu _ SpaceAfter=No|TokenRange=9:17\n3 mutlu ADJ _\n4 ydu AUX _\n5 . PUNCT TokenRange=17:18\n\n\
                    # sent_id = 2-2\n# text = Geldik 😀\n1 Geldik VERB TokenRange=19:25\n2 😀 SYM TokenRange=26:27\n";
    assert_eq!(output.lines().map(columns).collect::<Vec<_>>().join("\n"), expected);
    assert_eq!(run(&["tag"], &output), output);
}

#[test]
fn conllu_keeps_its_words_comments_and_other_columns() {
    let given = "# note = mine\n1\tKitaplar\tx\tX\tNoun\tA=B\t2\tnsubj\t2:nsubj\tMine=1\n2\tgeldi\t_\t_\t_\t_\t0\troot\t_\t_\n2.1\tgeldi\tgel\tVERB\t_\t_\t_\t_\t0:root\t_\n\n";
    let output = run(&["tag"], given);
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(
        lines[1],
        "1\tKitaplar\tkitap\tNOUN\tNoun\tCase=Nom|Number=Plur|Person=3\t2\tnsubj\t2:nsubj\tMine=1"
    );
    assert_eq!([lines[0], lines[3]], [0, 3].map(|line| given.lines().nth(line).unwrap()));
    let sandbox = Sandbox::new();
    sandbox.write("broken.conllu", given.repeat(9000) + "1\tev\t_\n");
    for command in [&["tag"][..], &["eval", "tagger"], &["train", "tagger", "-o", "m"]] {
        assert!(
            sandbox
                .stderr(&[command, &["broken.conllu"]].concat(), 1)
                .contains("line 45001: CoNLL-U has 10 columns")
        );
    }
}

#[test]
fn entities_come_as_labels_and_as_spans() {
    let text = "Orhan Pamuk 1952'de İstanbul'da doğdu.";
    assert!(run(&["tag", "--entities"], text).contains("NER=I-PERSON|TokenRange=6:11"));
    let row: Value = serde_json::from_str(&run(&["tag", "--entities", "--json"], text)).unwrap();
    let entities = &row["sentences"][0]["entities"];
    assert_eq!(
        entities[0],
        serde_json::json!({"text": "Orhan Pamuk", "label": "PERSON", "start": 0, "end": 11, "tokens": [0, 2]})
    );
    assert_eq!([&entities[1]["label"], &entities[2]["label"]], ["DATE", "GPE"]);
}

#[test]
fn lemmas_for_search_are_plain() {
    let cases = [
        ("kablosuz kulaklıkları vardı", "kablosuz kulaklık var"),
        ("KÂĞITLARI Ankara'ya yolladı.", "kağıt ankara yolla ."),
        ("Istanbul'da kaldik", "istanbul kal"),
        ("yeni ki\u{ad}tapları okudum", "yeni kitap oku"),
        ("kitaplar", "kitap"),
        ("bakan", "bakan"),
        ("", ""),
    ];
    let (input, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(run(&["lemmatize"], &(input.join("\n") + "\n")), expected.join("\n") + "\n");
    assert_eq!(
        run(&["lemmatize", "--stop-words"], "Bu kitabı ve defteri de bana ver, dedi.\n"),
        "kitap defter ver de\n"
    );
    let sandbox = Sandbox::new();
    sandbox.write("mine.txt", "oldu\n");
    sandbox.write("in.txt", "Hava güzel oldu.\n");
    assert_eq!(sandbox.stdout(&["lemmatize", "in.txt", "--stop-words=mine.txt"]), "hava güzel\n");
}

#[test]
fn odd_rows_keep_their_places_and_no_row_depends_on_its_batch() {
    let sandbox = Sandbox::new();
    let mut texts: Vec<_> = (0..1000).map(|number| format!("{number} numaralı evlerden geldik")).collect();
    (texts[3], texts[500], texts[600], texts[999]) =
        (String::new(), "😀😀".into(), "evler ".repeat(3000), "ğ".repeat(5000));
    sandbox.write(
        "a.csv",
        texts
            .iter()
            .enumerate()
            .fold("id,text\n".to_owned(), |table, (id, text)| table + &format!("{id},{text}\n")),
    );
    let output = sandbox.stdout(&["lemmatize", "a.csv", "--threads", "3"]);
    let rows: Vec<Vec<_>> = output.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        (rows.len(), &rows[0], &rows[4], rows[501][2]),
        (1001, &vec!["id", "text", "lemmas"], &vec!["3", "", ""], "😀 😀")
    );
    assert_eq!((rows[601][2].split(' ').count(), rows[1000][0]), (3000, "999"));
    assert_eq!(run(&["lemmatize", "--threads", "1"], &texts[7]).trim(), rows[8][2]);
}

#[test]
fn neighbours_can_be_kept_to_a_part_of_speech() {
    let verbs = Sandbox::new().json(&["near", "kitap", "--pos", "verb", "-k", "5"]);
    let words: Vec<_> =
        verbs.as_array().unwrap().iter().map(|neighbor| neighbor["word"].as_str().unwrap()).collect();
    assert_eq!(words.len(), 5);
    assert!(
        words
            .iter()
            .all(|word| run(&["tag"], &format!("1\t{word}{}\n", "\t_".repeat(8))).contains("\tVERB\t"))
    );
}

#[test]
fn the_bundled_taggers_are_pinned_to_the_bundled_vectors() {
    let fingerprint = anlam::tagging::bundled_companions().unwrap().fingerprint();
    for name in ["tagger", "entities"] {
        let file = anlam::tagging::tagger_file(name.as_ref()).unwrap();
        assert_eq!(
            anlam::tag::Tagger::pin(&file).unwrap(),
            Some(fingerprint),
            "retrain {name} on the new vectors"
        );
    }
}

/// A metric over all words, in the first table that has it.
pub fn score(results: &Value, metric: &str) -> f64 {
    let scores = results["scores"].as_array().unwrap();
    scores.iter().find(|score| score["metric"] == metric && score["category"].is_null()).expect(metric)["value"].as_f64().unwrap()
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn the_bundled_tagger_holds_its_scores_in_capitals_and_in_ascii_too() {
    let (sandbox, path) = (Sandbox::new(), real_data("ud/boun/tr_boun-ud-dev.conllu"));
    let clean = sandbox.json(&["eval", "tagger", &path]);
    assert!(score(&clean, "upos") > 0.92 && score(&clean, "ufeats") > 0.84 && score(&clean, "lemma") > 0.935);
    let treebank = std::fs::read_to_string(&path).unwrap();
    let ascii = |letter| {
        "çğıöşüÇĞİÖŞÜ"
            .chars()
            .zip("cgiosuCGIOSU".chars())
            .find(|pair| pair.0 == letter)
            .map_or(letter, |pair| pair.1)
    };
    let changes: [&dyn Fn(&str) -> String; 2] =
        [&|form| form.replace('i', "İ").to_uppercase(), &|form| form.chars().map(ascii).collect()];
    for change in changes {
        let retype = |line: &str| match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            [id, form, rest] => format!("{id}\t{}\t{rest}\n", change(form)),
            _ => format!("{line}\n"),
        };
        sandbox.write("changed.conllu", treebank.lines().map(retype).collect::<String>());
        assert!(
            score(&sandbox.json(&["eval", "tagger", "changed.conllu"]), "upos")
                > score(&clean, "upos") - 0.03
        );
    }
    assert!(score(&sandbox.json(&["eval", "tagger", &real_data("ner/wiki-ner/dev.conll")]), "span f1") > 0.7);
}

#[test]
fn conllu_is_never_read_as_prose_and_dates_are_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("in.conllu", run(&["tag"], "Eve geldik."));
    assert!(sandbox.stderr(&["lemmatize", "in.conllu"], 1).contains("CoNLL-U"));
    assert!(sandbox.stderr(&["tag", "in.conllu", "-o", "out.csv"], 1).contains("CoNLL-U"));
    assert_eq!(analysis("Toplantı 01.02.2021 tarihinde başlar.", "01.02.2021")[1], "NUM");
}
