//! What the routes of one share server have in common.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::admission::Admission;
use super::store::Store;

pub(super) struct Service {
    pub(super) store: Store,
    pub(super) admission: Admission,
    pub(super) max_size: u64,
    pub(super) max_age: Option<Duration>,
    /// How long a client may send or take nothing.
    pub(super) idle_timeout: Duration,
    /// Cancelled when the server can wait no longer for the uploads that are under way.
    pub(super) abort_uploads: CancellationToken,
}
