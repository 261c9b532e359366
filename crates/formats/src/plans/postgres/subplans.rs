//! PostgreSQL lists a CTE or InitPlan under one node, but counts its time in the node that first uses it.

use std::cmp::Reverse;

use serde_json::Value;

/// A plan's depth is limited, and moving these must not undo that.
const MAX_DEPTH: usize = 300;

/// Nodes are listed parents first.
pub(super) struct Node<'a> {
    pub(super) fields: &'a Value,
    pub(super) width: i64,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// The Gather whose workers run it.
    pub(super) gather: Option<usize>,
    /// Where the nodes that were listed under it end.
    pub(super) end: usize,
}

/// The widest first, each to the user with most time of its own left.
pub(super) fn move_to_users(nodes: &mut [Node]) {
    let is_listed_apart = |&at: &usize| nodes[at].fields["Parent Relationship"] == "InitPlan";
    let mut plans: Vec<(usize, usize)> = (0..nodes.len())
        .filter(is_listed_apart)
        .filter_map(|at| Some((at, nodes[at].parent?)))
        .collect();
    let mut heights = vec![0; nodes.len()];
    for at in (0..nodes.len()).rev() {
        heights[at] = nodes[at].children.iter().map(|&child| heights[child] + 1).max().unwrap_or(0);
    }
    // Each keeps its lister as its parent until it is moved, so that no move can close a circle.
    for &(plan, lister) in &plans {
        nodes[lister].children.retain(|&child| child != plan);
    }
    plans.sort_by_key(|&(plan, _)| Reverse(nodes[plan].width));
    for (plan, lister) in plans {
        let name = nodes[plan].fields["Subplan Name"].as_str().unwrap_or_default();
        let upwards = |from: usize| std::iter::successors(Some(from), |&at| nodes[at].parent);
        let own_time = |&at: &usize| {
            nodes[at]
                .children
                .iter()
                .fold(nodes[at].width, |left, &child| left.saturating_sub(nodes[child].width))
        };
        let users = (lister..nodes[lister].end).filter(|&at| uses(nodes[at].fields, name));
        let users =
            users.map(|at| nodes[at].gather.filter(|_| nodes[plan].gather.is_none()).unwrap_or(at));
        let fit = users.filter(|&at| {
            upwards(at).all(|above| above != plan)
                && upwards(at).count() + heights[plan] < MAX_DEPTH
        });
        let user = fit.max_by_key(own_time).unwrap_or(lister);
        for (height, above) in (heights[plan] + 1..).zip(upwards(user)) {
            heights[above] = heights[above].max(height);
        }
        nodes[user].children.insert(0, plan);
        nodes[plan].parent = Some(user);
    }
}

/// `name` is `CTE x`, `InitPlan 2 (returns $1,$2)` or, since version 17, `InitPlan 2`.
fn uses(node: &Value, name: &str) -> bool {
    if let Some(cte) = name.strip_prefix("CTE ") {
        return node["Node Type"] == "CTE Scan" && node["CTE Name"] == cte;
    }
    let marks = match name.split_once("(returns ") {
        Some((_, parameters)) => {
            parameters.trim_end_matches(')').split(',').map(str::to_owned).collect()
        }
        None => vec![format!("({name})")],
    };
    let fields = node.as_object().into_iter().flatten().filter(|(key, _)| *key != "Subplan Name");
    let mut texts = fields
        .flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), |it| it))
        .filter_map(Value::as_str);
    texts.any(|text| {
        marks.iter().any(|mark| {
            text.split(mark).skip(1).any(|after| !after.starts_with(|it: char| it.is_ascii_digit()))
        })
    })
}
