//! The options that group frames, for `top` and `diff`.

use anyhow::{Context, Result};
use flamewalk_protocol::{Field, Link, TableQuery};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct GroupingArgs {
    /// Make a row for each value of this: name, label, category, track, file, kind, outcome, rank, step or args.KEY. May be repeated
    #[arg(long, value_name = "FIELD")]
    group_by: Vec<Field>,

    /// Add up this argument in each row. May be repeated
    #[arg(long, value_name = "args.KEY", value_parser = argument_key)]
    sum: Vec<String>,
}

pub(crate) fn argument_key(text: &str) -> Result<String> {
    text.strip_prefix("args.")
        .map(str::to_owned)
        .with_context(|| format!("name an argument, as in args.{text}"))
}

impl GroupingArgs {
    /// The link's table, with whatever the flags replace in it.
    pub(crate) fn query(&self, link: Option<&Link>) -> TableQuery {
        let mut query = link.map(|it| it.view.table()).unwrap_or_default();
        if !self.group_by.is_empty() {
            query.group_by = self.group_by.clone();
        }
        if !self.sum.is_empty() {
            (query.sums, query.sort.sum) = (self.sum.clone(), None);
        }
        query
    }
}
