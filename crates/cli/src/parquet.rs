//! One row for each frame, for a database to query. No column may be renamed or removed.

use std::io::{self, Write};
use std::slice;
use std::sync::Arc;

use anyhow::Result;
use flamewalk_engine::{Bounds, Engine, FrameQuery, SharedAxes};
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::Value;

use crate::input::{self, Inputs, display_name};
use crate::narrowing::Narrowing;

const TEXT: &str = "binary {} (STRING)";
const INTEGER: &str = "int64 {}";

/// As in `frames --json`, with the track's name and the unit. New columns go last.
const COLUMNS: [(&str, &str); 22] = [
    ("file", TEXT),
    ("track", TEXT),
    ("track_name", TEXT),
    ("origin", TEXT),
    ("name", TEXT),
    ("path", TEXT),
    ("depth", INTEGER),
    ("unit", TEXT),
    ("start", INTEGER),
    ("offset", INTEGER),
    ("duration", INTEGER),
    ("self", INTEGER),
    ("unfinished", "boolean {}"),
    ("kind", TEXT),
    ("outcome", TEXT),
    ("reason", TEXT),
    ("key", TEXT),
    ("args", TEXT),
    ("category", TEXT),
    ("times", INTEGER),
    ("pass", TEXT),
    ("location", TEXT),
];

/// A group of rows is written, and forgotten, once it has this much.
const GROUP_BYTES: usize = 64 << 20;

/// The files are read twice: for the axis that they share, and then for their rows. So only one is
/// in memory at a time, and they need not have one unit.
pub(crate) fn export(inputs: &Inputs, narrowing: &Narrowing, out: impl Write + Send) -> Result<()> {
    let (paths, wishes) = (&inputs.files, inputs.reading.wishes());
    let (mut bounds, mut kept) = (Vec::new(), Vec::new());
    for path in paths {
        let engine = input::read(slice::from_ref(path), &wishes)?;
        bounds.push(Bounds::of(&engine));
        kept.push((paths.len() == 1 || !input::is_regular_file(path)).then_some(engine));
    }
    let mut table = Table::new(out)?;
    // Remarks take the times of the frames that they are attached to, so those files load together.
    let timed = bounds.iter().position(Bounds::has_times);
    if let Some(timed) = timed
        && bounds.iter().any(Bounds::has_remarks)
        && kept.iter().all(Option::is_none)
        && let Ok(engine) = inputs.load()
    {
        let file = |name: Option<&str>| name.map_or(display_name(&paths[timed]), str::to_owned);
        table.add(file, &engine, &narrowing.query(engine.unit())?)?;
        return Ok(table.finish()?);
    }
    let axes = SharedAxes::new(bounds, inputs.reading.align);
    for (index, (path, kept)) in paths.iter().zip(kept).enumerate() {
        let (name, path) = (display_name(path), slice::from_ref(path));
        let engine = kept.map_or_else(|| input::read(path, &wishes), Ok)?;
        input::tell_warnings(path, &engine);
        let engine = axes.place(index, engine);
        let file = |member: Option<&str>| member.map_or(name.clone(), |it| format!("{name}/{it}"));
        table.add(file, &engine, &narrowing.query(engine.unit())?)?;
    }
    Ok(table.finish()?)
}

struct Table<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    columns: [Column; COLUMNS.len()],
    bytes: usize,
}

/// It uses whichever list is of its type.
#[derive(Default)]
struct Column {
    /// 1 for a row that has a value, and 0 for one that has none.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    flags: Vec<bool>,
}

impl<W: Write + Send> Table<W> {
    fn new(out: W) -> io::Result<Self> {
        let fields: String = COLUMNS
            .iter()
            .map(|(name, kind)| format!("optional {};", kind.replace("{}", name)))
            .collect();
        let schema = Arc::new(parse_message_type(&format!("message frame {{ {fields} }}"))?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Table {
            writer: SerializedFileWriter::new(out, schema, properties.into())?,
            columns: Default::default(),
            bytes: 0,
        })
    }

    /// `file` is given the name that the engine has for a frame's file, if it holds several.
    fn add(
        &mut self,
        file: impl Fn(Option<&str>) -> String,
        engine: &Engine,
        query: &FrameQuery,
    ) -> io::Result<()> {
        engine.list_frames(query, |mut frame| {
            let mut row = serde_json::to_value(frame.record())?;
            row["file"] = file(row["file"].as_str()).into();
            (row["track_name"], row["unit"]) =
                (frame.track_name().into(), engine.unit().symbol().into());
            for (column, (name, _)) in self.columns.iter_mut().zip(COLUMNS) {
                self.bytes += column.push(row[name].take());
            }
            if self.bytes >= GROUP_BYTES { self.write_group().map_err(cause) } else { Ok(()) }
        })
    }

    fn finish(mut self) -> io::Result<()> {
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

/// A closed pipe must be seen for what it is.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |it| *it),
        other => other.into(),
    }
}

impl Column {
    /// Returns about how many bytes it takes.
    fn push(&mut self, value: Value) -> usize {
        const OVERHEAD: usize = 40;
        let value = if value.is_object() { value.to_string().into() } else { value };
        self.levels.push((!value.is_null()).into());
        match value {
            Value::Null | Value::Array(_) | Value::Object(_) => {}
            Value::Bool(flag) => self.flags.push(flag),
            Value::Number(number) => self.integers.push(number.as_i64().unwrap_or_default()),
            Value::String(text) => {
                return OVERHEAD + self.texts.push_mut(text.into_bytes().into()).len();
            }
        }
        size_of::<i64>()
    }
}
