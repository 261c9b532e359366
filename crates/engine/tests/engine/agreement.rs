//! Each view gives the figure that the others do, under a range, a search or a comparison.

use flamewalk_protocol::*;

use crate::support::*;

/// `load` runs twice under `step`, with other arguments, and once under `idle`.
fn steps() -> Client {
    open(
        r#"[{"ph":"X","name":"step","ts":0,"dur":100},
            {"ph":"X","name":"load","ts":0,"dur":10,"args":{"est. use (a/b) %":1,"outcome":"declined"}},
            {"ph":"X","name":"read","ts":2,"dur":4},
            {"ph":"X","name":"load","ts":20,"dur":50,"args":{"est. use (a/b) %":2,"outcome":"declined"}},
            {"ph":"X","name":"idle","ts":100,"dur":100},
            {"ph":"X","name":"load","ts":100,"dur":30}]"#,
    )
}

#[test]
fn lists_clip_their_frames_to_the_range() {
    let durations = |kind: ListKind| {
        let (mut client, id) = (steps(), kind.id());
        let range = Scope { range: Some((50_000, 90_000)), ..Scope::default() };
        run_job(&mut client, range, JobRequest::List(kind));
        let Reply::List(_, page) = client.answer(Query::List(id, ListAction::Refresh, 0..9)) else {
            panic!()
        };
        let lines = page.rows.into_iter().filter_map(|row| match row.content {
            RowContent::Frame(line) => line.duration,
            _ => None,
        });
        Vec::from_iter(lines)
    };
    assert_eq!(durations(ListKind::Outline), [40_000, 20_000]);
    assert_eq!(durations(ListKind::Decisions(DecisionQuery::default())), [20_000]);
}

#[test]
fn a_key_may_hold_any_character() {
    let counts = ["est. use (a/b) %:", "EST. use (a/b) %: 2", "use:"];
    assert_eq!(counts.map(|text| count_matches(&mut steps(), text)), [2, 1, 0]);
    let mut client = open(r#"[{"ph":"X","ts":0,"dur":1,"args":{"db:Größe":"10:30"}}]"#);
    assert_eq!(count_matches(&mut client, "DB:GRÖßE:10:3"), 1);
}

#[test]
fn under_an_argument_search_only_the_calls_that_match_are_totalled() {
    let mut client = steps();
    assert_eq!(count_matches(&mut client, "est. use (a/b) %:1"), 1);
    let mut ask = |request| run_job(&mut client, Scope::default(), request);
    let load = || Function::named("load", Origin::Sync);
    let JobResult::Calls(Some(calls)) = ask(JobRequest::Calls(load())) else { panic!() };
    assert_eq!((calls.count, calls.max, calls.slowest.index), (1, 10_000, 0));
    let graphs = [GraphKind::BottomUp, GraphKind::Callers(load()), GraphKind::TopDown];
    let widths = graphs.map(|kind| match ask(JobRequest::Graph(kind)) {
        JobResult::Graph(size) => size.width,
        other => panic!("{other:?}"),
    });
    assert_eq!(widths, [6000, 10_000, 10_000]);
    ask(JobRequest::Table(TableQuery::default(), RowFolds::default()));
    let Reply::TableRows(_, rows) = client.answer(Query::TableRows(0..9)) else { panic!() };
    let figures = rows.iter().map(|row| (row.total.count, row.total.total, row.total.self_time));
    assert_eq!(Vec::from_iter(figures), [(1, 10_000, Some(6000))]);
    // A scene works out the nodes that Enter goes through.
    let rows = vec![Rows { track: 0, range: 0..3 }];
    client.answer(Query::Scene(SceneRequest {
        chart: ChartId::Merged,
        end: 10_000,
        pixels: 100,
        rows,
        ..Default::default()
    }));
    for _ in 0..2 {
        let next =
            client.answer(Query::Select(ChartId::Merged, SelectTarget::Match { forwards: true }));
        let Reply::Selected(_, Some(node)) = next else { panic!() };
        assert_eq!(
            (node.stack().unwrap().join("/"), node.hover_info.count),
            ("step/load".into(), Some(1))
        );
    }
}

#[test]
fn the_slowest_node_of_a_plan_is_the_one_with_most_self_time() {
    let node = |time: u32, below: &str| {
        format!(
            r#"{{"Node Type":"Sort","Actual Total Time":{time},"Actual Loops":1,"Plans":[{below}]}}"#
        )
    };
    let mut client =
        open(format!(r#"[{{"Plan":{},"Execution Time":10}}]"#, node(10, &node(8, ""))));
    let sort = Function::named("Sort", Origin::Sync);
    let JobResult::Calls(Some(calls)) =
        run_job(&mut client, Scope::default(), JobRequest::Calls(sort))
    else {
        panic!()
    };
    let slowest = select(&mut client, SelectTarget::Handle(calls.slowest)).unwrap();
    assert_eq!(
        (calls.max, slowest.path.as_deref()),
        (8_000_000, Some("query/execution/Sort/Sort"))
    );
}

#[test]
fn a_filter_applies_to_both_runs() {
    let run = |first: u32| {
        let step = |at: u32| {
            let (number, ts) = (first + at, 100 * at);
            format!(
                r#"{{"ph":"X","name":"Step#{number}","ts":{ts},"dur":50}},
                   {{"ph":"X","name":"fuse","ts":{ts},"dur":20,"args":{{"outcome":"applied"}}}}"#
            )
        };
        (String::new(), open(format!("[{},{}]", step(0), step(1))))
    };
    let focus = Transform::FocusOnFrame(flamewalk_protocol::FrameAddress {
        track: "after#0:0".into(),
        path: "Step#8".into(),
        name: String::new(),
    });
    for (transform, time) in [
        (Transform::Hide("Step#7".into()), 40_000),
        (Transform::Hide("Step#*".into()), 40_000),
        (Transform::FocusOnName("Step#1".into()), 100_000),
        (Transform::FocusOnStack(vec!["Step#8".into(), "fuse".into()]), 40_000),
        (focus, 50_000),
    ] {
        let mut both = Client::beside([run(1), run(7)]).unwrap();
        assert_eq!(
            Vec::from_iter(both.layout().tracks.iter().map(|it| it.partner)),
            [Some(1), Some(0)]
        );
        let filters = Filters { transforms: vec![transform.clone()], ..Filters::default() };
        both.answer(Query::Filter { filters, spans: Vec::new() });
        let JobResult::DiffSummary(compared) =
            run_job(&mut both, Scope::default(), JobRequest::Compare)
        else {
            panic!()
        };
        assert_eq!(
            (compared.changes, compared.times.unwrap().sides),
            ([0; 7], [time; 2]),
            "{transform:?}"
        );
    }
}
