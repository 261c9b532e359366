//! How each kind of value is written in a link.

use super::WindowEdge;
use super::tab::Tab;
use crate::field::{self, FieldValue};
use crate::frame::{FrameAddress, Grouping, Origin, Outcome};
use crate::note::{Note, NoteTarget};
use crate::rpc::code::TextView;
use crate::rpc::compare::{Change, Measure};
use crate::rpc::critical_path::PathTarget;
use crate::rpc::decisions::GroupOrder;
use crate::rpc::functions::Column;
use crate::rpc::message::Part;
use crate::rpc::plan::PlanColumn;
use crate::scope::{Alignment, Search, Side};

/// A value stored under one key of a link. It is omitted while it equals its default.
pub(super) trait Field {
    fn read(&mut self, text: &str) -> Option<()>;
    fn write(&self) -> Option<String>;
}

pub(super) trait Value: Sized {
    fn parse(text: &str) -> Option<Self>;
    fn text(&self) -> String;
}

impl<T: Value + Default + PartialEq> Field for T {
    fn read(&mut self, text: &str) -> Option<()> {
        T::parse(text).map(|value| *self = value)
    }

    fn write(&self) -> Option<String> {
        (*self != T::default()).then(|| self.text())
    }
}

impl<T: Value> Value for Option<T> {
    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn text(&self) -> String {
        self.as_ref().map(T::text).unwrap_or_default()
    }
}

impl Value for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }

    fn text(&self) -> String {
        self.clone()
    }
}

impl Value for bool {
    fn parse(text: &str) -> Option<Self> {
        matches!(text, "0" | "1").then_some(text == "1")
    }

    fn text(&self) -> String {
        u8::from(*self).to_string()
    }
}

/// An offset or a length, so never below zero.
impl Value for i64 {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|&ticks| ticks >= 0)
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Value for (i64, i64) {
    fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once('-')?;
        i64::parse(start).zip(i64::parse(end)).filter(|(start, end)| start <= end)
    }

    fn text(&self) -> String {
        format!("{}-{}", self.0, self.1)
    }
}

impl Value for [WindowEdge; 2] {
    fn parse(text: &str) -> Option<Self> {
        let edge = |text: &str| {
            let (ticks, fraction) = text.split_once('.').unwrap_or((text, ""));
            Some(WindowEdge {
                ticks: i64::parse(ticks)?,
                thousandths: format!("{fraction:0<3.3}").parse().ok()?,
            })
        };
        let (start, end) = text.split_once('-')?;
        Some([edge(start)?, edge(end)?]).filter(|[start, end]| start <= end)
    }

    fn text(&self) -> String {
        let edge = |WindowEdge { ticks, thousandths }| {
            if thousandths == 0 { ticks.text() } else { format!("{ticks}.{thousandths:03}") }
        };
        self.map(edge).join("-")
    }
}

impl Value for Vec<String> {
    fn parse(text: &str) -> Option<Self> {
        Some(split(text))
    }

    fn text(&self) -> String {
        join(self)
    }
}

impl Value for Vec<Outcome> {
    fn parse(text: &str) -> Option<Self> {
        text.split_terminator('|').map(Outcome::parse).collect()
    }

    fn text(&self) -> String {
        join(&self.iter().map(Outcome::text).collect::<Vec<_>>())
    }
}

impl Value for field::Field {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Value for Vec<field::Field> {
    fn parse(text: &str) -> Option<Self> {
        split(text).iter().map(|it| it.parse().ok()).collect()
    }

    fn text(&self) -> String {
        join(&self.iter().map(Value::text).collect::<Vec<_>>())
    }
}

/// Fields and their values, alternating: `name|"scan"|args.rows|42`.
impl Value for Vec<FieldValue> {
    fn parse(text: &str) -> Option<Self> {
        let value = |pair: &[String]| {
            Some(FieldValue { field: pair[0].parse().ok()?, json: pair.get(1)?.clone() })
        };
        split(text).chunks(2).map(value).collect()
    }

    fn text(&self) -> String {
        join(&Vec::from_iter(self.iter().flat_map(|it| [it.field.to_string(), it.json.clone()])))
    }
}

/// The text, and then a word for each switch that is on: `scan|regex`.
impl Value for Search {
    fn parse(text: &str) -> Option<Self> {
        let mut items = split(text);
        let switches = items.split_off(1);
        let is_on = |word| switches.iter().any(|it| it == word);
        Some(Search { text: items.pop()?, is_regex: is_on("regex"), in_arguments: is_on("args") })
    }

