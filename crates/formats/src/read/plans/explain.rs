//! The document that PostgreSQL's `EXPLAIN` writes and DataFusion imitates: a list of statements,
//! each with a `Plan` that is a tree of nodes.

use serde_json::Value;

use super::client_output::extract_json;
use crate::api::error::ReadError;
use crate::api::head::{Evidence, Head};
use crate::common::buffering;
use crate::common::buffering::malformed;

#[derive(PartialEq)]
pub(super) enum Producer {
    Postgres,
    DataFusion,
}

/// The evidence that a file starts with a plan of this producer, perhaps inside a client's table.
pub(super) fn detect(head: &Head, producer: Producer) -> Option<Evidence> {
    let json = extract_json(&String::from_utf8_lossy(head.bytes));
    let plan = Head::new(json.as_bytes());
    let has = |paths: &[&str]| plan.keys(&["QUERY PLAN"], paths).is_some();
    let is_datafusion = has(&["Plan.Details", "Plan.Output"])
        && !has(&[
            "Plan.Parallel Aware",
            "Plan.Total Cost",
            "Plan.Actual Loops",
            "Plan.Plans.Parent Relationship",
        ]);
    (has(&["Plan.Node Type"]) && is_datafusion == (producer == Producer::DataFusion))
        .then_some(Evidence::Layout)
}

/// Every object in the file that has a `Plan`.
pub(super) fn statements(bytes: &[u8]) -> Result<Vec<Value>, ReadError> {
    let mut pending =
        buffering::values::<Value>(extract_json(&String::from_utf8_lossy(bytes)).as_bytes())?;
    let mut statements = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            _ if value["Plan"].is_object() => statements.push(value),
            Value::Array(items) => pending.extend(items),
            // A client that saves its result as JSON puts the plan under the column's name.
            Value::Object(mut row) => pending.extend(row.remove("QUERY PLAN")),
            _ => {}
        }
    }
    if statements.is_empty() {
        return Err(malformed("the file", "it has no `Plan`"));
    }
    statements.reverse();
    Ok(statements)
}

pub(super) fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["Plans"].as_array().into_iter().flatten()
}
