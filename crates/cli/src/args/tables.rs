//! The options that choose a table's columns.

use anyhow::{Error, Result, ensure};
use flamewalk_engine::tables::{ArgColumn, TableRequest};
use flamewalk_protocol::TableKind;

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub(crate) struct ColumnArgs {
    /// Write only these columns of the table, in this order
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) columns: Vec<String>,

    /// Add a column for this argument. TYPE is int, float, bool or str [default: what fits its values]. May be repeated
    #[arg(long, value_name = "KEY[:TYPE]")]
    pub(crate) args: Vec<ArgColumn>,
}

impl ColumnArgs {
    pub(crate) fn request(&self, table: TableKind) -> Result<TableRequest> {
        ensure!(
            table.has_arguments() || self.args.is_empty(),
            "the table of {} has no arguments. Only frames, instants and decisions do",
            table.word()
        );
        let mut request = TableRequest::new(table);
        if !self.columns.is_empty() {
            request = request.with_columns(&self.columns).map_err(Error::msg)?;
        }
        request.args.clone_from(&self.args);
        Ok(request)
    }
}
