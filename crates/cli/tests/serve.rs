//! The share server, as its clients and its operator see it. All of it is on loopback.

mod servers;

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use self::servers::*;

#[test]
fn a_share_is_never_a_page_and_only_its_secret_deletes_it() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &[], &[]);
    let (id, secret) = server.upload("", TRACE);
    assert_eq!(server.download(&id).unwrap(), TRACE.as_bytes());
    let response = server.get(&format!("api/shares/{id}")).send().unwrap();
    for (name, value) in [
        ("content-type", "application/octet-stream"),
        ("x-content-type-options", "nosniff"),
        ("content-disposition", "attachment"),
    ] {
        assert_eq!(response.headers()[name], value);
    }
    let page = server.get("").send().unwrap();
    assert!(
        page.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'")
    );
    assert_eq!(
        ["health", "api/shares", "api/shares/", "api/shares/..%2Fkept"]
            .map(|path| status(server.get(path))),
        [200, 405, 404, 404]
    );

    let delete = |secret: &str| {
        status(client().delete(format!("{}api/shares/{id}", server.url)).bearer_auth(secret))
    };
    assert_eq!([delete(&id), delete(&secret), delete(&secret)], [403, 204, 404]);
    assert_eq!(server.download(&id), None);
    let log = fs::read_to_string(&server.log).unwrap();
    assert!(
        log.contains("DELETE /api/shares/{id} 204") && !log.contains(&id) && !log.contains(&secret),
        "{log}"
    );
}

#[test]
fn a_share_of_version_1_still_opens() {
    let trace = fs::read(Path::new(FIXTURES).join("reported/begin-end-ties.json")).unwrap();
    assert_eq!(serve("shares", &[], &[]).download("ffb304816a1090313e833215c08dae3d"), Some(trace));
}

#[test]
fn an_expired_share_is_gone_and_cannot_be_renewed() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &["--max-age", "1h"], &[]);
    let ((brief, _), (capped, _)) = (server.upload("?expires=0", TRACE), server.upload("", TRACE));
    thread::sleep(Duration::from_millis(1100));
    let (digest, expiry) = (&brief[..32], &capped[33..]);
    assert_eq!(
        [&*brief, digest, &format!("{digest}-{expiry}")].map(|id| server.download(id)),
        [None, None, None]
    );
    let _sweeper = serve(&store, &[], &[]);
    wait_until(|| stored_ids(store.path(), "expiring") == [capped.clone()]);
}

#[test]
fn limits_and_tokens_are_kept() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(
        &store,
        &["--max-size", "100B", "--uploads-per-minute", "4"],
        &[("FLAMEWALK_TOKEN", "sesame")],
    );
    let upload = |token, body: &str| status(server.post("", body).bearer_auth(token));
    let unsized_body = reqwest::blocking::Body::new(std::io::repeat(b'a').take(101));
    assert_eq!(status(server.post("", "").body(unsized_body).bearer_auth("sesame")), 413);
    let attempts = [
        ("guess", TRACE),
        ("sesame", ""),
        ("sesame", &"a".repeat(101)),
        ("sesame", TRACE),
        ("sesame", TRACE),
    ];
    assert_eq!(attempts.map(|(token, body)| upload(token, body)), [401, 400, 413, 201, 429]);
    assert_eq!(stored_ids(store.path(), "kept").len(), 1);

    let open = serve(&store, &[], &[]);
    let from = |origin| status(open.post("", TRACE).header("origin", origin));
    assert_eq!(
        ["https://elsewhere.example", "null", "http://localhost:9"].map(from),
        [403, 403, 201]
    );
    let renamed = open.post("", TRACE).header("origin", "http://elsewhere.example");
    assert_eq!(status(renamed.header("host", "elsewhere.example")), 403);
    let refused = flamewalk(&["serve", "--listen", "0.0.0.0:0", "--store"])
        .arg(store.path())
        .output()
        .unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(texts(refused).1.contains("uploads need a token"));
}

#[test]
fn the_commands_share_and_unshare_under_a_path() {
    let store = tempfile::tempdir().unwrap();
    let server = serve(&store, &["--base-path", "tools/traces/"], &[]);
    let address = server.url.trim_end_matches('/');
    assert_eq!(client().get(address).send().unwrap().url().as_str(), server.url);
    let run =
        |args: &[&str]| texts(flamewalk(args).env("FLAMEWALK_SERVER", address).output().unwrap());
    let (link, advice) = run(&["share", "fifty-years.json", "--expires", "2d"]);
    let id = link
        .strip_prefix(&format!("{}#v=1&share=", server.url))
        .unwrap()
        .split('&')
        .next()
        .unwrap();
    assert_eq!(
        server.download(id).unwrap(),
        fs::read(Path::new(FIXTURES).join("fifty-years.json")).unwrap()
    );
    assert!(advice.contains("on this computer only"), "{advice}");
    run(&["unshare", advice.split(' ').skip_while(|&word| word != "unshare").nth(1).unwrap()]);
    assert_eq!(server.download(id), None);
    assert!(run(&["share", "links/v1-data.txt"]).1.contains("no format that flamewalk knows"));
}

