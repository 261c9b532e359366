//! The JSON form of a run's remarks, and of the inspector's feed, whose items have a path.

use flamewalk_core::Place;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::ADVICE;
use super::entry::{Remark, outcome};
use crate::api::error::ReadError;

const VERSION: u64 = 1;

/// What must be known before the rest can be read.
#[derive(Deserialize)]
struct Heading {
    schema_version: Option<u64>,
    remarks: Option<IgnoredAny>,
    spans: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Document {
    remarks: Vec<Checked>,
}

/// A remark that is validated during deserialization, so that an error has a line number.
#[derive(Deserialize)]
#[serde(try_from = "Item")]
struct Checked(Remark);

#[derive(Deserialize)]
struct Item {
    path: Option<String>,
    stage: String,
    pass: String,
    kind: String,
    name: String,
    span: Option<Span>,
    #[serde(default)]
    args: Vec<Argument>,
}

#[derive(Deserialize)]
struct Span {
    start: u32,
    end: u32,
}

#[derive(Deserialize)]
struct Argument {
    key: String,
    value: Value,
}

pub(super) fn remarks(text: &str) -> Result<Vec<Remark>, ReadError> {
    let refusal = |problem, advice| ReadError::Malformed { place: Place::Line(1), problem, advice };
    match parse(text)? {
        Heading { remarks: None, spans: Some(_), .. } => Err(refusal(
            "this is vize's `--profile-json`, a table of totals with no times or remarks"
                .to_owned(),
            "Open its remarks instead",
        )),
        Heading { schema_version: Some(version), .. } if version != VERSION => Err(refusal(
            format!("these remarks are of schema version {version}, and flamewalk reads {VERSION}"),
            "Have vize write them as a page instead",
        )),
        _ => Ok(parse::<Document>(text)?.remarks.into_iter().map(|it| it.0).collect()),
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    serde_json::from_str(text).map_err(|error| ReadError::Malformed {
        place: Place::Line(error.line() as u64),
        problem: error.to_string(),
        advice: ADVICE,
    })
}

impl TryFrom<Item> for Checked {
    type Error = String;

    fn try_from(Item { path, stage, pass, kind, name, span, args }: Item) -> Result<Self, String> {
        let outcome = outcome(&kind).ok_or_else(|| format!("{kind:?} is no kind of remark"))?;
        let (span, count) = (span.map(|span| (span.start, span.end)), args.len());
        let args: Map<_, _> = args.into_iter().map(|it| (it.key, it.value)).collect();
        if span.is_some_and(|(start, end)| start > end) {
            return Err("a span ends before it starts".to_owned());
        }
        if args.len() < count {
            return Err("an argument is given twice".to_owned());
        }
        let (line, is_waiver) = (None, false);
        Ok(Checked(Remark { path, stage, pass, outcome, name, span, args, line, is_waiver }))
    }
}
