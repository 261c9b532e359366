//! The long questions: totals, merged graphs, search, and how filters bear on them.

use flamewalk_engine::queries::write_csv;
use flamewalk_protocol::*;

use crate::support::*;

/// `main` calls `parse` twice and `eval`, which recurses. An async span is also called `eval`.
const PROGRAM: &str = r#"[
    {"ph":"X","name":"main","ts":0,"dur":100},
    {"ph":"X","name":"parse","ts":0,"dur":10,"args":{"rows":42,"file":"Query.sql"}},
    {"ph":"X","name":"eval","ts":20,"dur":60,"args":{"plan":{"rows":[420]}}},
    {"ph":"X","name":"eval","ts":30,"dur":40},
    {"ph":"B","name":"parse","ts":40}, {"ph":"E","ts":45,"args":{"rows":"42"}},
    {"ph":"X","name":"std::parse","ts":10,"dur":30,"tid":2},
    {"ph":"i","name":"parsed","ts":50,"tid":2},
    {"ph":"s","name":"job","id":1,"ts":5}, {"ph":"f","name":"job","id":1,"ts":12,"tid":2,"bp":"e"},
    {"ph":"b","name":"eval","id":1,"ts":0}, {"ph":"e","name":"eval","id":1,"ts":7}]"#;

fn function(name: &str) -> Function {
    Function::named(name, Origin::Sync)
}

/// As `name count total self`, in microseconds.
fn sketch_rows(rows: &[TableRow]) -> String {
    let row = |TableRow { total, .. }: &TableRow| {
        let (name, self_time) = (&total.function.name, total.self_time.unwrap() / 1000);
        format!("{name} {} {} {self_time}", total.count, total.total / 1000)
    };
    rows.iter().map(row).collect::<Vec<_>>().join(", ")
}

fn table(client: &mut Client, portion: Scope) -> Vec<TableRow> {
    run_job(client, portion, JobRequest::Table(TableQuery::default(), RowFolds::default()));
    let Reply::TableRows(0, rows) = client.answer(Query::TableRows(0..99)) else { panic!() };
    rows
}

/// Row by row, as `name:microseconds`. A match has a star.
fn sketch_graph(client: &mut Client, kind: GraphKind) -> String {
    let chart = kind.chart();
    let JobResult::Graph(size) = run_job(client, Scope::default(), JobRequest::Graph(kind)) else {
        panic!()
    };
    let rows = vec![Rows { track: 0, range: 0..size.rows }];
    let request =
        SceneRequest { chart, start: 0, end: size.width, pixels: 5000, rows, before_offset: None };
    let Reply::Scene(scene) = client.answer(Query::Scene(request)) else { panic!() };
    let word = |bar: &Bar| {
        let width = (f64::from(bar.end - bar.start) * size.width as f64 / 1000.0).round();
        format!(
            "{}{}:{width}",
            if bar.style.is_match() { "*" } else { "" },
            scene.texts[bar.name as usize]
        )
    };
    let row = |row| scene.bars_in(0, row).iter().map(word).collect::<Vec<_>>().join(" ");
    (0..size.rows).map(row).collect::<Vec<_>>().join(" / ")
}

fn search(client: &mut Client, text: &str, is_regex: bool, in_arguments: bool) -> JobResult {
    client.search(Search { text: text.into(), is_regex, in_arguments })
}

fn set_transforms(client: &mut Client, transforms: Vec<Transform>) {
    let filters = Filters { transforms, ..Filters::default() };
    assert!(matches!(
        client.answer(Query::Filter { filters, spans: Vec::new() }),
        Reply::Filtered(Ok(_))
    ));
}

#[test]
fn the_table_follows_range_and_tracks_and_top_agrees_with_it() {
    let mut client = open(PROGRAM);
    let all = "eval 2 60 55, main 1 100 30, std::parse 1 30 30, parse 2 15 15, eval 1 7 7";
    assert_eq!(sketch_rows(&table(&mut client, Scope::default())), all);
    let range = Some((35_000, 90_000));
    let clipped = table(&mut client, Scope { range, ..Scope::default() });
    assert_eq!(sketch_rows(&clipped), "eval 2 45 40, main 1 55 10, parse 1 5 5, std::parse 1 5 5");
    let (query, tracks) = (Scope { range, ..Scope::default() }, hiding_track(&client, 0));
    assert_eq!(client.top(&query, Sort::default()), clipped);
    assert_eq!(sketch_rows(&table(&mut client, Scope { tracks, ..query })), "std::parse 1 5 5");
}

