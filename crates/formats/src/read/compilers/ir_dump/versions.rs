//! Stores each version of a text as its differences from the version before it.

use std::collections::BTreeSet;

use flamewalk_core::TraceBuilder;
use foldhash::{HashMap, HashSet};

use crate::api::rewrite::{Piece, StoredText, Text, hash};

/// After this many versions one is stored whole, which bounds the work of reading any of them.
const MAX_CHAIN: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct Version {
    event: u32,
    hash: u64,
}

impl Version {
    pub(super) fn seen_from_next_event(self, out: &TraceBuilder) -> Text {
        Text::Stored { distance: out.event_count() - self.event, hash: self.hash }
    }
}

struct Latest {
    text: String,
    version: Version,
    chain: u32,
}

#[derive(Default)]
pub(super) struct Versions {
    latest: HashMap<String, Latest>,
    /// The subjects that are functions, and have not been deleted.
    functions: BTreeSet<String>,
    bytes: usize,
}

impl Versions {
    pub(super) fn has(&self, subject: &str) -> bool {
        self.latest.contains_key(subject)
    }

    pub(super) fn text(&self, subject: &str) -> &str {
        self.latest.get(subject).map_or("", |it| &it.text)
    }

    pub(super) fn note_function(&mut self, name: &str, exists: bool) {
        if !exists {
            self.functions.remove(name);
        } else if !self.functions.contains(name) {
            self.functions.insert(name.to_owned());
        }
    }

    pub(super) fn functions_except(&self, names: &HashSet<&str>) -> Vec<String> {
        self.functions.iter().filter(|it| !names.contains(it.as_str())).cloned().collect()
    }

    pub(super) fn footprint(&self) -> u64 {
        (self.bytes + 300 * self.latest.len()) as u64
    }

    /// Returns the versions before and after, or `None` if the text is the same as it was.
    pub(super) fn set(
        &mut self,
        subject: &str,
        mut text: String,
        out: &mut TraceBuilder,
    ) -> Option<(Option<Version>, Version)> {
        let earlier = self.latest.get(subject);
        if earlier.is_some_and(|it| it.text == text) {
            return None;
        }
        let (event, base) = (out.event_count(), earlier.filter(|it| it.chain < MAX_CHAIN));
        let pieces = pieces(base.map_or("", |it| &it.text), &text);
        out.event(&StoredText { base: base.map(|it| event - it.version.event), pieces }.to_bytes());
        let (version, chain) =
            (Version { event, hash: hash(&text) }, base.map_or(0, |it| it.chain + 1));
        text.shrink_to_fit();
        self.bytes += text.len();
        let earlier = self.latest.insert(subject.to_owned(), Latest { text, version, chain });
        self.bytes -= earlier.as_ref().map_or(0, |it| it.text.len());
        Some((earlier.map(|it| it.version), version))
    }
}

/// Makes `text` of whole lines of `base`, wherever they are in it, and of its own other lines.
fn pieces<'a>(base: &str, text: &'a str) -> Vec<Piece<'a>> {
    let offset = |line: &str, of: &str| line.as_ptr().addr() - of.as_ptr().addr();
    let starts: HashMap<&str, usize> =
        base.split_inclusive('\n').map(|it| (it, offset(it, base))).collect();
    let mut pieces = Vec::new();
    for line in text.split_inclusive('\n') {
        match pieces.last_mut() {
            Some(Piece::Kept(range)) if base[range.end..].starts_with(line) => {
                range.end += line.len()
            }
            _ if let Some(&start) = starts.get(line) => {
                pieces.push(Piece::Kept(start..start + line.len()))
            }
            Some(Piece::New(new)) => {
                *new = &text[offset(new, text)..offset(line, text) + line.len()]
            }
            _ => pieces.push(Piece::New(line)),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use flamewalk_core::Unit;

    use super::*;

    #[test]
    fn every_version_reads_back_as_it_was_given() {
        let (mut rng, mut out) = (fastrand::Rng::with_seed(2), TraceBuilder::new(Unit::Steps));
        let (mut versions, mut given) = (Versions::default(), Vec::new());
        for _ in 0..600 {
            let text: String = (0..rng.u8(..12))
                .map(|_| rng.choice(["a\n", "bé\n", "\n", "c"]).unwrap())
                .collect();
            let stored = versions.set(rng.choice(["f", "g"]).unwrap(), text.clone(), &mut out);
            given.extend(stored.map(|(_, after)| (after.event, text)));
        }
        let (last, trace) = (out.event(b""), out.finish());
        assert!(given.len() > 500);
        for (event, text) in given {
            let event = last.before(last.index() as u32 - event);
            assert_eq!(StoredText::read(event, &mut trace.raw_args()), Some(text));
        }
    }
}
