//! Sharing when clients, proxies and buckets are slow or fail.

mod servers;

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, SystemTime};

use self::servers::*;

const TIES: &str = "reported/begin-end-ties.json";
const DAY: Duration = Duration::from_secs(86_400);
const RECEIPT: &str = r#"{"id":"a","link":"./","secret":"first","expires":null}"#;

/// The exit code, standard output and standard error.
fn run(args: &[&str]) -> (i32, String, String) {
    let output = flamewalk(args).output().unwrap();
    let code = output.status.code().unwrap();
    let (out, err) = texts(output);
    (code, out, err)
}

fn backdate(path: &Path, by: Duration) {
    let file = File::options().append(true).create(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - by).unwrap();
}

#[test]
fn a_file_that_is_compressed_in_any_way_travels_as_it_is() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &[], &[]);
    for name in [
        "profiles/begin-end-ties.json.pzstd.zst",
        "profiles/begin-end-ties.json.zst",
        "profiles/otlp-checkout.json.gz",
        "ranks/job.zip",
    ] {
        let bytes = fs::read(Path::new(FIXTURES).join(name)).unwrap();
        let (_, link, _) = run(&["share", name, "--server", &server.url]);
        let shared = link.split(['=', '&']).skip_while(|&key| key != "share").nth(1).unwrap();
        for id in [shared, &server.upload("", bytes.clone()).0] {
            let stored = server.get(&format!("api/shares/{id}")).send().unwrap().bytes().unwrap();
            assert!(stored == bytes, "{name}");
        }
    }
}

#[test]
fn a_download_can_be_resumed() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &[], &[]);
    let (id, _) = server.upload("", b"\x1f\x8b23456789".to_vec());
    let get = |range: &str| server.get(&format!("api/shares/{id}")).header("range", range);
    for (range, status, stated, body) in [
        ("bytes=2-4", 206, Some("bytes 2-4/10"), &b"234"[..]),
        ("bytes=7-", 206, Some("bytes 7-9/10"), b"789"),
        ("bytes=8-99", 206, Some("bytes 8-9/10"), b"89"),
        ("bytes=-1", 206, Some("bytes 9-9/10"), b"9"),
        ("bytes=10-", 416, Some("bytes */10"), b"This share has only 10 bytes.\n"),
        ("bytes=2-3,5-6", 200, None, b"\x1f\x8b23456789"),
        ("lines=1-2", 200, None, b"\x1f\x8b23456789"),
    ] {
        let response = get(range).send().unwrap();
        let found = response.headers().get("content-range").map(|it| it.to_str().unwrap());
        assert_eq!((response.status().as_u16(), found), (status, stated), "{range}");
        assert_eq!(response.bytes().unwrap(), body, "{range}");
    }
    let head = client().head(format!("{}api/shares/{id}", server.url)).send().unwrap();
    assert_eq!(
        [&head.headers()["content-length"], &head.headers()["accept-ranges"]],
        ["10", "bytes"]
    );
    let tags = [head.headers()["etag"].to_str().unwrap(), "\"other\""];
    assert_eq!(tags.map(|tag| status(get("bytes=2-").header("if-range", tag))), [206, 200]);
}

#[test]
fn a_limit_on_age_is_told_and_also_ends_earlier_shares() {
    let store = tempfile::tempdir().unwrap();
    let unlimited = serve(&store, &[], &[]);
    assert!(run(&["share", TIES, "--server", &unlimited.url]).2.contains("expires: never"));
    let young = stored_ids(store.path(), "kept");
    let old = [("kept", ""), ("expiring", "?expires=9999999")].map(|(folder, query)| {
        let (id, _) = unlimited.upload(query, TRACE);
        (store.path().join("v1").join(folder).join(&id), id)
    });
    let limited = serve(&store, &["--max-age", "1d"], &[]);
    for (path, id) in &old {
        backdate(path, 2 * DAY);
        assert_eq!(limited.download(id), None);
    }
    let _sweeper = serve(&store, &["--max-age", "1d"], &[]);
    wait_until(|| old.iter().all(|(path, _)| !path.exists()));
    assert!(limited.download(&young[0]).is_some());

    for wish in [&[][..], &["--expires", "30d"]] {
        let (_, _, told) = run(&[&["share", TIES, "--server", &limited.url], wish].concat());
        let time = told.lines().find_map(|line| line.strip_prefix("expires: ")).unwrap();
        let left = humantime::parse_rfc3339(&time[..20]).unwrap().duration_since(SystemTime::now());
        assert_eq!(left.unwrap().as_secs().div_ceil(3600), 24, "{told}");
    }
}

