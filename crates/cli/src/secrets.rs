//! Unguessable texts, each 128 bits in hexadecimal.

use ring::digest::SHA256;

pub(crate) fn random() -> anyhow::Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

/// A hash of a secret. Comparing digests leaks nothing about the secrets through timing.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    ring::digest::digest(&SHA256, bytes.as_ref()).as_ref()[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
