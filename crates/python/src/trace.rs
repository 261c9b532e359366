//! Reading, querying and comparing traces.

use std::path::PathBuf;
use std::sync::Arc;

use flamewalk::library::{self, DiffSide, Source};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::arrow::{BatchWriter, Batches};
use crate::call::{call, keywords};

#[pyclass(frozen, module = "flamewalk._native")]
pub(crate) struct Trace(pub(crate) Arc<library::Trace>);

#[derive(FromPyObject)]
pub(crate) enum GivenSource {
    Bytes(String, PyBackedBytes),
    Path(PathBuf),
}

#[pyfunction]
pub(crate) fn read(
    python: Python,
    sources: Vec<GivenSource>,
    options: &Bound<PyDict>,
) -> PyResult<Trace> {
    let source = |given| match given {
        GivenSource::Bytes(name, content) => Source::Bytes { name, content: Arc::from(&*content) },
        GivenSource::Path(path) => Source::Path(path),
    };
    let options = keywords(options)?;
    let read = move || library::Trace::read(sources.into_iter().map(source).collect(), &options);
    Ok(Trace(call(python, read)?.into()))
}

#[pymethods]
impl Trace {
    fn title(&self) -> &str {
        self.0.title()
    }

    fn table(&self, python: Python, name: String, options: &Bound<PyDict>) -> PyResult<Batches> {
        let (trace, options) = (self.0.clone(), keywords(options)?);
        call(python, move || {
            let mut writers =
                Vec::from_iter((0..flamewalk_engine::threads()).map(|_| BatchWriter::new()));
            trace.table(&name, &options, &mut writers).map(|()| Batches::of(writers))
        })
    }

    fn summary(&self, python: Python) -> PyResult<String> {
        let trace = self.0.clone();
        call(python, move || trace.summary_json())
    }

    fn gpu(&self, python: Python, options: &Bound<PyDict>) -> PyResult<String> {
        let (trace, options) = (self.0.clone(), keywords(options)?);
        call(python, move || trace.gpu_json(&options))
    }
}

#[pyfunction]
pub(crate) fn diff(
    before: &Bound<PyAny>,
    after: &Bound<PyAny>,
    options: &Bound<PyDict>,
) -> PyResult<(String, Vec<String>)> {
    let side = |given: &Bound<PyAny>| match given.cast::<Trace>() {
        Ok(trace) => Ok(DiffSide::Trace(trace.get().0.clone())),
        Err(_) => given.extract().map(DiffSide::Path),
    };
    let (sides, keywords) = ([side(before)?, side(after)?], keywords(options)?);
    call(options.py(), move || library::diff(&sides, &keywords))
}
