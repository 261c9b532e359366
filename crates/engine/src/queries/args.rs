//! A frame's arguments as a tree that is small enough to put on a page.

use flamewalk_protocol::{Arg, ArgValue, counted};
use serde_json::{Map, Value};

use crate::database::arg_text;

/// Some events carry a whole profile or a screenshot. What is left out is counted, and
/// `flamewalk frames --json` prints all of it.
const MAX_MEMBERS: usize = 200;
const MAX_NODES: usize = 5000;
const MAX_TEXT_CHARS: usize = 20_000;

pub(crate) fn tree(args: Map<String, Value>) -> Vec<Arg> {
    let mut budget = MAX_NODES;
    members(args.into_iter(), &mut budget)
}

fn members(
    entries: impl ExactSizeIterator<Item = (String, Value)>,
    budget: &mut usize,
) -> Vec<Arg> {
    let (total, shown) = (entries.len(), entries.len().min(MAX_MEMBERS).min(*budget));
    *budget -= shown;
    let mut args: Vec<Arg> =
        entries.take(shown).map(|(name, item)| arg(name, item, budget)).collect();
    if shown < total {
        args.push(Arg {
            name: String::new(),
            value: ArgValue::Omitted((total - shown) as u64),
            json: None,
            is_numeric: false,
        });
    }
    args
}

fn arg(name: String, item: Value, budget: &mut usize) -> Arg {
    /// A filter on a value puts it in the link.
    const MAX_JSON_BYTES: usize = 2000;
    let mut buffer = [0; MAX_JSON_BYTES];
    let mut room = &mut buffer[..];
    let written =
        serde_json::to_writer(&mut room, &item).ok().map(|()| MAX_JSON_BYTES - room.len());
    let json = written.map(|len| String::from_utf8_lossy(&buffer[..len]).into_owned());
    let is_numeric = json.as_deref().and_then(arg_text::number).is_some();
    Arg { name, value: value(item, budget), json, is_numeric }
}

fn value(value: Value, budget: &mut usize) -> ArgValue {
    /// A list such as a tensor's shape reads best on one line.
    const MAX_INLINE_ITEMS: usize = 8;
    match value {
        Value::String(text) => ArgValue::Text(shortened(text)),
        Value::Array(items)
            if items.len() <= MAX_INLINE_ITEMS && items.iter().all(Value::is_number) =>
        {
            ArgValue::Text(format!(
                "[{}]",
                items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
            ))
        }
        Value::Array(items) => ArgValue::Branch {
            summary: counted(items.len() as u64, "item", "items"),
            members: members(
                items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)),
                budget,
            ),
        },
        Value::Object(fields) if !fields.is_empty() => ArgValue::Branch {
            summary: counted(fields.len() as u64, "field", "fields"),
            members: members(fields.into_iter(), budget),
        },
        other => ArgValue::Text(other.to_string()),
    }
}

pub(crate) fn shortened(text: String) -> String {
    let Some((cut, _)) = text.char_indices().nth(MAX_TEXT_CHARS) else { return text };
    let more = counted(text[cut..].chars().count() as u64, "more character", "more characters");
    format!("{}… ({more})", &text[..cut])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_too_much_to_show_is_counted() {
        let args =
            json!({"shape": [8, 3], "ids": vec![0; 450], "image": "é".repeat(MAX_TEXT_CHARS + 2)});
        let [shape, ids, image] = tree(args.as_object().unwrap().clone()).try_into().unwrap();
        assert_eq!(shape.value, ArgValue::Text("[8, 3]".into()));
        let ArgValue::Branch { summary, members } = ids.value else { panic!("{ids:?}") };
        assert_eq!(
            (&*summary, &members[MAX_MEMBERS].value),
            ("450 items", &ArgValue::Omitted(250))
        );
        assert!(
            matches!(image.value, ArgValue::Text(text) if text.ends_with("é… (2 more characters)"))
        );
    }
}
