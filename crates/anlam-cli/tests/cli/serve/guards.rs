//! What the server refuses, and how it stops.

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use super::client::{JSON, ODD_VECTORS, Reply, Served};
use crate::support::Sandbox;

/// Waits until this many requests hold a place in the queue.
fn await_queued(served: &Served, count: usize) {
    let is_reached = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        served.get("/metrics").text().contains(&format!("anlam_queued_requests {count}\n"))
    });
    assert!(is_reached, "the queue never held {count}");
}

#[test]
fn a_start_that_is_unsafe_or_unclear_is_refused() {
    let sandbox = Sandbox::new();
    // The model is missing too, so nothing would be served even if the rule failed.
    let mut reachable = sandbox.command(&["serve", "missing.anlam", "--host", "0.0.0.0"]);
    let refusal = reachable.env_remove("ANLAM_TOKEN").assert().code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("--public"));

    sandbox.write("a/m.vec", ODD_VECTORS);
    sandbox.write("b/m.txt", ODD_VECTORS);
    assert!(
        sandbox.stderr(&["serve", "a/m.vec", "b/m.txt", "--port", "0"], 2).contains("both be called 'm'")
    );
    assert!(sandbox.stderr(&["serve", "missing.anlam", "--port", "0"], 1).contains("missing.anlam"));
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert!(sandbox.stderr(&["serve", "--port", &port], 2).contains("choose another --port"));
}

#[test]
fn the_host_and_the_token_are_checked() {
    let served = Served::start(&["odd.vec", "--token", "gizli"]);
    let status = |path, headers: &str| served.send("GET", path, &format!("{headers}\r\n"), b"").status;
    for (host, expected) in
        [("LocalHost:1", 200), ("[::1]", 200), ("site.test", 403), ("localhost.site.test", 403), ("", 403)]
    {
        assert_eq!(
            [status("/", &format!("Host: {host}")), status("/health", &format!("Host: {host}"))],
            [expected; 2]
        );
    }
    for path in
        ["/v1/models", "/v1/near?word=kedi", "/odd/kedi/api/json/", "/v1/models/odd/download", "/metrics"]
    {
        let statuses = [
            "X: y",
            "Authorization: Bearer gizl",
            "Authorization: Basic gizli",
            "Authorization: bearer gizli",
        ];
        assert_eq!(statuses.map(|headers| status(path, headers)), [401, 401, 401, 200], "{path}");
    }
    let public = Served::start(&["odd.vec", "--public"]);
    assert_eq!(public.send("GET", "/v1/models", "Host: site.test\r\n", b"").status, 200);
}

#[test]
fn bad_requests_get_a_reason_and_leave_no_trace() {
    let served = Served::start(&["odd.vec"]);
    served.sandbox.write("other.vec", ODD_VECTORS);
    for model in ["other.vec", "other", "./odd.vec", "hf:owner/name", "turkish", "tagger"] {
        assert_eq!(served.get(&format!("/v1/near?word=kedi&model={model}")).refusal(), "404 unknown_model");
    }
    let many: Vec<_> = (0..301).map(|number| format!("sır{number}")).collect();
    for (reply, expected) in [
        (served.get("/v1/near"), "400 invalid"),
        (served.get("/v1/near?word=kedi&k=0"), "400 invalid"),
        (served.get("/v1/near?word=kedi&k=201"), "400 limit"),
        (served.get("/v1/near?word=kedi&pos=isim"), "400 invalid"),
        (served.get("/v1/near?word=kedi&topn=3"), "400 invalid"),
        (served.get(&format!("/v1/near?word={}", "a".repeat(101))), "400 invalid"),
        (served.get("/odd/sır/api/json/"), "404 unknown_word"),
        (served.get("/odd/%FF/api/json/"), "400 invalid"),
        (served.get("/assets/../other.vec"), "404 not_found"),
        (served.get("/v1/tag"), "405 method"),
        (served.post("/v1/near", json!({"queries": many[..257]})), "400 limit"),
        (served.post("/v1/near", json!({"queries": [{"plus": many[..33]}]})), "400 limit"),
        (served.post("/v1/map", json!({"groups": [many.join(" ")]})), "400 limit"),
        (served.post("/v1/tag", json!({"texts": many})), "400 limit"),
        (served.post("/v1/tag", json!({"text": "sır ".repeat(50_001)})), "400 limit"),
        (served.post("/v1/classify", json!({"text": "sır"})), "404 unknown_model"),
        (served.post("/v1/embeddings", json!({"input": [1, 2]})), "400 invalid"),
        (served.post("/v1/embeddings", json!({"input": "sır", "dimensions": 1})), "400 invalid"),
        (served.send("POST", "/v1/tag", JSON, "{\"text\": \"sır".as_bytes()), "400 invalid"),
        (served.send("POST", "/v1/tag", JSON, "[".repeat(100_000).as_bytes()), "400 invalid"),
        (served.send("POST", "/v1/tag", "Content-Type: text/plain\r\n", b"{}"), "415 media_type"),
        (served.send("POST", "/v1/tag", JSON, &vec![b' '; 2 << 20]), "413 too_large"),
    ] {
        assert_eq!(reply.refusal(), expected, "{}", reply.error());
        assert!(
            reply.head.contains("content-security-policy: default-src 'none'")
                && reply.head.contains("nosniff")
        );
    }
    // Trying every circumflex on a word this long would take gigabytes.
    assert_eq!(
        served.post("/v1/embeddings", json!({"input": "a".repeat(200_000)})).json()["data"][0]["embedding"],
        json!([0.0, 0.0])
    );
    assert_eq!(Reply::read(served.open(b"not http\r\n\r\n")).status, 400);
    assert_eq!(served.send("GET", "/", &format!("X: {}\r\n", "x".repeat(100_000)), b"").status, 431);

    let metrics = served.get("/metrics").text();
    assert!(
        metrics.contains("anlam_requests_total{route=\"/{model}/{word}/api/{format}/\",status=\"404\"} 1"),
        "{metrics}"
    );
    assert!(![metrics, served.log()].iter().any(|text| text.contains("sır") || text.contains("%C4")));
}

#[test]
fn a_full_queue_answers_503_until_its_slow_clients_time_out() {
    let served = Served::start(&["odd.vec"]);
    let head = served.head("POST", "/v1/tag", JSON, 10);
    let mut stalled: Vec<_> = (0..256).map(|_| served.open(head.as_bytes())).collect();
    await_queued(&served, 256);
    let refused = served.get("/v1/near?word=kedi");
    assert!(refused.refusal() == "503 busy" && refused.head.contains("retry-after"));
    assert_eq!(served.get("/health").json(), json!({"status": "ok"}));
    assert_eq!(Reply::read(stalled.remove(0)).refusal(), "408 slow");
    assert_eq!(served.get("/v1/near?word=kedi").status, 200);
}

#[cfg(unix)]
#[test]
fn a_request_under_way_is_answered_before_the_server_stops() {
    let mut served = Served::start(&["odd.vec"]);
    let body = json!({"text": "kitaplar"}).to_string();
    let mut stream = served.open(served.head("POST", "/v1/lemmatize", JSON, body.len()).as_bytes());
    await_queued(&served, 1);
    assert_cmd::Command::new("sh")
        .args(["-c", &format!("kill -TERM {}", served.process.id())])
        .assert()
        .success();
    while std::net::TcpStream::connect(&served.address).is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(Reply::read(stream).json()["results"][0]["lemmas"], "kitap");
    assert_eq!(served.process.wait().unwrap().code(), Some(0));
}
