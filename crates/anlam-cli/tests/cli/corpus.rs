//! `corpus`.

use serde_json::{Value, json};

use crate::support::{Sandbox, real_data};

fn sorted_lines(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let text = anlam::io::input::read_text(&sandbox.path(name), None).unwrap();
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// Runs `corpus` into `out.txt` and checks that the summary adds up.
fn corpus(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let summary = sandbox.json(&[&["corpus", "-o", "out.txt"], arguments].concat());
    let dropped: u64 = summary["dropped"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
    let written = sorted_lines(sandbox, "out.txt").len() as u64;
    assert_eq!((&summary["lines_out"], &summary["lines_in"]), (&json!(written), &json!(written + dropped)));
    summary
}

#[test]
fn every_line_is_kept_or_counted_under_one_reason() {
    let sandbox = Sandbox::new();
    let lines = [
        "<p>Bugün hava&nbsp;çok <b>güzel</b>.</p>",
        "  Bugün hava çok gu\u{308}zel.",
        "",
        "<div class=\"reklam\"></div>",
        "Bu ki\u{fffd}tap yarım kaldı.",
        "Odanýn ýþýðý söndü.",
        "This line was left here by the web site.",
        "12 345",
        "yarin ogleden sonra gel",
        "Evet.",
    ];
    sandbox.write("raw/a.txt", lines.join("\r\n"));
    sandbox.write("raw/b.csv", "no;yorum\n1;\"Kargo geç geldi.\nEvet.\"\n");
    sandbox.write("raw/c.html", "<html>\n<script>\nx();\n</script>\n<p>Tek\nparagraf.</p>\n</html>\n");
    sandbox.write("raw/d.png", [0; 64]);
    let summary = corpus(&sandbox, &["raw"]);
    let kept =
        ["Bugün hava çok güzel.", "Evet.", "Kargo geç geldi.", "Tek paragraf.", "yarin ogleden sonra gel"];
    assert_eq!(sorted_lines(&sandbox, "out.txt"), kept);
    let dropped = json!({"blank": 1, "markup": 1, "damaged": 2, "retweet": 0, "short": 0, "no_words": 1, "not_turkish": 1, "duplicate": 2});
    assert_eq!(summary["dropped"], dropped);
    assert_eq!((&summary["files_skipped"], &summary["words_out"]), (&json!(1), &json!(14)));
    assert_eq!(corpus(&sandbox, &["raw", "--any-language"])["lines_out"], 6);
    let printed = sandbox.stdout(&["corpus", "raw", "-o", "out.txt"]);
    assert!(printed.lines().any(|line| line.split_whitespace().eq(["duplicate", "2"])), "{printed}");
}

const DUMP: &str = r#"<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="tr">
  <siteinfo><sitename>Vikipedi</sitename></siteinfo>
  <page>
    <title>Yeşilova</title>
    <ns>0</ns>
    <revision>
      <comment>küçük bir düzeltme</comment>
      <text bytes="1" xml:space="preserve">{{Yerleşim bilgi kutusu
| ad = Yeşilova
}}
'''Yeşilova''', [[Burdur (il)|Burdur]]'un bir [[ilçe]]sidir.&lt;ref name=&quot;a&quot;&gt;Kaynak kitap&lt;/ref&gt;

Göl 4&amp;nbsp;km uzaktadır.&lt;!-- gizli not --&gt;
[[Kategori:İlçeler]]</text>
    </revision>
  </page>
  <page><title>Erle</title><ns>0</ns><redirect title="Yeşilova" /><revision><text>#YÖNLENDİRME [[Yeşilova]]</text></revision></page>
  <page><title>Tartışma:Yeşilova</title><ns>1</ns><revision><text>Bu madde kısa değil mi?</text></revision></page>
</mediawiki>
"#;

#[test]
fn a_dump_gives_the_prose_of_its_articles_under_any_name() {
    let sandbox = Sandbox::new();
    sandbox.write("download", anlam::io::Compression::Bzip2.compress(DUMP.as_bytes()).unwrap());
    let summary = corpus(&sandbox, &["download"]);
    assert_eq!(
        sorted_lines(&sandbox, "out.txt"),
        ["Göl 4 km uzaktadır.", "Yeşilova, Burdur'un bir ilçesidir."]
    );
    assert_eq!((&summary["articles"], &summary["pages_skipped"]), (&json!(1), &json!(2)));
    sandbox.command(&["corpus", "-o", "piped.txt"]).write_stdin(DUMP).assert().success();
    assert_eq!(sandbox.read("piped.txt"), sandbox.read("out.txt"));
}

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("half.xml", DUMP.rsplit_once("</page>").unwrap().0);
    sandbox.write("out.txt", "eski");
    assert!(sandbox.stderr(&["corpus", "half.xml", "-o", "out.txt"], 1).contains("cut short"));
    assert!(sandbox.stderr(&["corpus", ".", "-o", "out.txt"], 1).contains("both an input and the output"));
    assert!(sandbox.stderr(&["corpus", "-o", "out.txt", "--memory", "2"], 2).contains("megabytes"));
    assert_eq!(sandbox.read("out.txt"), b"eski");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn the_order_follows_the_seed_and_not_threads_or_memory() {
    let sandbox = Sandbox::new();
    let line = |number| format!("{number}. satırda {}\n", "yine aynı sözler var ".repeat(20));
    sandbox.write("a.txt", (0..24_000).map(|number| line(number % 22_000)).collect::<String>());
    let run = |arguments: &[&str]| {
        assert_eq!(corpus(&sandbox, &[&["a.txt"], arguments].concat())["dropped"]["duplicate"], 2000);
        sandbox.read("out.txt")
    };
    let first = run(&["--threads", "1"]);
    assert!(first == run(&["--threads", "4", "--memory", "16"]));
    assert!(first != run(&["--seed", "2"]));
}

#[test]
fn the_output_is_compressed_as_its_name_says() {
    let sandbox = Sandbox::new();
    for (content, lines) in [("Bir satır.\n", vec!["Bir satır."]), ("", vec![])] {
        sandbox.write("a.txt", content);
        for name in ["o.gz", "o.txt.ZST", "o.xz", "o.bz2"] {
            sandbox.stdout(&["corpus", "a.txt", "-o", name]);
            assert!(anlam::io::input::is_compressed(&sandbox.read(name)), "{name}");
            assert_eq!(sorted_lines(&sandbox, name), lines);
        }
    }
}

#[test]
fn numbers_fold_and_phrases_join_on_request() {
    let sandbox = Sandbox::new();
    let verbs = ["kaldım", "gezdim", "çalıştım", "okudum", "yaşadım", "dinlendim"];
    let text =
        verbs.map(|verb| format!("1999'da Kuzey Kıbrıs'ta {verb}.\n2004'da Kuzey Kıbrıs'ta {verb}.\n"));
    sandbox.write("a.txt", text.concat());
    assert_eq!(corpus(&sandbox, &["a.txt"])["phrases_joined"], 0);
    assert_eq!(corpus(&sandbox, &["a.txt", "--fold-numbers", "--phrases"])["phrases_joined"], 6);
    assert_eq!(sorted_lines(&sandbox, "out.txt")[0], "0000'da Kuzey_Kıbrıs'ta dinlendim.");
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn real_tweets_are_turkish() {
    let summary = corpus(&Sandbox::new(), &[&real_data("hate/offenseval-test.tsv")]);
    assert_eq!(summary["lines_in"], 3528);
    assert!(summary["dropped"]["not_turkish"].as_u64().unwrap() <= 7, "{summary}");
}
