//! A frame's raw arguments are its own line, followed by the lines that state facts about it. Each
//! line is stored after its line number, as in `12 return output=…`.

use flamewalk_core::Outcome;
use serde_json::{Value, json};

use super::grammar::{Line, Verb, split_array};
use super::naming::keyword;
use super::template::Shape;
use crate::api::metadata::{FrameMetadata, object};
use crate::api::rewrite::Rewrite;

pub(crate) fn append(raw_args: &mut String, line: &Line, number: u64) {
    const MAX_DIGITS: usize = 20;
    raw_args.reserve(MAX_DIGITS + line.text.len() + 2);
    raw_args.extend([itoa::Buffer::new().format(number), " ", line.text, "\n"]);
}

pub(crate) fn lines(raw_args: &str) -> impl Iterator<Item = (u64, Line<'_>)> {
    raw_args.lines().filter_map(|entry| {
        let (number, text) = entry.split_once(' ')?;
        Some((number.parse().ok()?, Line::parse(text)?))
    })
}

pub(crate) fn read(raw_args: &[u8], into: &mut FrameMetadata) {
    let raw_args = String::from_utf8_lossy(raw_args);
    let mut lines = lines(&raw_args);
    let Some((number, own)) = lines.next() else { return };
    into.line = Some(number);
    let inputs = ["root", "input", "array", "current", "parent", "child"];
    let input = match own.verb {
        Verb::ExecuteSlot | Verb::AppendChild => own.get("child"),
        _ => inputs.into_iter().find_map(|field| own.get(field)),
    };
    into.input = input.map(str::to_owned);
    if matches!(own.verb, Verb::Reduce | Verb::ReduceParent) {
        into.args.insert("phase".to_owned(), keyword(&own).into());
    }
    add_fields(&own, |name| name != "outcome", into);

    for (_, fact) in lines {
        match fact.verb {
            Verb::Optimized
            | Verb::Return
            | Verb::PopFrame
            | Verb::Executed
            | Verb::StepApplied => {
                add_fields(&fact, |name| matches!(name, "output" | "changed" | "phase"), into);
            }
            _ => {
                if let Value::Array(facts) =
                    into.args.entry("facts").or_insert(Value::Array(Vec::new()))
                {
                    facts.push(fact.text.into());
                }
            }
        }
    }
    into.output = into.text("output");
    if let (Some(Outcome::Applied), Some(output)) = (own.outcome(), &into.output) {
        into.rewrites = vec![Rewrite::of(into.input.clone(), output.clone())];
    }
    if own.outcome().is_some() {
        identify(&own, into);
    }
}

/// Sets a decision's pass and key. The three phases that run kernels count as one, since they run
/// the same kernels. Array lengths are left out, since they vary with the data.
fn identify(line: &Line, into: &mut FrameMetadata) {
    let phase = if line.verb == Verb::Kernel { "execute_parent" } else { keyword(line) };
    let encoding = |field| line.get(field).map(|array| split_array(array).0);
    into.pass = Some(phase.to_owned());
    into.key = object(json!({
        "phase": phase,
        "source": line.get("source").unwrap_or("static"),
        "label": line.get("rule").or(line.get("kernel")),
        "array": encoding("array").or(encoding("parent")),
        "child": encoding("child"),
    }));
}

fn add_fields(line: &Line, wanted: impl Fn(&str) -> bool, into: &mut FrameMetadata) {
    for (hole, text) in line.fields().filter(|(hole, _)| wanted(hole.name)) {
        let value = match hole.shape {
            Shape::Number => text.parse::<u64>().map_or(text.into(), Value::from),
            Shape::Boolean => (text == "true").into(),
            Shape::Array | Shape::Label | Shape::Word => text.into(),
        };
        into.args.insert(hole.name.to_owned(), value);
    }
}
