//! Starts the binary as a server, and stands in for the servers that it talks to. All is on loopback.

#![allow(dead_code, reason = "each test file uses a part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use flate2::read::GzDecoder;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

pub(crate) const TRACE: &str = r#"[{"ph":"X","name":"<html><script>","ts":0,"dur":5}]"#;
pub(crate) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

/// It is killed outright when this is dropped.
pub(crate) struct Process(pub(crate) Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) url: String,
    pub(crate) log: tempfile::NamedTempFile,
}

pub(crate) fn flamewalk(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flamewalk"));
    command.args(args).current_dir(FIXTURES).env_clear();
    command
}

pub(crate) fn serve(
    store: impl AsRef<Path>,
    options: &[&str],
    environment: &[(&str, &str)],
) -> Server {
    let (log, mut command) = (
        tempfile::NamedTempFile::new().unwrap(),
        flamewalk(&["serve", "--listen", "127.0.0.1:0", "--store"]),
    );
    command.arg(store.as_ref()).args(options).envs(environment.iter().copied());
    let mut process =
        Process(command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap());
    let url = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
    Server {
        url: url.unwrap_or_else(|| panic!("{:?}", fs::read_to_string(&log))).unwrap(),
        process,
        log,
    }
}

pub(crate) fn client() -> Client {
    #[allow(deprecated, reason = "as in the binary")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().build().unwrap()
}

pub(crate) fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

impl Server {
    pub(crate) fn post(&self, query: &str, body: impl Into<Vec<u8>>) -> RequestBuilder {
        client().post(format!("{}api/shares{query}", self.url)).body(body.into())
    }

    pub(crate) fn upload(&self, query: &str, body: impl Into<Vec<u8>>) -> (String, String) {
        let receipt: Value =
            self.post(query, body).send().unwrap().error_for_status().unwrap().json().unwrap();
        ["id", "secret"].map(|field| receipt[field].as_str().unwrap().to_owned()).into()
    }

    pub(crate) fn get(&self, path: &str) -> RequestBuilder {
        client().get(format!("{}{path}", self.url))
    }

    pub(crate) fn download(&self, id: &str) -> Option<Vec<u8>> {
        let (response, mut bytes) =
            (self.get(&format!("api/shares/{id}")).send().unwrap(), Vec::new());
        GzDecoder::new(response.error_for_status().ok()?).read_to_end(&mut bytes).unwrap();
        Some(bytes)
    }

    pub(crate) fn connect(&self) -> TcpStream {
        let address = self.url.trim_start_matches("http://").trim_end_matches('/');
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
        stream
    }

    pub(crate) fn wait_for_log(&self, words: &str) {
        wait_until(|| fs::read_to_string(&self.log).unwrap().contains(words));
    }

    /// Sends the start of an upload, and keeps the connection open.
    pub(crate) fn begin_upload(&self, bytes: &[u8]) -> TcpStream {
        let mut stream = self.connect();
        write!(
            stream,
            "POST /api/shares HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n",
            bytes.len() + 1
        )
        .unwrap();
        stream.write_all(bytes).unwrap();
        stream
    }
}

/// It does not compress.
pub(crate) fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![b' '; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes[4..]);
    bytes
}

pub(crate) fn texts(Output { stdout, stderr, .. }: Output) -> (String, String) {
    [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap()).into()
}

pub(crate) fn stored_ids(store: &Path, folder: &str) -> Vec<String> {
    let names = fs::read_dir(store.join("v1").join(folder)).into_iter().flatten();
    names
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| !name.contains('#'))
        .collect()
}

pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    let mut tries = (0..1200).inspect(|_| thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| is_done()), "it did not happen within a minute");
}

/// Gives `answer` the head of each request, in lower case, and its connection. Returns the address.
pub(crate) fn mock(
    answer: impl Fn(&str, &mut BufReader<TcpStream>) + Send + Sync + 'static,
) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                let (mut stream, mut head) = (BufReader::new(stream), String::new());
                while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
                answer(&head.to_lowercase(), &mut stream);
            });
        }
    });
    url
}

/// Reads the request's body, and answers. `status` may go on with more lines of headers.
pub(crate) fn reply(head: &str, stream: &mut BufReader<TcpStream>, status: &str, body: &str) {
    let length = head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let _ = std::io::copy(&mut stream.take(length.unwrap_or(0)), &mut std::io::sink());
    let length = body.len();
    let _ = write!(
        stream.get_mut(),
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    );
}
