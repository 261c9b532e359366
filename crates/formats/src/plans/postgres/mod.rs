//! PostgreSQL's `EXPLAIN (FORMAT JSON)`, bare or as psql prints it. Times are milliseconds, with
//! a node's children, for each of its loops.

use flamewalk_core::{Kind, TraceBuilder, Unit};
use serde_json::{Map, Value};

use super::subplans::{self, Node};
use super::{Choice, MATCHING, Note, Step, draw_track, read_note, rows, scaled};
use crate::whole::{self, Whole, malformed};
use crate::{FirstView, Format, ReadError};

pub(crate) static FORMAT: Format = Format {
    id: "postgres",
    name: "PostgreSQL plan",
    first_view: FirstView::Outline,
    matching: MATCHING,
    pin: None,
    recognises: |head| {
        [&b"\"Plan\":"[..], b"\"Node Type\":"]
            .iter()
            .all(|key| memchr::memmem::find(head, key).is_some())
    },
    new_reader: || Whole::reader(read),
    scan_slice: None,
    read_note,
    is_literal: |_| false,
};

const MILLISECOND: f64 = 1e6;

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let values = whole::values::<Value>(without_psql(&String::from_utf8_lossy(bytes)).as_bytes())?;
    let statements = values
        .iter()
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |it| it));
    let statements: Vec<&Value> = statements.filter(|it| it["Plan"].is_object()).collect();
    if statements.is_empty() {
        return Err(malformed("the file", "it has no `Plan`"));
    }
    let all_have = |key: &str| statements.iter().all(|it| it["Plan"][key].is_number());
    let unit = [("Actual Total Time", Unit::Nanoseconds), ("Total Cost", Unit::Cost)]
        .into_iter()
        .find(|(key, _)| all_have(key));
    let unit = unit.map_or(Unit::Steps, |it| it.1);
    out.set_unit(unit);
    draw_track(
        ("plan", "Plan"),
        statements.into_iter().map(|it| statement(it, unit)).collect(),
        out,
    );
    Ok(())
}

/// No line of JSON starts with a bar or ends with one, or with a plus. Lines keep their numbers.
fn without_psql(text: &str) -> String {
    let line = |line: &str| {
        let line = line
            .trim()
            .trim_start_matches("QUERY PLAN")
            .trim_start_matches(['|', '│', ' ', '\u{a0}']);
        let line = line.trim_end_matches(['|', '│', '+', '↵', ' ', '\u{a0}']);
        format!("{}\n", if line.starts_with(['[', ']', '{', '}', '"']) { line } else { "" })
    };
    text.lines().map(line).collect()
}

fn statement(explained: &Value, unit: Unit) -> Step {
    let mut nodes = Vec::new();
    gather(&explained["Plan"], None, (1.0, None), unit, &mut nodes);
    if unit == Unit::Nanoseconds {
        subplans::move_to_users(&mut nodes);
    }
    let mut root = step(0, &nodes);
    let others = without(explained, &["Plan", "Triggers"]);
    if unit != Unit::Nanoseconds {
        root.note.args.extend(others);
        if unit == Unit::Steps {
            root.count_steps();
        }
        return root;
    }
    let trigger = |it: &Value| {
        let name = format!(
            "Trigger {}",
            it["Constraint Name"].as_str().or(it["Trigger Name"].as_str()).unwrap_or_default()
        );
        Step {
            note: Note { args: without(it, &[]), ..Note::default() },
            ..Step::new(&name, Kind::Execute, scaled(&it["Time"], MILLISECOND), Vec::new())
        }
    };
    let parts = [root]
        .into_iter()
        .chain(explained["Triggers"].as_array().into_iter().flatten().map(trigger));
    let mut execution = Step::new(
        "execution",
        Kind::Execute,
        scaled(&explained["Execution Time"], MILLISECOND),
        parts.collect(),
    );
    if execution.width == 0 {
        execution.width = execution.children_width();
    }
    // It is inside the nodes' times already.
    execution.note.input =
        explained["JIT"]["Timing"]["Total"].as_f64().map(|total| format!("with {total} ms of JIT"));
    let planning = explained
        .get("Planning Time")
        .map(|time| Step::new("planning", Kind::Optimize, scaled(time, MILLISECOND), Vec::new()));
    let mut query =
        Step::new("query", Kind::Other, 0, planning.into_iter().chain([execution]).collect());
    query.width = query.children_width();
    query.note = Note {
        input: explained["Query Text"].as_str().map(str::to_owned),
        args: others,
        ..Note::default()
    };
    query
}

