//! Who may upload, how often, and how many at once.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::http::header::{AUTHORIZATION, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use flamewalk_protocol::is_loopback;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::{Semaphore, SemaphorePermit};
use url::Url;

use super::refusal::Refusal;
use crate::secrets::digest;

pub(crate) const TOKEN: &str = "FLAMEWALK_TOKEN";

/// These three limits bound the memory of uploads. A large upload holds about 15 MB of parts.
const UPLOADS_AT_ONCE: u32 = 256;
const LARGE_UPLOADS_AT_ONCE: usize = 16;
pub(super) const SMALL_UPLOAD_BYTES: u64 = 1 << 20;
/// An upload that gets no slot in this time is refused.
const MAX_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Admission {
    token_digest: Option<String>,
    per_minute: NonZeroU32,
    rate: DefaultDirectRateLimiter,
    slots: Semaphore,
    large_slots: Semaphore,
}

impl Admission {
    pub(super) fn new(token: Option<&str>, per_minute: NonZeroU32) -> Admission {
        let rate = RateLimiter::direct(Quota::per_minute(per_minute));
        Admission {
            token_digest: token.map(digest),
            per_minute,
            rate,
            slots: Semaphore::new(UPLOADS_AT_ONCE as usize),
            large_slots: Semaphore::new(LARGE_UPLOADS_AT_ONCE),
        }
    }

    pub(super) fn needs_token(&self) -> bool {
        self.token_digest.is_some()
    }

    /// Waits for an upload slot. Unauthorized requests do not count against the rate limit.
    pub(super) async fn admit(&self, headers: &HeaderMap) -> Result<SemaphorePermit<'_>, Refusal> {
        match &self.token_digest {
            Some(wanted) if bearer(headers).map(digest).as_ref() != Some(wanted) => {
                let advice = format!(
                    "This server's token is missing or wrong. Give it in the Share dialog, or set {TOKEN}"
                );
                return Err(Refusal(StatusCode::UNAUTHORIZED, advice));
            }
            None if is_from_another_site(headers) => {
                let advice = format!(
                    "With no token, this server takes uploads only from this computer's pages. Start it with {TOKEN} set"
                );
                return Err(Refusal(StatusCode::FORBIDDEN, advice));
            }
            _ => {}
        }
        self.rate.check().map_err(|_| {
            Refusal(
                StatusCode::TOO_MANY_REQUESTS,
                format!(
                    "This server takes {} uploads a minute. Try again shortly",
                    self.per_minute
                ),
            )
        })?;
        wait_for(&self.slots).await
    }

    /// Waits for a large-upload slot. Called once an upload has sent [`SMALL_UPLOAD_BYTES`].
    pub(super) async fn admit_large(&self) -> Result<SemaphorePermit<'_>, Refusal> {
        wait_for(&self.large_slots).await
    }

    /// Returns once no upload is under way.
    pub(super) async fn idle(&self) {
        let _ = self.slots.acquire_many(UPLOADS_AT_ONCE).await;
    }
}

async fn wait_for(slots: &Semaphore) -> Result<SemaphorePermit<'_>, Refusal> {
    let slot = tokio::time::timeout(MAX_WAIT, slots.acquire()).await;
    slot.ok().and_then(Result::ok).ok_or_else(|| {
        let advice = "This server is busy with other uploads. Try again shortly";
        Refusal(StatusCode::SERVICE_UNAVAILABLE, advice.to_owned())
    })
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, credentials) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(credentials.trim())
}

/// Any page on the web can have a browser post to loopback, even under that page's own host name.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let is_local =
        |origin: &str| Url::parse(origin).is_ok_and(|it| it.host_str().is_some_and(is_loopback));
    headers.get(ORIGIN).is_some_and(|origin| !origin.to_str().is_ok_and(is_local))
}