#[test]
fn graphs_go_down_up_and_both_ways_from_a_function() {
    let mut client = open(PROGRAM);
    for (kind, expected) in [
        (GraphKind::TopDown, "main:100 std::parse:30 / eval:60 parse:10 / eval:40 / parse:5"),
        (
            GraphKind::BottomUp,
            "eval:55 main:30 std::parse:30 parse:15 / eval:35 main:20 main:10 eval:5 / main:35 eval:5 / main:5",
        ),
        (GraphKind::Callers(function("parse")), "parse:15 / main:10 eval:5 / eval:5 / main:5"),
        (GraphKind::Callers(function("eval")), "eval:60 / main:60"),
        (GraphKind::Callees(function("eval")), "eval:60 / eval:40 / parse:5"),
        (GraphKind::Callees(Function { origin: Origin::Async, ..function("eval") }), "eval:7"),
        (GraphKind::Callees(function("absent")), ""),
    ] {
        assert_eq!(sketch_graph(&mut client, kind), expected);
    }
    search(&mut client, "main", false, false);
    assert_eq!(
        sketch_graph(&mut client, GraphKind::Callers(function("eval"))),
        "eval:60 / main:60"
    );
    assert!(
        sketch_graph(&mut client, GraphKind::BottomUp)
            .starts_with("eval:55 *main:30 std::parse:30")
    );
    for (forwards, width) in [(true, 35_000), (true, 20_000), (false, 35_000), (false, 5000)] {
        let Reply::Selected(_, Some(node)) =
            client.answer(Query::Select(ChartId::Merged, SelectTarget::Match { forwards }))
        else {
            panic!()
        };
        assert_eq!(
            (&*node.hover_info.function.name, node.hover_info.duration),
            ("main", Some(width))
        );
    }
}

#[test]
fn transforms_change_every_figure_and_come_off_again() {
    let mut client = open(PROGRAM);
    let frame = Transform::FocusOnFrame(flamewalk_protocol::FrameAddress {
        track: "0:0".into(),
        path: "main/eval/eval".into(),
        name: String::new(),
    });
    for (transforms, expected) in [
        (vec![Transform::Hide("eval".into())], "main:100 std::parse:30 / parse:15"),
        (
            vec![Transform::FoldRecursion("eval".into())],
            "main:100 std::parse:30 / eval:60 parse:10 / parse:5",
        ),
        (vec![Transform::FocusOnName("parse".into())], "parse:15"),
        (
            vec![Transform::Hide("main".into()), Transform::FocusOnStack(vec!["parse".into()])],
            "parse:10",
        ),
        (vec![frame], "eval:40 / parse:5"),
        (vec![Transform::FocusOnName("absent".into())], ""),
        (vec![], "main:100 std::parse:30 / eval:60 parse:10 / eval:40 / parse:5"),
    ] {
        set_transforms(&mut client, transforms);
        assert_eq!(sketch_graph(&mut client, GraphKind::TopDown), expected);
    }
    set_transforms(&mut client, vec![Transform::Hide("eval".into())]);
    let mut query = Scope::default();
    query.filters.transforms = hiding("eval");
    let rows = table(&mut client, Scope::default());
    assert_eq!(sketch_rows(&rows), "main 1 100 85, std::parse 1 30 30, parse 2 15 15");
    assert_eq!(client.top(&query, Sort::default()), rows);
}

#[test]
fn search_finds_names_and_on_request_arguments() {
    let mut client = open(PROGRAM);
    for (text, is_regex, in_arguments, expected) in [
        ("PARSE", false, false, 4),
        ("std::", false, false, 1),
        ("^parse$", true, false, 2),
        ("^parse$", false, false, 0),
        ("rows:42", false, false, 2),
        ("Rows: 420.0", false, false, 1),
        ("rows:", false, false, 3),
        (r"rows:^42\d$", true, false, 1),
        ("file:query", false, false, 1),
        ("query", false, false, 0),
        ("query", false, true, 1),
    ] {
        let JobResult::Search(Some(found)) = search(&mut client, text, is_regex, in_arguments)
        else {
            panic!("{text}")
        };
        assert_eq!(found.count, expected, "{text}");
    }
    assert!(matches!(search(&mut client, "(", true, false), JobResult::Refused(_)));
    assert_eq!(search(&mut client, " ", false, false), JobResult::Search(None));
}

