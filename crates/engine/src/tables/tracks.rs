//! The table of tracks. Its counts are of the whole track, whatever the filters.

use std::io;

use flamewalk_core::{Role, Track};

use super::builder::{TableBuilder, columns};
use super::rows::RowSource;

columns! { |source: &RowSource, track: &Track|
    "file": Text = source.file_of(track),
    "track": Text = &*track.id,
    "track_name": Text = &*track.name,
    "process": Text = Some(&*source.database.trace.groups()[track.group].name).filter(|it| !it.is_empty()),
    "role": Text = role(track.role),
    "frames": Integer = track.frames.len() as u64,
    "instants": Integer = track.marks.len() as u64,
    "counter_samples": Integer = track.samples.len() as u64,
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Thread => "thread",
        Role::Overflow => "overflow",
        Role::Sampled => "sampled",
        Role::Async => "async",
        Role::Counter => "counter",
        Role::Marks => "instants",
    }
}

pub(super) fn write(source: &RowSource, table: &mut TableBuilder) -> io::Result<()> {
    source.resolved().tracks().try_for_each(|(_, track)| {
        push(table, source, track);
        table.end_row()
    })
}
