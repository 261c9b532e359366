//! The engine's tables as Arrow batches, offered through the PyCapsule interface.

use std::io;
use std::sync::Arc;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, RecordBatchIterator, StringArray,
};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{DataType, SchemaRef};
use flamewalk::library::Caller;
use flamewalk_protocol::{TableColumn, TableValues, TableWriter};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// Makes a batch of each group of rows.
pub(crate) struct BatchWriter {
    batches: Vec<RecordBatch>,
    caller: Option<Arc<Caller>>,
}

impl BatchWriter {
    pub(crate) fn new() -> BatchWriter {
        BatchWriter { batches: Vec::new(), caller: Caller::current() }
    }
}

impl TableWriter for BatchWriter {
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()> {
        if self.caller.as_ref().is_some_and(|it| it.is_cancelled()) {
            return Err(io::Error::other("it was cancelled"));
        }
        let arrays = columns.iter().map(|it| Ok((&it.name, array(it)?, true)));
        let batch =
            RecordBatch::try_from_iter_with_nullable(arrays.collect::<io::Result<Vec<_>>>()?);
        self.batches.push(batch.map_err(io::Error::other)?);
        columns.iter_mut().for_each(TableColumn::clear);
        Ok(())
    }

    /// Small enough that a group is copied while it is still in the processor's cache.
    fn group_bytes(&self) -> usize {
        4 << 20
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

fn array(TableColumn { is_present, values, .. }: &TableColumn) -> io::Result<ArrayRef> {
    let nulls = is_present
        .contains(&0)
        .then(|| is_present.iter().map(|&it| it != 0).collect::<NullBuffer>());
    Ok(match values {
        TableValues::Texts(text, ends) => {
            i32::try_from(text.len())
                .map_err(|_| io::Error::other("a group of rows has over 2 GB of text"))?;
            let (mut ends, mut end) = (ends.iter(), 0);
            let offsets = is_present.iter().map(|&is_present| {
                if is_present != 0 {
                    end = ends.next().map_or(end, |&it| it as i32);
                }
                end
            });
            let offsets = OffsetBuffer::new(Vec::from_iter([0].into_iter().chain(offsets)).into());
            let array = StringArray::try_new(offsets, Buffer::from_slice_ref(text), nulls);
            Arc::new(array.map_err(io::Error::other)?)
        }
        TableValues::Integers(all) => {
            Arc::new(Int64Array::new(spread(all, is_present).into(), nulls))
        }
        TableValues::Reals(all) => {
            Arc::new(Float64Array::new(spread(all, is_present).into(), nulls))
        }
        TableValues::Flags(all) => {
            Arc::new(BooleanArray::new(spread(all, is_present).into(), nulls))
        }
    })
}

/// Arrow has a slot for each null, where the engine has none.
fn spread<T: Copy + Default>(values: &[T], is_present: &[i16]) -> Vec<T> {
    if values.len() == is_present.len() {
        return values.to_vec();
    }
    let mut values = values.iter().copied();
    is_present
        .iter()
        .map(|&it| (it != 0).then(|| values.next()).flatten().unwrap_or_default())
        .collect()
}

/// A whole table. Each consumer gets a stream of its own, and none copies the data.
#[pyclass(frozen, module = "flamewalk._native")]
pub(crate) struct Batches {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl Batches {
    /// The first writer must have had a group.
    pub(crate) fn of(writers: Vec<BatchWriter>) -> Batches {
        let mut batches = Vec::from_iter(writers.into_iter().flat_map(|it| it.batches));
        let schema = batches[0].schema();
        batches.retain(|it| it.num_rows() > 0);
        Batches { schema, batches }
    }
}

#[pymethods]
impl Batches {
    fn stream_capsule<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let reader =
            RecordBatchIterator::new(self.batches.clone().into_iter().map(Ok), self.schema.clone());
        PyCapsule::new_with_value(
            python,
            FFI_ArrowArrayStream::new(Box::new(reader)),
            c"arrow_array_stream",
        )
    }

    fn schema_capsule<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.schema)
            .map_err(|it| PyRuntimeError::new_err(it.to_string()))?;
        PyCapsule::new_with_value(python, schema, c"arrow_schema")
    }

    fn row_count(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn column_names(&self) -> Vec<String> {
        self.schema.fields().iter().map(|it| it.name().clone()).collect()
    }

    /// The first rows, as lists of Python values.
    fn head(&self, python: Python, count: usize) -> PyResult<Vec<Vec<Py<PyAny>>>> {
        use arrow_array::cast::AsArray;
        use arrow_array::types::{Float64Type, Int64Type};
        use pyo3::IntoPyObjectExt;
        let value = |array: &ArrayRef, row| match array.data_type() {
            _ if array.is_null(row) => Ok(python.None()),
            DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into_py_any(python),
            DataType::Float64 => array.as_primitive::<Float64Type>().value(row).into_py_any(python),
            DataType::Boolean => array.as_boolean().value(row).into_py_any(python),
            _ => array.as_string::<i32>().value(row).into_py_any(python),
        };
        let rows = self
            .batches
            .iter()
            .flat_map(|batch| (0..batch.num_rows()).map(move |row| (batch, row)));
        rows.take(count)
            .map(|(batch, row)| batch.columns().iter().map(|it| value(it, row)).collect())
            .collect()
    }
}
