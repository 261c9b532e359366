//! Grouping, sums, labels and folded names.

use flamewalk_engine::SessionSnapshot;
use flamewalk_engine::queries::{row_json, write_csv};
use flamewalk_protocol::*;
use serde_json::{Value, json};

use crate::support::*;

fn query() -> Client {
    events(&[
        ("scan@io", 0, 100, json!({"table": "a", "rows": 10, "shape": [1, 2]})),
        ("read@io", 10, 40, json!({"table": "a", "rows": "5"})),
        (
            "scan@io",
            200,
            50,
            json!({"table": "=b", "rows": 9_007_199_254_740_993_i64, "shape": [1, 2]}),
        ),
        ("scan@io", 300, 20, json!({"table": null, "rows": 0.5})),
        ("sort@cpu", 400, 70, json!({})),
    ])
}

fn by(fields: &[&str]) -> TableQuery {
    TableQuery {
        group_by: fields.iter().map(|it| it.parse().unwrap()).collect(),
        ..TableQuery::default()
    }
}

fn labelled(key: &str) -> Scope {
    let mut scope = Scope::default();
    scope.filters.labelling.by = Some(Field::Arg(key.to_owned()));
    scope
}

/// Each row as its depth, name, count and total in µs.
fn sketch(rows: &[TableRow]) -> String {
    let row = |it: &TableRow| {
        format!(
            "{}{} {} {}",
            ">".repeat(it.depth as usize),
            it.total.function.name,
            it.total.count,
            it.total.total / 1000
        )
    };
    Vec::from_iter(rows.iter().map(row)).join(", ")
}

fn page(client: &mut Client, query: &TableQuery, folds: &RowFolds) -> Vec<TableRow> {
    run_job(client, Scope::default(), JobRequest::Table(query.clone(), folds.clone()));
    let Reply::TableRows(0, rows) = client.answer(Query::TableRows(0..99)) else { panic!() };
    rows
}

fn calls(client: &mut Client, function: &Function) -> u64 {
    let JobResult::Calls(calls) =
        run_job(client, Scope::default(), JobRequest::Calls(function.clone()))
    else {
        panic!()
    };
    calls.map_or(0, |it| it.count)
}

#[test]
fn a_group_has_the_value_in_the_file_and_exact_sums() {
    let query = TableQuery { sums: vec!["rows".to_owned()], ..by(&["args.table"]) };
    let rows = self::query().table(&Scope::default(), &query);
    let json = Vec::from_iter(rows.iter().map(|row| row_json(row, &query)));
    assert_eq!(
        columns(&json, &["name", "group", "count", "total", "self", "sums"]),
        r#"null {"args.table":"a"} 2 100000 100000 {"args.rows":15}, null {"args.table":null} 2 90000 90000 {"args.rows":0.5}, null {"args.table":"=b"} 1 50000 50000 {"args.rows":9007199254740993}"#
    );
    let mut csv = Vec::new();
    write_csv(rows, &query, Unit::Nanoseconds, &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.starts_with("args.table,origin,count,total_ns,self_ns,median_ns,p95_ns,max_ns,unfinished,sum(args.rows)\na,sync,2,"), "{csv}");
    assert!(csv.contains("\n,sync,2,90000") && csv.contains("\n'=b,sync,1,"), "{csv}");
}

#[test]
fn every_field_groups() {
    for (field, expected) in [
        ("category", json!(["io", "cpu"])),
        ("track", json!(["1:1"])),
        ("file", json!([null])),
        ("kind", json!(["other"])),
        ("outcome", json!([null])),
        ("args.shape", json!([null, [1, 2]])),
        ("args.shape.1", json!([null, 2])),
    ] {
        let rows = query().table(&Scope::default(), &by(&[field]));
        let values = rows.iter().map(|row| row_json(row, &by(&[field]))["group"][field].clone());
        assert_eq!(Value::from_iter(values), expected, "{field}");
    }
}

