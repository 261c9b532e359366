//! Writes folded stacks, which are the top-down graph as text.

use std::io::{self, Write};

use flamewalk_core::Graph;
use flamewalk_core::slices::finish;
use flamewalk_protocol::{Inert, shown_name};

use crate::{Engine, FrameQuery};

impl Engine {
    /// One line for each stack that has any self time, over all threads.
    pub fn export_folded(&self, query: &FrameQuery, mut out: impl Write) -> io::Result<()> {
        let portion = self.queried_portion(query);
        let mut graph = finish(Graph::top_down(&portion, portion.main_origin()));
        // Each with the length of its parent's part of the line.
        let mut pending: Vec<_> = graph.children(None).rev().map(|root| (root, 0)).collect();
        let mut line = String::new();
        while let Some((node, above)) = pending.pop() {
            line.truncate(above);
            // The format has no way to escape its separator.
            let name = shown_name(portion.labels().text(graph[node].name)).replace(';', ":");
            line.extend([if above > 0 { ";" } else { "" }, &Inert(&name).to_string()]);
            if let Some(own) = graph.self_time(node).filter(|&own| own > 0) {
                writeln!(out, "{line} {own}")?;
            }
            pending.extend(graph.children(Some(node)).rev().map(|child| (child, line.len())));
        }
        Ok(())
    }
}
