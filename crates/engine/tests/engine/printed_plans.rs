//! Plans in the forms that are printed for people: PostgreSQL's text, DuckDB's boxes and
//! DataFusion's table.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn plan(name: &str) -> Vec<Value> {
    frames(&fixture(&format!("plans/{name}.gz")))
}

fn nodes(frames: Vec<Value>) -> Vec<Value> {
    frames.into_iter().filter(|it| it["args"]["Node Type"].is_string()).collect()
}

/// The server logged each query as JSON while psql printed the same execution as text.
#[test]
fn postgres_text_gives_the_frames_of_json() {
    let text = nodes(plan("postgres-15-twenty-queries.psql.txt"));
    let logged = nodes(plan("postgres-15-twenty-queries.auto-explain.log"));
    assert!(text.len() > 80);
    let fields = ["name", "depth", "duration", "self", "outcome", "reason", "key"];
    assert_eq!(columns(&text, &fields), columns(&logged, &fields));
    for (text, logged) in text.iter().zip(&logged) {
        for key in [
            "Node Type",
            "Plan Rows",
            "Actual Rows",
            "Actual Loops",
            "Filter",
            "Sort Key",
            "Join Type",
            "Index Name",
        ] {
            assert_eq!(text["args"][key], logged["args"][key], "{key} of {}", text["path"]);
        }
    }
    let logged_as_text = nodes(plan("postgres-15-twenty-queries.auto-explain-text.log"));
    assert_eq!(columns(&logged_as_text, &["name", "depth"]), columns(&text, &["name", "depth"]));
}

#[test]
fn postgres_text_reads_the_same_in_every_style_of_psql() {
    let read = |text: &str| {
        let client = open(text);
        assert_eq!(warnings(&client), "", "{text}");
        columns(&frames(&client), &["name", "depth", "args"])
    };
    let all = unpacked_text("plans/postgres-15-text-styles.parse-cases.gz");
    let styles = Vec::from_iter(all.split_terminator("\u{c}\n"));
    assert_eq!(styles.len(), 48);
    assert!(read(styles[0]).contains("Bitmap Index Scan on orders_customer"));
    styles.iter().for_each(|style| assert_eq!(read(style), read(styles[0]), "{style}"));
}

#[test]
fn a_terminal_may_wrap_postgres_text_anywhere() {
    let text = unpacked_text("plans/postgres-15-jit.psql.txt.gz");
    let read = |text: &str| columns(&frames(&open(text)), &["name", "depth", "duration", "args"]);
    for width in 60..135 {
        let broken = wrapped(&text, width);
        assert_eq!(read(&broken), read(&text), "{broken}");
        assert_eq!(read(&broken.replace(" \n", "\n")), read(&text), "{broken}");
    }
    assert_saving_does_not_matter(&text);
}

#[test]
fn duckdb_boxes_give_the_operators_and_rows_of_json() {
    for version in ["1.1.3", "1.5.6", "2.0.1"] {
        let operators = |form: &str| {
            let table = crate::plan_table::rows(&fixture(&format!(
                "plans/duckdb-{version}-boxes.{form}.gz"
            )));
            let joins =
                table.into_iter().filter(|it| it.0.contains("JOIN") || it.0.contains("GROUP"));
            Vec::from_iter(joins.map(|(name, cells)| {
                (name, cells.values[flamewalk_protocol::PlanColumn::Rows as usize])
            }))
        };
        assert_eq!(operators("txt"), operators("json"), "{version}");
        assert_eq!(operators("txt").len(), 3, "{version}");
        assert_saving_does_not_matter(&unpacked_text(&format!(
            "plans/duckdb-{version}-boxes.txt.gz"
        )));
    }
}

#[test]
fn datafusion_operators_have_their_own_compute_time_in_any_form() {
    let analyzed = plan("datafusion-analyze.txt");
    let own = |name: &str| analyzed.iter().rfind(|it| it["name"] == name).unwrap()["self"].clone();
    let text = unpacked_text("plans/datafusion-analyze.txt.gz");
    let stated = text
        .lines()
        .rfind(|it| it.contains("HashJoinExec"))
        .unwrap()
        .split("elapsed_compute=")
        .nth(1)
        .unwrap();
    let micros: f64 = stated.split_once("µs").unwrap().0.parse().unwrap();
    assert_eq!(own("HashJoinExec"), json!((micros * 1000.0).round() as i64));
    let operators = |frames: Vec<Value>| {
        let names = frames.into_iter().map(|it| it["name"].as_str().unwrap().to_owned());
        Vec::from_iter(names.filter(|it| it.ends_with("Exec")))
    };
    assert_eq!(operators(plan("datafusion-plain.txt")), operators(analyzed.clone()));
    assert_eq!(operators(plan("datafusion-tree.txt")), operators(analyzed));
}

#[test]
fn colours_and_no_break_spaces_change_nothing() {
    for (name, word) in [
        ("duckdb-2.0.1-boxes", "Hash Join"),
        ("datafusion-analyze", "HashJoinExec"),
        ("postgres-15-twenty-queries.psql", "Hash Join"),
    ] {
        let text = unpacked_text(&format!("plans/{name}.txt.gz"));
        assert!(text.contains(word));
        let forms = [
            text.replace(word, &format!("\x1b[1m{word}\x1b[0m")),
            text.replace("h J", "h\u{a0}J"),
            text.replace('\n', "\r"),
        ];
        forms
            .iter()
            .for_each(|form| assert!(frames(&open(form)) == frames(&open(&text)), "{form}"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pev2_reads_its_plans_as_we_do() {
    fn flatten(node: &Value) -> Vec<Value> {
        let inputs = node["Plans"].as_array().into_iter().flatten().flat_map(flatten);
        [node.clone()].into_iter().chain(inputs).collect()
    }
    let describe = |nodes: Vec<Value>, pev2: &[Value]| {
        let keys = [
            "Total Cost",
            "Plan Rows",
            "Actual Loops",
            "Actual Rows",
            "Actual Total Time",
            "Filter",
            "Index Cond",
            "Hash Cond",
            "Join Filter",
        ];
        // pev2 does not read the figures of a plan that has neither costs nor times.
        let keys = keys.map(|key| if pev2.iter().any(|it| !it[key].is_null()) { key } else { "" });
        let mut lines = Vec::from_iter(nodes.iter().map(|node| {
            format!("{:?}", keys.map(|it| (node[it].as_f64().unwrap_or(0.0), node[it].as_str())))
        }));
        lines.sort();
        lines
    };
    for path in
        files_in(&corpus("pev2"), ".txt").into_iter().filter(|it| !it.ends_with("LICENSE.txt"))
    {
        let own = Vec::from_iter(
            nodes(frames(&open(fs::read(&path).unwrap()))).into_iter().map(|it| it["args"].clone()),
        );
        assert!(!own.is_empty(), "{}", path.display());
        if let Some(expected) = Some(path.with_extension("expected.json")).filter(|it| it.exists())
        {
            let pev2 = flatten(&read_json(&expected)["Plan"]);
            assert_eq!(describe(own, &pev2), describe(pev2.clone(), &pev2), "{}", path.display());
        }
    }
}
