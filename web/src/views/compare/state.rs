//! The comparison of two runs, and what the user has chosen to see of it.

use flamewalk_protocol::{Change, DiffSummary, JobRequest, JobResult, Measure, Tab};
use leptos::prelude::*;

use crate::client::resource::JobResource;
use crate::viewer::Viewer;

#[derive(Clone, Copy)]
pub(crate) struct CompareState {
    pub(super) resource: JobResource,
    pub(super) is_differential: RwSignal<bool>,
    /// Whether names are listed rather than changes. With `None`, the view picks for itself.
    pub(super) lists_names: RwSignal<Option<bool>>,
    pub(super) only: RwSignal<Option<Change>>,
    pub(super) order: RwSignal<Measure>,
}

impl CompareState {
    pub(super) fn new(viewer: Viewer) -> CompareState {
        let request = move || (viewer.tab.get() == Tab::Compare).then_some(JobRequest::Compare);
        CompareState {
            resource: JobResource::new(viewer.client, viewer.scope, request),
            is_differential: RwSignal::default(),
            lists_names: RwSignal::default(),
            only: RwSignal::default(),
            order: RwSignal::default(),
        }
    }

    pub(super) fn compared(self) -> Option<DiffSummary> {
        match &*self.resource.last.read() {
            Some((_, JobResult::DiffSummary(compared))) => Some(compared.clone()),
            _ => None,
        }
    }
}
