//! Reads the whole events in a slice from the middle of a file, knowing nothing of the rest.

use super::events::{Dialect, Events};
use super::fields::Fields;
use super::position::TextPosition;
use crate::api::chunk::ParsedChunk;
use crate::common::json::{Scanner, Stop};

/// Stops at the first thing that is not a whole event. The main reader, which has the context,
/// handles the rest.
pub(crate) fn scan(slice: &[u8], dialect: Option<Dialect>) -> Option<ParsedChunk> {
    let start = guess_first_event(slice)?;
    let (text, mut events, mut end) = (&slice[start..], Events::new(dialect), 0);
    loop {
        let next = end + usize::from(text.get(end) == Some(&b','));
        end = Some(events.add_typical(text, next)).filter(|&it| it > next).unwrap_or(end);
        let (mut scanner, mut fields) = (Scanner::new(text, end), Fields::default());
        while scanner.peek() == Ok(b',') {
            scanner.at += 1;
        }
        let before = &text[..scanner.at];
        if text.get(scanner.at) != Some(&b'{') || fields.scan(&mut scanner).is_err() {
            break;
        }
        // An event that is left out has been counted as a warning.
        let _ = events.add(&fields, scanner.anomalies, || TextPosition::default().place(before));
        end = scanner.at;
    }
    let (partial, warnings) = events.builder.into_partial();
    Some(ParsedChunk {
        range: start..start + end,
        newlines: TextPosition::default().after(&text[..end]).line,
        partial,
        extra: postcard::to_stdvec(&events.samples).ok()?,
        warnings: warnings
            .into_iter()
            .map(|warning| (warning.kind.id.to_owned(), warning.count, warning.first))
            .collect(),
    })
}

/// Guesses where the first event starts. The match may be inside a string, or in the arguments of
/// an event that began earlier.
pub(super) fn guess_first_event(slice: &[u8]) -> Option<usize> {
    // An unclosed object may still contain events. Each costs a pass over the slice, so
    // try only a few.
    let (mut from, mut unended_left) = (0, 4_u32);
    loop {
        let start = from + memchr::memchr(b'{', &slice[from..])?;
        let (mut scanner, mut fields) = (Scanner::new(slice, start), Fields::default());
        match fields.scan(&mut scanner) {
            Ok(()) if fields.look_like_an_event() => return Some(start),
            Err(Stop::Incomplete) => {
                (from, unended_left) = (start + 1, unended_left.checked_sub(1)?)
            }
            _ => from = scanner.at,
        }
    }
}
