//! The small files that steer a job, as people save them, and tables that no name gives away.

use crate::classify::{objects, rows, table};
use crate::support::Sandbox;

const NAMES: &str = "[PER Orhan Pamuk ] dün [LOC Ankara ] 'ya geldi\n";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Saves `table` as the workbook or Parquet file `name`, with one more column.
fn save_as(sandbox: &Sandbox, name: &str, table: &str) {
    sandbox.write("source.csv", table);
    sandbox.stdout(&["normalize", "source.csv", "--text-column", "1", "-o", name]);
}

#[test]
fn a_label_map_reads_the_same_however_it_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("names.txt", NAMES);
    sandbox.write("clean.txt", "PER PERSON\nLOC O\n");
    sandbox.write("arrows.txt", "# Types\nper -> PERSON\nloc -> -\n");
    sandbox.write("map.json", "{\n \"PER\": \"PERSON\",\n \"LOC\": \"O\"\n}");
    sandbox.write("excel.csv", "Türler;;\r\n;;\r\nNot;YENİ AD;Eski Ad\r\nkişi;PERSON;PER\r\n;O;LOC\r\n");
    sandbox.write("files.csv", "names,PER,PERSON\n,PER,ORG\n,LOC,O\n");
    for name in ["map.xlsx", "map.parquet"] {
        save_as(&sandbox, name, "old,new\nPER,PERSON\nLOC,O\n");
    }
    let scores = |map| sandbox.json(&["eval", "tagger", "names.txt", "--label-map", map])["scores"].clone();
    let clean = scores("clean.txt");
    assert!(clean.to_string().contains("PERSON") && !clean.to_string().contains("LOC"));
    for map in ["arrows.txt", "map.json", "excel.csv", "files.csv", "map.xlsx", "map.parquet"] {
        assert_eq!(scores(map), clean, "{map}");
    }
}

#[test]
fn an_entity_map_that_matches_nothing_is_refused_and_an_idle_row_is_noted() {
    let sandbox = Sandbox::new();
    sandbox.write("names.txt", NAMES);
    sandbox.write("none.csv", "PERSON,PER\n");
    sandbox.write("idle.csv", "old,new\nPER,PERSON\nOGR,ORG\n");
    for command in ["eval tagger", "train tagger -o m"] {
        let message = sandbox.stderr(&words(&format!("{command} names.txt --label-map none.csv")), 1);
        assert!(message.contains("none.csv: none of its rows"), "{message}");
    }
    let notes = sandbox.stderr(&words("eval tagger names.txt --label-map idle.csv"), 0);
    assert!(notes.contains("line 3: no text has the label \"OGR\"") && !notes.contains("line 1"), "{notes}");
}

#[test]
fn a_list_of_words_gains_neither_its_header_nor_its_other_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "kelime ama ışık not ev\n");
    sandbox.write("a.csv", "Liste;\n\nNot;Kelime\nev;ama\nev;IŞIK\n");
    sandbox.write("b.csv", "kelime\nama\nışık\n");
    sandbox.write("c.json", r#"["ama", "\u0131\u015f\u0131k"]"#);
    sandbox.write("d.txt", "# kelime, not\nama, ışık\n");
    sandbox.write("e.txt", "kelime\tnot\nama\tev\nışık\tev\n");
    save_as(&sandbox, "f.xlsx", "kelime\nama\nışık\n");
    let kept = |list: &str| sandbox.stdout(&["lemmatize", "in.txt", &format!("--stop-words={list}")]);
    for list in ["a.csv", "b.csv", "c.json", "d.txt", "e.txt", "f.xlsx"] {
        assert_eq!(kept(list), "kelime not ev\n", "{list}");
    }
    sandbox.write("plain.txt", "kelime\nama\n");
    assert_eq!(kept("plain.txt"), "ışık not ev\n");
}

#[test]
fn benchmarks_groups_and_entities_read_from_workbooks() {
    let sandbox = Sandbox::new();
    sandbox.write("m.txt", "ev 1 0\nyol 1 1\ngöl 0 1\ndağ -1 1\n");
    for (command, table) in [
        ("eval vectors m.txt --similarity", "w1,w2,puan\nev,yol,7.5\nev,göl,3\nev,dağ,1\n"),
        ("eval vectors m.txt --analogy", "word1,word2,word3,word4\nev,yol,göl,dağ\n"),
        ("eval vectors m.txt --groups", "Sözcük,Sınıf\nev,yapı\nyol,YAPI\ngöl,doğa\ndağ,doğa\n"),
        ("eval tagger", "kelime,etiket,cümle\nOrhan,B-PERSON,1\ngeldi,O,1\nAli,B-PERSON,2\n"),
    ] {
        sandbox.write("t.csv", table);
        save_as(&sandbox, "t.xlsx", table);
        let [csv, xlsx] = ["t.csv", "t.xlsx"].map(|file| sandbox.json(&words(&format!("{command} {file}"))));
        assert!(csv["scores"] == xlsx["scores"] && csv["scores"][0]["coverage"] == 1.0, "{csv}\n{xlsx}");
        assert!(!csv.to_string().contains("YAPI"));
    }
    sandbox.write("t.csv", "ev,yapı\nyol,yapı\ngöl,doğa\ndağ,doğa\n");
    assert!(sandbox.stderr(&words("eval vectors m.txt --groups t.csv"), 1).contains("`word` and `group`"));
}

