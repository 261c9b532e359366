//! Warnings and errors.

use std::io::{self, Write};

use flamewalk_protocol::Inert;

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn tell(severity: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{severity}: {}", Inert(message));
}
