//! What a user types or a link holds: an amount, a frame's path, a scope or a search.

#![no_main]

use flamewalk_engine::{Database, Session, read};
use flamewalk_protocol::{
    Amount, ChartId, Job, JobRequest, Query, Request, Scope, Search, SelectTarget,
};

const TRACE: &str = r#"[{"ph":"X","name":"a","ts":0,"dur":9}, {"ph":"X","name":"b/[","ts":1,"dur":2},
    {"ph":"X","name":"b/[","ts":4,"dur":2,"args":{"rows":[42]}}]"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = text.parse::<Amount>();
    let mut session = Session::new(Database::of_file(read(TRACE.as_bytes(), None).unwrap()));
    let target = SelectTarget::Frame { track: "0:0".to_owned(), path: text.to_owned() };
    session.handle(Request::Query(Query::Select(ChartId::Timeline, target)));
    for (is_regex, in_arguments) in [(false, false), (false, true), (true, true)] {
        let search = Search { text: text.to_owned(), is_regex, in_arguments };
        let scope = Scope { search, ..Scope::default() };
        let job = Job { id: 0, scope, request: JobRequest::Search };
        session.handle(Request::Job(Box::new(job)));
        while session.is_busy() {
            session.poll();
        }
    }
});