#[test]
fn the_row_numbers_of_a_data_frame_are_no_reference_scores() {
    let sandbox = Sandbox::new();
    sandbox.write("m.txt", "ev 1 0\nyol 1 1\ngöl 0 1\ndağ -1 1\n");
    sandbox.write("q.txt", ": a\nev yol göl dağ\n: b\nyol ev dağ göl\n");
    sandbox.write("clean.csv", "category,mrr\na,0.25\nb,0.5\n");
    sandbox.write("frame.csv", ",category,mrr\n0,a,0.25\n1,b,0.5\n");
    sandbox.stdout(&words("eval vectors m.txt --analogy q.txt -o r.json"));
    let report = |file| sandbox.stdout(&["report", "r.json", "--reference", file]);
    assert!(report("frame.csv") == report("clean.csv") && report("clean.csv").contains("0.250"));
}

#[test]
fn a_piped_table_and_excels_unicode_text_are_read_as_tables() {
    let sandbox = Sandbox::new();
    let unicode = "\u{feff}No\tYorum\r\n1\tİyi\r\n2\t\"Kötü, eski\"\r\n".encode_utf16();
    sandbox.write("Çalışma 1.txt", unicode.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let expected = "İyi\nKötü , eski\n";
    assert_eq!(sandbox.stdout(&["tokenize", "Çalışma 1.txt"]), expected);
    for piped in ["no;metin\n1;İyi\n2;Kötü, eski\n", "{\"text\":\"İyi\"}\n{\"text\":\"Kötü, eski\"}"] {
        sandbox.command(&["tokenize"]).write_stdin(piped).assert().stdout(expected);
        sandbox
            .command(&["normalize", "--no-header"])
            .write_stdin(piped)
            .assert()
            .stdout(format!("{}\n", piped.trim()));
    }
    sandbox.write("prose.txt", "Haber, dün yayıldı\nBir, iki\n");
    assert_eq!(sandbox.stdout(&["normalize", "prose.txt"]).as_bytes(), sandbox.read("prose.txt"));
    assert!(sandbox.stderr(&["normalize", "prose.txt"], 0).contains("if it is a table, pass --text-column"));
}

#[test]
fn joined_files_lose_their_later_marks_and_headers() {
    let sandbox = Sandbox::new();
    let sentence = "\u{feff}# text = Ev\n1\tEv\tev\tNOUN\t_\t_\t_\t_\t_\t_\n\n";
    sandbox.write("a.csv", "\u{feff}label,text\nx,ev\n".repeat(2));
    sandbox.write("a.jsonl", "\u{feff}{\"text\":\"ev\"}\n".repeat(2));
    sandbox.write("a.conllu", sentence.repeat(2));
    for file in ["a.csv", "a.jsonl"] {
        assert_eq!(sandbox.stdout(&["tokenize", file]), "ev\nev\n");
    }
    assert_eq!(sandbox.stdout(&["tag", "a.conllu"]).matches("\n# text = Ev").count(), 1);
    assert_eq!(sandbox.json(&["eval", "tagger", "a.conllu"])["scores"][0]["items"], 2);
    sandbox.write("m.txt", "ev 1 0\nyol 1 1\ngöl 0 1\ndağ -1 1\n");
    sandbox.write("--analogy", "\u{feff}word1,word2,word3,word4\nev,yol,göl,dağ\n".repeat(2));
    sandbox.write("--groups", "\u{feff}word,group\nev,a\nyol,a\n".repeat(2));
    for task in ["--analogy", "--groups"] {
        let result = sandbox.json(&["eval", "vectors", "m.txt", task, &format!("./{task}")]);
        assert_eq!(result["scores"][0]["items"], 2, "{task}");
    }
}

#[test]
fn a_file_in_a_folder_is_one_text_in_training_and_in_classify() {
    let sandbox = Sandbox::new();
    for (at, (label, text)) in rows(60).into_iter().enumerate() {
        // As macOS spells the name.
        sandbox
            .write(&format!("news/{}/{at:02}.txt", label.replace('ğ', "g\u{306}")), text.replace(' ', "\n"));
    }
    sandbox.write("new/a.txt", "doktor\n\nilaç aşı\n");
    sandbox.write("new/b.txt", "hakem\ngol");
    sandbox.write("new/out.csv.checkpoint", "not an input");
    sandbox.stdout(&words("train classifier news -o m"));
    sandbox.stdout(&words("classify new -m m -o out.jsonl"));
    let answers = objects(&String::from_utf8(sandbox.read("out.jsonl")).unwrap());
    let cells: Vec<_> =
        answers.iter().flat_map(|row| ["file", "text", "label"].map(|key| &row[key])).collect();
    assert_eq!(cells, ["new/a.txt", "doktor\n\nilaç aşı", "sağlık", "new/b.txt", "hakem\ngol", "spor"]);
    assert_eq!(sandbox.stdout(&words("classify new/a.txt -m m")).lines().count(), 3);
    sandbox.write("tables/a.csv", table(&rows(5)));
    assert_eq!(sandbox.stdout(&words("classify tables -m m")).lines().count(), 6);
}
