//! PostgreSQL lists a CTE or InitPlan under one node (the "lister"), but counts its time in the
//! nodes that run it (its "users"). This module moves each subplan under one of its users, and
//! subtracts its time from their self times.

use std::collections::HashMap;

use flamewalk_core::CompactSort;

use super::tree::{EXECUTION, Node, PRECISION};
use crate::common::json::Json;

/// The parser limits a plan's depth. Moving subplans must keep within that limit.
const MAX_DEPTH: usize = 300;
/// How many nodes are considered for one subplan, which keeps the time linear.
const MAX_CANDIDATES: usize = 1000;

/// A node's index, and how much of a subplan's time is included in that node's time.
type Charge = (usize, f64);

pub(super) fn move_to_users(nodes: &mut [Node]) {
    let is_apart: Vec<bool> = nodes.iter().map(Node::is_init_plan).collect();
    let mut plans: Vec<(usize, usize)> = (0..nodes.len())
        .filter(|&at| is_apart[at])
        .filter_map(|at| Some((at, nodes[at].parent?)))
        .collect();
    if plans.is_empty() {
        return;
    }
    let (users, mut heights) = (Users::of(nodes), vec![0; nodes.len()]);
    for at in (0..nodes.len()).rev() {
        heights[at] = nodes[at].children.iter().map(|&child| heights[child] + 1).max().unwrap_or(0);
        // A subplan keeps its `parent` until it is moved, so that no move can create a cycle.
        nodes[at].children.retain(|&child| !is_apart[child]);
    }
    // Place the widest subplans first, since they fit in the fewest places.
    plans.sort_compactly(|a, b| nodes[b.0].width.total_cmp(&nodes[a.0].width));
    for &(plan, lister) in &plans {
        let can_hold = |&at: &usize| {
            upwards(nodes, at).all(|above| above != plan)
                && upwards(nodes, at).count() + heights[plan] < MAX_DEPTH
        };
        let mut own_users = users.of_plan(plan, lister, nodes);
        own_users.retain(can_hold);
        own_users.sort_compactly(|&a, &b| nodes[b].self_time.total_cmp(&nodes[a].self_time));
        let charges = match subplan_name(&nodes[plan]).starts_with("CTE ") {
            true => charges_for_cte(&nodes[plan], &own_users, lister, nodes),
            false => {
                let others = (lister..nodes[lister].end).take(MAX_CANDIDATES);
                let others =
                    others.filter(|&at| nodes[at].gather == nodes[plan].gather && can_hold(&at));
                let runner = runner_of_init_plan(&nodes[plan], &own_users, lister, others, nodes);
                vec![(runner, nodes[plan].width)]
            }
        };
        let most = charges.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let parent = most.map_or(lister, |&(at, _)| at);
        for (at, time) in charges {
            nodes[at].self_time -= time;
        }
        for (height, above) in (heights[plan] + 1..).zip(upwards(nodes, parent)) {
            heights[above] = heights[above].max(height);
        }
        nodes[parent].children.push(plan);
        nodes[plan].parent = Some(parent);
    }
    // Put each node's subplans first, narrowest on the left. Under the execution node
    // they stay last.
    for node in &mut nodes[EXECUTION + 1..] {
        let moved = node.children.iter().filter(|&&child| is_apart[child]).count();
        node.children.rotate_right(moved);
        node.children[..moved].reverse();
    }
}

fn upwards(nodes: &[Node], from: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(from), |&at| nodes[at].parent)
}

/// Divides a CTE's time among its scans. Each row is computed when a scan first asks for it, so
/// several scans may share the time. A CTE that writes finishes its remaining work after the plan.
fn charges_for_cte(cte: &Node, scans: &[usize], lister: usize, nodes: &[Node]) -> Vec<Charge> {
    let (mut charges, mut rest) = (Vec::new(), cte.width);
    for &scan in scans {
        let time = nodes[scan].self_time.max(0.0).min(rest);
        charges.push((scan, time));
        rest -= time;
    }
    // What is left was lost in rounding, most likely by the scan with most loops.
    let least_exact = charges
        .iter_mut()
        .rev()
        .max_by(|a, b| nodes[a.0].tolerance.total_cmp(&nodes[b.0].tolerance));
    match least_exact {
        _ if cte.is_writer() && rest > 0.0 => charges.push((EXECUTION, rest)),
        Some((_, time)) => *time += rest,
        None => charges.push((lister, rest)),
    }
    charges
}

