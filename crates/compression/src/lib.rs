//! The one table of magic bytes.
//!
//! The readers unpack one layer of compression, so whatever packs a trace must leave alone exactly
//! the files that they unpack. The page packs traces without the readers, so this is a crate apart.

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

    /// Returns `None` for a file that is in none of these forms.
    pub fn detect(head: &[u8]) -> Option<Compression> {
        match head {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            // The second is a skippable frame, which `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Compression::Zstd)
            }
            // An empty archive has only its last record.
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Compression::Zip),
            _ => None,
        }
    }
}
