//! The line of one node, such as `Index Scan using pk on shop.item i  (cost=0.29..8.30 rows=1 width=4)`.

use super::Fields;
use crate::read::plans::syntax::{scalar, split_outside_brackets};

/// The keys of the figures in brackets.
pub(super) const FIGURES: [&str; 8] = [
    "Startup Cost",
    "Total Cost",
    "Plan Rows",
    "Plan Width",
    "Actual Startup Time",
    "Actual Total Time",
    "Actual Rows",
    "Actual Loops",
];

/// The words with which the server's own nodes begin.
const FIRST_WORDS: &str = "Aggregate Append Async Bitmap BitmapAnd BitmapOr Custom Delete Finalize Foreign \
    Function Gather Group GroupAggregate Hash HashAggregate HashSetOp Incremental Index Insert Limit LockRows \
    Materialize Memoize Merge MixedAggregate Named Nested Parallel Partial ProjectSet Recursive Result Sample \
    Seq SetOp Sort Subquery Table Tid Unique Update Values WindowAgg WorkTable";

/// Whether the text starts as one of the server's own nodes, and not as a property such as `Sort Key: a`.
pub(super) fn is_known(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    (FIRST_WORDS.split(' ').any(|it| it == first) || text.starts_with("CTE Scan"))
        && super::property::key(text).is_none()
}

pub(super) fn is_child(text: &str) -> bool {
    text.starts_with("->") || has_figures(text) && super::property::key(text).is_none()
}

pub(super) fn starts_with_figures(text: &str) -> bool {
    // A compiler's remarks have `(cost=25, threshold=50)`.
    let is_cost = |rest: &str| {
        let (whole, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        !whole.is_empty() && rest.starts_with('.')
    };
    text.strip_prefix("(cost=").is_some_and(is_cost)
        || ["(actual time=", "(actual rows=", "(never executed"]
            .iter()
            .any(|it| text.starts_with(it))
}

fn start_of_figures(text: &str) -> Option<usize> {
    text.match_indices('(').map(|it| it.0).find(|&at| starts_with_figures(&text[at..]))
}

pub(super) fn has_figures(text: &str) -> bool {
    start_of_figures(text).is_some()
}

/// For a line such as `InitPlan 1` or `CTE totals`: the `Parent Relationship` of the nodes under it.
pub(super) fn subplan(text: &str) -> Option<&'static str> {
    match text.split(' ').next()? {
        "SubPlan" => Some("SubPlan"),
        "InitPlan" => Some("InitPlan"),
        "CTE" if !text.starts_with("CTE Scan on ") => Some("InitPlan"),
        _ => None,
    }
}

/// The `Parent Relationship` of a node's input with this index.
pub(super) fn relationship(parent: &Fields, input: usize) -> &'static str {
    match parent.get("Node Type").and_then(|it| it.as_str()).unwrap_or_default() {
        "Append" | "Merge Append" | "BitmapAnd" | "BitmapOr" => "Member",
        "Subquery Scan" => "Subquery",
        _ if input == 1 => "Inner",
        _ => "Outer",
    }
}

pub(super) fn read(line: &str) -> Fields {
    let line = line.trim_start_matches("->");
    let (name, figures) = line.split_at(start_of_figures(line).unwrap_or(line.len()));
    let mut fields = Fields::from_iter([("Node Type".to_owned(), "".into())]);
    read_name(name.trim(), &mut fields);
    let (planned, actual) = figures.split_once("(actual").unwrap_or((figures, ""));
    let range = |text, key| after(text, key).and_then(|it| it.split_once("..")).unzip();
    let ((startup_cost, total_cost), (startup, total)) =
        (range(planned, "cost="), range(actual, "time="));
    let loops = after(actual, "loops=").or(figures.contains("(never executed").then_some("0"));
    let values = [
        startup_cost,
        total_cost,
        after(planned, "rows="),
        after(planned, "width="),
        startup,
        total,
        after(actual, "rows="),
        loops,
    ];
    let numbers =
        FIGURES.into_iter().zip(values).filter_map(|(key, it)| Some((key.to_owned(), scalar(it?))));
    fields.extend(numbers.filter(|it| it.1.is_number()));
    fields
}

/// The digits and dots after `key`. They are left out if the line ends in them, since it was cut.
fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let rest = text.split_once(key)?.1;
    Some(&rest[..rest.find(|it: char| !it.is_ascii_digit() && it != '.')?])
}

