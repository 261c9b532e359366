//! One YAML document, with every scalar kept as text.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

use crate::read::compilers::remark::{DebugLoc, Fields};

/// A real remark is nested only four levels deep.
const MAX_DEPTH: usize = 16;

pub(super) fn parse(text: &str) -> Result<Fields, String> {
    let (tag, fields) = document(text)?;
    let text = |name: &str| fields[name].as_str().map(str::to_owned);
    let argument = |item: &Value| {
        let (key, value) = item.as_object()?.iter().find(|(key, _)| *key != "DebugLoc")?;
        Some((key.clone(), value.as_str()?.to_owned(), place(item)))
    };
    Ok(Fields {
        tag,
        pass: text("Pass"),
        name: text("Name"),
        function: text("Function"),
        place: place(&fields),
        hotness: text("Hotness"),
        args: fields["Args"].as_array().into_iter().flatten().map(argument).collect(),
    })
}

fn place(owner: &Value) -> Option<DebugLoc> {
    let field = |name| owner["DebugLoc"][name].as_str();
    DebugLoc::new(field("File")?.to_owned(), field("Line")?, field("Column")?)
}

/// Gives the document's tag and content.
fn document(text: &str) -> Result<(String, Value), String> {
    // Each open collection, with the key that waits for a value.
    let (mut open, mut tag) = (Vec::<(Value, Option<String>)>::new(), String::new());
    for event in Parser::new_from_str(text) {
        let value = match event.map_err(|error| format!("this is not YAML ({})", error.info()))?.0 {
            _ if open.len() > MAX_DEPTH => break,
            Event::MappingStart(_, own) => {
                own.filter(|_| open.is_empty()).inspect(|own| tag.clone_from(&own.suffix));
                open.push((Map::new().into(), None));
                continue;
            }
            Event::SequenceStart(..) => {
                open.push((Value::Array(Vec::new()), None));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().unwrap_or_default().0,
            Event::Scalar(text, ..) => text.into(),
            Event::Alias(_) => break,
            _ => continue,
        };
        match (open.last_mut(), value) {
            (None, value) => return Ok((tag, value)),
            (Some((Value::Array(items), _)), value) => items.push(value),
            (Some((_, key @ None)), Value::String(text)) => *key = Some(text),
            (Some((fields, key)), value) => fields[key.take().ok_or("a key is not text")?] = value,
        }
    }
    Err("this document is not shaped like a remark".to_owned())
}
