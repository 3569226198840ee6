//! `data list` and `data get`, against a server on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use crate::server::{Request, Server, response, without_proxies};
use crate::support::{Sandbox, real_data};

const DUMP: &str = "cache/wikipedia/trwiki-latest-pages-articles.xml.bz2";
const PART: &str = "cache/.partial/wikipedia+trwiki-latest-pages-articles.xml.bz2";

impl Server {
    fn offsets(&self) -> Vec<Option<usize>> {
        self.requests.lock().unwrap().iter().map(Request::offset).collect()
    }

    fn command(&self, sandbox: &Sandbox, names: &[&str]) -> Command {
        let mut command = sandbox.process(&[&["data", "get"], names].concat());
        without_proxies(&mut command);
        command.env("ANLAM_DATA_MIRROR", &self.address).env("ANLAM_CACHE", "cache");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The standard error of a `data get` that must exit with `code`.
    fn get(&self, sandbox: &Sandbox, names: &[&str], code: i32) -> String {
        finished(self.command(sandbox, names).output().unwrap(), code)
    }
}

fn finished(output: Output, code: i32) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{stderr}");
    stderr
}

/// `file` from `offset`, or all of it.
fn serve(file: &[u8], headers: &str, offset: Option<usize>) -> Vec<u8> {
    match offset {
        None => response("200 OK", headers, file),
        Some(offset) if offset >= file.len() => response("416 Range Not Satisfiable", "", b""),
        Some(offset) => {
            let range = format!("Content-Range: bytes {offset}-{}/{}\r\n", file.len() - 1, file.len());
            response("206 Partial Content", &(range + headers), &file[offset..])
        }
    }
}

fn without_last(count: usize, mut response: Vec<u8>) -> Vec<u8> {
    response.truncate(response.len() - count);
    response
}

/// Bytes that start as a bzip2 file does, and differ everywhere else from another `version`'s.
fn dump(version: u8, size: usize) -> Vec<u8> {
    b"BZh91AY&SY"
        .iter()
        .copied()
        .chain((0..).map(|at: usize| (at % 251) as u8 ^ version))
        .take(size)
        .collect()
}

fn tag(version: u8) -> String {
    format!("ETag: \"{version}\"\r\n")
}

/// Sends 600 bytes of a dump's 1,000, then waits for the client to go away. Later requests are served.
fn stalling_server() -> Server {
    Server::start(|request, stream| {
        let whole = serve(&dump(1, 1000), &tag(1), request.offset());
        if request.number > 0 {
            return whole;
        }
        stream.write_all(&without_last(400, whole)).unwrap();
        let _ = std::io::copy(stream, &mut std::io::sink());
        Vec::new()
    })
}

fn stalled_get(server: &Server, sandbox: &Sandbox) -> Child {
    let mut child = server.command(sandbox, &["wikipedia"]).spawn().unwrap();
    while !std::fs::metadata(sandbox.path(PART)).is_ok_and(|part| part.len() == 600) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

#[test]
fn list_shows_licences_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let table = sandbox.stdout(&["data", "list"]);
    assert!(table.lines().any(|line| line.starts_with("ud-imst") && line.contains("CC BY-NC-SA 4.0")));
    let entries = sandbox.json(&["data", "list"]);
    assert_eq!(entries.as_array().unwrap().iter().filter(|entry| entry["group"] == "benchmarks").count(), 5);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn a_download_shows_its_terms_prints_its_path_and_happens_once() {
    let sandbox = Sandbox::new();
    let server = Server::start(|request, _| serve(&dump(request.number as u8, 1000), "", None));
    let output = server.command(&sandbox, &["wikipedia", "Wikipedia"]).output().unwrap();
    assert_eq!(output.stdout, format!("{DUMP}\n").as_bytes());
    let notes = finished(output, 0);
    assert!(notes.contains("CC BY-SA") && notes.contains("contributors"), "{notes}");
    server.get(&sandbox, &["wikipedia"], 0);
    assert_eq!(sandbox.read(DUMP), dump(0, 1000));
    server.get(&sandbox, &["wikipedia", "--force"], 0);
    assert_eq!(sandbox.read(DUMP), dump(1, 1000));
}

#[test]
fn a_wrong_name_stops_before_any_request() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_, _| Vec::new()));
    assert!(server.get(&sandbox, &["wikipedia", "boun"], 2).contains("ud-boun"));
    assert!(server.offsets().is_empty());
}

