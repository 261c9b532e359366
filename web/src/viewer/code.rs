//! What the code pane shows: the text that a rule changed, or the source file that a frame is in.

use flamewalk_protocol::{
    ChartId, FirstView, JobRequest, JobResult, Scope, SourcePlace, Tab, TextView, TraceInfo,
};
use leptos::prelude::*;

use super::Subject;
use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;
use crate::files::source_code::SourceCode;

#[derive(Clone, Copy)]
pub(crate) struct CodeState {
    pub(crate) text_view: RwSignal<TextView>,
    /// The request for the text that rules changed, if the pane is to show such a text.
    pub(crate) rewrite: Memo<Option<JobRequest>>,
    pub(crate) rewrite_job: JobResource,
    /// Where the side panel's subject is in the source code.
    pub(crate) place: Memo<Option<SourcePlace>>,
    pub(crate) sources: SourceCode,
    pub(crate) source_job: JobResource,
    /// Only the pane's heading is shown.
    pub(crate) is_folded: RwSignal<bool>,
}

impl CodeState {
    pub(super) fn new(
        client: EngineClient,
        scope: Memo<Scope>,
        (info, tab): (RwSignal<TraceInfo>, RwSignal<Tab>),
        subject: Memo<Subject>,
        calls_job: JobResource,
    ) -> CodeState {
        let text_view = RwSignal::new(TextView::Diff);
        let rewrite = Memo::new(move |_| match &*subject.read() {
            Subject::Selection(ChartId::Timeline, details) if details.has_rewrite => {
                Some(JobRequest::Rewrite(Some(details.hover_info.handle), text_view.get()))
            }
            _ => (has_final_text(&info.read()) && tab.get().is_list())
                .then_some(JobRequest::Rewrite(None, TextView::After)),
        });
        // A function keeps the last place until its own is known, so that the pane does not flicker.
        let place = Memo::new(move |last: Option<&Option<SourcePlace>>| match &*subject.read() {
            Subject::Selection(ChartId::Timeline, details) => details.source.clone(),
            Subject::Trace | Subject::Group(_) => None,
            _ if calls_job.is_pending() => last.cloned().flatten(),
            _ => match &*calls_job.last.read() {
                Some((_, JobResult::Calls(Some(calls)))) => calls.source.clone(),
                _ => None,
            },
        });
        let sources = SourceCode::new(Memo::new(move |_| place.get().map(|it| it.file)));
        let notes = move || {
            let found = sources.found.get().filter(|_| place.read().is_some())?;
            matches!(found.text, Ok(Some(_))).then_some(JobRequest::Source(found.path))
        };
        CodeState {
            text_view,
            rewrite,
            rewrite_job: JobResource::new(client, scope, move || rewrite.get()),
            place,
            sources,
            source_job: JobResource::new(client, scope, notes),
            is_folded: RwSignal::new(false),
        }
    }
}

/// Whether the trace is the history of a plan or a program, whose result is worth showing unasked.
pub(crate) fn has_final_text(info: &TraceInfo) -> bool {
    info.has_rewrites && !info.is_preview && info.first_view == FirstView::Outline
}
