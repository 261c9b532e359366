//! `flamewalk open`: its engine on the socket, who may use it, and what it prints.

mod servers;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use flamewalk_protocol::{
    BUILD_META, ChartId, EngineRequest, Filters, Input, Open, Query, Reply, Request, SOCKET_PATH,
    SelectTarget, SocketReply, Summary, Transform, decode, encode,
};
use flate2::read::DeflateDecoder;
use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};
use url::Url;

use self::servers::*;

struct Viewer {
    process: Process,
    /// As it was printed.
    url: Url,
    log: tempfile::NamedTempFile,
}

struct Page(WebSocket<TcpStream>);

fn open(folder: &Path, args: &[&str]) -> Command {
    let mut command = flamewalk(&["open", "--no-browser"]);
    command.args(args).current_dir(folder);
    command
}

fn events(name: &str, count: u32) -> String {
    let frame = |ts| json!({"ph": "X", "name": name, "ts": 10 + 2 * ts, "dur": 1});
    Value::from_iter((0..count).map(frame)).to_string()
}

impl Viewer {
    fn start(command: &mut Command) -> Viewer {
        let log = tempfile::NamedTempFile::new().unwrap();
        let child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn();
        let mut process = Process(child.unwrap());
        let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{:?}", fs::read_to_string(&log)));
        Viewer { process, url: line.unwrap().parse().unwrap(), log }
    }

    fn socket_address(&self) -> String {
        let page = client().get(self.url.clone()).send().unwrap().text().unwrap();
        let (_, rest) = page.split_once(&format!("{BUILD_META}\" content=\"")).unwrap();
        format!("{SOCKET_PATH}{}", rest.split('"').next().unwrap())
    }

