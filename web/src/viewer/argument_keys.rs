//! The keys of the trace's arguments, for the pickers.

use flamewalk_protocol::{ArgumentKey, Filters, JobRequest, JobResult, Scope, TraceInfo};
use leptos::prelude::*;

use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;

/// Listing every key takes a pass over all the arguments. In a trace with more frames than this,
/// a sample of the keys stands in until the user reaches for a picker.
const LISTED_UNASKED: u64 = 200_000;

#[derive(Clone, Copy)]
pub(crate) struct ArgumentKeys {
    pub(crate) list: Memo<Vec<ArgumentKey>>,
    is_asked_for: RwSignal<bool>,
}

impl ArgumentKeys {
    pub(super) fn new(
        client: EngineClient,
        info: RwSignal<TraceInfo>,
        filters: RwSignal<Filters>,
    ) -> ArgumentKeys {
        let (all, is_asked_for) = (RwSignal::new(None), RwSignal::new(false));
        let scope = Memo::new(move |_| Scope { filters: filters.get(), ..Scope::default() });
        let job = JobResource::new(client, scope, move || {
            let is_wanted =
                is_asked_for.get() || info.read().summary.frames.total() <= LISTED_UNASKED;
            (is_wanted && !info.read().is_preview && all.read().is_none())
                .then_some(JobRequest::ArgumentKeys)
        });
        job.on_result(move || {
            if let Some((_, JobResult::ArgumentKeys(keys))) = job.last.get() {
                all.set(Some(keys));
            }
        });
        let list =
            Memo::new(move |_| all.get().unwrap_or_else(|| info.read().sampled_keys.clone()));
        ArgumentKeys { list, is_asked_for }
    }

    pub(crate) fn ask_for_all(self) {
        self.is_asked_for.set(true);
    }
}
