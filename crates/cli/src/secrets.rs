//! Unguessable texts, each 128 bits in hexadecimal.

use ring::digest::SHA256;

pub(crate) fn random() -> anyhow::Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

/// Comparing two of these takes no time that tells anything of what they were made from.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    ring::digest::digest(&SHA256, bytes.as_ref()).as_ref()[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
