//! Writes a table as Parquet. In the browser this is a wasm module of its own, which is downloaded for
//! the first export.

#[cfg(target_family = "wasm")]
pub mod module;

use std::io::{self, Write};
use std::mem::{replace, take};
use std::sync::Arc;

use bytes::Bytes;
use flamewalk_core::parallel;
use flamewalk_protocol::{TableColumn, TableValues, TableWriter};
use parquet::basic::{Compression, LogicalType, Type as PhysicalType};
use parquet::column::writer::{ColumnCloseResult, ColumnWriterImpl};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};

/// A [`NewTableWriter`](flamewalk_protocol::NewTableWriter).
pub fn writer<'a>(out: &'a mut (dyn Write + Send)) -> Box<dyn TableWriter + 'a> {
    Box::new(Writer { out: Some(out), file: None })
}

/// `out` moves into `file` with the first group, which gives the schema.
struct Writer<W: Write + Send> {
    out: Option<W>,
    file: Option<SerializedFileWriter<W>>,
}

impl<W: Write + Send> TableWriter for Writer<W> {
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()> {
        if let Some(out) = self.out.take() {
            self.file = Some(new_file(out, columns).map_err(cause)?);
        }
        self.file.iter_mut().try_for_each(|file| write_group(file, columns)).map_err(cause)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.file.map(SerializedFileWriter::close).transpose().map(drop).map_err(cause)
    }
}

fn new_file<W: Write + Send>(out: W, columns: &[TableColumn]) -> Result<SerializedFileWriter<W>> {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut fields = Vec::new();
    for TableColumn { name, is_unique, values, .. } in columns {
        let field = match values {
            TableValues::Texts(..) => Type::primitive_type_builder(name, PhysicalType::BYTE_ARRAY)
                .with_logical_type(Some(LogicalType::String)),
            TableValues::Integers(_) => Type::primitive_type_builder(name, PhysicalType::INT64),
            TableValues::Reals(_) => Type::primitive_type_builder(name, PhysicalType::DOUBLE),
            TableValues::Flags(_) => Type::primitive_type_builder(name, PhysicalType::BOOLEAN),
        };
        fields.push(Arc::new(field.build()?));
        if *is_unique {
            properties = properties
                .set_column_dictionary_enabled(name.as_str().into(), false)
                .set_column_statistics_enabled(name.as_str().into(), EnabledStatistics::None);
        }
    }
    let schema = Type::group_type_builder("frame").with_fields(fields).build()?;
    SerializedFileWriter::new(out, schema.into(), properties.build().into())
}

fn write_group(
    file: &mut SerializedFileWriter<impl Write + Send>,
    columns: &mut [TableColumn],
) -> Result<()> {
    if columns.iter().all(|column| column.is_present.is_empty()) {
        return Ok(());
    }
    let (schema, properties) = (file.schema_descr(), file.properties());
    let chunks = parallel::map(columns.iter_mut().enumerate(), |(at, column)| {
        encode_column(column, (schema.column(at), properties.clone()))
    });
    let mut group = file.next_row_group()?;
    for chunk in chunks {
        chunk.and_then(|(bytes, description)| group.append_column(&bytes, description))?;
    }
    group.close().map(drop)
}

type Settings = (ColumnDescPtr, WriterPropertiesPtr);
type Chunk = (Bytes, ColumnCloseResult);

fn encode_column(column: &mut TableColumn, settings: Settings) -> Result<Chunk> {
    let levels = &column.is_present;
    let chunk = match &mut column.values {
        TableValues::Texts(buffer, ends) => {
            let (text, mut start) = (Bytes::from(take(buffer)), 0);
            let texts =
                ends.iter().map(|&end| ByteArray::from(text.slice(replace(&mut start, end)..end)));
            let chunk = encode::<ByteArrayType>(&Vec::from_iter(texts), levels, settings);
            *buffer = text.into();
            chunk
        }
        TableValues::Integers(numbers) => encode::<Int64Type>(numbers, levels, settings),
        TableValues::Reals(numbers) => encode::<DoubleType>(numbers, levels, settings),
        TableValues::Flags(flags) => encode::<BoolType>(flags, levels, settings),
    };
    column.clear();
    chunk
}

/// Encodes one column by itself, so that the columns can be encoded on all cores.
fn encode<T: DataType>(
    values: &[T::T],
    levels: &[i16],
    (column, properties): Settings,
) -> Result<Chunk> {
    let mut out = TrackedWrite::new(Vec::new());
    let mut writer = ColumnWriterImpl::<T>::new(
        column,
        properties,
        Box::new(SerializedPageWriter::new(&mut out)),
    );
    writer.write_batch(values, Some(levels), None)?;
    let description = writer.close()?;
    Ok((out.into_inner()?.into(), description))
}

/// Unwraps an I/O error, so that the caller can recognize a broken pipe.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |it| *it),
        other => other.into(),
    }
}
