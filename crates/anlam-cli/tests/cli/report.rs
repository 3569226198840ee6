//! `report`.

use serde_json::{Value, json};

use crate::eval;
use crate::support::Sandbox;

/// A result file for `verb`, whose categories have 100 and 300 items.
fn result(model: &str, [first, second]: [f64; 2]) -> String {
    let score = |category: Option<&str>, items: usize, value: f64| {
        json!({"model": model, "task": "verb", "category": category, "metric": "mrr@10", "items": items,
            "coverage": 0.9, "value": value, "interval": [value - 0.05, value + 0.05]})
    };
    let overall = score(None, 400, (first + 3.0 * second) / 4.0);
    let scores = [overall, score(Some("-den eki"), 100, first), score(Some("istek kipi"), 300, second)];
    json!({"format": 1, "scores": scores}).to_string()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", result("a", [0.6, 0.4]));
    sandbox.write("b.json", result("b", [0.2, 0.42]));
    sandbox.write("verb-reference.csv", "filename,mrr\n-den eki.txt,0.3\nistek kipi.txt,0.4\n");
    sandbox
}

fn field(report: &Value, name: &str) -> Value {
    report["scores"].as_array().unwrap().iter().map(|score| score[name].clone()).collect()
}

#[test]
fn markdown_marks_the_best_the_change_and_the_noise() {
    let markdown = sandbox().stdout(&["report", "a.json", "b.json", "--reference", "verb-reference.csv"]);
    let table = "\
| mrr@10 | reference | items | a | change | coverage | b | change | coverage |
|---|--:|--:|--:|--:|--:|--:|--:|--:|
| -den eki | 0.300 | 100 | **0.600 ±0.050** | +100.0% | 90.0% | 0.200 ±0.050 | -33.3% | 90.0% |
| istek kipi | 0.400 | 300 | 0.400 ±0.050 ≈ | +0.0% ≈ | 90.0% | **0.420 ±0.050** | +5.0% ≈ | 90.0% |
| overall | 0.375 | 400 | **0.450 ±0.050** | +20.0% | 90.0% | 0.365 ±0.050 | -2.7% ≈ | 90.0% |
";
    assert!(markdown.ends_with(table), "{markdown}");
}

#[test]
fn references_are_read_however_they_are_laid_out() {
    let sandbox = sandbox();
    for saved in [
        "\u{feff}Sonuçlar\r\n\r\nKategori;Reference MRR\r\n-DEN EKİ;0,3\r\nİstek kipi;0,4\r\n",
        "Results,Study\nmrr,filename\nn/a,emir kipi.txt\n0.3,-den eki.txt\n0.4,istek kipi.txt\n",
        "-den eki\t30%\nistek kipi\t%40\n",
        "task,category,metric,value\nverb,-den eki,mrr@10,0.3\nverb,istek kipi,MRR,0.4\nnoun,istek kipi,mrr,0.9\n",
        "category,examples,mrr,source\n-den eki,100,0.3,a paper\nistek kipi,300,0.4,a paper\nTotal,400,0.375,\n",
    ] {
        sandbox.write("r.csv", saved);
        let report = sandbox.json(&["report", "a.json", "--reference", "r.csv"]);
        assert_eq!(field(&report, "reference"), json!([0.375, 0.3, 0.4]), "{saved}");
    }
}

#[test]
fn a_reference_that_does_not_fit_is_named() {
    let sandbox = sandbox();
    for (saved, code, message) in [
        ("category,mrr\nistek kipi,0.4\nemir kipi,0.5\n", 0, "1 row(s) have no score"),
        ("category,mrr\nistek kipi,40\n", 1, "line 2: mrr@10 is at most 1"),
        ("category,mrr\nistek kipi,0,4\n", 1, "quote decimal commas"),
        ("category,mrr\nistek kipi,0.4\nistek kipi,0.5\n", 1, "line 3: an earlier row"),
        ("category,mrr\n", 1, "has no scores"),
    ] {
        sandbox.write("r.csv", saved);
        let printed = sandbox.stderr(&["report", "a.json", "--reference", "r.csv"], code);
        assert!(printed.contains(message), "{printed}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = sandbox();
    sandbox.write("x.json", result("=1;+2 <script>|\\bye & ığ", [0.1, 0.1]));
    for (output, expected) in [
        ("o.md", r"=1;+2 \<script\>\|\\bye \& ığ"),
        ("o.csv", "'=1;'+2 <script>|\\bye & ığ,verb,,'-den eki,mrr@10,0.100000"),
        ("o.tex", r"=1;+2 {<}script{>}|\textbackslash{}bye \& ığ"),
        ("o.html", r"=1;+2 &lt;script&gt;|\bye &amp; ığ"),
    ] {
        assert_eq!(sandbox.stdout(&["report", "x.json", "a.json", "-o", output]), "");
        let document = String::from_utf8(sandbox.read(output)).unwrap();
        assert!(document.contains(expected), "{document}");
    }
    let page = sandbox.stdout(&["report", "x.json", "--to", "html"]);
    assert!(page.contains("<svg") && !page.contains("<script") && !page.contains("src="));
}

#[test]
fn models_of_one_name_are_told_apart_and_repeats_count_once() {
    let sandbox = sandbox();
    sandbox.write("later.json", result("a", [0.7, 0.4]));
    let models = field(&sandbox.json(&["report", "a.json", "later.json", "b.json", "b.json"]), "model");
    assert_eq!(models, json!([["a (a)"; 3], ["a (later)"; 3], ["b"; 3]].concat()));
}

#[test]
fn what_eval_prints_or_saves_can_be_reported() {
    let sandbox = eval::sandbox();
    eval::save(&sandbox, "small", eval::perfect_rows()[..4].to_vec(), None);
    let printed =
        sandbox.stdout(&["eval", "vectors", "m", "--analogy", "q.txt", "--similarity", "p.txt", "--json"]);
    sandbox.write("a.json", printed);
    sandbox.stdout(&["eval", "vectors", "small", "--analogy", "q.txt", "-o", "b.json"]);
    sandbox.write("r.csv", "task,spearman\np,0.5\n");
    let report =
        sandbox.json(&["report", "a.json", "b.json", "--metric", "MRR,spearman", "--reference", "r.csv"]);
    assert_eq!(field(&report, "standing"), json!(["best", null, "behind"]));
    assert_eq!(field(&report, "reference"), json!([null, 0.5, null]));
}

#[test]
fn other_files_and_wrong_options_are_refused() {
    let sandbox = sandbox();
    sandbox.write("new.json", r#"{"format": 99}"#);
    assert!(sandbox.stderr(&["report", "new.json"], 1).contains("upgrade anlam"));
    assert!(sandbox.stderr(&["report", "verb-reference.csv"], 1).contains("not a result file"));
    assert!(sandbox.stderr(&["report", "a.json", "-o", "r.pdf"], 2).contains("--to"));
    assert!(sandbox.stderr(&["report", "a.json", "--metric", "f1"], 2).contains("mrr@10"));
    let onto_input = ["report", "a.json", "--reference", "verb-reference.csv", "-o", "verb-reference.csv"];
    assert!(sandbox.stderr(&onto_input, 1).contains("both an input and the output"));
}
