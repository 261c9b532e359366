//! From the bytes of a file to its text: archives, compression and encodings.

pub(crate) mod archive;
pub(crate) mod decoding;
mod gzip;
pub(crate) mod zstd;
