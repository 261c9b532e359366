//! An answer that says why a request was not carried out.

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use flamewalk_protocol::NO_SUCH_SHARE;

use super::store::cause;
use crate::terminal;

/// A status code, and a message that gives the cause and what to try.
pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let is_passing =
            matches!(self.0, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        (self.0, is_passing.then_some([(RETRY_AFTER, "60")]), self.1 + ".\n").into_response()
    }
}

impl Refusal {
    pub(super) fn absent() -> Refusal {
        let words = format!("{NO_SUCH_SHARE}. It may have expired or been deleted");
        Refusal(StatusCode::NOT_FOUND, words)
    }

    pub(super) fn of_store(error: &dyn std::error::Error) -> Refusal {
        terminal::report("error", &cause(error));
        Refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "The server's store failed. Try again, or see its log".to_owned(),
        )
    }
}

impl From<object_store::Error> for Refusal {
    fn from(error: object_store::Error) -> Refusal {
        if matches!(error, object_store::Error::NotFound { .. }) {
            Refusal::absent()
        } else {
            Refusal::of_store(&error)
        }
    }
}