#[test]
fn a_broken_connection_is_resumed_within_the_run() {
    let sandbox = Sandbox::new();
    let server = Server::start(|request, _| {
        without_last([700, 200, 0][request.number], serve(&dump(1, 1000), &tag(1), request.offset()))
    });
    server.get(&sandbox, &["wikipedia"], 0);
    assert_eq!(server.offsets(), [None, Some(300), Some(800)]);
    assert_eq!(server.requests.lock().unwrap()[1].headers["if-range"], "\"1\"");
    assert_eq!(sandbox.read(DUMP), dump(1, 1000));
}

#[test]
fn two_versions_are_never_spliced() {
    type Later = fn(&Request) -> Vec<u8>;
    let cases: [(&str, String, usize, Later); 5] = [
        ("ignores Range", tag(1), 1000, |_| serve(&dump(2, 1000), &tag(2), None)),
        ("ignores If-Range", tag(1), 1000, |request| serve(&dump(2, 1000), &tag(2), request.offset())),
        ("keeps its tag", tag(1), 900, |request| serve(&dump(2, 900), &tag(1), request.offset())),
        ("has shrunk", tag(1), 100, |request| serve(&dump(2, 100), &tag(2), request.offset())),
        ("has no validator", String::new(), 1000, |request| serve(&dump(2, 1000), "", request.offset())),
    ];
    for (case, first_tag, size, later) in cases {
        let sandbox = Sandbox::new();
        let server = Server::start(move |request, _| match request.number {
            0 => without_last(400, serve(&dump(1, 1000), &first_tag, None)),
            _ => later(request),
        });
        server.get(&sandbox, &["wikipedia"], 0);
        assert!(sandbox.read(DUMP) == dump(2, size), "a server that {case}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_part_that_the_next_run_resumes() {
    let (sandbox, server) = (Sandbox::new(), stalling_server());
    let child = stalled_get(&server, &sandbox);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    finished(child.wait_with_output().unwrap(), 130);
    assert!(!sandbox.path(DUMP).exists());
    assert!(server.get(&sandbox, &["wikipedia"], 0).contains("resuming"));
    assert_eq!((server.offsets(), sandbox.read(DUMP)), (vec![None, Some(600)], dump(1, 1000)));
    assert!(!sandbox.path(PART).exists());
}

#[test]
fn other_gets_wait_for_the_first_and_one_takes_over_if_it_dies() {
    let (sandbox, server) = (Sandbox::new(), stalling_server());
    let mut first = stalled_get(&server, &sandbox);
    let waiting = [(); 2].map(|()| {
        let mut child = server.command(&sandbox, &["wikipedia"]).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(notes.any(|line| line.unwrap().starts_with("waiting")));
        child
    });
    first.kill().and_then(|()| first.wait()).unwrap();
    for child in waiting {
        finished(child.wait_with_output().unwrap(), 0);
    }
    assert_eq!((server.offsets(), sandbox.read(DUMP)), (vec![None, Some(600)], dump(1, 1000)));
}

#[test]
fn wrong_bytes_are_not_kept() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_, _| serve(&[b'x'; 11_334], "", None)));
    assert!(server.get(&sandbox, &["anlamver"], 1).contains("checksum"));
    assert!(server.get(&sandbox, &["wikipedia"], 1).contains("login page"));
    assert!(!sandbox.path("cache/similarity").exists() && !sandbox.path(DUMP).exists());
}

