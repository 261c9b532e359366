//! Who may upload, and how often.

use std::num::NonZeroU32;

use axum::http::header::{AUTHORIZATION, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use flamewalk_protocol::is_loopback;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::{Semaphore, SemaphorePermit};
use url::Url;

use super::TOKEN;
use super::routes::Refusal;
use crate::secrets::digest;

/// Others wait their turn, so that memory is bounded.
const UPLOADS_AT_ONCE: usize = 16;

pub(super) struct Admission {
    token_digest: Option<String>,
    per_minute: NonZeroU32,
    rate: DefaultDirectRateLimiter,
    turns: Semaphore,
}

impl Admission {
    pub(super) fn new(token: Option<&str>, per_minute: NonZeroU32) -> Admission {
        let rate = RateLimiter::direct(Quota::per_minute(per_minute));
        Admission {
            token_digest: token.map(digest),
            per_minute,
            rate,
            turns: Semaphore::new(UPLOADS_AT_ONCE),
        }
    }

    pub(super) fn needs_token(&self) -> bool {
        self.token_digest.is_some()
    }

    /// A stranger's attempts use up none of the rate.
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
        Ok(self.turns.acquire().await.expect("it is never closed"))
    }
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
