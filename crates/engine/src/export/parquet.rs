//! One row for each frame, for a database to query. No column may be renamed or removed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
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
    ("path", Cell::Text(|row| Some(Cow::from(&row.frame.path)))),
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

/// A row group is written out and freed once it takes this much memory.
const GROUP_BYTES: usize = 64 << 20;

/// One table, to which any number of traces can be added one after another.
pub struct ParquetWriter<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    columns: [Column; COLUMNS.len()],
    bytes: usize,
}

/// The buffered values of one column. Only the vector of the column's type is used.
#[derive(Default)]
struct Column {
    /// Parquet's definition levels: 1 for a row with a value, and 0 for a null.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    flags: Vec<bool>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let field = |(name, cell): &(&str, Cell)| match cell {
            Cell::Text(_) => format!("optional binary {name} (STRING);"),
            Cell::Integer(_) => format!("optional int64 {name};"),
            Cell::Flag(_) => format!("optional boolean {name};"),
        };
        let fields: String = COLUMNS.iter().map(field).collect();
        let schema = Arc::new(parse_message_type(&format!("message frame {{ {fields} }}"))?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(ParquetWriter {
            writer: SerializedFileWriter::new(out, schema, properties.into())?,
            columns: Default::default(),
            bytes: 0,
        })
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
                self.bytes += column.push(cell, &row);
            }
            if self.bytes >= GROUP_BYTES { self.write_group().map_err(cause) } else { Ok(()) }
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.bytes > 0 {
            self.write_group().map_err(cause)?;
        }
        self.writer.close().map(drop).map_err(cause)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.writer.next_row_group()?;
        for Column { levels, texts, integers, flags } in std::mem::take(&mut self.columns) {
            let Some(mut column) = group.next_column()? else { break };
            match column.untyped() {
                ColumnWriter::ByteArrayColumnWriter(writer) => {
                    writer.write_batch(&texts, Some(&levels), None)?
                }
                ColumnWriter::Int64ColumnWriter(writer) => {
                    writer.write_batch(&integers, Some(&levels), None)?
                }
                ColumnWriter::BoolColumnWriter(writer) => {
                    writer.write_batch(&flags, Some(&levels), None)?
                }
                _ => unreachable!("no column is of another type"),
            };
            column.close()?;
        }
        self.bytes = 0;
        group.close().map(drop)
    }
}

/// Unwraps an I/O error, so that the caller can recognize a broken pipe.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |it| *it),
        other => other.into(),
    }
}

impl Column {
    /// Returns about how many bytes the value takes.
    fn push(&mut self, cell: &Cell, row: &Row) -> usize {
        const TEXT_OVERHEAD: usize = 40;
        let bytes = match cell {
            Cell::Text(get) => get(row).map(|text| {
                TEXT_OVERHEAD + self.texts.push_mut(text.into_owned().into_bytes().into()).len()
            }),
            Cell::Integer(get) => {
                get(row).map(|number| size_of_val(self.integers.push_mut(number)))
            }
            Cell::Flag(get) => Some(size_of_val(self.flags.push_mut(get(row)))),
        };
        self.levels.push(bytes.is_some().into());
        size_of::<i16>() + bytes.unwrap_or(0)
    }
}
