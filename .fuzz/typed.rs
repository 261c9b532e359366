//! What a user types or a link holds: an amount, a frame's path, a scope or a search.

#![no_main]

use flamewalk_engine::Engine;
use flamewalk_protocol::{Amount, ChartId, Goal, Query, Question, Search, Study};

const TRACE: &str = r#"[{"ph":"X","name":"a","ts":0,"dur":9}, {"ph":"X","name":"b/[","ts":1,"dur":2},
    {"ph":"X","name":"b/[","ts":4,"dur":2,"args":{"rows":[42]}}]"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = text.parse::<Amount>();
    let mut engine = Engine::read(TRACE.as_bytes(), None).unwrap();
    let goal = Goal::Frame { track: "0:0".to_owned(), path: text.to_owned() };
    engine.answer(Query::Select(ChartId::Timeline, goal));
    for (is_regex, in_arguments) in [(false, false), (false, true), (true, true)] {
        let question = Question::Search(Search { text: text.to_owned(), is_regex, in_arguments });
        engine.begin(Study { ticket: 0, portion: Default::default(), question });
        while engine.is_busy() {
            engine.work();
        }
    }
});
