//! Gives each node its final width, so that its children fit in it. Where the file's figures do not
//! add up, the least exact figures are adjusted.

use super::tree::{EXECUTION, Node};

pub(super) fn settle(nodes: &mut [Node]) {
    let (mut downwards, mut next) = (vec![EXECUTION], 0);
    while let Some(&at) = downwards.get(next) {
        downwards.extend(&nodes[at].children);
        next += 1;
    }
    // A subplan that several nodes shared is now wholly under one, which changes the sums above it.
    for &at in downwards.iter().rev() {
        nodes[at].width = nodes[at].self_time + sum(&nodes[at], |child| nodes[child].width);
    }
    downwards.iter().rev().for_each(|&at| grow_around_children(at, nodes));
    downwards.iter().for_each(|&at| shrink_children(at, nodes));
    widen_unshared_work(&downwards, nodes);
}

fn sum(parent: &Node, of_child: impl Fn(usize) -> f64) -> f64 {
    parent.children.iter().map(|&child| of_child(child)).sum()
}

/// A node that took 0.000 ms in each of many loops can still hold a slow child.
fn grow_around_children(at: usize, nodes: &mut [Node]) {
    let needed = sum(&nodes[at], |child| nodes[child].width);
    let node = &mut nodes[at];
    node.width = match node.lacks_time() {
        true => needed,
        false => needed.min(node.width + node.tolerance).max(node.width).max(0.0),
    };
}

/// First takes back what rounding may have added to the children, and then scales them all.
fn shrink_children(at: usize, nodes: &mut [Node]) {
    let excess = sum(&nodes[at], |child| nodes[child].width) - nodes[at].width;
    if excess <= 0.0 {
        return;
    }
    let slack = |child: usize| {
        let self_time = nodes[child].width - sum(&nodes[child], |it| nodes[it].width);
        nodes[child].tolerance.min(self_time).max(0.0)
    };
    let taken = fraction(excess, sum(&nodes[at], slack));
    let widths: Vec<(usize, f64)> = nodes[at]
        .children
        .iter()
        .map(|&child| (child, nodes[child].width - taken * slack(child)))
        .collect();
    let scale = fraction(nodes[at].width, widths.iter().map(|it| it.1).sum());
    for (child, width) in widths {
        nodes[child].width = width * scale;
    }
}

/// Up to here, a width under a Gather is an average over all its processes. A node that
/// only some of them ran took longer than that, so widen it to its real time, as far as
/// the Gather's time allows.
fn widen_unshared_work(downwards: &[usize], nodes: &mut [Node]) {
    let real: Vec<f64> = nodes.iter().map(|node| node.width * node.process_ratio).collect();
    let mut wanted = real.clone();
    for &at in downwards.iter().rev().filter(|&&at| nodes[at].gather.is_some()) {
        let growth = sum(&nodes[at], |child| wanted[child] - real[child]);
        wanted[at] = (real[at] + growth).max(sum(&nodes[at], |child| wanted[child]));
    }
    for &at in downwards {
        let all_wanted = sum(&nodes[at], |child| wanted[child]);
        let all_given = sum(&nodes[at], |child| nodes[child].width);
        let self_time = (wanted[at] - all_wanted).max(0.0);
        let granted = fraction(nodes[at].width - self_time - all_given, all_wanted - all_given);
        for child in nodes[at].children.clone() {
            nodes[child].width += granted * (wanted[child] - nodes[child].width);
        }
    }
}

/// `part / whole`, clamped to between 0 and 1.
fn fraction(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}
