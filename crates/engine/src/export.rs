//! What a query selects, as another file.

use std::io::{self, Write};

use flamewalk_core::Graph;
use flamewalk_core::slices::finish;
use flamewalk_protocol::{Inert, shown_name};

use crate::{Engine, FrameQuery};

impl Engine {
    /// Writes what the query selects as Trace Event JSON, with the instants and counters in its window.
    pub fn export_trace_event(&self, query: &FrameQuery, out: impl io::Write) -> io::Result<()> {
        let (view, narrowing) = self.narrow(query);
        flamewalk_formats::write_trace_event(
            &view,
            query.resolution(),
            &self.formats,
            &narrowing,
            out,
        )
    }

    /// Writes what the query selects of a Vortex trace as that text. For any other it is an error.
    pub fn export_vortex(&self, query: &FrameQuery, out: impl io::Write) -> io::Result<()> {
        let (view, narrowing) = self.narrow(query);
        flamewalk_formats::write_vortex(&view, query.resolution(), &self.formats, &narrowing, out)
    }

    /// Writes the frames that the query selects in speedscope's format.
    pub fn export_speedscope(&self, query: &FrameQuery, out: impl io::Write) -> io::Result<()> {
        let (view, narrowing) = self.narrow(query);
        flamewalk_formats::write_speedscope(&view, &narrowing, out)
    }

    /// Folded stacks are the top-down graph as text: a line for each stack that has any self time, over all threads.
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