#[test]
fn a_kill_under_load_loses_nothing_that_was_acknowledged_and_shows_nothing_else() {
    let (store, acknowledged) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let server = serve(&store, &["--uploads-per-minute", "100000"], &[]);
    let _interrupted = server.begin_upload(&noise(0, 7 << 20));
    let (url, body) = (format!("{}api/shares", server.url), |seed: u64| noise(seed, 20_000));
    thread::scope(|threads| {
        for first in (0..8).map(|thread| thread * 1000) {
            let (url, acknowledged, client) = (&url, &acknowledged, client());
            threads.spawn(move || {
                for seed in first..first + 500 {
                    let Ok(receipt) =
                        client.post(url).body(body(seed)).send().and_then(|it| it.json::<Value>())
                    else {
                        return;
                    };
                    acknowledged
                        .lock()
                        .unwrap()
                        .push((receipt["id"].as_str().unwrap().to_owned(), seed));
                }
            });
        }
        wait_until(|| acknowledged.lock().unwrap().len() >= 100);
        drop(server);
    });
    let (server, acknowledged) = (serve(&store, &[], &[]), acknowledged.into_inner().unwrap());
    assert!(acknowledged.len() < 4000, "the kill came too late to prove anything");
    assert!(acknowledged.iter().all(|(id, seed)| server.download(id) == Some(body(*seed))));
    assert!(
        stored_ids(store.path(), "kept")
            .iter()
            .all(|id| server.download(id).unwrap().len() == 20_000)
    );
}

#[test]
#[cfg(unix)]
fn a_signal_lets_an_upload_finish() {
    let store = tempfile::tempdir().unwrap();
    let mut server = serve(&store, &[], &[]);
    let (mut stream, mut response) = (server.begin_upload(TRACE.as_bytes()), String::new());
    // Connections are taken in order.
    assert_eq!(status(server.get("health")), 200);
    Command::new("kill").arg(server.process.0.id().to_string()).status().unwrap();
    wait_until(|| server.get("health").send().is_err());
    stream.write_all(b"\n").and_then(|()| stream.read_to_string(&mut response)).unwrap();
    assert!(response.starts_with("HTTP/1.1 201"), "{response}");
    assert!(server.process.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs SeaweedFS's `weed` on PATH"]
fn replicas_share_one_s3_bucket() {
    let listeners = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
    let (folder, keys) = (
        tempfile::tempdir().unwrap(),
        [("AWS_ACCESS_KEY_ID", "test"), ("AWS_SECRET_ACCESS_KEY", "test-secret")],
    );
    let services = ["s3", "filer", "master", "volume"].iter().zip(ports.chunks(2));
    let mut weed = Command::new("weed");
    weed.args([
        "server",
        "-s3",
        "-ip=127.0.0.1",
        "-dir=.",
        "-master.peers=none",
        "-master.volumeSizeLimitMB=64",
        "-s3.port.iceberg=0",
    ])
    .args(services.flat_map(|(name, own)| {
        [format!("-{name}.port={}", own[0]), format!("-{name}.port.grpc={}", own[1])]
    }));
    let Ok(_weed) = weed
        .envs(keys)
        .current_dir(&folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map(Process)
    else {
        // Written past the test harness, which would hide it.
        return writeln!(std::io::stderr(), "skipped: SeaweedFS's `weed` is not on PATH").unwrap();
    };
    let endpoint = format!("http://127.0.0.1:{}", ports[0]);
    wait_until(|| client().get(&endpoint).send().is_ok());
    wait_until(|| {
        client()
            .post(format!("http://127.0.0.1:{}/buckets/traces/", ports[2]))
            .send()
            .is_ok_and(|it| it.status().is_success())
    });

    let environment = [keys[0], keys[1], ("AWS_ENDPOINT", &endpoint), ("AWS_ALLOW_HTTP", "true")];
    let [one, other] = [(); 2].map(|()| serve("s3://traces/team", &[], &environment));
    // One in a single request, and one in parts.
    for body in [TRACE.into(), noise(1, 11 << 20)] {
        let (id, secret) = one.upload("", body.clone());
        assert!(other.download(&id) == Some(body));
        assert_eq!(
            status(client().delete(format!("{}api/shares/{id}", other.url)).bearer_auth(secret)),
            204
        );
        assert_eq!(one.download(&id), None);
    }
}