    fn text(&self) -> String {
        let words = [
            Some(&*self.text),
            self.is_regex.then_some("regex"),
            self.in_arguments.then_some("args"),
        ];
        join(&Vec::from_iter(words.into_iter().flatten().map(str::to_owned)))
    }
}

/// `track|path|name`
impl Value for FrameAddress {
    fn parse(text: &str) -> Option<Self> {
        let [track, path, name] = split(text).try_into().ok()?;
        Some(FrameAddress { track, path, name })
    }

    fn text(&self) -> String {
        join(&[&self.track, &self.path, &self.name].map(String::clone))
    }
}

/// `frame|TRACK|PATH|NAME|TEXT`, `instant|TRACK|NAME|AT|TEXT` or `range|SIDE|START-END|TEXT`
impl Value for Note {
    fn parse(text: &str) -> Option<Self> {
        let mut items = split(text);
        let text = items.pop().filter(|it| it.chars().count() <= Note::MAX_CHARS)?;
        let target = match Vec::from_iter(items.iter().map(|it| &**it))[..] {
            ["frame", track, path, name] => NoteTarget::Frame(FrameAddress {
                track: track.into(),
                path: path.into(),
                name: name.into(),
            }),
            ["instant", track, name, at] => NoteTarget::Instant {
                track: track.into(),
                name: name.into(),
                at: Value::parse(at)?,
            },
            ["range", side, range] => NoteTarget::Range(Value::parse(side)?, Value::parse(range)?),
            _ => return None,
        };
        Some(Note { target, text })
    }

    fn text(&self) -> String {
        let target = match &self.target {
            NoteTarget::Frame(frame) => format!("frame|{}", frame.text()),
            NoteTarget::Instant { track, name, at } => {
                format!("instant|{}|{at}", join(&[track.clone(), name.clone()]))
            }
            NoteTarget::Range(side, range) => format!("range|{}|{}", side.text(), range.text()),
        };
        format!("{target}|{}", join(std::slice::from_ref(&self.text)))
    }
}

impl Value for PathTarget {
    fn parse(text: &str) -> Option<Self> {
        if text == "all" {
            Some(PathTarget::Whole)
        } else {
            Value::parse(text).map(PathTarget::Frame)
        }
    }

    fn text(&self) -> String {
        if let PathTarget::Frame(frame) = self { frame.text() } else { "all".to_owned() }
    }
}

/// Each of the two is a rank's number, or a frame.
impl Value for [Part; 2] {
    fn parse(text: &str) -> Option<Self> {
        let part = |text: String| {
            text.parse().ok().map(Part::Rank).or_else(|| Value::parse(&text).map(Part::Frame))
        };
        let [before, after] = <[String; 2]>::try_from(split(text)).ok()?.map(part);
        Some([before?, after?])
    }

    fn text(&self) -> String {
        join(&self.each_ref().map(|part| match part {
            Part::Rank(rank) => rank.to_string(),
            Part::Frame(frame) => frame.text(),
        }))
    }
}

macro_rules! by_word {
    ($($choice:ty),*) => {$(
        impl Value for $choice {
            fn parse(text: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|it| it.word() == text)
            }

            fn text(&self) -> String {
                self.word().to_owned()
            }
        }
    )*};
}

by_word!(
    Alignment, Change, Column, GroupOrder, Grouping, Measure, Origin, Outcome, PlanColumn, Side,
    Tab, TextView
);

/// Joins items with `|`. A `|` or `\` inside an item is escaped with a backslash.
pub(super) fn join(items: &[String]) -> String {
    items
        .iter()
        .map(|item| item.replace('\\', "\\\\").replace('|', "\\|"))
        .collect::<Vec<_>>()
        .join("|")
}

/// The reverse of [`join`]. Always returns at least one item.
pub(super) fn split(text: &str) -> Vec<String> {
    let (mut items, mut item, mut characters) = (Vec::new(), String::new(), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '|' => items.push(std::mem::take(&mut item)),
            '\\' => item.extend(characters.next()),
            _ => item.push(character),
        }
    }
    items.push(item);
    items
}
