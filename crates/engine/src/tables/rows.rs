//! What the rows of every table are made from.

use std::borrow::Cow;

use flamewalk_core::{FrameKey, ResolvedScope, Time, Track};
use flamewalk_protocol::ColumnType;

use super::ids::FrameIds;
use crate::scope::Selection;
use crate::{Database, ScopedTrace};

/// Says where a trace's rows go in a table that holds other traces too.
#[derive(Clone, Copy, Default)]
pub struct Placement<'a> {
    /// The file that the trace was read from. The name of a member of a zip is put after it.
    pub file: Option<&'a str>,
    /// The name of any of the trace's files that has none of its own.
    pub unnamed_file: Option<&'a str>,
    pub first_id: i64,
}

/// Unlike a [`ScopedTrace`], it can be shared among threads.
pub(super) struct RowSource<'a> {
    pub(super) database: &'a Database,
    pub(super) selection: Selection<'a>,
    pub(super) ids: FrameIds,
    /// The arguments that have columns of their own, after all the others.
    pub(super) args: Vec<(FrameKey, ColumnType)>,
    placement: Placement<'a>,
}

impl<'a> RowSource<'a> {
    pub(super) fn new(scoped: &'a ScopedTrace, placement: Placement<'a>) -> Self {
        let (database, selection) = (scoped.database(), scoped.selection());
        let ids = FrameIds::new(&database.trace, placement.first_id);
        RowSource { database, selection, ids, args: Vec::new(), placement }
    }

    pub(super) fn resolved(&self) -> &'a ResolvedScope {
        self.selection.resolved
    }

    /// `own` is the name that the trace has for a file. It is empty if the trace has only one.
    pub(super) fn file<'b>(&'b self, own: &'b str) -> Option<Cow<'b, str>> {
        match (self.placement.file, own) {
            (file, "") => file.or(self.placement.unnamed_file).map(Cow::from),
            (Some(file), member) => Some(format!("{file}/{member}").into()),
            (None, own) => Some(own.into()),
        }
    }

    pub(super) fn file_of(&self, track: &Track) -> Option<Cow<'_, str>> {
        self.file(&self.database.trace.sources()[track.source].name)
    }

    /// A time of the trace's axis on the clock of the track's file.
    pub(super) fn own_time(&self, track: &Track, time: Time) -> i64 {
        time.ticks() - self.database.trace.sources()[track.source].shift
    }

    pub(super) fn unit(&self) -> &'static str {
        self.database.unit().symbol()
    }
}
