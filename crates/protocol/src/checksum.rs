//! Identifies a file by its bytes, since a rerun can leave its name, size and timestamp the same.

use std::fmt;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

/// A file's size and XXH64. It detects a change, but is no defence against a forgery.
///
/// Links and the list of recent files store it as `SIZE-xHASH`, so that format must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum {
    pub size: u64,
    hash: u64,
}

impl Checksum {
    /// Parses `SIZE-xHASH`. Returns `None` for other text, such as a file id from release 0.1.
    pub fn parse(text: &str) -> Option<Checksum> {
        let (size, hash) = text.split_once("-x").filter(|(_, hash)| hash.len() == 16)?;
        Some(Checksum { size: size.parse().ok()?, hash: u64::from_str_radix(hash, 16).ok()? })
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-x{:016x}", self.size, self.hash)
    }
}

/// Computes a checksum from chunks of any size.
#[derive(Default)]
pub struct ChecksumBuilder(XxHash64);

impl ChecksumBuilder {
    pub fn add(&mut self, chunk: &[u8]) {
        self.0.write(chunk);
    }

    pub fn finish(&self) -> Checksum {
        Checksum { size: self.0.total_len(), hash: self.0.finish() }
    }
}

/// What the engine reports after reading an input to its end.
///
/// It is posted as an array: the encoded message, then a `Blob` copy of the input if one was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputRead {
    /// The input's index in [`Open::inputs`](crate::Open::inputs).
    pub index: usize,
    pub checksum: Checksum,
    /// The response's `Content-Location` header: a URL for this exact version of the file.
    pub location: Option<String>,
    /// If the input is a folder of the local server, the traces in it.
    pub members: Vec<FolderMember>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FolderMember {
    pub name: String,
    pub checksum: Checksum,
    /// The URL of this exact version of the file, relative to the folder's.
    pub location: String,
}

/// The size of the largest file that the browser keeps a copy of.
pub const MAX_COPY_BYTES: u64 = 100_000_000;

/// Why a local file that was opened cannot be read again, and what to do next time.
pub const FILE_CHANGED: &str = "it has changed or gone since it was opened, and the browser keeps a copy only \
    up to 100 MB. Save each run under its own name, or use `flamewalk open`, which keeps larger ones";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_the_size_and_the_xxh64_however_the_file_is_cut() {
        for chunks in [&["abc"][..], &["a", "", "bc"]] {
            let mut builder = ChecksumBuilder::default();
            chunks.iter().for_each(|chunk| builder.add(chunk.as_bytes()));
            assert_eq!(builder.finish().to_string(), "3-x44bc2cf5ad770999");
            assert_eq!(Checksum::parse("3-x44bc2cf5ad770999"), Some(builder.finish()));
        }
        assert_eq!(["3-44bc2cf5ad770999", "3-x44bc", "elsewhere"].map(Checksum::parse), [None; 3]);
    }
}
