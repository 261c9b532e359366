//! An argument as a column with one type.

use std::borrow::Cow;
use std::str::FromStr;

use flamewalk_formats::ArgKey;
use flamewalk_protocol::ColumnType;

use super::builder::Cell;
use crate::database::arg_text;
use crate::{Database, block_on};

/// Written `KEY`, or `KEY:TYPE` to choose the type.
#[derive(Clone, Debug, PartialEq)]
pub struct ArgColumn {
    pub key: String,
    /// If `None`, it is the narrowest type that holds every value.
    pub kind: Option<ColumnType>,
}

impl FromStr for ArgColumn {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<ArgColumn, Self::Err> {
        let text = text.strip_prefix("args.").unwrap_or(text);
        let typed = text.rsplit_once(':').and_then(|(key, word)| {
            Some((key, Some(ColumnType::ALL.into_iter().find(|it| it.word() == word)?)))
        });
        let (key, kind) = typed.unwrap_or((text, None));
        Ok(ArgColumn { key: key.to_owned(), kind })
    }
}

impl ArgColumn {
    /// The narrowest type that holds each of the trace's values. It is `None` if there are none.
    pub fn type_in(&self, database: &Database) -> Option<ColumnType> {
        common_type(block_on(database.column(&ArgKey::Exact(self.key.clone()))).texts())
    }
}

pub(super) fn common_type<'a>(values: impl Iterator<Item = &'a str>) -> Option<ColumnType> {
    values.filter_map(type_of).reduce(ColumnType::widened)
}

fn type_of(json: &str) -> Option<ColumnType> {
    let is_fraction = || json.contains(['.', 'e', 'E']) && json.parse().is_ok_and(f64::is_finite);
    Some(match json {
        "" | "null" => return None,
        "true" | "false" => ColumnType::Flag,
        _ if json.parse::<i64>().is_ok() => ColumnType::Integer,
        _ if is_fraction() => ColumnType::Real,
        // An integer beyond 64 bits is text too, and so keeps every digit.
        _ => ColumnType::Text,
    })
}

/// A value that does not fit the type is null. A number in quotes fits a type of numbers.
pub(super) fn cell(json: &str, kind: ColumnType) -> Cell<'_> {
    let bare = json.trim_matches('"');
    match kind {
        _ if matches!(json, "" | "null") => Cell::Null,
        ColumnType::Text => arg_text::string(json).unwrap_or(Cow::from(json)).into(),
        ColumnType::Integer => bare.parse::<i64>().ok().into(),
        ColumnType::Real => bare.parse::<f64>().ok().into(),
        ColumnType::Flag => bare.parse::<bool>().ok().into(),
    }
}