#[test]
fn parts_that_a_crash_left_are_deleted_and_those_of_a_live_upload_are_not() {
    let store = tempfile::tempdir().unwrap();
    let folder = store.path().join("v1/kept");
    fs::create_dir_all(&folder).unwrap();
    let [stale, live, unsupported] =
        [format!("{:032}#1", 1), format!("{:032}#1", 2), "notes#1".to_owned()]
            .map(|it| folder.join(it));
    for (path, age) in [(&stale, DAY), (&live, Duration::ZERO), (&unsupported, DAY)] {
        backdate(path, age);
    }
    let _server = serve(&store, &[], &[]);
    wait_until(|| !stale.exists());
    assert!(live.exists() && unsupported.exists());
}

#[test]
fn slow_uploads_hold_up_no_small_one_and_a_large_one_is_answered() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &[], &[]);
    let large = [&b"\x1f\x8b"[..], &vec![0; 6 << 20]].concat();
    let mut slow: Vec<_> = (0..40).map(|_| server.begin_upload(b"[")).collect();
    slow.extend((0..16).map(|_| server.begin_upload(&large)));
    let files = || fs::read_dir(store.path().join("v1/kept")).map_or(0, Iterator::count);
    wait_until(|| files() == 16);

    assert_eq!(server.download(&server.upload("", TRACE).0).unwrap(), TRACE.as_bytes());
    let refused = server.post("", large.clone()).send().unwrap();
    assert_eq!(refused.status(), 503);
    assert!(refused.headers().contains_key("retry-after"));
    assert!(refused.text().unwrap().contains("busy with other uploads"));
    drop(slow);
    wait_until(|| files() == 1);
    assert_eq!(status(server.post("", large)), 201);
}

#[test]
fn idle_connections_and_stalled_transfers_are_dropped() {
    let store = tempfile::tempdir().unwrap();
    let large = [&b"\x1f\x8b"[..], &vec![0; 40 << 20]].concat();
    let (id, _) = serve(&store, &[], &[]).upload("", large);
    let server = serve(&store, &["--idle-timeout", "2s"], &[]);
    let send = |text: &str| {
        let mut stream = server.connect();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    };
    let _download = send(&format!("GET /api/shares/{id} HTTP/1.1\r\nHost: a\r\n\r\n"));
    for (mut stream, expected) in [
        (send(""), ""),
        (send("GET /health HTTP/1.1\r\nHo"), ""),
        (send("GET /health HTTP/1.1\r\nHost: a\r\n\r\n"), "HTTP/1.1 200 OK"),
        (server.begin_upload(b"["), "HTTP/1.1 400 Bad Request"),
    ] {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).expect("the server closes the connection");
        assert_eq!(answer.lines().next().unwrap_or_default(), expected);
    }
    server.wait_for_log("GET /api/shares/{id} cut off after");
    assert!(!fs::read_to_string(&server.log).unwrap().contains("{id} 200"));
}

/// A server on a bucket that sends a share a byte at a time, and breaks off after every six.
/// Also returns the requests that the bucket has had.
fn on_slow_bucket() -> (Server, Arc<Mutex<Vec<String>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let endpoint = mock(move |head, stream| {
        seen.lock().unwrap().push(head.to_owned());
        let range = head.lines().find_map(|it| it.strip_prefix("range: bytes=")?.split_once('-'));
        if let Some(start) = range.map(|it| it.0.parse::<usize>().unwrap()) {
            let (stream, length) = (stream.get_mut(), 10 - start);
            let headers = format!("Content-Length: {length}\r\nContent-Range: bytes {start}-9/10");
            write!(stream, "HTTP/1.1 206 Partial Content\r\n{headers}\r\n\r\n").unwrap();
            for byte in b"0123456789"[start..].chunks(1).take(6) {
                thread::sleep(Duration::from_millis(600));
                let _ = stream.write_all(byte);
            }
        } else if head.starts_with("head") {
            reply(head, stream, "200 OK", "0123456789");
        } else if head.contains("?uploads") {
            reply(head, stream, "200 OK", "<Result><UploadId>parts</UploadId></Result>");
        } else {
            reply(head, stream, "200 OK\r\nETag: \"1\"", "<ListBucketResult></ListBucketResult>");
        }
    });
    let environment = [
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test-secret"),
        ("AWS_ENDPOINT", endpoint.trim_end_matches('/')),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_TIMEOUT", "2s"),
        ("TOKEN", "unrelated"),
        ("REGION", "unrelated"),
    ];
    (serve("s3://traces/team", &["--max-age", "1d"], &environment), requests)
}

