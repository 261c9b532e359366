//! A table as columns, which the engine hands to a writer of Parquet.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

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
}

pub trait TableWriter {
    /// Writes a group of rows, and empties the columns. There is at least one group, and all have the
    /// same columns.
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// The engine is given its writer, so that the page can download that only when it is needed.
pub type NewTableWriter = for<'a> fn(&'a mut (dyn Write + Send)) -> Box<dyn TableWriter + 'a>;

impl TableColumn {
    /// Keeps the buffers for the next group.
    pub fn clear(&mut self) {
        self.is_present.clear();
        match &mut self.values {
            TableValues::Texts(text, ends) => _ = (text.clear(), ends.clear()),
            TableValues::Integers(numbers) => numbers.clear(),
            TableValues::Flags(flags) => flags.clear(),
        }
    }
}
