//! Flows between slices. `flow_ids`, `terminating_flow_ids` and a legacy `bind_id` share their ids.

use flamewalk_core::{
    Binding, CompactSort, EventId, FlowPoint, FlowRole, Time, TraceBuilder, TrackId,
};

use crate::common::track_ids::compose;

/// One event's part in one flow.
#[derive(Clone, Copy)]
pub(super) struct FlowUse {
    pub(super) id: u64,
    pub(super) role: FlowRole,
    /// Whether this event ends the flow, which frees the id for a new flow.
    pub(super) terminates: bool,
}

/// Collects flow points until the end of the file. Ids are reused and sequences are not in time
/// order with each other, so only then is it known which flow an id stands for.
#[derive(Default)]
pub(super) struct Flows(Vec<(FlowUse, FlowPoint)>);

impl Flows {
    pub(super) fn add(
        &mut self,
        uses: &[FlowUse],
        time: Time,
        track: TrackId,
        event: EventId,
        binding: Binding,
    ) {
        let point =
            |role| FlowPoint { flow: 0, time, track, event, role, binding, is_correlation: false };
        self.0.extend(uses.iter().map(|&it| (it, point(it.role))));
    }

    pub(super) fn footprint(&self) -> u64 {
        2 * size_of_val(&*self.0) as u64
    }

    pub(super) fn finish(mut self, out: &mut TraceBuilder) {
        self.0.sort_compactly_by_key(|(it, point)| (it.id, point.time));
        let mut key = Vec::new();
        for of_id in self.0.chunk_by(|a, b| a.0.id == b.0.id) {
            // This is the key of a `bind_id` in a legacy event, which is read as Trace Event JSON.
            compose(&mut key, b"", "/bound", &[of_id[0].0.id.to_string().as_bytes()]);
            let first = key.len();
            for (earlier, points) in of_id.split_inclusive(|(it, _)| it.terminates).enumerate() {
                if earlier > 0 {
                    key.truncate(first);
                    key.extend(format!(":{earlier}").bytes());
                }
                let flow = out.key(&key);
                points.iter().for_each(|&(_, point)| out.flow(FlowPoint { flow, ..point }));
            }
        }
    }
}