#[test]
fn a_download_outlasts_the_buckets_timeout_and_a_broken_connection() {
    let (server, requests) = on_slow_bucket();
    let body = server.get(&format!("api/shares/{:032}", 1)).send().unwrap().text().unwrap();
    assert_eq!(body, "0123456789");
    server.wait_for_log("GET /api/shares/{id} 200");
    let requests = requests.lock().unwrap().concat();
    let ranges: Vec<_> = requests.lines().filter_map(|it| it.strip_prefix("range: ")).collect();
    assert_eq!(ranges, ["bytes=0-9", "bytes=6-9"]);
    assert!(requests.contains("credential=test/") && !requests.contains("unrelated"), "{requests}");
}

#[test]
fn an_upload_whose_client_goes_leaves_no_parts_in_a_bucket() {
    let (server, requests) = on_slow_bucket();
    let has_had = |method: &str| {
        let requests = requests.lock().unwrap();
        requests.iter().any(|it| it.starts_with(method) && it.contains("uploadid=parts"))
    };
    let upload = server.begin_upload(&[&b"\x1f\x8b"[..], &vec![0; 6 << 20]].concat());
    wait_until(|| has_had("put"));
    drop(upload);
    wait_until(|| has_had("delete"));
    assert!(!has_had("post"));
}

#[test]
fn a_pair_that_fails_leaves_no_half() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &["--uploads-per-minute", "1"], &[]);
    let (code, link, told) = run(&["share", TIES, "--before", TIES, "--server", &server.url]);
    assert!(
        (code, &*link) == (2, "") && told.contains("429") && !told.contains("unshare"),
        "{told}"
    );
    server.wait_for_log("DELETE /api/shares/{id} 204");
    assert_eq!(stored_ids(store.path(), "kept"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_pair_that_is_interrupted_leaves_no_half() {
    let methods = Arc::new(Mutex::new(Vec::new()));
    let seen = methods.clone();
    let url = mock(move |head, stream| {
        let count = {
            let mut seen = seen.lock().unwrap();
            seen.push(head.split(' ').next().unwrap().to_owned());
            seen.len()
        };
        match count {
            1 => reply(head, stream, "201 Created", RECEIPT),
            2 => thread::sleep(Duration::from_secs(60)),
            _ => reply(head, stream, "204 No Content", ""),
        }
    });
    let mut command = flamewalk(&["share", TIES, "--before", TIES, "--server", &url]);
    let mut sharing = Process(command.stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| methods.lock().unwrap().len() == 2);
    Command::new("kill").args(["-INT", &sharing.0.id().to_string()]).status().unwrap();
    assert_eq!(sharing.0.wait().unwrap().code(), None);
    assert_eq!(*methods.lock().unwrap(), ["post", "post", "delete"]);
}

#[test]
fn only_the_servers_own_answer_counts_as_deleted() {
    for (status, expected) in [
        ("302 Found\r\nLocation: /sign-in", "redirected to /sign-in"),
        ("200 OK", "not how a flamewalk server answers"),
        ("401 Unauthorized", "may want you to sign in"),
    ] {
        let url = mock(move |head, stream| {
            let status = if head.contains("/sign-in") { "200 OK" } else { status };
            reply(head, stream, status, "<html>Sign in</html>");
        });
        let (code, _, told) = run(&["unshare", "secret", "--server", &url]);
        assert!(code == 2 && told.contains(expected), "{status}: {told}");
    }
}

#[test]
fn unshare_goes_on_past_a_share_that_is_gone() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &[], &[]);
    let (id, secret) = server.upload("", TRACE);
    let (code, _, told) = run(&["unshare", "gone", &secret, "--server", &server.url]);
    assert!(
        code == 2 && told.contains("secret 1 of 2") && told.contains("The rest were deleted"),
        "{told}"
    );
    assert_eq!(server.download(&id), None);
}

#[test]
fn the_timeout_ends_a_silent_server_and_not_a_slow_upload() {
    let silent = mock(|_, _| thread::sleep(Duration::from_secs(60)));
    for command in [["share", TIES], ["unshare", "secret"]] {
        let (code, _, told) =
            run(&[&command[..], &["--server", &silent, "--timeout", "1s"]].concat());
        assert!(code == 2 && told.contains("did not answer for 1s"), "{told}");
    }

    const MEGABYTES: u64 = 80;
    let slow = mock(|_, stream| {
        for _ in 0..MEGABYTES {
            thread::sleep(Duration::from_millis(50));
            std::io::copy(&mut stream.take(1 << 20), &mut std::io::sink()).unwrap();
        }
        reply("", stream, "201 Created", RECEIPT);
    });
    let mut zip = tempfile::NamedTempFile::new().unwrap();
    zip.write_all(b"PK\x03\x04").and_then(|()| zip.as_file().set_len(MEGABYTES << 20)).unwrap();
    let (code, _, told) =
        run(&["share", zip.path().to_str().unwrap(), "--server", &slow, "--timeout", "3s"]);
    assert_eq!(code, 0, "{told}");
}
