//! The document that PostgreSQL's `EXPLAIN` writes and DataFusion imitates: a list of statements,
//! each with a `Plan` that is a tree of nodes.

use serde_json::Value;

use super::client_output::extract_json;
use crate::ReadError;
use crate::json::has_key;
use crate::whole::{self, malformed};

#[derive(PartialEq)]
pub(super) enum Producer {
    Postgres,
    DataFusion,
}

/// The producer of the plan that a file starts with, if it starts with one.
pub(super) fn producer(head: &[u8]) -> Option<Producer> {
    let json = extract_json(&String::from_utf8_lossy(head));
    let has = |key: &str| has_key(json.as_bytes(), key);
    let is_datafusion = || {
        let of_postgres = ["Parallel Aware", "Parent Relationship", "Total Cost", "Actual Loops"];
        (has("Details") || has("Output")) && !of_postgres.into_iter().any(has)
    };
    (has("Plan") && has("Node Type"))
        .then(|| if is_datafusion() { Producer::DataFusion } else { Producer::Postgres })
}

/// Every object in the file that has a `Plan`.
pub(super) fn statements(bytes: &[u8]) -> Result<Vec<Value>, ReadError> {
    let mut pending =
        whole::values::<Value>(extract_json(&String::from_utf8_lossy(bytes)).as_bytes())?;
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
