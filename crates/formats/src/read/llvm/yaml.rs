//! One YAML document, with every scalar kept as text.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

/// A real remark is nested only four levels deep.
const MAX_DEPTH: usize = 16;

/// Gives the document's tag and content.
pub(super) fn parse(text: &str) -> Result<(String, Value), String> {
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
