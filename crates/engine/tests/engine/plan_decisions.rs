//! What a plan says of its scans, and what a comparison of two plans finds.

use serde_json::Value;

use crate::plans::plan;
use crate::support::*;

fn changes(before: &str, after: &str) -> Vec<String> {
    let both = Client::beside([before, after].map(|name| (name.to_owned(), plan(name)))).unwrap();
    let report = both.compare(&Scope::default(), false, None);
    report
        .decisions
        .iter()
        .map(|entry| {
            format!(
                "{} {}: {}",
                entry.it.change.word(),
                entry.it.subject.as_deref().unwrap(),
                entry.it.what
            )
        })
        .collect()
}

/// The subjects of the optimizations that the second run lacks.
fn losses(runs: [Client; 2]) -> Vec<String> {
    let both = Client::beside(runs.map(|run| (String::new(), run))).unwrap();
    let changes = both.compare(&Scope::default(), false, None).decisions.into_iter();
    changes.filter(|entry| entry.it.is_lost).map(|entry| entry.it.subject.unwrap()).collect()
}

fn edited(name: &str, from: &str, to: &str) -> Client {
    let text = String::from_utf8(unpacked(&fixtures().join(format!("plans/{name}.gz")))).unwrap();
    assert!(text.contains(from));
    open(text.replace(from, to))
}

/// The name of each scan that is said to read every row, and a dash for each other scan.
fn full_scans(name: &str, is_scan: impl Fn(&Value) -> bool) -> String {
    let scans = decisions(&plan(name)).into_iter().filter(is_scan);
    let word = |it: Value| match it["reason"] == "reads every row" {
        true => it["name"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned(),
        false => "-".to_owned(),
    };
    scans.map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_lost_index_is_named() {
    assert_eq!(
        changes("postgres-15-pair-index.before.json", "postgres-15-pair-index.after.json"),
        [
            "rekinded scan l: Index Scan using line_order on line → Seq Scan on line: reads every row",
            "reargued join l, o: Nested Loop → Hash Join"
        ]
    );
    assert!(
        changes("postgres-15-pair-index.before.json", "postgres-15-pair-index.before.psql.txt")
            .is_empty()
    );
}

#[test]
fn filters_that_are_no_longer_pushed_down_are_named() {
    for version in ["1.5.6", "2.0.1"] {
        let [before, after] =
            ["before", "after"].map(|side| format!("duckdb-{version}-pair-optimizer.{side}.json"));
        let mut added = changes(&before, &after);
        added.retain(|it| it.starts_with("added"));
        assert_eq!(
            added,
            ["customer", "orders", "product"]
                .map(|table| format!("added filter {table}: absent → analysis"))
        );
    }
}

#[test]
fn each_kind_of_lost_pushdown_is_a_loss_and_its_return_is_none() {
    for (name, lost) in [
        ("2.0.1-hive-csv", "scan read_csv hivecsv file filter"),
        ("2.0.1-hive-unpruned", "scan read_parquet hive file filter"),
        ("2.0.1-one-of-two-filters", "scan t additional filter"),
        ("2.0.1-index", "scan t index"),
        ("1.5.6-dynamic-filter", "dynamic filter a.parquet"),
        ("1.1.3-two-files", "scan read_parquet"),
    ] {
        let runs = |sides: [&str; 2]| sides.map(|side| plan(&format!("duckdb-{name}.{side}.json")));
        assert_eq!(losses(runs(["before", "after"])), [lost], "{name}");
        assert_eq!(losses(runs(["after", "before"])), [""; 0], "{name}, reversed");
    }
}

#[test]
fn a_file_scan_is_matched_whatever_its_file_and_function_are_called() {
    let pushed = "duckdb-file-scan-pushed.json";
    assert_eq!(
        losses([plan(pushed), plan("duckdb-file-scan-not-pushed.json")]),
        ["scan read_parquet a.parquet"]
    );
    for (from, to) in [("a.parquet", "run-7/b.parquet"), ("PARQUET_SCAN", "READ_PARQUET")] {
        assert_eq!(losses([plan(pushed), edited(pushed, from, to)]), [""; 0], "{to}");
    }
}

#[test]
fn a_gain_in_one_scan_of_a_table_hides_no_loss_in_another() {
    let runs =
        ["before", "after"].map(|side| plan(&format!("duckdb-2.0.1-scanned-twice.{side}.json")));
    assert_eq!(losses(runs), ["scan t"]);
}

#[test]
fn datafusion_loses_pushdown_as_duckdb_does() {
    for (name, from, to, lost) in [
        ("analyze", "predicate=status@3 != 3 AND ", "predicate=", "scan parquet ord.parquet"),
        (
            "analyze",
            " AND DynamicFilter [ cust@1 >= 1 AND cust@1 <= 50000 AND hash_lookup ]",
            "",
            "dynamic filter ord.parquet",
        ),
        ("logical", r#""Partial Filters": "ord"#, r#""Unsupported Filters": "ord"#, "scan ord"),
    ] {
        let name = format!("datafusion-55-{name}.json");
        assert_eq!(losses([plan(&name), edited(&name, from, to)]), [lost]);
    }
}

#[test]
fn only_a_scan_that_read_every_row_is_said_to() {
    let statements = [
        ("under a Limit", "-"),
        ("under a Sort under a Limit", "sack"),
        ("the two sides of a semi join", "mill -"),
        ("EXISTS, count(*) and IN", "- mill -"),
        ("by TID, by sample and by TID range", "- - -"),
        ("the two sides of a join with an empty hash table", "- mill"),
    ];
    assert_eq!(
        full_scans("postgres-15-partial-scans.json", |it| it["args"]["Alias"].is_string()),
        statements.map(|it| it.1).join(" ")
    );
    let never_ran =
        |it: &Value| it["args"]["Actual Loops"] == 0 && it["args"]["Node Type"] == "Seq Scan";
    let skipped = full_scans("postgres-15-never-executed.psql-unicode.txt", never_ran);
    assert!(skipped.split(' ').all(|word| word == "-"), "{skipped}");
    // A LIMIT, a sample, the two scans of a top-N query, and a whole file.
    assert_eq!(
        full_scans("duckdb-2.0.1-partial-scans.json", |it| it["args"]["type"] == "TABLE_SCAN"),
        "- - - - READ_CSV_AUTO"
    );
}
