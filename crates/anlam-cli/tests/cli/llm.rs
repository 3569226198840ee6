//! `classify --llm` and `eval classifier --llm`, against scripted endpoints.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::classify::objects;
use crate::server::{Request, Server, response};
use crate::support::Sandbox;

const KEY: &str = "sk-very-secret";

fn message(request: &Request, index: usize) -> String {
    let body: Value = serde_json::from_str(&request.body).unwrap();
    body["messages"][index]["content"].as_str().unwrap().to_owned()
}

/// Answers with what follows the text's colon.
fn parrot(request: &Request) -> Vec<u8> {
    let said = message(request, 1).rsplit(':').next().unwrap().to_owned();
    let body = json!({"choices": [{"message": {"content": said}}], "usage": {"prompt_tokens": 50, "completion_tokens": 2}});
    response("200 OK", "", body.to_string().as_bytes())
}

fn asking(sandbox: &Sandbox, server: &Server, arguments: &[&str]) -> assert_cmd::Command {
    let mut command =
        sandbox.command(&[arguments, &["--llm", &server.address, "--labels", "olumlu,olumsuz"]].concat());
    command.env("ANLAM_LLM_KEY", KEY);
    command
}

fn outputs(mut command: assert_cmd::Command, code: i32) -> [String; 2] {
    let output = command.assert().code(code).get_output().clone();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn rows_keep_their_order_and_each_different_text_is_sent_once() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|request, _| parrot(request)));
    sandbox.write("in.csv", "id;metin\n1;a:Negative.\n2;\n3;b:=bilmem\n4;a:Negative.\n5;c:OLUMLU\n");
    let [_, notes] = outputs(
        asking(&sandbox, &server, &["classify", "in.csv", "-o", "out.tsv", "--price", "1000,2000"]),
        0,
    );
    let table = String::from_utf8(sandbox.read("out.tsv")).unwrap();
    let labels: Vec<_> = table.lines().map(|line| line.split('\t').nth(2).unwrap()).collect();
    assert_eq!(labels, ["label", "olumsuz", "", "", "olumsuz", "olumlu"]);
    assert!(!table.contains("\t=bilmem") && !sandbox.path("out.tsv.checkpoint").exists(), "{table}");
    assert!(
        notes.starts_with("estimate for 127.0.0.1") && notes.contains("left without a label: 1"),
        "{notes}"
    );
    assert!(notes.contains("used 3 requests, 150 tokens in and 6 out, costing 0.1620"), "{notes}");
    let requests = server.requests.lock().unwrap().clone();
    assert_eq!((requests.len(), &requests[0].path[..]), (3, "/v1/chat/completions"));
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
    assert!(message(&requests[0], 0).ends_with("birini yaz: olumlu, olumsuz"));

    let options = [
        "classify",
        "--json",
        "--prompt",
        "english",
        "--llm-model",
        "m",
        "--request-field",
        "temperature=null",
    ];
    let mut piped = asking(&sandbox, &server, &options);
    piped.write_stdin("x:olumlu\n");
    assert_eq!(
        objects(&outputs(piped, 0)[0]),
        [json!({"label": "olumlu", "score": null, "answer": "olumlu"})]
    );
    let last = server.requests.lock().unwrap().pop().unwrap();
    assert!(message(&last, 0).starts_with("Which label") && last.body.contains(r#""model":"m""#));
    assert!(!last.body.contains("temperature"));
}

#[test]
fn nothing_is_sent_on_a_dry_run_or_with_wrong_options() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|request, _| parrot(request)));
    sandbox.write("in.txt", "bir\niki\nbir\n");
    let [printed, _] = outputs(
        asking(&sandbox, &server, &["classify", "in.txt", "--dry-run", "--json", "--price", "1,1"]),
        0,
    );
    let estimate = &objects(&printed)[0];
    assert!(estimate["requests"] == 2 && estimate["cost"].as_f64() > Some(0.0), "{estimate}");
    for (wrong, code) in [
        (["--all", "-q"], 2),
        (["--price", "1"], 2),
        (["-m", "offensive"], 2),
        (["-o", "in.txt"], 1),
        (["-o", "a.csv.gz"], 2),
    ] {
        outputs(asking(&sandbox, &server, &[&["classify", "in.txt"], &wrong[..]].concat()), code);
    }
    sandbox.stderr(&["classify", "in.txt", "--llm", &server.address], 2);
    let mut piped = asking(&sandbox, &server, &["classify"]);
    piped.write_stdin("ad;Metin\nAli;merhaba;dünya\n");
    assert!(outputs(piped, 1)[1].contains("--text-column"));
    assert_eq!(server.requests.lock().unwrap().len(), 0);
}

#[test]
fn a_busy_endpoint_is_left_alone_for_as_long_as_it_asks() {
    let (sandbox, times) = (Sandbox::new(), Arc::new(Mutex::new(Vec::new())));
    let arrivals = times.clone();
    let server = Server::start(move |request, _| {
        arrivals.lock().unwrap().push(Instant::now());
        match request.number {
            0 => response("429 Too Many Requests", "Retry-After: 1\r\n", b""),
            1 => response("503 Unavailable", "Retry-After: 0\r\n", b""),
            _ => parrot(request),
        }
    });
    sandbox.write("in.txt", "a:olumlu\n");
    assert_eq!(outputs(asking(&sandbox, &server, &["classify", "in.txt"]), 0)[0], "olumlu\tolumlu\n");
    let times = times.lock().unwrap();
    assert!(times.len() == 3 && times[1] - times[0] >= Duration::from_secs(1));
}

