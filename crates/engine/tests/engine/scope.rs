//! Each part of a scope narrows every query in the same way.

use flamewalk_protocol::*;

use crate::support::*;

const TRACE: &str = r#"[
    {"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"Main loop"}},
    {"ph":"M","name":"thread_name","pid":1,"tid":7,"args":{"name":"stream 7"}},
    {"ph":"X","name":"step","cat":"cpu","pid":1,"tid":1,"ts":0,"dur":100},
    {"ph":"X","name":"load","cat":"cpu,io","pid":1,"tid":1,"ts":10,"dur":20,"args":{"rows":4}},
    {"ph":"X","name":"load","cat":"cpu,io","pid":1,"tid":1,"ts":40,"dur":30,"args":{"rows":5}},
    {"ph":"X","name":"gemm","cat":"gpu","pid":1,"tid":7,"ts":50,"dur":40}
]"#;

/// A link's keys, and the name and duration in microseconds of each frame that they keep.
const CASES: [(&str, &[(&str, i64)]); 9] = [
    ("tracks_named=STREAM", &[("gemm", 40)]),
    ("tracks_named=1:7", &[("gemm", 40)]),
    ("tracks_named=s*m*7", &[("gemm", 40)]),
    ("hidden_tracks=1:1", &[("gemm", 40)]),
    ("only_track=1:1&hide=load", &[("step", 100)]),
    ("category=io", &[("load", 20), ("load", 30)]),
    ("only=step|gemm", &[("step", 100), ("gemm", 40)]),
    ("search=OAD", &[("load", 20), ("load", 30)]),
    ("search=rows:5", &[("load", 30)]),
];

#[test]
fn frames_totals_and_exports_agree_on_each_scope() {
    let client = open(TRACE);
    for (keys, expected) in CASES {
        let scope = Link::parse(keys).unwrap().view.scope();
        let listed: Vec<_> = expected.iter().map(|(name, us)| format!("{name} {us}000")).collect();
        let frames_kept = frames_with(&client, |it| *it = scope.clone());
        assert_eq!(columns(&frames_kept, &["name", "duration"]), listed.join(", "), "{keys}");

        let total: i64 =
            client.top(&scope, Sort::default()).iter().map(|row| row.total.total).sum();
        assert_eq!(total, expected.iter().map(|(_, us)| us * 1000).sum::<i64>(), "{keys}");

        for format in [ExportFormat::TraceEvent, ExportFormat::Speedscope] {
            let mut file = Vec::new();
            client.export(format, &scope, &mut file).unwrap();
            assert_eq!(
                columns(&frames(&open(&file)), &["name", "duration"]),
                listed.join(", "),
                "{keys}"
            );
            for name in ["step", "load", "gemm"] {
                let is_kept = expected.iter().any(|it| it.0 == name);
                assert_eq!(
                    String::from_utf8_lossy(&file).contains(name),
                    is_kept,
                    "{keys}: {name}"
                );
            }
        }
    }
}

#[test]
fn sessions_on_two_threads_share_one_database() {
    let database = open(TRACE).database().clone();
    let count = |keys: &'static str| {
        let database = database.clone();
        std::thread::spawn(move || {
            let mut session = flamewalk_engine::Session::new(database);
            let scope = Link::parse(keys).unwrap().view.scope();
            let job = Job {
                id: 1,
                scope,
                request: JobRequest::Table(TableQuery::default(), RowFolds::default()),
            };
            session.handle(Request::Job(job.into()));
            match std::iter::repeat_with(|| session.poll()).flatten().next() {
                Some(Reply::JobDone(1, JobResult::Table(table))) => table.rows,
                other => panic!("{other:?}"),
            }
        })
    };
    assert_eq!([count("hide=step"), count("category=gpu")].map(|it| it.join().unwrap()), [2, 1]);
}

#[test]
fn a_job_under_other_filters_leaves_the_session_as_it_was() {
    let mut client = open(TRACE);
    let scope = Link::parse("hide=step&search=load").unwrap().view.scope();
    let job = Job { id: 1, scope, request: JobRequest::Search };
    client.session.handle(Request::Job(job.into()));
    let reply = std::iter::repeat_with(|| client.session.poll()).flatten().next();
    assert!(
        matches!(reply, Some(Reply::JobDone(1, JobResult::Search(Some(found)))) if found.count == 2)
    );
    // Its matches are rows of another tree, where `load` is a root.
    assert_eq!(select(&mut client, SelectTarget::Match { forwards: true }), None);
}
