//! Detects a file's compression from its magic bytes.
//!
//! The readers unpack only one layer of compression, so code that compresses a trace must skip
//! exactly the files that the readers see as compressed. This is a separate crate because the page
//! compresses traces but does not link the readers.

/// A kind of compression that flamewalk unpacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Zip,
}

impl Compression {
    /// How many of a file's first bytes [`Self::detect`] needs.
    pub const MAGIC_BYTES: usize = 4;

    /// Returns `None` if `head` starts with none of the known magic bytes.
    pub fn detect(head: &[u8]) -> Option<Compression> {
        match head {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            // The second pattern is a skippable frame, which `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Compression::Zstd)
            }
            // The second pattern is an empty archive: only an end-of-central-directory record.
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Compression::Zip),
            _ => None,
        }
    }
}
