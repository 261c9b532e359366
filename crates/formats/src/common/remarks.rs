//! Remarks come as a flat list. They are shown as a tree: by file or function, then by pass.

use flamewalk_core::{
    EventId, Flags, Kind, LabelAttrs, LabelId, OutlineNode, TraceBuilder, TrackId,
};
use foldhash::HashMap;

#[derive(Clone, Default)]
pub(crate) struct Remarks {
    /// The files or functions, in order of first mention. Each unit's passes are in that order too.
    units: Vec<Unit>,
    places: HashMap<String, usize>,
    pass_places: HashMap<(usize, String), usize>,
    len: u64,
}

#[derive(Clone)]
struct Unit {
    key: String,
    passes: Vec<Pass>,
}

#[derive(Clone)]
struct Pass {
    name: String,
    flags: Flags,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) label: LabelId,
    pub(crate) event: EventId,
    /// An explanation becomes a child of the last entry before it that is not an explanation.
    pub(crate) is_explanation: bool,
}

impl Remarks {
    /// Returns the unit's index. A new unit is added, and is shown even if it gets no remarks.
    pub(crate) fn unit(&mut self, key: &str) -> usize {
        self.places.get(key).copied().unwrap_or_else(|| {
            self.places.insert(key.to_owned(), self.units.len());
            self.units.push(Unit { key: key.to_owned(), passes: Vec::new() });
            self.units.len() - 1
        })
    }

    /// `flags` are for the pass's own frame.
    pub(crate) fn add(&mut self, unit: &str, (pass, flags): (&str, Flags), entry: Entry) {
        let unit = self.unit(unit);
        let passes = &mut self.units[unit].passes;
        let place = *self.pass_places.entry((unit, pass.to_owned())).or_insert(passes.len());
        if place == passes.len() {
            passes.push(Pass { name: pass.to_owned(), flags, entries: Vec::new() });
        }
        passes[place].entries.push(entry);
        self.len += 1;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    pub(crate) fn footprint(&self) -> u64 {
        100 * self.len + 300 * (self.units.len() + self.pass_places.len()) as u64
    }

    /// Builds the tree. `name` maps a unit's key to the name of its frame, or to `None` for no
    /// frame. `second_event` maps a node's event to the `second_event` of its [`OutlineNode`].
    pub(crate) fn finish(
        self,
        track: TrackId,
        out: &mut TraceBuilder,
        name: impl Fn(&str) -> Option<String>,
        second_event: impl Fn(EventId) -> Option<EventId>,
    ) {
        let mut nodes: Vec<OutlineNode> = Vec::new();
        let mut push = |parent, label, event| {
            nodes.push(OutlineNode { parent, label, event, second_event: second_event(event) });
            Some(nodes.len() as u32 - 1)
        };
        let mut heading = |name: &str, kind, flags| {
            (
                out.label(name.as_bytes(), b"", LabelAttrs { kind, outcome: None, flags }),
                out.event(b""),
            )
        };
        for Unit { key, passes } in self.units {
            let has_only_statistics = !passes.is_empty()
                && passes.iter().all(|pass| pass.flags.contains(Flags::STATISTIC));
            let flags = if has_only_statistics { Flags::STATISTIC } else { Flags::empty() };
            let unit = name(&key).map(|name| heading(&name, Kind::Other, flags));
            let unit = unit.and_then(|(label, event)| push(None, label, event));
            for Pass { name, flags, entries } in passes {
                let (label, event) = heading(&name, Kind::Optimize, flags);
                let (pass, mut explained) = (push(unit, label, event), None);
                for Entry { label, event, is_explanation } in entries {
                    if is_explanation {
                        push(explained, label, event);
                    } else {
                        explained = push(pass, label, event);
                    }
                }
            }
        }
        out.outline(track, nodes);
    }
}
