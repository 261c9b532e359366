//! The table of counter samples.

use std::io;

use flamewalk_core::{Time, Track, Window};

use super::builder::{TableBuilder, columns};
use super::rows::RowSource;

columns! { |source: &RowSource, track: &Track, time: Time, value: f64|
    "file": Text = source.file_of(track),
    "track": Text = &*track.id,
    "track_name": Text = &*track.name,
    "unit": Text = source.unit(),
    "start": Integer = source.own_time(track, time),
    "offset": Integer = source.selection.offset(time),
    "value": Real = value,
}

pub(super) fn write(source: &RowSource, table: &mut TableBuilder) -> io::Result<()> {
    let range = source.resolved().window;
    for (_, track) in source.resolved().tracks() {
        let earlier = track.samples.within(Window { end: range.end, ..Window::ALL });
        for (time, value) in earlier.skip_while(|&(time, _)| time < range.start) {
            push(table, source, track, time, value);
            table.end_row()?;
        }
    }
    Ok(())
}
