//! Why a load failed.

use crate::{CompareError, FilesError};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The host could not open the input with this index.
    #[error("{1}")]
    Open(usize, String),
    /// The input with this index was opened, but is no trace that can be read.
    #[error("{1}")]
    Read(usize, String),
    #[error("the link names an unknown format, {0:?}")]
    UnknownFormat(String),
    #[error("{0}")]
    TooLarge(String),
    #[error(transparent)]
    Files(#[from] FilesError),
    #[error(transparent)]
    Pair(#[from] CompareError),
}
