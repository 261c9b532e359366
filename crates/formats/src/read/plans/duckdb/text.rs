//! DuckDB's boxes, which are turned into the profiles that `FORMAT JSON` would have given.

use serde_json::{Map, Value, json};

use crate::api::error::ReadError;
use crate::api::head::{Evidence, Head};
use crate::common::text::terminal_text;
use crate::read::plans::boxes::{self, Box};
use crate::read::plans::syntax::{scalar, seconds, split_outside_brackets};

const LISTS: [&str; 6] =
    ["Filters", "Dynamic Filters", "Projections", "Groups", "Aggregates", "Conditions"];

pub(super) fn detect(head: &Head) -> Option<Evidence> {
    head.log_line(&["┌─", "╭─"], |_| true)?;
    let profiles = profiles(&terminal_text(head.bytes));
    profiles.map_or(true, |it| !it.is_empty()).then_some(Evidence::Layout)
}

pub(super) fn profiles(text: &str) -> Result<Vec<Value>, ReadError> {
    let (mut profiles, mut logical) = (Vec::new(), Vec::new());
    let (mut total_time, mut is_logical) = (None, false);
    for mut root in boxes::roots((1..).zip(text.lines()))? {
        if root.inputs.is_empty() && !is_operator(&root) {
            let stated = root.lines.iter().find_map(|it| seconds(it.strip_prefix("Total Time: ")?));
            total_time = stated.or(total_time);
            is_logical =
                root.lines.iter().chain([&root.title]).any(|it| it.ends_with("Logical Plan"));
            continue;
        }
        let roots =
            if name(&root) == "QUERY" { std::mem::take(&mut root.inputs) } else { vec![root] };
        let profile = json!({"latency": total_time.take(), "children": Value::from_iter(roots.iter().map(operator))});
        if is_logical { logical.push(profile) } else { profiles.push(profile) }
    }
    Ok(if profiles.is_empty() { logical } else { profiles })
}

/// For a box that no line leads from. Headings and results are in boxes too.
fn is_operator(own: &Box) -> bool {
    let (name, lines) = own.name();
    let is_constant =
        name.contains('_') && name.chars().all(|it| it.is_ascii_uppercase() || it == '_');
    is_constant || !own.title.is_empty() && lines.iter().any(|it| figures(it).is_some())
}

/// Version 2 prints `HASH_JOIN` as `Hash Join`.
fn name(own: &Box) -> String {
    own.name().0.to_uppercase().replace(' ', "_")
}

/// The rows and seconds of a line such as `2,119 rows   20.0ms`, `~5 Rows` or `(0.01s)`.
fn figures(line: &str) -> Option<(Option<&str>, Option<f64>)> {
    let is_count = |it: &str| it.trim_start_matches('~').replace(',', "").parse::<u64>().is_ok();
    let time = |word: &str| seconds(word.trim_matches(['(', ')']));
    match Vec::from_iter(line.split_whitespace().take(4))[..] {
        [only] => time(only).map(|it| (None, Some(it))),
        [count, "row" | "rows" | "Row" | "Rows", ref rest @ ..] if is_count(count) => {
            Some((Some(count), rest.last().and_then(|it| time(it))))
        }
        _ => None,
    }
}

fn operator(own: &Box) -> Value {
    let (name, mut extra, mut lines) = (name(own), Map::new(), Vec::new());
    // A profile with `name` is taken to list its dynamic filters, which the boxes of version 1.1 do not.
    let mut node = if own.title.is_empty() {
        json!({"type": name})
    } else {
        json!({"name": name, "type": name})
    };
    for line in own.name().1 {
        let Some((rows, time)) = figures(line) else {
            lines.push(line.clone());
            continue;
        };
        match rows.map(|it| it.replace(',', "")) {
            Some(rows) if rows.starts_with('~') => {
                _ = extra.insert("Estimated Cardinality".to_owned(), rows[1..].into())
            }
            Some(rows) => node["intermediate_rows"] = scalar(&rows),
            None => {}
        }
        time.into_iter().for_each(|it| node["timing"] = it.into());
    }
    let is_key = |key: &str| {
        key.starts_with(char::is_uppercase)
            && key.chars().all(|it| it.is_alphabetic() || " ()".contains(it))
    };
    for (key, value) in own.fields(&lines, is_key) {
        let key = match (&*key, &*name) {
            ("", "PROJECTION") => "Projections",
            ("", "FILTER") => "Expression",
            ("", _) => "Text",
            (key, _) => key,
        };
        let items = split_outside_brackets(&value, ", ");
        let value =
            if LISTS.contains(&key) && items.len() > 1 { json!(items) } else { json!(value) };
        extra.entry(key).or_insert(value);
    }
    (node["extra_info"], node["children"]) =
        (extra.into(), own.inputs.iter().map(operator).collect());
    node
}