#[test]
fn the_tree_unfolds_and_each_row_leads_to_its_own_frames() {
    let (mut client, query, mut folds) =
        (query(), by(&["name", "args.table"]), RowFolds::default());
    let top = page(&mut client, &query, &folds);
    assert_eq!(sketch(&top), "scan 3 170, sort 1 70, read 1 40");
    folds.set_open(&Function::named("scan", Origin::Sync), true);
    let rows = page(&mut client, &query, &folds);
    assert_eq!(
        sketch(&rows),
        "scan 3 170, >a 1 100, >=b 1 50, >(no table) 1 20, sort 1 70, read 1 40"
    );
    assert_eq!(Vec::from_iter(rows[..2].iter().map(|it| it.is_open)), [Some(true), None]);
    for (at, TableRow { total, .. }) in (0..).zip(&rows) {
        assert!(
            matches!(client.answer(Query::Locate(total.function.clone())), Reply::Located(Some((row, _))) if row == at)
        );
        assert_eq!(calls(&mut client, &total.function), total.count);
        let callers = run_job(
            &mut client,
            Scope::default(),
            JobRequest::Graph(GraphKind::Callers(total.function.clone())),
        );
        assert!(matches!(callers, JobResult::Graph(size) if size.width == total.total));
        let only = vec![Transform::OnlyValues(total.function.group.clone())];
        assert_eq!(
            frames_with(&client, |it| it.filters.transforms = only).len() as u64,
            total.count
        );
    }
    folds.set_open(&top[0].total.function, false);
    assert_eq!(page(&mut client, &query, &folds), top);
    client.search(Search { text: "read".to_owned(), ..Search::default() });
    assert_eq!(sketch(&page(&mut client, &by(&["args.table"]), &folds)), "a 1 40");
}

#[test]
fn rows_sort_by_a_sum_and_by_the_number_in_their_value() {
    let names = |query: TableQuery| {
        Vec::from_iter(
            self::query()
                .table(&Scope::default(), &query)
                .into_iter()
                .map(|it| it.total.function.name),
        )
    };
    let sort = Sort { sum: Some(0), ..Sort::default() };
    assert_eq!(
        names(TableQuery { sums: vec!["rows".to_owned()], sort, ..by(&[]) }),
        ["scan", "read", "sort"]
    );
    let sort = Sort { column: Column::Name, ..Sort::default() };
    assert_eq!(
        names(TableQuery { sort, ..by(&["args.rows"]) }),
        ["0.5", "5", "10", "9007199254740993", "(no rows)"]
    );
}

