//! A running `anlam serve`, and a client plain enough to send what no other would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::Sandbox;

/// Words that are markup, a formula and a quotation, each close to `kedi`.
pub const ODD_VECTORS: &str =
    "5 2\nkedi 1 0\n<script>alert(1)</script> 1 0.1\n=1+1 1 0.2\n\"a\",@b 1 0.3\nöğretmen -1 1\n";

pub struct Served {
    pub sandbox: Sandbox,
    pub process: Child,
    pub address: String,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

pub fn stored(name: &str) -> String {
    format!("{}/tests/stored/1-{name}.anlam", env!("CARGO_MANIFEST_DIR"))
}

impl Served {
    /// Starts a server in a folder that has [`ODD_VECTORS`] as `odd.vec`.
    pub fn start(arguments: &[&str]) -> Self {
        Self::start_in(Sandbox::new(), arguments)
    }

    pub fn start_in(sandbox: Sandbox, arguments: &[&str]) -> Self {
        sandbox.write("odd.vec", ODD_VECTORS);
        let mut command = sandbox.process(&[&["serve", "--port", "0"], arguments].concat());
        let log = std::fs::File::create(sandbox.path("log")).unwrap();
        let mut process = command
            .env_remove("ANLAM_TOKEN")
            .env("ANLAM_CACHE", sandbox.path("cache"))
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address = url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
        let served = Self { sandbox, process, address };
        assert!(served.address.starts_with("127.0.0.1:"), "{}", served.log());
        served
    }

    pub fn log(&self) -> String {
        String::from_utf8(self.sandbox.read("log")).unwrap()
    }

    /// Sends `bytes` on a new connection.
    pub fn open(&self, bytes: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(bytes).unwrap();
        stream
    }

    /// The head of a request. HTTP/1.0 makes the server end its answer by closing.
    pub fn head(&self, method: &str, path: &str, headers: &str, length: usize) -> String {
        let escape = |byte: u8| {
            if byte.is_ascii_graphic() && !b"<>\"".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        let path: String = path.bytes().map(escape).collect();
        let host =
            if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address) };
        format!("{method} {path} HTTP/1.0\r\n{host}{headers}Content-Length: {length}\r\n\r\n")
    }

    pub fn send(&self, method: &str, path: &str, headers: &str, body: &[u8]) -> Reply {
        Reply::read(self.open(&[self.head(method, path, headers, body.len()).as_bytes(), body].concat()))
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "", b"")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, JSON, body.to_string().as_bytes())
    }
}

pub const JSON: &str = "Content-Type: application/json\r\n";

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap().to_lowercase();
        Self { status: head[9..12].parse().unwrap(), head, body }
    }

    /// The body of a success.
    pub fn text(self) -> String {
        let text = String::from_utf8(self.body).unwrap();
        assert_eq!(self.status, 200, "{text}");
        text
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The status and the code of a refusal, as in `404 unknown_word`.
    pub fn refusal(&self) -> String {
        format!("{} {}", self.status, self.error()["code"].as_str().unwrap_or("none"))
    }

    pub fn error(&self) -> Value {
        serde_json::from_slice::<Value>(&self.body).unwrap()["error"].take()
    }
}

/// The field `name` of each object in `list`.
pub fn column(list: &Value, name: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|object| object[name].clone()).collect()
}