fn read_name(name: &str, fields: &mut Fields) {
    let mut set = |key: &str, value: &str| _ = fields.insert(key.to_owned(), value.into());
    let cut = |text, word| {
        let parts = split_outside_brackets(text, word);
        let head = parts.first().copied().unwrap_or_default();
        (head, (parts.len() > 1).then(|| &text[head.len() + word.len()..]))
    };
    let (kind, mut target) = cut(name, " on ");
    let (mut kind, mut index) = cut(kind, " using ");
    let mut take = |prefix| kind.strip_prefix(prefix).map(|rest| kind = rest).is_some();
    let (is_parallel, is_async) = (take("Parallel "), take("Async "));
    let mode = ["Partial ", "Finalize "].into_iter().find(|&it| take(it));
    let is_backward = kind.strip_suffix(" Backward").map(|rest| kind = rest).is_some();
    let node_type = match kind.split_once(' ').unwrap_or((kind, "")) {
        ("Aggregate" | "GroupAggregate" | "HashAggregate" | "MixedAggregate", "") => {
            let strategies = [("Group", "Sorted"), ("Hash", "Hashed"), ("Mixed", "Mixed")];
            set(
                "Strategy",
                strategies.iter().find(|it| kind.starts_with(it.0)).map_or("Plain", |it| it.1),
            );
            set("Partial Mode", mode.map_or("Simple", str::trim));
            "Aggregate"
        }
        (first @ ("SetOp" | "HashSetOp"), command) => {
            set("Strategy", if first == "SetOp" { "Sorted" } else { "Hashed" });
            set("Command", command);
            "SetOp"
        }
        ("Insert" | "Update" | "Delete" | "Merge", "") => {
            set("Operation", kind);
            "ModifyTable"
        }
        ("Foreign", operation) => {
            set("Operation", if operation == "Scan" { "Select" } else { operation });
            "Foreign Scan"
        }
        ("Custom", rest) if let Some(provider) = rest.strip_prefix("Scan (") => {
            set("Custom Plan Provider", provider.trim_end_matches(')'));
            "Custom Scan"
        }
        // Before version 9 there was no `on`.
        ("Subquery", rest) if let Some(alias) = rest.strip_prefix("Scan ") => {
            target = Some(alias);
            "Subquery Scan"
        }
        (first @ ("Nested" | "Hash" | "Merge"), rest)
            if rest.ends_with("Join") || rest == "Loop" =>
        {
            let join = rest.trim_start_matches("Loop").trim_end_matches("Join").trim();
            set("Join Type", if join.is_empty() { "Inner" } else { join });
            ["Nested Loop", "Hash Join", "Merge Join"]
                .into_iter()
                .find(|it| it.starts_with(first))
                .unwrap_or(kind)
        }
        _ => kind,
    };
    set("Node Type", node_type);
    if node_type == "Bitmap Index Scan" {
        index = target.take();
    } else if index.is_some() {
        set("Scan Direction", if is_backward { "Backward" } else { "Forward" });
    }
    index.into_iter().for_each(|it| set("Index Name", &unquoted(it)));
    target.into_iter().for_each(|it| read_target(it, node_type, &mut set));
    fields.insert("Parallel Aware".to_owned(), is_parallel.into());
    fields.extend(is_async.then(|| ("Async Capable".to_owned(), true.into())));
}

/// Reads `schema.table alias`, of which only the table is always there.
fn read_target(target: &str, node_type: &str, set: &mut impl FnMut(&str, &str)) {
    let words = split_outside_brackets(target, " ");
    let path = split_outside_brackets(words.first().unwrap_or(&""), ".");
    let Some(&name) = path.last() else { return };
    let key = match node_type {
        "Subquery Scan" | "Values Scan" => "Alias",
        "Function Scan" => "Function Name",
        "Table Function Scan" => "Table Function Name",
        "CTE Scan" | "WorkTable Scan" => "CTE Name",
        "Named Tuplestore Scan" => "Tuplestore Name",
        _ => "Relation Name",
    };
    set(key, &unquoted(name));
    if let [schema, _] = path[..] {
        set("Schema", &unquoted(schema));
    }
    set("Alias", &unquoted(words.get(1).unwrap_or(&name)));
}

fn unquoted(name: &str) -> String {
    let inner = name.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inner.map_or_else(|| name.to_owned(), |it| it.replace("\"\"", "\""))
}
