//! `flamewalk._native`, which the Python package in `python/flamewalk` wraps. `_native.pyi` has its types.

mod arrow;
mod call;
mod notebook;
mod trace;

use pyo3::prelude::*;

/// See the command's own allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyfunction]
fn run_command(python: Python, args: Vec<std::ffi::OsString>) -> u8 {
    python.detach(|| flamewalk::run_command(args))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::run_command;
    #[pymodule_export]
    use crate::arrow::Batches;
    #[pymodule_export]
    use crate::notebook::{Session, View, page};
    #[pymodule_export]
    use crate::trace::{Trace, diff, read};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
