//! The rows of `EXPLAIN VERBOSE`, which has the plan after each rule of each optimizer.

use flamewalk_core::{Flags, Kind};
use serde_json::json;

use super::table::Row;
use crate::api::metadata::object;
use crate::api::rewrite::Rewrite;
use crate::read::plans::{DecisionKind, Step, StoredArgs};

const UNCHANGED: &str = "SAME TEXT AS ABOVE";

/// A frame for the logical plan and one for the physical, if the table has their rules.
pub(super) fn phases(rows: &[Row]) -> Vec<Step> {
    ["logical", "physical"].into_iter().filter_map(|kind| phase(kind, rows)).collect()
}

fn phase(kind: &str, rows: &[Row]) -> Option<Step> {
    let (name, prefix) = (format!("{kind} plan"), format!("{kind}_plan after "));
    let initial =
        rows.iter().find(|it| it.plan_type == format!("initial_{kind}_plan")).map(Row::text);
    let rewrite =
        |before, after| vec![Rewrite { subject: name.clone(), ..Rewrite::of(before, after) }];
    let (mut plan, mut groups, mut rules) = (initial.clone(), Vec::new(), Vec::new());
    for row in rows {
        if row.plan_type == "analyzed_logical_plan" && kind == "logical" {
            groups.push(Step::new("analyzer", Kind::Optimize, 0, std::mem::take(&mut rules)));
        }
        let Some(rule) = row.plan_type.strip_prefix(&prefix) else { continue };
        let changed = Some(row.text()).filter(|it| it != UNCHANGED && Some(it) != plan.as_ref());
        let choice = Some(DecisionKind::Rule { is_applied: changed.is_some() });
        let raw_args = StoredArgs {
            key: object(json!({"step": "rule", "plan": kind, "rule": rule})),
            pass: Some(name.clone()),
            rewrites: changed
                .map_or(Vec::new(), |after| rewrite(plan.replace(after.clone()), after)),
            ..StoredArgs::default()
        };
        rules.push(Step { choice, raw_args, ..Step::new(rule, Kind::Rule, 0, Vec::new()) });
    }
    groups.extend(if kind == "logical" { passes(rules) } else { rules });
    if groups.is_empty() {
        return None;
    }
    let rewrites = plan.map_or(Vec::new(), |after| rewrite(initial, after));
    Some(Step {
        raw_args: StoredArgs { rewrites, ..StoredArgs::default() },
        ..Step::new(&name, Kind::Optimize, 0, groups)
    })
}

/// The logical optimizer repeats its list of rules until the plan stays the same. A rule may be on
/// the list twice, so a new pass starts only where the first two recur.
fn passes(rules: Vec<Step>) -> Vec<Step> {
    let names = Vec::from_iter(rules.iter().map(|it| it.name.clone()));
    let mut passes: Vec<Step> = Vec::new();
    for (at, rule) in rules.into_iter().enumerate() {
        if names[at..].starts_with(&names[..names.len().min(2)]) {
            let pass =
                Step::new(&format!("pass {}", passes.len() + 1), Kind::Optimize, 0, Vec::new());
            passes.push(Step { flags: Flags::BOOKKEEPING, ..pass });
        }
        if let Some(pass) = passes.last_mut() {
            pass.children.push(rule);
        }
    }
    passes
}
