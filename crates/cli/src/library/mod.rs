//! The commands as functions, for the bindings of other languages. It is not a stable interface.

mod keywords;
mod notebook;
mod trace;

pub use self::keywords::{KeywordValue, Keywords, UnknownKeyword};
pub use self::notebook::{NotebookSession, NotebookView, notebook_page};
pub use self::trace::{DiffSide, Source, Trace, diff};
pub use crate::caller::Caller;
