//! A reader that buffers the whole file, for formats whose parts refer to each other in any order.

use flamewalk_core::{Place, Trace, TraceBuilder, Unit};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{Json, too_deep_at};

use crate::api::error::ReadError;
use crate::api::format::Reader;

const MAX_MIB: usize = 1024;
/// The parser is recursive, and a browser gives it 1 MB of stack. This allows a plan
/// 300 nodes deep.
const MAX_JSON_DEPTH: usize = 600;

/// Parses a whole file. `sample_type` is the sample type that the user asked for.
type Read =
    fn(bytes: &[u8], sample_type: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError>;

pub(crate) struct BufferingReader {
    read: Read,
    bytes: Vec<u8>,
    sample_type: Option<String>,
    builder: TraceBuilder,
}

impl BufferingReader {
    pub(crate) fn reader(read: Read) -> Box<dyn Reader> {
        Box::new(BufferingReader {
            read,
            bytes: Vec::new(),
            sample_type: None,
            builder: TraceBuilder::new(Unit::Nanoseconds),
        })
    }
}

impl Reader for BufferingReader {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        if self.bytes.len() + text.len() > MAX_MIB << 20 {
            return Err(ReadError::FileTooLarge { mib: MAX_MIB });
        }
        self.bytes.extend_from_slice(text);
        Ok(text.len())
    }

    fn finish(mut self: Box<Self>, _: &[u8]) -> Result<Trace, ReadError> {
        if self.bytes.trim_ascii().is_empty() {
            return Err(ReadError::Empty);
        }
        (self.read)(
            &std::mem::take(&mut self.bytes),
            self.sample_type.as_deref(),
            &mut self.builder,
        )?;
        Ok(self.builder.finish())
    }

    fn expect_bytes(&mut self, count: u64) {
        // Growing by doubling would take up to three times the memory.
        let _ = self.bytes.try_reserve_exact(count.min((MAX_MIB as u64) << 20) as usize);
    }

    fn want_sample_type(&mut self, name: &str) {
        self.sample_type = Some(name.to_owned());
    }

    fn footprint(&self) -> u64 {
        3 * self.bytes.len() as u64
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.builder
    }

    fn line(&self) -> u64 {
        memchr::memchr_iter(b'\n', &self.bytes).count() as u64 + 1
    }
}

/// Parses a sequence of concatenated JSON values.
pub(crate) fn values<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<Vec<T>, ReadError> {
    check_depth(text)?;
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    parser.into_iter().collect::<Result<_, _>>().map_err(|error| {
        let cause = error.to_string();
        ReadError::Malformed {
            place: Place::Part(format!("line {}, column {}", error.line(), error.column())),
            problem: format!("{:.200}", cause.rsplit_once(" at line ").map_or(&*cause, |it| it.0)),
            advice: match error.is_eof() {
                true => "The file stops early: check that its writer finished, and that all of it was copied",
                false => "Correct it there, or record it again. It may be of a version that flamewalk does not know",
            },
        }
    })
}

/// Like [`values`], for JSON of any shape.
pub(crate) fn trees(text: &[u8]) -> Result<Vec<Json<'_>>, ReadError> {
    Ok(values::<&RawValue>(text)?.into_iter().map(|raw| Json::parse(raw.get())).collect())
}

pub(crate) fn value<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T, ReadError> {
    let [only] = values(text)?
        .try_into()
        .map_err(|_| malformed("the file", "it holds several profiles, one after another"))?;
    Ok(only)
}

pub(crate) fn malformed(part: impl Into<String>, problem: impl Into<String>) -> ReadError {
    ReadError::Malformed {
        place: Place::Part(part.into()),
        problem: problem.into(),
        advice: "Record it again, or copy it again",
    }
}

fn check_depth(text: &[u8]) -> Result<(), ReadError> {
    let Some(offset) = too_deep_at(text, MAX_JSON_DEPTH) else { return Ok(()) };
    Err(ReadError::Malformed {
        place: Place::Offset(offset as u64),
        problem: format!("the JSON is nested more than {MAX_JSON_DEPTH} deep, which is the limit"),
        advice: "Record a smaller part",
    })
}
