//! Build folders, and grouping on the command line.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{corpus, json_lines, read_json, run};

const EXAMPLE: &str = "../../web/static/examples/ninja-build.zip";

fn top(path: &str, options: &str) -> Vec<Value> {
    json_lines(&Vec::from_iter(["top", path, "--json"].into_iter().chain(options.split(' '))))
}

fn count_and_total(rows: &[Value], field: &str, value: &Value) -> (i64, i64) {
    let own = Vec::from_iter(rows.iter().filter(|row| row["group"][field] == *value));
    let [row] = *own else { panic!("{value}: {own:?}") };
    (row["count"].as_i64().unwrap(), row["total"].as_i64().unwrap())
}

#[test]
fn the_example_gives_each_header_its_time() {
    let rows = top(EXAMPLE, "--group-by args.detail --search name=Source");
    assert_eq!(count_and_total(&rows, "args.detail", &json!("./heavy.h")), (2, 9_104_741_000));
    let labelled =
        top(EXAMPLE, "--link #url=a&label=args.detail&search=heavy.h&sort=total --limit 1");
    assert_eq!(
        (&labelled[0]["name"], &labelled[0]["count"]),
        (&json!("Source: ./heavy.h"), &json!(2))
    );
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn a_real_build_has_the_figures_of_clang_build_analyzer() {
    let (folder, expected) = (&*corpus("build"), read_json(&corpus("build/expected.json")));
    for (list, only) in
        [("headers", "Source"), ("templates", "InstantiateFunction --only InstantiateClass")]
    {
        let rows = top(folder, &format!("--group-by args.detail --only {only}"));
        for entry in expected[list].as_array().unwrap() {
            let figures =
                (entry["count"].as_i64().unwrap(), 1000 * entry["total_us"].as_i64().unwrap());
            assert_eq!(count_and_total(&rows, "args.detail", &entry["detail"]), figures, "{entry}");
        }
    }
    let steps = top(folder, "--category step");
    for (output, millis) in expected["edge_ms"].as_object().unwrap() {
        assert_eq!(
            count_and_total(&steps, "name", &json!(output)),
            (1, 1_000_000 * millis.as_i64().unwrap())
        );
    }
}

fn write_build(folder: &Path, header_micros: i64) {
    let header = |phase, ts| json!({"ph": phase, "name": "Source", "id": 0, "ts": ts, "pid": 7, "args": {"detail": "a.h"}});
    let all =
        json!({"ph": "X", "name": "ExecuteCompiler", "ts": 0, "dur": 9000, "pid": 7, "tid": 7});
    let trace = json!([header("b", 0), header("e", header_micros), all]).to_string();
    fs::create_dir_all(folder.join("src")).unwrap();
    for (name, text) in [
        (".ninja_log", "# ninja log v7\n0\t10\t0\tsrc/a.cc.o\t1f\n"),
        ("src/a.cc.json", &trace),
        ("src/of-an-earlier-build.cc.json", &trace),
        ("src/a.cc.o", "\0ELF"),
        ("compile_commands.json", "[{\"file\": \"a.cc\"}]"),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
}

#[test]
fn two_build_folders_compare_header_by_header_and_their_other_files_are_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = [("before", 1000), ("after", 4000)].map(|(name, micros)| {
        write_build(&folder.path().join(name), micros);
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    let summary = &json_lines(&["summary", "--json", &before])[0];
    assert_eq!((&summary["frames"]["sync"], &summary["warnings"]), (&json!(3), &json!([])));
    let (_, link, errors) = run(&["link", &before, "--viewer", "https://example.org/"], b"");
    let names = Vec::from_iter(link.split('&').filter_map(|it| it.strip_prefix("name=")));
    assert_eq!(names, ["before%2F.ninja_log", "before%2Fsrc%2Fa.cc.json"], "{errors}");
    let report = &json_lines(&["diff", &before, &after, "--group-by", "args.detail", "--json"])[0];
    let header =
        report["names"].as_array().unwrap().iter().find(|it| it["group"]["args.detail"] == "a.h");
    assert_eq!(header.unwrap()["change"]["total"], 3_000_000);
}

#[test]
fn a_field_or_key_that_is_not_there_is_named() {
    for (options, code, words) in [
        (["--group-by", "detail"], 2, "args.KEY for an argument"),
        (["--sum", "rows"], 2, "as in args.rows"),
        (["--sort", "args.rows"], 2, "an argument that --sum adds up"),
        (["--group-by", "args.detial"], 0, "no frame here has an argument \"detial\""),
        (["--sum", "args.detail"], 0, "no frame here has a number under \"detail\""),
    ] {
        let (found, _, errors) = run(&["top", EXAMPLE, options[0], options[1]], b"");
        assert!(found == code && errors.contains(words), "{errors}");
    }
}
