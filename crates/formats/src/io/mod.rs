//! Turns a file's bytes into text: archives, compression and encodings.

pub(crate) mod archive;
pub(crate) mod decoding;
mod gzip;
pub(crate) mod zstd;
