//! Gathers rows into columns, and hands those to a writer a group at a time.

use std::borrow::Cow;
use std::io;

use flamewalk_protocol::{ColumnType, TableColumn, TableValues, TableWriter};

/// See [`TableColumn::is_unique`].
const UNIQUE: [&str; 2] = ["path", "args"];
/// How often the size of a group is checked.
const ROWS_AT_ONCE: usize = 256;

/// Defines `COLUMNS`, and a `push` that adds a row. A value is computed only if its column is wanted.
macro_rules! columns {
    (|$($input:ident: $input_type:ty),*| $($name:literal: $kind:ident = $value:expr,)*) => {
        pub(in crate::tables) const COLUMNS: &[(&str, flamewalk_protocol::ColumnType)] =
            &[$(($name, flamewalk_protocol::ColumnType::$kind)),*];

        fn push(table: &mut $crate::tables::builder::TableBuilder, $($input: $input_type),*) {
            let mut index = 0..;
            $(if let Some(column) = index.next().and_then(|it| table.column(it)) {
                $crate::tables::builder::push_cell(column, $value);
            })*
        }
    };
}
pub(super) use columns;

pub(super) enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    Integer(i64),
    Real(f64),
    Flag(bool),
}

macro_rules! cell_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Cell<'a> {
            fn from(value: $from) -> Self {
                Cell::$variant(value.into())
            }
        }
    )*};
}
cell_from!(&'a str => Text, String => Text, Cow<'a, str> => Text, i64 => Integer, u32 => Integer);
cell_from!(f64 => Real, bool => Flag);

impl From<u64> for Cell<'_> {
    fn from(count: u64) -> Self {
        i64::try_from(count).ok().into()
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Cell::Null, Into::into)
    }
}

#[inline(always)]
pub(super) fn push_cell<'a>(column: &mut TableColumn, cell: impl Into<Cell<'a>>) {
    push_any(column, &cell.into())
}

// Natively each column gets a copy that knows its type. In wasm, the download matters more.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn push_any(column: &mut TableColumn, cell: &Cell) {
    match (cell, &mut column.values) {
        (Cell::Null, _) => return column.is_present.push(0),
        (Cell::Text(text), TableValues::Texts(all, ends)) => {
            all.extend_from_slice(text.as_bytes());
            ends.push(all.len())
        }
        (Cell::Integer(number), TableValues::Integers(all)) => all.push(*number),
        (Cell::Real(number), TableValues::Reals(all)) => all.push(*number),
        (Cell::Flag(flag), TableValues::Flags(all)) => all.push(*flag),
        _ => unreachable!("a value has the type of its column"),
    }
    column.is_present.push(1)
}

pub(super) struct TableBuilder<'a> {
    writer: &'a mut dyn TableWriter,
    columns: Vec<TableColumn>,
    /// For each column that the table offers, its place in `columns` if it is wanted.
    places: Vec<Option<usize>>,
    rows: usize,
}

impl<'a> TableBuilder<'a> {
    /// `wanted` has indexes into `offered`, in the order of the output.
    pub(super) fn new(
        writer: &'a mut dyn TableWriter,
        offered: &[(impl AsRef<str>, ColumnType)],
        wanted: &[usize],
    ) -> Self {
        let column = |&at: &usize| {
            let (name, kind) = (offered[at].0.as_ref(), offered[at].1);
            TableColumn::new(name, kind, UNIQUE.contains(&name))
        };
        let places = (0..offered.len()).map(|at| wanted.iter().position(|&it| it == at)).collect();
        TableBuilder { writer, columns: wanted.iter().map(column).collect(), places, rows: 0 }
    }

    #[inline]
    pub(super) fn column(&mut self, offered: usize) -> Option<&mut TableColumn> {
        self.places[offered].map(|at| &mut self.columns[at])
    }

    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        self.columns.iter().any(|column| names.contains(&&*column.name))
    }

    pub(super) fn end_row(&mut self) -> io::Result<()> {
        self.rows += 1;
        let bytes = || self.columns.iter().map(TableColumn::bytes).sum::<usize>();
        if self.rows.is_multiple_of(ROWS_AT_ONCE) && bytes() >= self.writer.group_bytes() {
            self.writer.write(&mut self.columns)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.writer.write(&mut self.columns)
    }
}
