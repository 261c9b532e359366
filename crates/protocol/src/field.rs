//! The properties by which frames are grouped and labelled.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Field {
    /// The name, with the value of the argument that frames are [labelled](Labelling) by.
    Label,
    Name,
    Category,
    Track,
    File,
    Kind,
    Outcome,
    Rank,
    /// The step in which a frame starts or, for GPU work, in which it was launched.
    Step,
    /// An argument's key. A dot leads into an object or a list, as in `data.url` or `shape.0`.
    Arg(String),
}

static BUILT_IN: [(Field, &str); 9] = [
    (Field::Label, "label"),
    (Field::Name, "name"),
    (Field::Category, "category"),
    (Field::Track, "track"),
    (Field::File, "file"),
    (Field::Kind, "kind"),
    (Field::Outcome, "outcome"),
    (Field::Rank, "rank"),
    (Field::Step, "step"),
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "write name, label, category, track, file, kind, outcome, rank, step, or args.KEY for an argument"
)]
pub struct UnknownField;

impl Field {
    pub fn key(&self) -> Option<&str> {
        if let Field::Arg(key) = self { Some(key) } else { None }
    }

    /// The field's word, or the argument's bare key.
    pub fn title(&self) -> &str {
        let word = || BUILT_IN.iter().find(|it| it.0 == *self).map(|it| it.1);
        self.key().or_else(word).unwrap_or_default()
    }
}

impl FromStr for Field {
    type Err = UnknownField;

    fn from_str(text: &str) -> Result<Field, UnknownField> {
        let built_in = BUILT_IN.iter().find(|it| it.1 == text).map(|it| it.0.clone());
        built_in
            .or(text.strip_prefix("args.").map(|key| Field::Arg(key.to_owned())))
            .ok_or(UnknownField)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.key().is_some() { "args." } else { "" }, self.title())
    }
}

/// One value of a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldValue {
    pub field: Field,
    /// The value as compact JSON. It is `null` for the frames that lack the field.
    pub json: String,
}

/// What frames are called in charts, lists and tables. Paths always use the names in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labelling {
    /// The argument whose value follows each name, or [`Field::Name`] for none. With `None`, the
    /// page uses the trace's [default](crate::TraceInfo::default_label).
    pub by: Option<Field>,
    /// Calls `Step#1` and `Step#2` both `Step#*`.
    pub folds_numbers: bool,
    /// Calls `vector<int>` and `vector<char>` both `vector<…>`.
    pub folds_templates: bool,
}

impl Labelling {
    pub fn key(&self) -> Option<&str> {
        self.by.as_ref()?.key()
    }

    pub fn changes_names(&self) -> bool {
        self.key().is_some() || self.folds_numbers || self.folds_templates
    }
}

/// A key that the arguments of a trace have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArgumentKey {
    pub key: String,
    /// Whether any value under it is a number.
    pub is_numeric: bool,
}
