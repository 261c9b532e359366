//! PostgreSQL's text plans, which are turned into the statements that `FORMAT JSON` would have given.
//!
//! `lines` undoes what a client or a terminal did to the lines. This module finds the statements
//! among them, `node` reads the line of a node, and `property` reads the lines under it.

mod lines;
mod node;
mod property;

use flamewalk_core::{Place, TraceBuilder, WarningKind};
use serde_json::{Map, Value};

use self::lines::Line;
use crate::api::error::ReadError;
use crate::api::head::{Evidence, Head};
use crate::read::plans::syntax::{Indented, nest};

type Fields = Map<String, Value>;

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: false,
    one: "line of the plan was not understood",
    many: "lines of the plan were not understood",
    explanation: "It is kept in the argument `Other` of its node. An extension may have printed it.",
};

static CUT_NODE: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "node lacks some of its figures",
    many: "nodes lack some of their figures",
    explanation: "The end of its line is missing, so it may have no width. A pager may have cut the \
        line: run `\\pset pager off`, or write the plan to a file with `\\o`.",
};

pub(super) fn detect(head: &Head) -> Option<Evidence> {
    let has_plan_without_figures = || {
        let lines = lines::restore(head.bytes);
        let has_arrow =
            lines.iter().any(|it| it.text.strip_prefix("->  ").is_some_and(node::is_known));
        let is_root = |pair: &[Line]| pair[0].introduces_plan() && node::is_known(&pair[1].text);
        has_arrow || lines.windows(2).any(is_root)
    };
    let is_of_postgres = head.log_line(&["QUERY PLAN", "->  "], |_| true).is_some();
    head.log_line(&["(cost=", "(actual "], node::has_figures)
        .or((is_of_postgres && has_plan_without_figures()).then_some(Evidence::Layout))
        .or(head.has("QUERY PLAN").then_some(Evidence::Layout))
}

/// The statements in a text, each with its `Plan`.
pub(super) fn statements(bytes: &[u8], out: &mut TraceBuilder) -> Result<Vec<Value>, ReadError> {
    let (lines, mut statements) = (lines::restore(bytes), Vec::new());
    let (mut rest, mut query) = (&lines[..], Vec::new());
    let mut is_root_due = true;
    while let [line, later @ ..] = rest {
        let own = line.text.trim_start_matches("->").trim_start();
        let is_root = property::key(own).is_none()
            && (node::has_figures(own) || is_root_due && node::is_known(own));
        if !is_root {
            match line.text.strip_prefix("Query Text: ") {
                Some(start) => query = vec![start],
                None if query.is_empty() || line.text.starts_with("Query Parameters: ") => {}
                None => query.push(&line.text),
            }
            (is_root_due, rest) = (line.introduces_plan() || !query.is_empty(), later);
            continue;
        }
        let (own_lines, after) =
            later.split_at(later.iter().take_while(|it| belongs(it, line)).count());
        let mut statement = Fields::new();
        if !query.is_empty() {
            statement.insert("Query Text".to_owned(), std::mem::take(&mut query).join("\n").into());
        }
        read_statement(line, own_lines, &mut statement, out)?;
        statements.push(statement.into());
        (is_root_due, rest) = (false, after);
    }
    Ok(statements)
}

/// Whether a line goes on with the statement that begins at `root`.
fn belongs(line: &Line, root: &Line) -> bool {
    let is_another_root = || property::key(&line.text).is_none() && line.indent <= root.indent + 1;
    line.text.starts_with("->")
        || property::is_of_statement(&line.text)
        || line.indent > root.indent && !line.introduces_plan() && !is_another_root()
}

fn read_statement(
    root: &Line,
    lines: &[Line],
    statement: &mut Fields,
    out: &mut TraceBuilder,
) -> Result<(), ReadError> {
    // A worker has a `JIT` of its own, deep in the plan.
    let ends_plan = |it: &Line| property::is_of_statement(&it.text) && it.indent <= root.indent + 2;
    let (of_plan, summary) =
        lines.split_at(lines.iter().position(ends_plan).unwrap_or(lines.len()));
    // Copying often drops the first line's indent, so the root is above the rest whatever it has.
    let plan = Indented {
        text: &root.text,
        number: root.number,
        children: nest(of_plan.iter().map(Line::parts))?,
    };
    let mut fields = node::read(plan.text);
    let figures = Vec::from_iter(node::FIGURES.into_iter().filter(|&key| fields.contains_key(key)));
    read_under(&plan, &figures, &mut fields, out);
    statement.insert("Plan".to_owned(), fields.into());
    nest(summary.iter().map(Line::parts))?.iter().for_each(|it| _ = property::read(it, statement));
    Ok(())
}

/// Adds a node's properties and children. `figures` are the keys that every node should have.
fn read_under(line: &Indented, figures: &[&str], fields: &mut Fields, out: &mut TraceBuilder) {
    if fields.get("Actual Loops").is_some_and(|loops| *loops == 0) {
        let actual = figures.iter().filter(|key| key.starts_with("Actual"));
        fields.extend(actual.map(|&key| (key.to_owned(), 0.into())));
    }
    if !figures.iter().all(|&key| fields.contains_key(key)) {
        out.warn(&CUT_NODE, || Place::Line(line.number));
    }
    let (mut children, mut inputs) = (Vec::new(), 0);
    for under in &line.children {
        if node::is_child(under.text) {
            children.push((under, node::relationship(fields, inputs), None));
            inputs += 1;
        } else if let Some(relationship) = node::subplan(under.text) {
            children.extend(under.children.iter().map(|it| (it, relationship, Some(under.text))));
        } else if !property::read(under, fields) {
            out.warn(&UNKNOWN_LINE, || Place::Line(under.number));
            property::push(fields, "Other", under.text.into());
            let inputs = under.children.iter().filter(|it| node::is_child(it.text));
            children.extend(inputs.map(|it| (it, "Outer", None)));
        }
    }
    // Only `VERBOSE`, which also prints the output, says whether the inner side is unique.
    if fields.contains_key("Join Type") && fields.contains_key("Output") {
        fields.entry("Inner Unique").or_insert(false.into());
    }
    for (child, relationship, subplan) in children {
        let mut own = node::read(child.text);
        own.shift_insert(1, "Parent Relationship".to_owned(), relationship.into());
        own.extend(subplan.map(|name| ("Subplan Name".to_owned(), name.into())));
        read_under(child, figures, &mut own, out);
        property::push(fields, "Plans", own.into());
    }
}
