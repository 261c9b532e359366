//! The GPU view: where each device's time went, by step, by operator, in gaps and in collectives.

mod breakdown;
mod cells;
mod heat_map;
mod rankings;

use flamewalk_protocol::{JobRequest, JobResult, Tab, ViewState};
use leptos::html;
use leptos::prelude::*;

use self::heat_map::MEASURES;
use crate::client::resource::JobResource;
use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::widgets::focus::use_focus_request;
use crate::wording;

#[derive(Clone, Copy)]
pub(super) struct Gpu {
    viewer: Viewer,
    job: JobResource,
    /// What the heat map shows, as an index into [`MEASURES`].
    measure: RwSignal<usize>,
    /// The utilization tracks of the devices that the user has opened or closed.
    toggled: RwSignal<Vec<u32>>,
}

impl Gpu {
    pub(super) fn new(viewer: Viewer) -> Gpu {
        let request = move || {
            (viewer.tab.get() == Tab::Gpu && !viewer.search_job.is_pending())
                .then_some(JobRequest::Gpu)
        };
        let job = JobResource::new(viewer.client, viewer.searched_scope, request);
        Gpu { viewer, job, measure: RwSignal::default(), toggled: RwSignal::default() }
    }
}

impl TabView for Gpu {
    fn content(&self, screen: Screen) -> AnyView {
        let (view @ Gpu { viewer, job, .. }, node) = (*self, NodeRef::<html::Div>::new());
        use_focus_request(viewer, node, || true);
        let sections = move || {
            let message = match &*job.last.read() {
                Some((_, JobResult::Gpu(report))) if !report.devices.is_empty() => {
                    let [collectives, gaps, operators] =
                        [rankings::collectives, rankings::gaps, rankings::operators]
                            .map(|it| untrack(|| it(viewer, report)));
                    return untrack(|| {
                        (
                            heat_map::section(view, report),
                            breakdown::section(view, screen, report),
                            collectives,
                            gaps,
                            operators,
                        )
                            .into_any()
                    });
                }
                Some((_, JobResult::Refused(cause))) => wording::sentence(cause),
                Some(_) if viewer.found().is_some() => {
                    "No GPU work in the range and tracks that are shown matches the search."
                        .to_owned()
                }
                Some(_) => "No GPU work is in the range and tracks that are shown.".to_owned(),
                None => "Working…".to_owned(),
            };
            view! { <p class="nothing muted">{message}</p> }.into_any()
        };
        view! {
            <div class="list-frame">
                <div class="gpu" node_ref=node tabindex="0" role="region" aria-label="GPU figures" aria-busy=move || job.is_pending().to_string()>{sections}</div>
            </div>
        }
        .into_any()
    }

    fn options(&self) -> AnyView {
        ().into_any()
    }

    fn actions(&self) -> AnyView {
        ().into_any()
    }

    fn save(&self, link: &mut ViewState) {
        link.heat_map =
            Some(self.measure.get()).filter(|&it| it > 0).map(|it| MEASURES[it].word.to_owned());
    }

    fn restore(&self, link: &ViewState) {
        self.measure.set(
            MEASURES.iter().position(|it| Some(it.word) == link.heat_map.as_deref()).unwrap_or(0),
        );
    }

    fn is_busy(&self) -> bool {
        self.job.is_pending()
    }
}
