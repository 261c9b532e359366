//! Folded stacks: the top-down graph as text, with a line for each stack that has any self time.

use std::io::{self, Write};

use flamewalk_core::coop::block_on;
use flamewalk_core::{Graph, ResolvedScope};
use flamewalk_protocol::{Escaped, shown_name};

use crate::ScopedTrace;

/// Under a search, it writes the stacks that pass through a match.
pub(super) fn write(scoped: &ScopedTrace, mut out: impl Write) -> io::Result<()> {
    let only = scoped.search.as_ref().map(|search| search.matches.clone());
    let resolved = ResolvedScope { only, ..scoped.resolved.clone() };
    let mut graph = block_on(Graph::top_down(&resolved, resolved.main_origin()));
    // Each pending node is stored with the length of its parent's part of the line.
    let mut pending: Vec<_> = graph.children(None).rev().map(|root| (root, 0)).collect();
    let mut line = String::new();
    while let Some((node, above)) = pending.pop() {
        line.truncate(above);
        // The format has no way to escape its separator.
        let name = shown_name(resolved.labels().text(graph[node].name)).replace(';', ":");
        line.extend([if above > 0 { ";" } else { "" }, &Escaped(&name).to_string()]);
        if let Some(own) = graph.self_time(node).filter(|&own| own > 0) {
            writeln!(out, "{line} {own}")?;
        }
        pending.extend(graph.children(Some(node)).rev().map(|child| (child, line.len())));
    }
    Ok(())
}