#[test]
fn requests_run_side_by_side() {
    let (sandbox, together) = (Sandbox::new(), Arc::new(Barrier::new(3)));
    let server = Server::start(move |request, stream| {
        if request.number == 0 {
            return parrot(request);
        }
        let (together, mut stream, answer) = (together.clone(), stream.try_clone().unwrap(), parrot(request));
        std::thread::spawn(move || {
            together.wait();
            stream.write_all(&answer)
        });
        Vec::new()
    });
    sandbox.write("in.txt", (0..7).map(|row| format!("{row}:olumlu\n")).collect::<String>());
    let mut command =
        asking(&sandbox, &server, &["classify", "in.txt", "--concurrency", "3", "--threads", "1"]);
    command.timeout(Duration::from_secs(120));
    assert_eq!(outputs(command, 0)[0].lines().count(), 7);
}

#[test]
fn a_failed_run_keeps_its_answers_and_never_shows_the_key() {
    let (sandbox, is_broken) = (Sandbox::new(), Arc::new(AtomicBool::new(true)));
    let broken = is_broken.clone();
    let server = Server::start(move |request, _| match request.number {
        2.. if broken.load(SeqCst) => response("401 Unauthorized", "", format!("bad key {KEY}").as_bytes()),
        _ if request.body.contains("uzun") => response("400 Bad Request", "", b"olumlu but too long"),
        _ => parrot(request),
    });
    sandbox.write("in.txt", "1:olumlu\n2:olumsuz\n33:olumsuz\nçok uzun bir metin\n");
    let run = |more: &[&str], code| {
        let arguments = [&["classify", "in.txt", "-o", "out.csv", "--concurrency", "1"], more].concat();
        outputs(asking(&sandbox, &server, &arguments), code)[1].clone()
    };
    let notes = run(&[], 1);
    assert!(
        notes.contains("2 answers are kept") && notes.contains("bad key [key]") && !notes.contains(KEY),
        "{notes}"
    );
    assert!(!sandbox.path("out.csv").exists());
    sandbox
        .write("out.csv.checkpoint", [sandbox.read("out.csv.checkpoint"), b"\n[\"cut sho".to_vec()].concat());
    is_broken.store(false, SeqCst);
    assert!(run(&[], 1).contains("--resume"));
    assert!(run(&["--resume", "--question", "Ne?"], 1).contains("prompt changed"));
    assert!(run(&["--resume"], 0).contains("left without a label: 1"));
    assert_eq!(server.requests.lock().unwrap().len(), 6);
    assert!(
        sandbox.read("out.csv").starts_with(b"text,label,answer\n1:olumlu,olumlu,olumlu\n2:olumsuz,olumsuz,")
    );
}

#[test]
fn a_refusal_of_every_text_stops_the_job() {
    let spent = || response("400 Bad Request", "", br#"{"error": {"message": "no credit"}}"#);
    let server = Server::start(move |request, _| if request.number == 0 { parrot(request) } else { spent() });
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "1:olumlu\n2:olumlu\n3:olumlu\n");
    let [_, notes] = outputs(asking(&sandbox, &server, &["classify", "in.txt", "-o", "out.csv"]), 1);
    assert!(notes.contains("no credit") && notes.contains("1 answers are kept"), "{notes}");
}

#[test]
fn texts_do_not_follow_a_redirect() {
    let (sandbox, other) = (Sandbox::new(), Server::start(|request, _| parrot(request)));
    let location = format!("Location: {}/v1/chat/completions\r\n", other.address);
    let server = Server::start(move |_, _| response("307 Temporary Redirect", &location, b""));
    sandbox.write("in.txt", "gizli\n");
    assert!(
        outputs(asking(&sandbox, &server, &["classify", "in.txt"]), 1)[1]
            .contains("redirects are not followed")
    );
    assert_eq!(other.requests.lock().unwrap().len(), 0);
}

#[test]
fn an_unreadable_answer_is_a_mistake_and_lowers_the_coverage() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|request, _| parrot(request)));
    sandbox.write(
        "test.csv",
        "label,text\nolumlu,a:olumlu\nolumlu,b:hmm\nolumsuz,c:olumsuz\nolumsuz,d:negatif\n",
    );
    let [printed, _] = outputs(asking(&sandbox, &server, &["eval", "classifier", "test.csv", "--json"]), 0);
    let macro_f1 = &objects(&printed)[0]["scores"][0];
    assert!(
        (macro_f1["value"].as_f64().unwrap() - 5.0 / 6.0).abs() < 1e-9 && macro_f1["coverage"] == 0.75,
        "{macro_f1}"
    );
    assert!(printed.contains("(unreadable)") && !printed.contains("calibration"));
    let [estimate, _] =
        outputs(asking(&sandbox, &server, &["eval", "classifier", "test.csv", "--dry-run"]), 0);
    assert!(estimate.contains("tokens in") && server.requests.lock().unwrap().len() == 4, "{estimate}");
}