#[test]
fn labels_change_what_merges_but_no_path_or_export() {
    let (client, scope) = (query(), labelled("table"));
    assert_eq!(
        sketch(&client.top(&scope, Sort::default())),
        "sort 1 70, scan: a 1 100, scan: =b 1 50, read: a 1 40, scan 1 20"
    );
    assert_eq!(
        sketch(&client.table(&scope, &by(&["name"]))),
        sketch(&client.top(&Scope::default(), Sort::default()))
    );
    let listed = frames_with(&client, |it| *it = scope.clone());
    assert_eq!(
        columns(&listed[1..3], &["name", "label", "path"]),
        "read read: a scan/read, scan scan: =b scan[1]"
    );
    let export = |format, scope: &Scope| {
        let mut bytes = Vec::new();
        client.export(format, scope, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    assert_eq!(
        export(ExportFormat::TraceEvent, &scope),
        export(ExportFormat::TraceEvent, &Scope::default())
    );
    assert!(export(ExportFormat::Folded, &scope).contains("scan: a;read: a 40000\n"));
    for (hidden, left) in [("scan: a", 4), ("scan", 2)] {
        let scope = Scope {
            filters: Filters { transforms: hiding(hidden), ..scope.filters.clone() },
            ..scope.clone()
        };
        assert_eq!(frames_with(&client, |it| *it = scope).len(), left, "{hidden}");
    }
}

#[test]
fn clang_is_labelled_by_its_detail_on_the_page_with_templates_foldable() {
    let mut client = events(&[
        ("ExecuteCompiler", 0, 100, json!({})),
        ("InstantiateClass", 0, 30, json!({"detail": "std::__and_<A, B<int>>"})),
        ("InstantiateClass", 10, 10, json!({"detail": "std::__and_<C>"})),
        ("InlinerPass", 50, 5, json!({"detail": "(_Z3maxIiET_S0_)"})),
    ]);
    let Reply::Opened(info, FilterResult { mut filters, .. }) =
        client.session.opened_reply(SessionSnapshot::default())
    else {
        panic!()
    };
    assert_eq!((filters.labelling.key(), &*info.sampled_keys[0].key), (Some("detail"), "detail"));
    let rows = |client: &mut Client, filters: &Filters, query| {
        client.answer(Query::Filter { filters: filters.clone(), spans: Vec::new() });
        page(client, &query, &RowFolds::default())
    };
    assert!(
        sketch(&rows(&mut client, &filters, by(&[])))
            .ends_with("std::__and_<C> 1 10, InlinerPass: (int max<int>(int)) 1 5")
    );
    filters.labelling.folds_templates = true;
    assert_eq!(
        sketch(&rows(&mut client, &filters, by(&[]))),
        "ExecuteCompiler 1 100, InstantiateClass: std::__and_<…> 2 30, InlinerPass: (int max<…>(int)) 1 5"
    );
    let group = rows(&mut client, &filters, by(&["args.detail"])).remove(1).total.function;
    assert_eq!((&*group.name, calls(&mut client, &group)), ("std::__and_<…>", 2));
    filters.labelling = Labelling { by: Some(Field::Name), ..Labelling::default() };
    assert_eq!(
        sketch(&rows(&mut client, &filters, by(&[]))),
        "ExecuteCompiler 1 100, InstantiateClass 2 30, InlinerPass 1 5"
    );
}

fn steps(first: i64) -> Client {
    let names = [0, 1, 2].map(|it| format!("Step#{}", first + it));
    let mut frames = Vec::from_iter(
        (0..)
            .zip(&names)
            .map(|(at, name)| (&**name, 100 * at, 10 + 20 * at, json!({"rows": first}))),
    );
    frames.extend([("work", 101, 5, json!({})), ("h.264", 500, 1, json!({}))]);
    events(&frames)
}

#[test]
fn numbered_names_fold_into_one_row() {
    let mut scope = Scope::default();
    scope.filters.labelling.folds_numbers = true;
    let rows = steps(1).top(&scope, Sort::default());
    assert_eq!(
        (sketch(&rows), rows[0].median),
        ("Step#* 3 90, work 1 5, h.264 1 1".to_owned(), 30_000)
    );
    assert!(steps(1).info().has_numbered_names && !query().info().has_numbered_names);
}

#[test]
fn a_name_with_a_star_works_wherever_a_name_does() {
    let pair = Client::beside([1, 7].map(|first| (String::new(), steps(first)))).unwrap();
    for (mut client, runs) in [(steps(1), 1), (pair, 2)] {
        let family = Function::named("Step#*", Origin::Sync);
        let left = |transform| {
            frames_with(&client, |it| it.filters.transforms = vec![transform]).len() as u64
        };
        assert_eq!(left(Transform::Hide(family.name.clone())), 2 * runs);
        assert_eq!(left(Transform::FocusOnName(family.name.clone())), 4 * runs);
        assert_eq!(calls(&mut client, &family), 3 * runs);
        let callees =
            run_job(&mut client, Scope::default(), JobRequest::Graph(GraphKind::Callees(family)));
        assert!(matches!(callees, JobResult::Graph(size) if size.width as u64 == 90_000 * runs));
        assert_eq!(count_matches(&mut client, "Step#*"), 3 * runs);
    }
}

#[test]
fn two_runs_compare_group_by_group() {
    let run = |length, rows| {
        events(&[
            ("scan", 0, length, json!({"table": "a", "rows": rows})),
            ("scan", 100, 5, json!({"table": rows})),
        ])
    };
    let both = Client::beside([run(10, 1), run(40, 2)].map(|it| (String::new(), it))).unwrap();
    let scoped = both.scoped(&Scope::default());
    let mut report = both.compare(&Scope::default(), false, Some(0));
    report
        .group(
            &scoped,
            &TableQuery { sums: vec!["rows".to_owned()], ..by(&["track", "args.table"]) },
        )
        .unwrap();
    let names = json!(report)["names"].as_array().unwrap().clone();
    assert_eq!((names.len(), &names[0]["change"]["total"]), (3, &json!(30_000)));
    assert_eq!(names[0]["group"]["args.table"], "a");
    assert_eq!(names[0]["sums"], json!({"args.rows": {"before": 1, "after": 2}}));
    let labelled = json!(both.compare(&labelled("table"), false, Some(0)));
    assert_eq!(
        columns(labelled["names"].as_array().unwrap(), &["name"]),
        "scan: a, scan: 1, scan: 2"
    );
}

#[test]
fn every_key_is_listed_even_if_one_event_of_many_has_it() {
    let mut frames = Vec::from_iter(
        (0..9000).map(|at| ("a", at, 1, json!({"text": "x", "list": [{"inner": 1}]}))),
    );
    frames[4321].3 = json!({"plan": {"Rows Out": "12"}});
    let JobResult::ArgumentKeys(keys) =
        run_job(&mut events(&frames), Scope::default(), JobRequest::ArgumentKeys)
    else {
        panic!()
    };
    assert_eq!(
        Vec::from_iter(keys.iter().map(|it| (&*it.key, it.is_numeric))),
        [("list", false), ("plan.Rows Out", true), ("text", false)]
    );
}
