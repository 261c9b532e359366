//! Gives files the offsets they would have on one timeline, holding one file in memory at a time.

use std::sync::Arc;

use flamewalk_core::Trace;
use flamewalk_protocol::Alignment;

use super::Database;
use crate::convert;

/// Where the files of one [`Database`] lie in time, without their frames.
pub struct Bounds {
    trace: Trace,
    has_remarks: bool,
}

impl Bounds {
    pub fn of(database: &Database) -> Bounds {
        Bounds {
            trace: database.trace.bounds(),
            has_remarks: database.formats[0].find_anchors.is_some(),
        }
    }

    pub fn has_times(&self) -> bool {
        convert::unit(self.trace.unit()).is_time()
    }

    /// Whether the file holds remarks, which are attached to a timed file opened with it.
    pub fn has_remarks(&self) -> bool {
        self.has_remarks
    }
}

/// One axis for each unit that the files count in.
pub struct SharedAxes {
    axes: Vec<Trace>,
    /// For each [`Bounds`] given: the index of its axis, and of its first source on that axis.
    places: Vec<(usize, usize)>,
}

impl SharedAxes {
    pub fn new(all: Vec<Bounds>, alignment: Option<Alignment>) -> SharedAxes {
        let (mut groups, mut places) = (Vec::<(Vec<(String, Trace)>, usize)>::new(), Vec::new());
        for Bounds { trace, .. } in all {
            let known = groups.iter().position(|(members, _)| members[0].1.unit() == trace.unit());
            let axis = known.unwrap_or_else(|| {
                groups.push(Default::default());
                groups.len() - 1
            });
            let (members, sources) = &mut groups[axis];
            places.push((axis, *sources));
            *sources += trace.sources().len();
            members.push((String::new(), trace));
        }
        let mut axes: Vec<_> = groups.into_iter().filter_map(|it| Trace::join(it.0)).collect();
        if let Some(alignment) = alignment.map(convert::core_alignment) {
            axes.iter_mut().for_each(|axis| axis.align(alignment));
        }
        SharedAxes { axes, places }
    }

    /// Moves `database` onto its axis. It must be freshly read from the files of bounds `index`.
    pub fn place(&self, index: usize, database: Database) -> Database {
        let (axis, first_source) = self.places[index];
        let mut trace = Arc::unwrap_or_clone(database.trace);
        trace.move_onto(&self.axes[axis], first_source);
        Database::new(trace, database.formats)
    }
}
