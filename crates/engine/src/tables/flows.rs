//! The table of flows. A flow is listed if the tables of frames and instants list both its ends.

use std::io;

use flamewalk_core::{Flow, FrameRef, Trace};

use super::builder::{TableBuilder, columns};
use super::rows::RowSource;

columns! { |source: &RowSource, trace: &Trace, flow: &Flow|
    "file": Text = source.file_of(&trace.tracks()[flow.from.track as usize]),
    "from_id": Integer = source.ids.of(flow.from),
    "to_id": Integer = source.ids.of(flow.to),
    "from_name": Text = trace.labels().true_name(trace[flow.from].label()),
    "to_name": Text = trace.labels().true_name(trace[flow.to].label()),
    "unit": Text = source.unit(),
    "from_offset": Integer = source.selection.offset(trace[flow.from].window().start + flow.leaves_after),
    "to_offset": Integer = source.selection.offset(trace[flow.to].window().start + flow.arrives_after),
}

pub(super) fn write(source: &RowSource, table: &mut TableBuilder) -> io::Result<()> {
    let (selection, resolved) = (source.selection, source.resolved());
    let is_listed = |end: FrameRef| {
        selection
            .find(end)
            .is_some_and(|it| resolved.filtered[it].window().touches(resolved.window))
    };
    for flow in selection.trace().flows().iter().filter(|it| is_listed(it.from) && is_listed(it.to))
    {
        push(table, source, selection.trace(), flow);
        table.end_row()?;
    }
    Ok(())
}
