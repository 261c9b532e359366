//! A job's result as a reactive value. The job reruns whenever its request or scope changes.

use flamewalk_protocol::{JobRequest, JobResult, Reply, Scope};
use leptos::prelude::*;

use super::engine::EngineClient;

#[derive(Clone, Copy)]
pub(crate) struct JobResource {
    /// The last result and its request. The result stays on show while a newer job runs.
    pub(crate) last: RwSignal<Option<(JobRequest, JobResult)>>,
    wanted: Memo<Option<JobKey>>,
    sent: RwSignal<Option<JobKey>>,
    pending: RwSignal<Option<u32>>,
    on_result: StoredValue<Option<Callback<()>>>,
}

/// Identifies a job. The number is [`EngineClient::epoch`].
type JobKey = (u32, Scope, JobRequest);

impl JobResource {
    /// `request` returns `None` while nothing on screen needs the result.
    pub(crate) fn new(
        client: EngineClient,
        scope: Memo<Scope>,
        request: impl Fn() -> Option<JobRequest> + Send + Sync + 'static,
    ) -> JobResource {
        let wanted =
            Memo::new(move |_| request().map(|request| (client.epoch.get(), scope.get(), request)));
        let resource = JobResource {
            last: RwSignal::new(None),
            wanted,
            sent: RwSignal::new(None),
            pending: RwSignal::new(None),
            on_result: StoredValue::new(None),
        };
        client.listen(move |reply| resource.on_reply(reply));
        Effect::new(move || {
            let Some(key) =
                wanted.get().filter(|_| client.is_layout_current() && !resource.is_sent())
            else {
                return;
            };
            resource.pending.set(Some(client.job(key.1.clone(), key.2.clone())));
            resource.sent.set(Some(key));
        });
        resource
    }

    pub(crate) fn is_pending(self) -> bool {
        self.wanted.read().is_some() && (!self.is_sent() || self.pending.get().is_some())
    }

    /// The error message, if the engine refused the last job.
    pub(crate) fn refusal(self) -> Option<String> {
        match &*self.last.read() {
            Some((_, JobResult::Refused(cause))) => Some(cause.clone()),
            _ => None,
        }
    }

    /// Runs the same job again.
    pub(crate) fn expire(self) {
        self.sent.set(None);
    }

    /// `react` is called after each result has been stored in [`Self::last`].
    pub(crate) fn on_result(self, react: impl Fn() + Send + Sync + 'static) {
        self.on_result.set_value(Some(Callback::new(move |()| react())));
    }

    fn on_reply(self, reply: &Reply) {
        match reply {
            Reply::JobDone(id, answer) if self.pending.get() == Some(*id) => {
                self.pending.set(None);
                self.last.set(self.sent.get().map(|(.., request)| (request, answer.clone())));
                self.on_result.get_value().inspect(|react| react.run(()));
            }
            // The engine has dropped the job, and the handles in the last result are invalid.
            Reply::Opened(..) | Reply::Filtered(Ok(_)) => {
                self.pending.set(None);
                self.last.set(None);
            }
            _ => {}
        }
    }

    fn is_sent(self) -> bool {
        *self.sent.read() == *self.wanted.read()
    }
}
