//! Runs the engine for Python: without the GIL, with Python's exceptions and warnings, and until Ctrl-C.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use flamewalk::library::{Caller, KeywordValue, Keywords, UnknownKeyword};
use flamewalk_protocol::Escaped;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

pyo3::import_exception!(flamewalk._errors, Error);

const CHECK_SIGNALS_EVERY: Duration = Duration::from_millis(50);

/// Only Python's main thread sees signals, so the work goes to another. After Ctrl-C this returns at
/// once, and the work stops at its next check of the [`Caller`].
pub(crate) fn call<T: Send + 'static>(
    python: Python,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (caller, (sender, receiver)) = (Arc::<Caller>::default(), channel());
    let (its_caller, receiver) = (caller.clone(), Mutex::new(receiver));
    thread::Builder::new().spawn(move || _ = sender.send(its_caller.run(work)))?;
    let wait = || {
        receiver
            .lock()
            .map_or(Err(RecvTimeoutError::Disconnected), |it| it.recv_timeout(CHECK_SIGNALS_EVERY))
    };
    let result = loop {
        match python.detach(wait) {
            Ok(result) => break result,
            Err(RecvTimeoutError::Timeout) => {
                python.check_signals().inspect_err(|_| caller.cancel())?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err(
                    "flamewalk itself failed, which is a bug worth reporting",
                ));
            }
        }
    };
    let value = result.map_err(exception)?;
    for warning in caller.take_warnings() {
        python.import("flamewalk._errors")?.call_method1("warn", (warning,))?;
    }
    Ok(value)
}

pub(crate) fn exception(error: anyhow::Error) -> PyErr {
    let message = Escaped(&format!("{error:#}")).to_string();
    if error.is::<UnknownKeyword>() {
        PyTypeError::new_err(message)
    } else {
        Error::new_err(message)
    }
}

/// Each value is a `bool` or a list of strings.
pub(crate) fn keywords(given: &Bound<PyDict>) -> PyResult<Keywords> {
    let keyword = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
        let value = match value.cast::<PyBool>() {
            Ok(switch) => KeywordValue::Switch(switch.is_true()),
            Err(_) => KeywordValue::Words(value.extract()?),
        };
        Ok((name.extract()?, value))
    };
    given.iter().map(keyword).collect()
}