/// Under a Gather, loops count every process: `processes` is how many, and `gather` the outermost.
fn gather<'a>(
    fields: &'a Value,
    parent: Option<usize>,
    (processes, above): (f64, Option<usize>),
    unit: Unit,
    nodes: &mut Vec<Node<'a>>,
) {
    let loops = |node: &Value| node["Actual Loops"].as_f64().unwrap_or(1.0);
    let width = match unit {
        Unit::Nanoseconds => {
            scaled(&fields["Actual Total Time"], MILLISECOND * loops(fields) / processes)
        }
        _ => scaled(&fields["Total Cost"], 1.0),
    };
    let own = nodes.len();
    parent.into_iter().for_each(|parent| nodes[parent].children.push(own));
    nodes.push(Node { fields, width, parent, children: Vec::new(), gather: above, end: own });
    let is_gather = fields["Node Type"].as_str().is_some_and(|it| it.starts_with("Gather"));
    for child in fields["Plans"].as_array().into_iter().flatten() {
        let is_parallel = is_gather
            && child["Parent Relationship"] == "Outer"
            && loops(fields) > 0.0
            && loops(child) > 0.0;
        let within = if is_parallel {
            (processes * loops(child) / loops(fields), above.or(Some(own)))
        } else {
            (processes, above)
        };
        gather(child, Some(own), within, unit, nodes);
    }
    nodes[own].end = nodes.len();
}

fn step(at: usize, nodes: &[Node]) -> Step {
    let Node { fields, width, ref children, .. } = nodes[at];
    let text = |key: &str| fields[key].as_str();
    let mut step = Step::new(
        &name(fields),
        Kind::Execute,
        width,
        children.iter().map(|&child| step(child, nodes)).collect(),
    );
    let kind = text("Node Type").unwrap_or_default();
    step.choice = match text("Alias").or(text("Relation Name")) {
        Some(relation) if kind.ends_with("Scan") => Some(Choice::Scan(
            relation.to_owned(),
            kind.contains("Index") || kind.contains("Bitmap"),
        )),
        _ => text("Join Type").map(|_| Choice::Join),
    };
    let loops = fields["Actual Loops"].as_f64();
    let output =
        rows(fields.get("Actual Rows").filter(|_| loops != Some(0.0)), fields.get("Plan Rows"));
    let condition = [
        "Subplan Name",
        "Index Cond",
        "Recheck Cond",
        "Hash Cond",
        "Merge Cond",
        "Join Filter",
        "Filter",
    ]
    .into_iter()
    .find_map(text);
    step.note = Note {
        input: condition.map(str::to_owned),
        output: output.map(|rows| {
            loops
                .filter(|&it| it > 1.0)
                .map_or(rows.clone(), |loops| format!("{rows}, in each of {loops} loops"))
        }),
        status: (loops == Some(0.0)).then(|| "never executed".to_owned()),
        args: without(fields, &["Plans"]),
        ..Note::default()
    };
    step
}

/// As the text form of a plan has it.
fn name(node: &Value) -> String {
    let text = |key: &str| node[key].as_str().unwrap_or_default();
    let kind = match (text("Node Type"), text("Strategy"), text("Join Type")) {
        ("Aggregate", "Sorted", _) => "GroupAggregate".to_owned(),
        ("Aggregate", "Hashed", _) => "HashAggregate".to_owned(),
        ("Aggregate", "Mixed", _) => "MixedAggregate".to_owned(),
        ("ModifyTable", ..) => format!("ModifyTable {}", text("Operation")),
        (kind, _, "" | "Inner") => kind.to_owned(),
        (kind, _, join) => format!("{} {join} Join", kind.trim_end_matches(" Join")),
    };
    let relation = ["Relation Name", "CTE Name", "Function Name"]
        .into_iter()
        .map(text)
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    let after = |word: &str, name: &str| {
        if name.is_empty() { String::new() } else { format!("{word} {name}") }
    };
    let words = [
        if node["Parallel Aware"] == true { "Parallel" } else { "" },
        text("Partial Mode").trim_start_matches("Simple"),
        &kind,
        &after(if relation.is_empty() { "on" } else { "using" }, text("Index Name")),
        &after("on", relation),
    ];
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn without(object: &Value, keys: &[&str]) -> Map<String, Value> {
    let kept =
        object.as_object().into_iter().flatten().filter(|(key, _)| !keys.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}
