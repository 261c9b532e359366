//! One row for each frame, for a database to query. No column may be renamed or removed.

use std::borrow::Cow;
use std::io;

use flamewalk_protocol::{TableColumn, TableValues, TableWriter};
use serde_json::{Map, Value};

use crate::ScopedTrace;
use crate::queries::{Record, list_frames};

struct Row<'a> {
    file: Option<String>,
    track_name: &'a str,
    unit: &'static str,
    frame: Record<'a>,
}

/// The type of a column, and how its value is taken from a row.
enum Cell {
    Text(for<'a> fn(&'a Row) -> Option<Cow<'a, str>>),
    Integer(fn(&Row) -> Option<i64>),
    Flag(fn(&Row) -> bool),
}

/// The fields of `frames --json`, plus the track's name and the unit. New columns go last.
const COLUMNS: [(&str, Cell); 22] = [
    ("file", Cell::Text(|row| row.file.as_ref().map(Cow::from))),
    ("track", Cell::Text(|row| Some(row.frame.track.into()))),
    ("track_name", Cell::Text(|row| Some(row.track_name.into()))),
    ("origin", Cell::Text(|row| Some(row.frame.origin.word().into()))),
    ("name", Cell::Text(|row| Some(row.frame.name.into()))),
    ("path", Cell::Text(|row| Some(row.frame.path.into()))),
    ("depth", Cell::Integer(|row| Some(row.frame.depth.into()))),
    ("unit", Cell::Text(|row| Some(row.unit.into()))),
    ("start", Cell::Integer(|row| Some(row.frame.start))),
    ("offset", Cell::Integer(|row| Some(row.frame.offset))),
    ("duration", Cell::Integer(|row| Some(row.frame.duration))),
    ("self", Cell::Integer(|row| row.frame.self_time)),
    ("unfinished", Cell::Flag(|row| row.frame.unfinished)),
    ("kind", Cell::Text(|row| Some(row.frame.kind.word().into()))),
    ("outcome", Cell::Text(|row| Some(row.frame.outcome?.word().into()))),
    ("reason", Cell::Text(|row| row.frame.reason.as_ref().map(Cow::from))),
    ("key", Cell::Text(|row| json_text(&row.frame.decision.as_ref()?.key))),
    ("args", Cell::Text(|row| json_text(row.frame.args.as_ref()?))),
    ("category", Cell::Text(|row| row.frame.category.map(Cow::from))),
    ("times", Cell::Integer(|row| row.frame.decision.as_ref()?.times.try_into().ok())),
    ("pass", Cell::Text(|row| row.frame.decision.as_ref()?.pass.as_ref().map(Cow::from))),
    ("location", Cell::Text(|row| row.frame.decision.as_ref()?.location.as_ref().map(Cow::from))),
];

fn json_text(object: &Map<String, Value>) -> Option<Cow<'static, str>> {
    serde_json::to_string(object).ok().map(Cow::from)
}

/// See [`TableColumn::is_unique`].
const UNIQUE: [&str; 2] = ["path", "args"];
/// A group of rows is written out once it takes this much memory.
const GROUP_BYTES: usize = 32 << 20;

/// One table, to which any number of traces can be added one after another.
pub struct FrameTable<'a> {
    writer: Box<dyn TableWriter + 'a>,
    columns: [TableColumn; COLUMNS.len()],
    bytes: usize,
}

impl<'a> FrameTable<'a> {
    pub fn new(writer: Box<dyn TableWriter + 'a>) -> Self {
        let column = |(name, cell): &(&str, Cell)| TableColumn {
            name: (*name).to_owned(),
            is_unique: UNIQUE.contains(name),
            is_present: Vec::new(),
            values: match cell {
                Cell::Text(_) => TableValues::Texts(Vec::new(), Vec::new()),
                Cell::Integer(_) => TableValues::Integers(Vec::new()),
                Cell::Flag(_) => TableValues::Flags(Vec::new()),
            },
        };
        FrameTable { writer, columns: COLUMNS.each_ref().map(column), bytes: 0 }
    }

    /// Adds the scope's frames. `file` computes the `file` column from the name of a frame's source
    /// file, which is `None` unless the trace has several.
    pub fn add(
        &mut self,
        scoped: &ScopedTrace,
        file: impl Fn(Option<&str>) -> Option<String>,
    ) -> io::Result<()> {
        let unit = scoped.database().unit().symbol();
        list_frames(scoped, |mut listed| {
            let (track_name, frame) = (listed.track_name(), listed.record());
            let row = Row { file: file(frame.file), track_name, unit, frame };
            for (column, (_, cell)) in self.columns.iter_mut().zip(&COLUMNS) {
                self.bytes += push(column, cell, &row);
            }
            if self.bytes < GROUP_BYTES {
                return Ok(());
            }
            self.bytes = 0;
            self.writer.write(&mut self.columns)
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.write(&mut self.columns)?;
        self.writer.finish()
    }
}

/// Returns about how many bytes the value takes.
fn push(column: &mut TableColumn, cell: &Cell, row: &Row) -> usize {
    let bytes = match (cell, &mut column.values) {
        (Cell::Text(get), TableValues::Texts(all, ends)) => get(row).map(|text| {
            all.extend_from_slice(text.as_bytes());
            text.len() + size_of_val(ends.push_mut(all.len()))
        }),
        (Cell::Integer(get), TableValues::Integers(all)) => {
            get(row).map(|it| size_of_val(all.push_mut(it)))
        }
        (Cell::Flag(get), TableValues::Flags(all)) => Some(size_of_val(all.push_mut(get(row)))),
        _ => unreachable!("each column was made for its cell"),
    };
    column.is_present.push(bytes.is_some().into());
    size_of::<i16>() + bytes.unwrap_or(0)
}
