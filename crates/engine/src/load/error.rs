//! Why a load failed.

use flamewalk_protocol::Open;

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
    #[error("{0}")]
    NoReader(String),
    #[error("it was cancelled")]
    Cancelled,
    #[error(transparent)]
    Files(#[from] FilesError),
    #[error(transparent)]
    Pair(#[from] CompareError),
}

impl LoadError {
    /// The message for the page, whose title names the trace but not each of its files.
    pub fn explain(&self, open: &Open) -> String {
        match self {
            LoadError::Open(index, cause) | LoadError::Read(index, cause)
                if open.inputs.len() > 1 =>
            {
                format!("in {}: {cause}", open.inputs[*index].name)
            }
            other => other.to_string(),
        }
    }
}
