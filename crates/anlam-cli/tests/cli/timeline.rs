//! `plot timeline`.

use serde_json::json;

use crate::support::Sandbox;

const TABLE: &str = "tarih;duygu\n13.05.2023;Olumlu\n13.05.2023 23:59;olumlu\n2023-05-13T21:00:00Z;OLUMSUZ\n\
    14 Mayıs 2023;nötr\nMon May 15 10:00:00 +0000 2023;positive\n45061;negatif\n;olumlu\n16.05.2023;\n";
const SERIES: &str = "date\ttexts\tvalue\tdeviation\textreme\n2023-05-13\t2\t1.0000\t0.8333\thigh\n\
    2023-05-14\t2\t-0.5000\t-0.6667\tlow\n2023-05-15\t2\t0.0000\t-0.1667\t\n";

fn with_table(table: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", table);
    sandbox
}

fn values(sandbox: &Sandbox, options: &[&str]) -> Vec<f64> {
    let timeline = sandbox.json(&[&["plot", "timeline", "in.csv"], options].concat());
    timeline["days"].as_array().unwrap().iter().map(|day| day["value"].as_f64().unwrap()).collect()
}

#[test]
fn a_workbook_of_tweets_becomes_a_picture_of_their_mood() {
    let sandbox = Sandbox::new();
    let moods = [("olumlu", "harika çok güzel mutluyum 😍"), ("olumsuz", "berbat çok kötü üzgünüm 😭")];
    let topics = "hava maç yol film yemek okul gün kitap haber konser".split(' ');
    let examples = topics.flat_map(|topic| moods.map(|(label, words)| format!("{label},{topic} {words}\n")));
    sandbox.write("train.csv", "etiket,tweet\n".to_owned() + &examples.collect::<String>());
    sandbox.stdout(&["train", "classifier", "train.csv", "-o", "mood.anlam"]);

    let mut tweets = "created_at,tweet,label\n".to_owned();
    for (day, happy) in [(3, 2), (4, 4), (5, 2), (6, 0), (7, 2)] {
        for tweet in 0..4 {
            let words = moods[usize::from(tweet >= happy)].1;
            tweets += &format!("2023-02-{:02}T22:00:00.000Z,@ali bugün {words},?\n", day - 1);
        }
    }
    sandbox.write("tweets.csv", tweets);
    sandbox.stdout(&["normalize", "tweets.csv", "--tweet", "-o", "tweets.xlsx"]);
    sandbox.stdout(&["classify", "tweets.xlsx", "-m", "mood.anlam", "-o", "labelled.xlsx"]);
    let series = sandbox.stdout(&["plot", "timeline", "labelled.xlsx", "-o", "mood.svg"]);
    assert!(
        series.contains("2023-02-04\t4\t1.0000\t1.0000\thigh\n2023-02-05\t4\t0.0000\t0.0000\t\n"),
        "{series}"
    );
    let svg = String::from_utf8(sandbox.read("mood.svg")).unwrap();
    for part in ["<title>Daily mean sentiment<", "\"#0072b2\">4 Feb 2023<", "\"#d55e00\">6 Feb 2023<"] {
        assert!(svg.contains(part), "{part}");
    }
}

#[test]
fn days_end_at_istanbuls_midnight_and_blank_cells_are_counted() {
    let sandbox = with_table(TABLE);
    assert_eq!(sandbox.stdout(&["plot", "timeline", "in.csv"]), SERIES);
    let notes = sandbox.stderr(&["plot", "timeline", "in.csv"], 0);
    assert!(notes.contains("without a date, left out: 1") && notes.contains("without a label, left out: 1"));
    assert_eq!(values(&sandbox, &["--time-zone", "UTC"]), [1.0 / 3.0, 0.0, 0.0]);
    assert_eq!(values(&sandbox, &["--input-time-zone", "UTC"]), [1.0, 0.0, 0.0]);
}

#[test]
fn the_series_is_written_as_any_table_and_the_picture_as_png() {
    let sandbox = with_table(TABLE);
    assert_eq!(sandbox.stdout(&["plot", "timeline", "in.csv", "--table", "days.csv", "-o", "a.PNG"]), "");
    assert_eq!(sandbox.read("days.csv"), SERIES.replace('\t', ",").as_bytes());
    assert!(sandbox.read("a.PNG").starts_with(b"\x89PNG"));
    for name in ["days.xlsx", "days.parquet", "days.jsonl"] {
        sandbox.stdout(&["plot", "timeline", "in.csv", "--table", name]);
        let again = sandbox.json(&["plot", "timeline", name, "--label-column", "value"]);
        assert_eq!(
            (&again["days"][1]["date"], &again["days"][1]["value"]),
            (&json!("2023-05-14"), &json!(-0.5))
        );
    }
}

