//! Converts an event's debug annotations to JSON right away, while the interned strings that they
//! refer to are still valid.

use std::io::Write;

use flamewalk_core::LabelAttrs;

use super::sequence::Sequence;
use crate::api::limits::MAX_RECORD_MIB;
use crate::common::json::write_string;
use crate::common::protobuf::{Value, field, fields};
use crate::common::vocabulary::interpret_arg;

/// Values nested deeper than this become `null`.
const MAX_DEPTH: u32 = 32;

pub(super) struct Args<'a> {
    /// The JSON object written so far, without its closing brace. Empty until the first argument.
    pub(super) json: &'a mut Vec<u8>,
    pub(super) sequence: &'a Sequence,
}

impl<'a> Args<'a> {
    /// Adds one annotation. It affects `attrs` as the same argument would in Trace Event JSON.
    pub(super) fn annotation(&mut self, annotation: &'a [u8], attrs: &mut LabelAttrs) {
        let name = self.name(annotation);
        self.key(name);
        let start = self.json.len();
        self.value(annotation, 0);
        let ([b'"', value @ .., b'"'] | value) = &self.json[start..];
        interpret_arg(name, value, &mut attrs.outcome, &mut attrs.flags);
    }

    pub(super) fn location(&mut self, key: &[u8], location: &[u8]) {
        if self.json.len() >= MAX_RECORD_MIB << 20 {
            return;
        }
        let file = field(location, 2).map(|it| it.text()).unwrap_or_default();
        self.text(
            key,
            field(location, 4)
                .map_or(file.clone(), |line| format!("{file}:{}", line.number()))
                .as_bytes(),
        );
    }

    pub(super) fn text(&mut self, key: &[u8], text: &[u8]) {
        self.key(key);
        string(text, self.json);
    }

    pub(super) fn close(self) {
        self.json.extend((!self.json.is_empty()).then_some(b'}'));
    }

    fn key(&mut self, key: &[u8]) {
        self.json.push(if self.json.is_empty() { b'{' } else { b',' });
        string(key, self.json);
        self.json.push(b':');
    }

    fn name(&self, annotation: &'a [u8]) -> &'a [u8] {
        let names = &self.sequence.annotation_names;
        let name = |field| match field {
            (1, id @ Value::Varint(_)) => names.get(&id.number()).map(|name| &**name),
            (10, Value::Bytes(name)) => Some(name),
            _ => None,
        };
        fields(annotation).find_map(name).unwrap_or_default()
    }

    fn value(&mut self, annotation: &'a [u8], depth: u32) {
        let found = fields(annotation)
            .find(|it| matches!(it.0, 2..=9 | 11 | 12 | 17))
            .filter(|_| depth < MAX_DEPTH);
        let members = |wanted: u32| {
            fields(annotation).filter(move |it| it.0 == wanted).map(|it| it.1.bytes())
        };
        match found {
            Some((2, value)) => self.put(value.number() != 0),
            Some((3, value)) => self.put(value.number()),
            Some((4, value)) => self.put(value.number() as i64),
            Some((5, value)) => self.put(f64::from_bits(value.number())),
            Some((6, value)) => string(value.bytes(), self.json),
            Some((7, value)) => _ = write!(self.json, "\"{:#x}\"", value.number()),
            Some((8, value)) => self.nested(value.bytes(), depth),
            Some((9, value))
                if serde_json::from_slice::<serde::de::IgnoredAny>(value.bytes()).is_ok() =>
            {
                self.json.extend_from_slice(value.bytes())
            }
            Some((9, value)) => string(value.bytes(), self.json),
            Some((11, _)) => self.list(*b"{}", members(11), |args, member| {
                string(args.name(member), args.json);
                args.json.push(b':');
                args.value(member, depth + 1);
            }),
            Some((12, _)) => {
                self.list(*b"[]", members(12), |args, member| args.value(member, depth + 1))
            }
            Some((_, id)) => {
                string(self.sequence.strings.get(&id.number()).map_or(b"", |it| it), self.json)
            }
            None => self.put(()),
        }
    }

    /// Writes a `NestedValue`, the older form of a structured value.
    fn nested(&mut self, nested: &'a [u8], depth: u32) {
        let members =
            |wanted: u32| fields(nested).filter(move |it| it.0 == wanted).map(|it| it.1.bytes());
        match fields(nested).find(|it| it.0 > 1).filter(|_| depth < MAX_DEPTH) {
            Some((2 | 3, _)) => {
                self.list(*b"{}", members(2).zip(members(3)), |args, (key, member)| {
                    string(key, args.json);
                    args.json.push(b':');
                    args.nested(member, depth + 1);
                })
            }
            Some((4, _)) => {
                self.list(*b"[]", members(4), |args, member| args.nested(member, depth + 1))
            }
            Some((5, value)) => self.put(value.number() as i64),
            Some((6, value)) => self.put(f64::from_bits(value.number())),
            Some((7, value)) => self.put(value.number() != 0),
            Some((8, value)) => string(value.bytes(), self.json),
            _ => self.put(()),
        }
    }

    fn list<T>(
        &mut self,
        [opener, closer]: [u8; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.json.push(opener);
        for (count, item) in items.enumerate() {
            self.json.extend((count > 0).then_some(b','));
            write(self, item);
        }
        self.json.push(closer);
    }

    fn put(&mut self, value: impl serde::Serialize) {
        let _ = serde_json::to_writer(&mut *self.json, &value);
    }
}

/// One event can refer to a long string many times, so its arguments stop growing at the limit. The
/// file is then refused.
#[inline]
fn string(text: &[u8], json: &mut Vec<u8>) {
    if json.len() < MAX_RECORD_MIB << 20 {
        write_string(text, json);
    }
}