#[test]
fn refusals_and_login_pages_keep_the_part() {
    let sandbox = Sandbox::new();
    let server = Server::start(|request, _| match request.number {
        0 => without_last(400, serve(&dump(1, 1000), &tag(1), None)),
        1 => response("503 Service Unavailable", "", b""),
        2 => response("200 OK", "Content-Type: text/html; charset=utf-8\r\n", b"<html>"),
        _ => Vec::new(),
    });
    for cause in ["503", "login page", "again to resume"] {
        assert!(server.get(&sandbox, &["wikipedia"], 1).contains(cause), "{cause}");
        assert_eq!(sandbox.read(PART).len(), 600);
    }
}

#[test]
fn proxy_variables_are_honoured() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_, _| serve(&dump(1, 1000), "", None)));
    for exceptions in ["", "127.0.0.1"] {
        let mut command = server.command(&sandbox, &["wikipedia", "--force"]);
        finished(command.env("HTTP_PROXY", &server.address).env("NO_PROXY", exceptions).output().unwrap(), 0);
    }
    // A proxy is asked for the whole address, and a server for the path.
    let proxied: Vec<_> =
        server.requests.lock().unwrap().iter().map(|request| request.path.starts_with("http://")).collect();
    assert_eq!(proxied, [true, false]);
}

/// The data folder is laid out as a cache is.
fn real_file(request: &Request) -> Vec<u8> {
    let mut pieces = request.path[1..].split('%');
    let mut path = pieces.next().unwrap().as_bytes().to_vec();
    for piece in pieces {
        path.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        path.extend(piece[2..].bytes());
    }
    let mut file = std::fs::read(real_data(str::from_utf8(&path).unwrap())).unwrap();
    if request.path.ends_with("noun-reference.csv") {
        // The published table also has a row for the plural questions, which the benchmark leaves out.
        file.extend("çoğul eki.txt,1.0\n".bytes());
    }
    file
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn real_files_have_the_catalogues_checksums_and_damage_is_repaired() {
    let (sandbox, server) =
        (Sandbox::new(), Server::start(|request, _| serve(&real_file(request), "", None)));
    let names =
        ["benchmarks", "ud-boun", "ud-imst", "ud-pud", "ud-framenet", "sigmorphon", "wiki-ner", "emotag1200"];
    server.get(&sandbox, &names, 0);
    assert_eq!(std::fs::read_dir(sandbox.path("cache/analogy/noun")).unwrap().count(), 13);
    let requests = server.offsets().len();
    sandbox.write("cache/similarity/anlamver.txt", "edited");
    server.get(&sandbox, &names, 0);
    assert_eq!(
        (server.offsets().len(), sandbox.read("cache/similarity/anlamver.txt").len()),
        (requests + 1, 11_334)
    );

    let listed = sandbox.command(&["data", "list", "--json"]).env("ANLAM_CACHE", "cache").unwrap().stdout;
    let entries: Vec<serde_json::Value> = serde_json::from_slice(&listed).unwrap();
    assert_eq!(entries.iter().filter(|entry| entry["cached"] == true).count(), 13);
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn a_damaged_part_is_downloaded_again() {
    let sandbox = Sandbox::new();
    let server = Server::start(|request, _| match request.number {
        0 => without_last(1000, serve(&[b'x'; 4387], "", None)),
        1 => Vec::new(),
        _ => serve(&real_file(request), "", request.offset()),
    });
    server.get(&sandbox, &["wordsimtr"], 1);
    server.get(&sandbox, &["wordsimtr"], 0);
    assert_eq!(server.offsets(), [None, Some(3387), Some(3387), None]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_named_and_the_download_goes_on_later() {
    let (sandbox, server) =
        (Sandbox::new(), Server::start(|request, _| serve(&dump(1, 5000), &tag(1), request.offset())));
    let mut limited = sandbox.shell("trap '' XFSZ; ulimit -f 2; exec \"$0\" data get wikipedia");
    without_proxies(&mut limited);
    limited.env("ANLAM_DATA_MIRROR", &server.address).env("ANLAM_CACHE", "cache");
    assert!(
        finished(limited.output().unwrap(), 1).contains("File too large") && !sandbox.path(DUMP).exists()
    );
    server.get(&sandbox, &["wikipedia"], 0);
    assert!(sandbox.read(DUMP) == dump(1, 5000) && server.offsets() == [None, Some(1024)]);
}