#[test]
fn labels_count_as_the_user_says_or_as_is_usual() {
    let sandbox = with_table("date,label\n2023-05-13,İYİ\n2023-05-13,kötü\n2023-05-14,nötr\n");
    let message = sandbox.stderr(&["plot", "timeline", "in.csv"], 2);
    assert!(message.contains("\"kötü\", \"İYİ\";") && message.contains("--values"), "{message}");
    assert_eq!(values(&sandbox, &["--values", "iyi=2,kötü=-0.5"]), [0.75, 0.0]);
    assert_eq!(values(&sandbox, &["--share", "kötü,nötr"]), [0.5, 1.0]);
    assert!(sandbox.stderr(&["plot", "timeline", "in.csv", "--share", "kotu"], 2).contains("\"kötü\""));
    let abuse = with_table("date,label\n2023-05-13,offensive\n2023-05-13,not-offensive\n");
    assert_eq!(abuse.json(&["plot", "timeline", "in.csv"])["title"], "Daily share of offensive");
    assert_eq!(values(&abuse, &[]), [0.5]);
    assert_eq!(values(&with_table("gün;puan\n1.2.2023;4,5\n1.2.2023;1\n"), &[]), [2.75]);
}

#[test]
fn a_day_with_few_texts_is_not_marked() {
    let day = |day: u32, positive: usize, negative: usize| {
        format!("2023-05-{day},pos\n").repeat(positive) + &format!("2023-05-{day},neg\n").repeat(negative)
    };
    let sandbox =
        with_table(&["date,label\n".into(), day(11, 1, 0), day(12, 15, 5), day(13, 5, 15)].concat());
    let marks = |options: &[&str]| {
        let timeline = sandbox.json(&[&["plot", "timeline", "in.csv"], options].concat());
        json!([0, 1, 2].map(|day| timeline["days"][day]["extreme"].clone()))
    };
    assert_eq!(marks(&[]), json!([null, "high", "low"]));
    assert_eq!(marks(&["--min-texts", "1"]), json!(["high", null, "low"]));
}

#[test]
fn dates_with_the_month_first_are_never_misread_in_silence() {
    let sandbox = with_table("date,label\n05/12/2023,pos\n05/13/2023,neg\n");
    let message = sandbox.stderr(&["plot", "timeline", "in.csv", "-o", "a.svg"], 1);
    assert!(message.contains("row 2 has \"05/13/2023\"") && message.contains("--date-format"), "{message}");
    assert!(!sandbox.path("a.svg").exists());
    assert_eq!(values(&sandbox, &["--date-format", "%m/%d/%Y"]), [1.0, -1.0]);
    let notes = with_table("date,label\n05/12/2023,pos\n").stderr(&["plot", "timeline", "in.csv"], 0);
    assert!(notes.contains("day first"), "{notes}");
}

#[test]
fn misuse_is_refused_and_a_title_stays_text() {
    let sandbox = with_table(TABLE);
    let refusal =
        |options: &[&str], code| sandbox.stderr(&[&["plot", "timeline", "in.csv"], options].concat(), code);
    assert!(refusal(&["-o", "a.pdf"], 2).contains(".svg or .png"));
    assert!(refusal(&["--table", "in.csv"], 1).contains("both an input"));
    assert!(refusal(&["--time-zone", "Mars"], 2).contains("Europe/Istanbul"));
    assert!(refusal(&["--date-column", "zaman"], 1).contains("--date-column"));
    assert!(refusal(&["--values", "iyi"], 2).contains("LABEL=NUMBER"));
    assert!(with_table("date,label\n").stderr(&["plot", "timeline", "in.csv"], 1).contains("no row"));
    sandbox.stdout(&["plot", "timeline", "in.csv", "--title", "<b>Seçim & sonrası", "-o", "a.svg"]);
    assert!(
        String::from_utf8(sandbox.read("a.svg")).unwrap().contains(">&lt;b&gt;Seçim &amp; sonrası</text>")
    );
}
