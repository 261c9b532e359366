//! The search's language: terms, comparisons, fields, and the search as a filter.

use flamewalk_engine::ScopedTrace;
use flamewalk_engine::queries::list_frames;
use flamewalk_protocol::*;
use serde_json::json;

use crate::support::*;

fn query() -> Client {
    events(&[
        ("Seq Scan@execute", 0, 3000, json!({"rows": 1500, "table": "orders"})),
        ("Scan Seq@execute,io", 4000, 1000, json!({"rows": "999.5", "table": "orders_old"})),
        ("mm@kernel", 6000, 2000, json!({"Input Dims": [[4096, 2798], [2798, 8]], "name": "fast"})),
        ("mm@kernel", 9000, 10, json!({"Input Dims": [[8, 8]], "plan": {"rows": 5000}})),
        ("push@rule", 9100, 1, json!({"outcome": "declined", "reason": "not a column"})),
        ("Step#12", 9200, 1, json!({"id": 9_007_199_254_740_993_i64})),
        ("cc -O2", 9300, 1, json!({})),
    ])
}

fn search(text: &str) -> Search {
    Search { text: text.to_owned(), ..Search::default() }
}

#[test]
fn each_kind_of_term_finds_its_frames() {
    let client = query();
    for (text, starts) in [
        ("Seq Scan", "0"),
        ("seq  scan", "0 4000"),
        ("\"Scan Seq\" rows:", "4000"),
        ("rows>1000", "0 9000"),
        ("args.rows>1000", "0"),
        ("args.plan.rows = 5000", "9000"),
        ("rows <= 999.5", "4000"),
        ("id>9007199254740992", "9200"),
        ("table:orders", "0 4000"),
        ("table=ORDERS", "0"),
        ("table!=orders", "4000"),
        ("duration>2ms", "0"),
        ("duration>=2ms -scan", "6000"),
        ("duration < 10us", "9100 9200 9300"),
        ("category:kernel duration>1ms", "6000"),
        ("category=io", "4000"),
        ("-category:e -kind:other", ""),
        ("outcome:declined", "9100"),
        ("declined", "9100"),
        ("a column", "9100"),
        ("reason:not a column", "9100"),
        ("name:fast", "6000"),
        ("name=mm -name:fast", "9000"),
        ("track:1:1 push", "9100"),
        ("Input Dims:[4096, 2798]", "6000"),
        ("mm -Input Dims:[4096,2798]", "9000"),
        ("input dims=[[8, 8]] mm", "9000"),
        ("Step#*", "9200"),
        ("-O2", "9300"),
        ("-\"O2\" duration<2us", "9100 9200"),
    ] {
        let start =
            |frame: &serde_json::Value| (frame["start"].as_i64().unwrap() / 1000).to_string();
        let found = frames_with(&client, |scope| scope.search = search(text));
        assert_eq!(Vec::from_iter(found.iter().map(start)).join(" "), starts, "{text}");
        let kept = frames_with(&client, |scope| {
            scope.filters.transforms = vec![Transform::OnlyMatches(search(text))]
        });
        assert_eq!(kept, found, "{text}, as a filter");
    }
}

#[test]
fn a_duration_that_cannot_be_read_is_refused() {
    let refusal = |client: Client, text| {
        ScopedTrace::new(
            client.database().clone(),
            &Scope { search: search(text), ..Scope::default() },
        )
        .err()
        .unwrap()
    };
    assert!(
        refusal(query(), "mm duration>2min").contains("not a valid duration: write a bare number")
    );
    assert!(
        refusal(fixture("vortex/odd-rule-labels.attempts.txt"), "duration>2ms")
            .contains("holds no times")
    );
}

#[test]
fn the_result_says_which_views_can_show_the_matches() {
    let mut client = open(
        r#"[{"ph":"X","name":"a","ts":0,"dur":9,"pid":1,"tid":1}, {"ph":"i","name":"a","ts":1,"pid":1,"tid":1},
            {"ph":"X","name":"a","ts":2,"dur":1,"pid":1,"tid":1,"args":{"outcome":"no-match"}},
            {"ph":"b","name":"a","id":1,"ts":0,"pid":1}, {"ph":"e","name":"a","id":1,"ts":5,"pid":1}]"#,
    );
    let JobResult::Search(Some(found)) = client.search(search("a")) else { panic!() };
    assert_eq!((found.count, found.instants, found.in_graph, found.is_selective), (4, 1, 2, false));
    assert_eq!(found.decisions, Decisions { no_match: 1, ..Decisions::default() });
}

#[test]
fn every_text_in_a_row_finds_that_row() {
    let mut searches = 0;
    for (path, _) in samples_in(&fixtures()) {
        let Ok(client) = Client::read(std::fs::File::open(&path).unwrap(), None) else { continue };
        let mut texts = std::collections::BTreeMap::new();
        let listed = list_frames(&client.scoped(&Scope::default()), |mut frame| {
            let (line, attached) = frame.line();
            let attached =
                attached.first().and_then(|it| it.text.lines().next().map(str::to_owned));
            let own = [
                line.role,
                line.caption,
                line.status,
                line.reason,
                line.location,
                line.owner,
                attached,
            ];
            for (part, text) in own.into_iter().enumerate() {
                texts.extend(text.map(|text| (part, (text, frame.path().to_owned()))));
            }
            Ok::<_, ()>(())
        });
        listed.unwrap();
        for (text, own) in texts.into_values() {
            let found = frames_with(&client, |scope| scope.search = search(&text));
            assert!(found.iter().any(|it| it["path"] == own), "{text:?} in {}", path.display());
            searches += 1;
        }
    }
    assert!(searches > 60, "{searches}");
}
