//! A plan reads the same in whatever form a client printed it.

use serde_json::Value;

use crate::support::*;

fn text(name: &str) -> String {
    unpacked_text(&format!("plans/{name}.gz"))
}

/// Its filter holds every character that psql draws with, and is long enough to be wrapped.
fn bare() -> String {
    text("postgres-15-every-style.json")
}

/// Aligned and wrapped, in each border and line style, expanded or not; unaligned; and CSV.
fn psql_styles() -> Vec<String> {
    let styles: Vec<String> = text("postgres-15-every-style.psql.txt")
        .split_terminator("\u{c}\n")
        .map(str::to_owned)
        .collect();
    assert_eq!(styles.len(), 78);
    styles
}

fn read(text: &str) -> Vec<Value> {
    everything(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).1
}

#[test]
fn every_style_of_psql() {
    let expected = read(&bare());
    for style in psql_styles() {
        assert_eq!(read(&style), expected, "{style}");
        let session = format!(
            "shop=# EXPLAIN SELECT '{{\"a\",\"b\"}}', ARRAY[\"c\"];\n{style}Time: 0.5 ms\n"
        );
        assert_eq!(read(&session.replace('\n', "\r\n")), expected, "{style}");
    }
}

#[test]
fn pgadmin_and_other_clients() {
    let (bare, expected) = (bare(), read(&bare()));
    let bare = bare.trim();
    for (client, text) in [
        ("pgAdmin 4", format!("\"QUERY PLAN\"\n\"{}\"", bare.replace('"', "\"\""))),
        ("pgAdmin III", bare.lines().map(|line| format!("\"{line}\"\n")).collect()),
        ("DBeaver", format!("QUERY PLAN|\n----------+\n{}|\n", bare.replace('\n', "¶"))),
        ("a result saved as JSON", format!("[{{\"QUERY PLAN\": {bare}}}]")),
    ] {
        assert_eq!(read(&text), expected, "{client}");
    }
}

#[test]
fn a_terminal_may_break_a_line_anywhere() {
    let one_line = serde_json::from_str::<Value>(&bare()).unwrap().to_string();
    let default_style = psql_styles()
        .into_iter()
        .filter(|it| it.contains("\n [ ") && it.contains("  +\n"))
        .max_by_key(String::len);
    for text in [one_line, bare(), bare().replace('"', "\"\""), default_style.unwrap()] {
        for width in 30..90 {
            assert_eq!(read(&wrapped(&text, width)), read(&bare()), "{}", wrapped(&text, width));
        }
    }
}

#[test]
fn a_space_that_was_dropped_at_a_break_comes_back() {
    let text = serde_json::from_str::<Value>(&text("postgres-15-pair-index.before.json"))
        .unwrap()
        .to_string();
    for width in 60..130 {
        let copied = wrapped(&text, width).replace(" \n", "\n");
        assert_eq!(read(&copied), read(&text), "{copied}");
    }
}

#[test]
fn an_error_names_the_line_of_the_file() {
    let table = " QUERY PLAN\n------\n [ +\n  {\"Plan\": { +\n   \"Node Type\": \"Sort\",+\n   \"Plan Rows\": oops +\n  }}]\n";
    assert!(refusal(table).starts_with("line 6,"), "{}", refusal(table));
    assert!(refusal(&bare()[..400]).contains("stops early"));
}
