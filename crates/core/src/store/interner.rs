//! A string interner: distinct strings, numbered in order of insertion and kept in one buffer.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::same_bytes;

#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    strings: Strings,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len() as u32).map(|number| self.bytes(number))
    }

    #[inline]
    fn range(&self, number: u32) -> std::ops::Range<usize> {
        let at = number as usize;
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        start..self.ends[at]
    }

    #[inline]
    fn bytes(&self, number: u32) -> &[u8] {
        &self.text.as_bytes()[self.range(number)]
    }
}

impl Interner {
    /// Takes bytes, so that only a new string is checked for UTF-8. Invalid bytes become U+FFFD.
    #[inline]
    pub(crate) fn intern(&mut self, bytes: &[u8]) -> u32 {
        self.find(bytes).unwrap_or_else(|| self.insert(bytes))
    }

    #[inline(always)]
    pub(crate) fn find(&self, bytes: &[u8]) -> Option<u32> {
        let hash = hash(&self.hasher, bytes);
        self.numbers.find(hash, |&number| self.matches(number, bytes)).copied()
    }

    pub(crate) fn len(&self) -> u32 {
        self.strings.ends.len() as u32
    }

    pub(crate) fn get(&self, number: u32) -> &str {
        &self.strings.text[self.strings.range(number)]
    }

    #[inline(always)]
    pub(crate) fn matches(&self, number: u32, bytes: &[u8]) -> bool {
        same_bytes(self.strings.bytes(number), bytes)
    }

    pub(crate) fn into_strings(self) -> Strings {
        self.strings
    }

    /// Estimated memory use in bytes, with room for the buffers to double once more.
    pub(crate) fn footprint(&self) -> u64 {
        3 * (self.strings.text.len() as u64 + 12 * self.strings.ends.len() as u64)
    }

    /// Adds a string that [`Self::find`] will not find, for a caller with its own way to look it up.
    pub(crate) fn push_unlisted(&mut self, text: &str) -> u32 {
        self.strings.text.push_str(text);
        self.strings.ends.push(self.strings.text.len());
        self.len() - 1
    }

    #[cold]
    fn insert(&mut self, bytes: &[u8]) -> u32 {
        let Ok(text) = str::from_utf8(bytes) else {
            return self.intern(String::from_utf8_lossy(bytes).as_bytes());
        };
        let number = self.push_unlisted(text);
        let Interner { strings, numbers, hasher } = self;
        numbers.insert_unique(hash(hasher, bytes), number, |&old| hash(hasher, strings.bytes(old)));
        number
    }
}

#[inline]
fn hash(state: &RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_text_gets_one_number() {
        let mut interner = Interner::default();
        let inputs: [&[u8]; 6] = [b"a", b"", b"a", b"caf\xe9", "caf\u{fffd}".as_bytes(), b""];
        assert_eq!(inputs.map(|bytes| interner.intern(bytes)), [0, 1, 0, 2, 2, 1]);
        assert_eq!(interner.get(2), "caf\u{fffd}");
        assert_eq!(interner.find(b"b"), None);
    }
}