/// The node that ran an InitPlan, which is the first node that needed its value. Without `VERBOSE`
/// the plan does not show uses in output columns, so if no known user has enough self time, other
/// nodes are tried.
fn runner_of_init_plan(
    plan: &Node,
    users: &[usize],
    lister: usize,
    others: impl Iterator<Item = usize>,
    nodes: &[Node],
) -> usize {
    let has_time =
        |&at: &usize| nodes[at].self_time + nodes[at].tolerance + PRECISION >= plan.width;
    let with_time = users.iter().copied().chain([lister]).find(has_time);
    let other = || {
        others.filter(has_time).max_by(|&a, &b| nodes[a].self_time.total_cmp(&nodes[b].self_time))
    };
    with_time.or_else(other).or(users.first().copied()).unwrap_or(lister)
}

/// `CTE x`, `InitPlan 2 (returns $1,$2)` or, since version 17, `InitPlan 2`.
fn subplan_name<'a>(plan: &Node<'a>) -> &'a str {
    plan.fields["Subplan Name"].as_str().unwrap_or_default()
}

/// The nodes, in order, that mention each `CTE x`, `$1` or `InitPlan 2`.
struct Users(HashMap<String, Vec<usize>>);

impl Users {
    fn of(nodes: &[Node]) -> Users {
        let mut users: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, Node { fields, .. }) in nodes.iter().enumerate().skip(EXECUTION + 1) {
            let members = fields.members().iter().filter(|(key, _)| *key != "Subplan Name");
            let texts = members
                .flat_map(|(_, value)| value.as_array().unwrap_or(std::slice::from_ref(value)))
                .filter_map(Json::as_str);
            let cte = fields["CTE Name"].as_str().filter(|_| fields["Node Type"] == "CTE Scan");
            for name in texts.flat_map(parameters).chain(cte.map(|name| format!("CTE {name}"))) {
                users.entry(name).or_default().push(at);
            }
        }
        Users(users)
    }

    /// The nodes that may have run the subplan. A Gather stands in for the nodes in its workers,
    /// since it computes the values that they need before it starts them.
    fn of_plan(&self, plan: usize, lister: usize, nodes: &[Node]) -> Vec<usize> {
        let name = subplan_name(&nodes[plan]);
        let returned = name.split_once("(returns ").filter(|_| !name.starts_with("CTE "));
        let names = returned.map_or(vec![name.to_owned()], |it| parameters(it.1).collect());
        let within_lister = names.iter().filter_map(|name| self.0.get(name)).flat_map(|all| {
            let from_lister = &all[all.partition_point(|&at| at < lister)..];
            from_lister.iter().copied().take_while(|&at| at < nodes[lister].end)
        });
        let runner =
            |at: usize| nodes[at].gather.filter(|_| nodes[plan].gather.is_none()).unwrap_or(at);
        let mut users: Vec<usize> = within_lister.take(MAX_CANDIDATES).map(runner).collect();
        users.sort_compactly(Ord::cmp);
        users.dedup();
        users
    }
}

/// Each `$1` in an expression, and the `InitPlan 2` of each `(InitPlan 2).col1`.
fn parameters(expression: &str) -> impl Iterator<Item = String> {
    let numbers = expression
        .split('$')
        .skip(1)
        .filter_map(|after| after.split(|it: char| !it.is_ascii_digit()).next());
    let plans = expression.split("(InitPlan ").skip(1).filter_map(|after| after.split(')').next());
    numbers.map(|number| format!("${number}")).chain(plans.map(|name| format!("InitPlan {name}")))
}
