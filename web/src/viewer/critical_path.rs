//! The critical path that the timeline shows.

use flamewalk_protocol::{JobRequest, JobResult, PathSummary, PathTarget, Scope, Tab};
use leptos::prelude::*;

use super::chart::Chart;
use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;

#[derive(Clone, Copy)]
pub(crate) struct CriticalPath {
    pub(crate) target: RwSignal<Option<PathTarget>>,
    pub(crate) job: JobResource,
    /// The user has just asked for the path, so the timeline is to go to the next result.
    pub(super) is_new: StoredValue<bool>,
}

impl CriticalPath {
    pub(super) fn new(
        client: EngineClient,
        scope: Memo<Scope>,
        tab: RwSignal<Tab>,
        timeline: Chart,
    ) -> CriticalPath {
        let target = RwSignal::<Option<PathTarget>>::default();
        // Once the engine has marked a path, it must be told when to stop.
        let has_asked = Memo::new(move |before| before == Some(&true) || target.read().is_some());
        let request = move || {
            has_asked.get().then(|| {
                JobRequest::CriticalPath(target.get().filter(|_| !tab.get().shows_both_sides()))
            })
        };
        let path = CriticalPath {
            target,
            job: JobResource::new(client, scope, request),
            is_new: StoredValue::new(false),
        };
        path.job.on_result(move || {
            timeline.expire_scene();
            let place =
                path.with_summary(|it| (it.span, it.names.first().map(|name| name.heaviest)));
            if let Some(((start, end), heaviest)) = place.filter(|_| path.is_new.get_value()) {
                if matches!(*target.read_untracked(), Some(PathTarget::Frame(_))) {
                    timeline.viewport.update(|it| *it = it.fitted(start, end - start));
                }
                heaviest.into_iter().for_each(|it| timeline.uncover(it));
            }
            path.is_new.set_value(false);
        });
        path
    }

    pub(crate) fn with_summary<T>(self, read: impl FnOnce(&PathSummary) -> T) -> Option<T> {
        match &*self.job.last.read() {
            Some((_, JobResult::CriticalPath(Some(summary)))) => Some(read(summary)),
            _ => None,
        }
    }
}