    /// The error is the status of the refusal.
    fn connect(&self, address: &str, headers: &[(&'static str, &str)]) -> Result<Page, u16> {
        let url = self.url.join(address).unwrap();
        let mut request = url.as_str().replacen("http", "ws", 1).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(("127.0.0.1", url.port().unwrap())).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Page(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(it))) => Err(it.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    fn page(&self) -> Page {
        let origin = self.url.origin().ascii_serialization();
        self.connect(&self.socket_address(), &[("origin", &origin)]).unwrap()
    }

    fn wait_for_log(&self, words: &str) {
        wait_until(|| fs::read_to_string(&self.log).unwrap().contains(words));
    }
}

impl Page {
    fn send(&mut self, request: EngineRequest) {
        self.0.send(Message::binary(encode(&request))).unwrap();
    }

    /// `None` once the server has closed the connection.
    fn receive(&mut self) -> Option<SocketReply> {
        let Message::Binary(message) = self.0.read().ok()? else { return None };
        let (&[is_deflated], body) = message.split_first_chunk().unwrap();
        let mut bytes = if is_deflated == 1 { Vec::new() } else { body.to_vec() };
        if is_deflated == 1 {
            DeflateDecoder::new(body).read_to_end(&mut bytes).unwrap();
        }
        Some(decode(&bytes).unwrap())
    }

    fn reply(&mut self) -> Reply {
        loop {
            if let SocketReply::Reply(reply) = self.receive().unwrap() {
                return reply;
            }
        }
    }

    fn open(&mut self, address: &str) -> Result<Summary, String> {
        let input = Input { name: address.into(), url: Some(address.into()), ..Input::default() };
        self.send(EngineRequest::Open(Open { inputs: vec![input], ..Open::default() }));
        loop {
            match self.reply() {
                Reply::Opened(info, _) if !info.is_preview => return Ok(info.summary),
                Reply::Failed(cause) => return Err(cause),
                _ => {}
            }
        }
    }

    fn ask(&mut self, query: Query) -> Reply {
        self.send(EngineRequest::Session(Request::Query(query)));
        self.reply()
    }

    fn can_select(&mut self, path: &str) -> bool {
        let Reply::Filtered(Ok(result)) = self.filter(Vec::new()) else { panic!() };
        self.can_select_in(&result.layout.tracks[0].id, path)
    }

    fn can_select_in(&mut self, track: &str, path: &str) -> bool {
        let target = SelectTarget::Frame { track: track.to_owned(), path: path.to_owned() };
        matches!(self.ask(Query::Select(ChartId::Timeline, target)), Reply::Selected(_, Some(_)))
    }

    fn filter(&mut self, transforms: Vec<Transform>) -> Reply {
        let filters = Filters { transforms, ..Filters::default() };
        self.ask(Query::Filter { filters, spans: Vec::new() })
    }
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn pages_share_one_load_and_each_has_its_own_session() {
    let folder = folder_with(&[]);
    // A pipe can be read only once.
    let mut viewer = Viewer::start(open(folder.path(), &["-"]).stdin(Stdio::piped()));
    viewer.process.0.stdin.take().unwrap().write_all(events("work", 3).as_bytes()).unwrap();
    let [mut first, mut second] = [viewer.page(), viewer.page()];
    for page in [&mut first, &mut second] {
        assert_eq!(page.open("files/0/piped%20input").unwrap().frames.total(), 3);
    }
    let Reply::Filtered(Ok(all)) = second.filter(Vec::new()) else { panic!() };
    first.filter(vec![Transform::Hide("work".to_owned())]);
    let track = &all.layout.tracks[0].id;
    assert_eq!([&mut first, &mut second].map(|it| it.can_select_in(track, "work")), [false, true]);
}

#[test]
fn only_its_own_page_may_use_the_socket() {
    let folder = folder_with(&[("a.json", TRACE)]);
    let viewer = Viewer::start(&mut open(folder.path(), &["a.json"]));
    let (address, own) = (viewer.socket_address(), viewer.url.origin().ascii_serialization());
    let status = |address: &str, headers: &[_]| viewer.connect(address, headers).err();
    assert_eq!(status(&address, &[("origin", &own)]), None);
    assert_eq!(status(&address, &[]), Some(403));
    for origin in ["https://example.com", "http://127.0.0.1:1", "http://localhost", "null"] {
        assert_eq!(status(&address, &[("origin", origin)]), Some(403), "{origin}");
    }
    let rebound = [("origin", "http://example.com"), ("host", "example.com")];
    assert_eq!(status(&address, &rebound), Some(403));
    assert_eq!(status(&format!("{SOCKET_PATH}0"), &[("origin", &own)]), Some(409));
    assert_eq!(status(&format!("../guess/{address}"), &[("origin", &own)]), Some(404));
}

#[test]
fn the_engine_reads_no_file_but_those_named() {
    let folder = folder_with(&[("run/a.json", TRACE), ("run/.b.json", TRACE), ("c.json", TRACE)]);
    let viewer = Viewer::start(&mut open(folder.path(), &["run"]));
    assert!(viewer.page().open("files/0/run/a.json").is_ok());
    let outside = folder.path().join("c.json").display().to_string();
    let others = ["files/0/run/../c.json", "files/0/run/%2E%2E%2Fc.json", "files/0/run/.b.json"];
    for address in others.into_iter().chain(["files/1/c.json", "c.json", &outside]) {
        let refusal = viewer.page().open(address).unwrap_err();
        assert!(refusal.contains("is not among the files"), "{address}: {refusal}");
    }
}

#[test]
fn a_bad_message_ends_only_its_own_session() {
    let folder = folder_with(&[("a.json", TRACE)]);
    let viewer = Viewer::start(&mut open(folder.path(), &["a.json"]));
    let [mut good, mut garbled, mut huge] = [(); 3].map(|()| viewer.page());
    for page in [&mut good, &mut garbled, &mut huge] {
        page.open("files/0/a.json").unwrap();
    }
    garbled.0.send(Message::binary(vec![0xff; 100])).unwrap();
    assert!(matches!(garbled.reply(), Reply::Failed(cause) if cause.contains("not understand")));
    // The server may close the connection before all of this is sent.
    let _ = huge.0.send(Message::binary(vec![0; 9 << 20]));
    while let Some(reply) = huge.receive() {
        assert!(matches!(reply, SocketReply::Heartbeat), "it was read: {reply:?}");
    }
    assert!(good.can_select("<html><script>"));
}

#[test]
fn a_page_is_told_when_its_file_changes_and_keeps_the_old_run() {
    let folder = folder_with(&[("a.json", &events("old", 1))]);
    let viewer = Viewer::start(&mut open(folder.path(), &["a.json"]));
    let mut page = viewer.page();
    page.open("files/0/a.json").unwrap();
    fs::write(folder.path().join("a.json"), events("new", 2)).unwrap();
    let mut replies = std::iter::from_fn(|| page.receive()).take(30);
    assert!(replies.any(|it| matches!(it, SocketReply::FileChanged(name) if name == "a.json")));
    assert!(page.can_select("old"));
    let frames = |address| viewer.page().open(address).unwrap().frames.total();
    assert_eq!(["files/0/a.json", "files/0/a.json?version=0"].map(frames), [2, 1]);
}

#[cfg(unix)]
#[test]
fn thousands_of_files_need_few_descriptors() {
    let folder = folder_with(&[("ranks/README", "Not a trace.")]);
    let names = Vec::from_iter((0..1500).map(|rank| format!("ranks/{rank}.json")));
    names.iter().for_each(|name| fs::write(folder.path().join(name), events("work", 2)).unwrap());
    let limited = |args: &[&str]| {
        let mut command = Command::new("sh");
        command.args(["-c", "ulimit -n 128; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_flamewalk")]);
        command.args(args).current_dir(&folder);
        command
    };
    let (summary, warnings) = texts(limited(&["summary", "--json", "ranks"]).output().unwrap());
    assert_eq!(
        serde_json::from_str::<Value>(&summary).unwrap()["frames"]["sync"],
        3000,
        "{warnings}"
    );
    assert!((summary + &warnings).contains("README"));

    let viewer = Viewer::start(&mut limited(&["ranks", "--no-browser"]));
    assert_eq!(viewer.page().open("files/0/ranks").unwrap().frames.total(), 3000);
    let viewer = Viewer::start(limited(&["--no-browser"]).args(&names));
    assert_eq!(viewer.page().open("files/1499/1499.json").unwrap().frames.total(), 2);
}

#[test]
fn over_ssh_it_prints_the_tunnel_and_starts_no_browser() {
    let folder = folder_with(&[("a.json", TRACE)]);
    let started = folder.path().join("started");
    let mut command = flamewalk(&["a.json"]);
    command.current_dir(&folder).env("BROWSER", format!("/bin/touch {}", started.display()));
    command.env("USER", "trainer").env("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.9 2222");
    let viewer = Viewer::start(&mut command);
    let port = viewer.url.port().unwrap();
    viewer.wait_for_log(&format!("ssh -L {port}:127.0.0.1:{port} -N -p 2222 trainer@192.0.2.9"));
    viewer.page().open("files/0/a.json").unwrap();
    assert!(!started.exists());
}

#[test]
fn behind_a_proxy_it_answers_to_that_host_with_or_without_its_path() {
    let folder = folder_with(&[("a.json", TRACE)]);
    let args = ["a.json", "--proxy-url", "https://hub.example/user/a/proxy/{port}"];
    let mut viewer = Viewer::start(&mut open(folder.path(), &args));
    let printed = viewer.url.clone();
    let ["user", "a", "proxy", port, token, ""] = *Vec::from_iter(printed.path_segments().unwrap())
    else {
        panic!("{printed}")
    };
    assert_eq!(printed.origin().ascii_serialization(), "https://hub.example");
    for path in [printed.path(), &format!("/{token}/")] {
        viewer.url = format!("http://127.0.0.1:{port}{path}").parse().unwrap();
        let connect = |origin, host| {
            viewer.connect(&viewer.socket_address(), &[("origin", origin), ("host", host)])
        };
        for host in ["hub.example", "localhost:8888"] {
            assert!(connect("https://hub.example", host).unwrap().open("files/0/a.json").is_ok());
        }
        assert_eq!(connect("https://other.example", "hub.example").err(), Some(403));
        assert_eq!(connect("https://hub.example", "other.example").err(), Some(403));
    }
}

#[test]
fn a_trace_that_will_not_fit_is_refused_before_its_end() {
    let folder = folder_with(&[]);
    let part = r#"{"ph":"X","name":"a","ts":1,"dur":1},"#.repeat(10_000);
    let mut command = flamewalk(&["summary", "-"]);
    command.env("FLAMEWALK_MEMORY", "100MB").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"[").unwrap();
    let written: io::Result<()> = (0..5000).try_for_each(|_| input.write_all(part.as_bytes()));
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert_eq!((written.is_err(), output.status.code()), (true, Some(2)));
    assert!(texts(output).1.contains("of memory free for a trace, and this one needs more"));

    // The size of a file tells how much it would need.
    let mut file = File::create(folder.path().join("a.json")).unwrap();
    write!(file, "[{}", part.repeat(400)).unwrap();
    file.set_len(20_000_000_000).unwrap();
    let viewer = Viewer::start(open(folder.path(), &["a.json"]).env("FLAMEWALK_MEMORY", "1GB"));
    let refusal = viewer.page().open("files/0/a.json").unwrap_err();
    assert!(refusal.contains("and this one needs about"), "{refusal}");
}

#[test]
fn source_code_is_read_only_from_inside_the_root() {
    let folder = tempfile::tempdir().unwrap();
    let (root, secret) = (folder.path().join("root"), folder.path().join("secret.c"));
    fs::create_dir_all(root.join("src")).unwrap();
    for (path, text) in [
        (root.join("src/k.c"), "inner"),
        (root.join("k.c"), "outer"),
        (root.join(".env"), "key"),
        (secret.clone(), "secret"),
    ] {
        fs::write(path, text).unwrap();
    }
    fs::write(root.join("large.c"), vec![b' '; 4_000_001]).unwrap();
    #[cfg(unix)]
    for (target, link) in
        [(&*secret, "link.c"), (folder.path(), "up"), (&root.join(".env"), "env.c")]
    {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let read = |viewer: &Viewer, path: &str| {
        let mut url = viewer.url.join("source").unwrap();
        url.query_pairs_mut().append_pair("path", path);
        client().get(url).send().unwrap().text().unwrap()
    };
    let viewer = Viewer::start(&mut open(folder.path(), &["--source-root", "root"]));
    assert_eq!(
        ["/ci/job/src/k.c", r"C:\job\src\k.c", "../k.c"].map(|it| read(&viewer, it)),
        ["inner", "inner", "outer"]
    );
    for path in [
        "../secret.c",
        secret.to_str().unwrap(),
        "link.c",
        "up/secret.c",
        ".env",
        "env.c",
        "src",
        "large.c",
        "",
    ] {
        assert_eq!(read(&viewer, path), "", "{path}");
    }
    assert_eq!(read(&Viewer::start(&mut open(&root, &[])), "k.c"), "");
}
