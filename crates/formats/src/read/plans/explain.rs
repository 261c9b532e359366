//! The document that PostgreSQL's `EXPLAIN` writes and DataFusion imitates: a list of statements,
//! each with a `Plan` that is a tree of nodes.

use super::client_output::extract_json;
use crate::api::error::ReadError;
use crate::api::head::Head;
use crate::common::buffering;
use crate::common::buffering::malformed;
use crate::common::json::Json;

#[derive(PartialEq)]
pub(super) enum Producer {
    Postgres,
    DataFusion,
}

/// The producer of the JSON plan that a file starts with, perhaps inside a client's table.
pub(super) fn producer(head: &Head) -> Option<Producer> {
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
    has(&["Plan.Node Type"]).then_some(if is_datafusion {
        Producer::DataFusion
    } else {
        Producer::Postgres
    })
}

/// Calls `read` with every object in the file that has a `Plan`.
pub(super) fn with_statements(bytes: &[u8], read: impl FnOnce(&[&Json])) -> Result<(), ReadError> {
    let extracted;
    let documents = match buffering::trees(bytes) {
        Ok(documents) if !statements(&documents).is_empty() => documents,
        _ => {
            extracted = extract_json(&String::from_utf8_lossy(bytes));
            buffering::trees(extracted.as_bytes())?
        }
    };
    let statements = Some(statements(&documents)).filter(|it| !it.is_empty());
    statements.map(|it| read(&it)).ok_or_else(|| malformed("the file", "it has no `Plan`"))
}

fn statements<'a>(documents: &'a [Json]) -> Vec<&'a Json<'a>> {
    let (mut pending, mut statements) = (Vec::from_iter(documents), Vec::new());
    while let Some(value) = pending.pop() {
        if value["Plan"].is_object() {
            statements.push(value);
        } else {
            // A client that saves its result as JSON puts the plan under the column's name.
            pending.extend(value.items().iter().chain(value.get("QUERY PLAN")));
        }
    }
    statements.reverse();
    statements
}

pub(super) fn children<'a>(node: &'a Json) -> impl Iterator<Item = &'a Json<'a>> {
    node["Plans"].items().iter()
}
