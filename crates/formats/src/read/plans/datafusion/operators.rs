//! A plan as indented lines or as boxes, turned into the nodes that `FORMAT PGJSON` would have given.

use serde_json::{Map, Value, json};

use super::table::Row;
use crate::api::error::ReadError;
use crate::common::text::indent;
use crate::read::plans::boxes::{self, Box};
use crate::read::plans::syntax::{Indented, nest, scalar, seconds, split_outside_brackets};

/// The roots of the plan that says the most.
pub(super) fn plans(rows: &[Row]) -> Result<Vec<Value>, ReadError> {
    let find = |plan_type: &str| rows.iter().find(|it| it.plan_type == plan_type);
    let Some(row) =
        ["Plan with Metrics", "physical_plan", "logical_plan"].into_iter().find_map(find)
    else {
        return Ok(Vec::new());
    };
    let lines = row.lines.iter().map(|(number, text)| (*number, &**text));
    if row.lines.first().is_some_and(|it| it.1.starts_with('┌')) {
        return Ok(boxes::roots(lines)?.iter().map(of_box).collect());
    }
    Ok(nest(lines.map(|(number, text)| (number, indent(text), text.trim())))?
        .iter()
        .map(of_line)
        .collect())
}

fn of_box(own: &Box) -> Value {
    let (title, lines) = own.name();
    // The other forms give `SortExec(TopK)` as `SortExec: TopK(…)`.
    let name = title.split('(').next().unwrap_or_default().to_owned();
    let setting = |(key, value): (String, String)| match &*key {
        "" => value,
        "format" => format!("file_type={value}"),
        _ => format!("{key}={value}"),
    };
    let settings =
        Vec::from_iter(own.fields(lines, |key| !key.contains(' ')).into_iter().map(setting));
    let details =
        if settings.is_empty() { name.clone() } else { format!("{name}: {}", settings.join(", ")) };
    json!({"Node Type": name, "Details": details, "Plans": Value::from_iter(own.inputs.iter().map(of_box))})
}

/// Reads `FilterExec: a@0 > 5, metrics=[output_rows=7, elapsed_compute=1.2ms]`.
fn of_line(line: &Indented) -> Value {
    let (details, metrics) = line.text.rsplit_once(", metrics=[").unwrap_or((line.text, ""));
    let (name, settings) = details.split_once(':').unwrap_or((details, ""));
    let mut node = json!({"Node Type": name.split(',').next(), "Details": details});
    if name == "TableScan" {
        node["Relation Name"] = json!(settings.split_whitespace().next());
        for (key, start) in
            [("Full Filters", "full_filters=["), ("Partial Filters", "partial_filters=[")]
        {
            let parts = split_outside_brackets(settings, " ");
            let list = parts
                .iter()
                .find_map(|it| it.trim_end_matches(',').strip_prefix(start)?.strip_suffix(']'));
            list.into_iter().for_each(|it| node[key] = it.into());
        }
    }
    let estimate = line.text.split_once("statistics=[Rows=").and_then(|it| it.1.split(',').next());
    if let Some((_, rows)) = estimate.and_then(|it| it.strip_suffix(')')?.split_once('(')) {
        node["Plan Rows"] = scalar(rows);
    }
    let mut extras = Map::new();
    for metric in split_outside_brackets(metrics.split(']').next().unwrap_or_default(), ", ") {
        match metric.split_once('=') {
            Some(("output_rows", rows)) => node["Actual Rows"] = quantity(rows),
            Some(("elapsed_compute", time)) => node["Actual Total Time"] = quantity(time),
            Some((key, value)) => _ = extras.insert(key.to_owned(), quantity(value)),
            None => {}
        }
    }
    if !extras.is_empty() {
        node["Extras"] = extras.into();
    }
    node["Plans"] = line.children.iter().map(of_line).collect();
    node
}

/// A time in milliseconds, or a count or size as a number. Other values stay text.
fn quantity(text: &str) -> Value {
    if let Some(seconds) = seconds(text) {
        return ((seconds * 1e9).round() / 1e6).into();
    }
    let read = |(number, unit): (&str, &str)| {
        let size = match unit {
            // A count's `B` is billions, and has two decimals. A size has one.
            "B" if number.split_once('.').is_some_and(|it| it.1.len() == 2) => 1e9,
            "K" => 1e3,
            "M" => 1e6,
            "T" => 1e12,
            _ => 1024_f64
                .powi(["B", "KB", "MB", "GB", "TB"].iter().position(|&it| it == unit)? as i32),
        };
        Some(Value::from((number.parse::<f64>().ok()? * size).round() as u64))
    };
    text.split_once(' ').and_then(read).unwrap_or_else(|| scalar(text))
}
