//! The kernel's end of the viewer in a notebook.

use std::sync::Arc;

use flamewalk::library::{NotebookSession, NotebookView, notebook_page};
use pyo3::prelude::*;

use crate::call::exception;
use crate::trace::Trace;

#[pyfunction]
pub(crate) fn page() -> PyResult<Vec<u8>> {
    notebook_page().map_err(exception)
}

#[pyclass(frozen, module = "flamewalk._native")]
pub(crate) struct View(Arc<NotebookView>);

#[pymethods]
impl View {
    #[new]
    fn new(after: &Trace, before: Option<&Trace>) -> View {
        View(NotebookView::new(after.0.clone(), before.map(|it| it.0.clone())).into())
    }

    fn link(&self, text: &str) -> PyResult<String> {
        self.0.link(text).map_err(exception)
    }

    fn range(&self, link: &str) -> PyResult<Option<(i64, i64)>> {
        NotebookView::range(link).map_err(exception)
    }

    fn with_range(&self, link: &str, range: Option<(i64, i64)>) -> PyResult<String> {
        NotebookView::with_range(link, range).map_err(exception)
    }

    fn selection(&self, python: Python, link: &str) -> PyResult<Option<i64>> {
        python.detach(|| self.0.selection(link)).map_err(exception)
    }

    fn with_selection(&self, python: Python, link: &str, id: Option<i64>) -> PyResult<String> {
        python.detach(|| self.0.with_selection(link, id)).map_err(exception)
    }

    fn connect(&self) -> Session {
        Session(NotebookSession::new(self.0.clone()))
    }
}

#[pyclass(frozen, module = "flamewalk._native")]
pub(crate) struct Session(NotebookSession);

#[pymethods]
impl Session {
    fn exchange(&self, python: Python, requests: Vec<Vec<u8>>) -> (Vec<Vec<u8>>, bool) {
        python.detach(|| self.0.exchange(requests))
    }
}
