//! A table as columns, which the engine hands to a writer of Parquet or Arrow.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TableKind {
    Frames,
    Instants,
    Decisions,
    Tracks,
    Counters,
    Flows,
    Gpu,
    GpuSteps,
    GpuOperators,
    GpuGaps,
    GpuCollectives,
}

variants!(TableKind, word);

impl TableKind {
    /// Whether its rows are frames or instants.
    pub fn has_arguments(self) -> bool {
        matches!(self, TableKind::Frames | TableKind::Instants | TableKind::Decisions)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, IntoStaticStr)]
pub enum ColumnType {
    #[strum(serialize = "str")]
    Text,
    #[strum(serialize = "int")]
    Integer,
    #[strum(serialize = "float")]
    Real,
    #[strum(serialize = "bool")]
    Flag,
}

variants!(ColumnType, word);

impl ColumnType {
    /// The narrowest type that holds the values of both.
    pub fn widened(self, other: ColumnType) -> ColumnType {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer, Self::Real) | (Self::Real, Self::Integer) => Self::Real,
            _ => Self::Text,
        }
    }
}

/// The values of one column for a group of rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct TableColumn {
    pub name: String,
    /// Values hardly repeat, so a dictionary or a range of them would help nobody.
    pub is_unique: bool,
    /// For each row, 1 if it has a value and 0 for a null.
    #[serde(with = "crate::rpc::bulk")]
    pub is_present: Vec<i16>,
    pub values: TableValues,
}

/// The values of the rows that have one.
#[derive(Debug, Serialize, Deserialize)]
pub enum TableValues {
    /// All the texts, and the offset at which each ends.
    Texts(#[serde(with = "serde_bytes")] Vec<u8>, Vec<usize>),
    Integers(Vec<i64>),
    Flags(Vec<bool>),
    Reals(Vec<f64>),
}

pub trait TableWriter {
    /// Writes a group of rows, and empties the columns. There is at least one group, and all have the
    /// same columns.
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()>;

    /// A group is written once its columns take this much memory.
    fn group_bytes(&self) -> usize {
        32 << 20
    }

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// The engine is given its writer, so that the page can download that only when it is needed.
pub type NewTableWriter = for<'a> fn(&'a mut (dyn Write + Send)) -> Box<dyn TableWriter + 'a>;

impl TableColumn {
    pub fn new(name: &str, kind: ColumnType, is_unique: bool) -> TableColumn {
        let values = match kind {
            ColumnType::Text => TableValues::Texts(Vec::new(), Vec::new()),
            ColumnType::Integer => TableValues::Integers(Vec::new()),
            ColumnType::Real => TableValues::Reals(Vec::new()),
            ColumnType::Flag => TableValues::Flags(Vec::new()),
        };
        TableColumn { name: name.to_owned(), is_unique, is_present: Vec::new(), values }
    }

    /// About how much memory the group takes.
    pub fn bytes(&self) -> usize {
        let text = if let TableValues::Texts(text, _) = &self.values { text.len() } else { 0 };
        text + size_of::<i64>() * self.is_present.len()
    }

    /// Keeps the buffers for the next group.
    pub fn clear(&mut self) {
        self.is_present.clear();
        match &mut self.values {
            TableValues::Texts(text, ends) => _ = (text.clear(), ends.clear()),
            TableValues::Integers(numbers) => numbers.clear(),
            TableValues::Flags(flags) => flags.clear(),
            TableValues::Reals(numbers) => numbers.clear(),
        }
    }
}
