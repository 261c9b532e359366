//! A share's id: the digest of its deletion secret and, if it expires, `-` and the expiry time.
//!
//! The id holds all the metadata, so a share is a single object that is stored atomically.

use std::fmt;
use std::time::{Duration, SystemTime};

use crate::secrets;

#[derive(Clone, PartialEq)]
pub(crate) struct ShareId {
    digest: String,
    /// In seconds since 1970.
    pub(super) expires: Option<u64>,
}

impl ShareId {
    pub(super) fn new_secret(lifetime: Option<Duration>) -> anyhow::Result<String> {
        let ending = lifetime.map(|it| format!("-{}", now().saturating_add(it.as_secs())));
        Ok(secrets::random()? + &ending.unwrap_or_default())
    }

    pub(crate) fn of_secret(secret: &str) -> ShareId {
        ShareId {
            digest: secrets::digest(secret),
            expires: secret.split_once('-').and_then(|it| it.1.parse().ok()),
        }
    }

    pub(super) fn parse(text: &str) -> Option<ShareId> {
        let (digest, expires) = match text.split_once('-') {
            Some((digest, expires)) => (digest, Some(expires.parse().ok()?)),
            None => (text, None),
        };
        let is_digest =
            digest.len() == 32 && digest.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        is_digest.then(|| ShareId { digest: digest.to_owned(), expires })
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires < now())
    }
}

impl fmt::Display for ShareId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.digest)?;
        self.expires.map_or(Ok(()), |expires| write!(f, "-{expires}"))
    }
}

/// In seconds since 1970.
pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