#[test]
fn a_match_shows_in_a_bar_of_many_and_matches_are_stepped_through_in_time() {
    let events = (0..1000)
        .map(|at| format!(r#"{{"ph":"X","name":"f{at}","ts":{at},"dur":0.{}}},"#, 9 - at % 2));
    let mut client = open(format!("[{}]", events.collect::<String>()));
    let JobResult::Search(Some(found)) = search(&mut client, "^f(777|3)$", true, false) else {
        panic!()
    };
    assert_eq!(
        (0..).zip(found.columns).filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>(),
        [3, 795, 796]
    );
    let request = SceneRequest {
        end: 1_000_000,
        pixels: 10,
        rows: vec![Rows { track: 0, range: 0..1 }],
        ..SceneRequest::default()
    };
    let Reply::Scene(scene) = client.answer(Query::Scene(request)) else { panic!() };
    let matches = scene.bars.iter().filter(|bar| bar.style.is_match());
    assert!(
        scene.is_searched && scene.bars.len() < 20 && matches.map(|bar| bar.index).eq([3, 777])
    );
    for (forwards, name, rank) in
        [(true, "f3", 0), (true, "f777", 1), (true, "f3", 0), (false, "f777", 1)]
    {
        let details = select(&mut client, SelectTarget::Match { forwards }).unwrap();
        assert_eq!((&*details.hover_info.function.name, details.match_rank), (name, Some(rank)));
    }
}

#[test]
fn the_panel_leads_to_calls_ancestors_and_flows() {
    let mut client = open(PROGRAM);
    let JobResult::Calls(Some(calls)) =
        run_job(&mut client, Scope::default(), JobRequest::Calls(function("parse")))
    else {
        panic!()
    };
    assert_eq!((calls.count, calls.median, calls.p95, calls.max), (2, 5000, 10_000, 10_000));
    let first = select(&mut client, SelectTarget::Handle(calls.slowest)).unwrap();
    let [flow] = &first.flows[..] else { panic!() };
    assert_eq!(
        (flow.is_cause, &*flow.name, flow.here, flow.there),
        (false, "std::parse", 5000, 12_000)
    );

    let next =
        select(&mut client, SelectTarget::Call { forwards: true, scope: Box::default() }).unwrap();
    assert_eq!(
        next.ancestors.iter().map(|it| &*it.name).collect::<Vec<_>>(),
        ["main", "eval", "eval"]
    );
    assert!(select(&mut client, SelectTarget::Handle(flow.handle)).unwrap().flows[0].is_cause);
    set_transforms(&mut client, vec![Transform::Hide("parse".into())]);
    let orphan = select(&mut client, SelectTarget::Same).unwrap();
    assert_eq!((orphan.flows.len(), orphan.unlisted_flows), (0, [0, 1]));

    let JobResult::RangeSummary(range_summary) =
        run_job(&mut client, Scope::default(), JobRequest::RangeSummary)
    else {
        panic!()
    };
    assert_eq!(
        (range_summary.busy, range_summary.heaviest[0].self_time, &*range_summary.longest[1].name),
        (130_000, Some(60_000), "eval")
    );
}

#[test]
fn a_job_gives_way_to_queries_and_is_cancelled_by_its_successor_or_a_filter() {
    let mut client = open(PROGRAM);
    let begin = |client: &mut Client, id, request| client.begin(id, Scope::default(), request);
    begin(&mut client, 1, JobRequest::Graph(GraphKind::TopDown));
    assert!(
        client.session.poll().is_none()
            && select(
                &mut client,
                SelectTarget::Handle(FrameHandle { track: 0, row: 0, index: 0 })
            )
            .is_some()
    );
    begin(&mut client, 2, JobRequest::RangeSummary);
    begin(&mut client, 3, JobRequest::Graph(GraphKind::BottomUp));
    let mut job_ids = Vec::new();
    while client.session.is_busy() {
        if let Some(Reply::JobDone(id, _)) = client.session.poll() {
            job_ids.push(id);
        }
    }
    assert_eq!(job_ids, [3, 2]);
    begin(&mut client, 4, JobRequest::RangeSummary);
    set_transforms(&mut client, vec![Transform::Hide("main".into())]);
    assert!(!client.session.is_busy());
}

#[test]
fn csv_keeps_names_as_text_and_marks_unfinished_totals() {
    let client = open(
        r#"[{"ph":"B","name":"=SUM(A1,\"x\")\u001b","ts":0}, {"ph":"X","name":"b","ts":1,"dur":2}]"#,
    );
    let mut csv = Vec::new();
    write_csv(
        client.top(&Scope::default(), Sort::default()),
        &TableQuery::default(),
        client.unit(),
        &mut csv,
    )
    .unwrap();
    let expected = r#"name,origin,count,total_ns,self_ns,median_ns,p95_ns,max_ns,unfinished
b,sync,1,2000,2000,2000,2000,2000,false
"'=SUM(A1,""x"")\u{1b}",sync,1,3000,1000,3000,3000,3000,true
"#;
    assert_eq!(String::from_utf8(csv).unwrap(), expected);
}
