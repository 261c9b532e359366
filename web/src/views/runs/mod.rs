//! The Runs view: repeated runs as dots, before and after, with the interval of each change.

mod content;
mod plot;

use flamewalk_protocol::{
    DEFAULT_THRESHOLD, JobRequest, JobResult, Run, RunsSummary, Scope, SearchResult, Side, Tab,
    Timed, TrackFilter, ViewState, counted,
};
use leptos::prelude::*;

use crate::client::resource::JobResource;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::action;

#[derive(Clone, Copy)]
pub(super) struct Runs {
    viewer: Viewer,
    job: JobResource,
    timed: RwSignal<Timed>,
    /// In percent.
    threshold: RwSignal<f64>,
}

impl Runs {
    pub(super) fn new(viewer: Viewer) -> Runs {
        let (timed, threshold) = (RwSignal::<Timed>::default(), RwSignal::new(DEFAULT_THRESHOLD));
        // Opening one run hides the tracks of the others, which must still count here.
        let scope = Memo::new(move |_| {
            let Scope { filters, tracks, .. } = viewer.scope.get();
            Scope {
                filters,
                tracks: TrackFilter {
                    patterns: tracks.patterns,
                    exceptions: tracks.exceptions,
                    ..TrackFilter::default()
                },
                ..Scope::default()
            }
        });
        let request = move || {
            (viewer.tab.get() == Tab::Runs).then(|| JobRequest::Runs(timed.get(), threshold.get()))
        };
        Runs { viewer, job: JobResource::new(viewer.client, scope, request), timed, threshold }
    }

    fn with_summary<T>(self, read: impl FnOnce(&RunsSummary) -> T) -> Option<T> {
        match &*self.job.last.read() {
            Some((_, JobResult::Runs(summary))) => Some(read(summary)),
            _ => None,
        }
    }

    /// Shows one run alone, on the timeline.
    fn open(self, side: Side, number: usize) {
        let (viewer, timeline) = (self.viewer, self.viewer.timeline());
        let Some(runs) = untrack(|| self.with_summary(|it| it.runs[side as usize].clone())) else {
            return;
        };
        let Some(Run { tracks, span: (start, end), .. }) = runs.get(number) else { return };
        let layout = timeline.layout.read_untracked();
        let others = runs.iter().flat_map(|it| &it.tracks).filter(|it| !tracks.contains(it));
        timeline.track_prefs.write().hidden =
            others.filter_map(|&it| Some(layout.tracks.get(it as usize)?.id.clone())).collect();
        timeline.viewport.update(|it| *it = it.fitted(*start, end - start));
        viewer.run(Command::ShowSide(side));
        viewer.run(Command::Show(Tab::Timeline));
    }
}

fn parse_threshold(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)
}

impl TabView for Runs {
    fn content(&self, _: Screen) -> AnyView {
        content::content(*self)
    }

    fn options(&self) -> AnyView {
        let Runs { timed, threshold, .. } = *self;
        let set_threshold = move |event| {
            threshold.set(parse_threshold(&event_target_value(&event)).unwrap_or(DEFAULT_THRESHOLD))
        };
        let set_name = move |event| {
            timed.write().name =
                Some(event_target_value(&event).trim().to_owned()).filter(|it| !it.is_empty())
        };
        view! {
            <label title="The slowdown that the verdict is about">
                "Threshold, in %"<input class="short" type="number" min="0" step="any" prop:value=threshold on:change=set_threshold />
            </label>
            <label title="Time one name or family, such as Step#*, by the median of its occurrences in each run">
                "Time of"<input type="text" placeholder="the whole run" spellcheck="false" prop:value=move || timed.get().name.unwrap_or_default() on:change=set_name />
            </label>
            <Show when=move || timed.read().name.is_some()>
                <label title="How many of its first occurrences in each run to leave out">
                    "Warm-up"
                    <input class="short" type="number" min="0" prop:value=move || timed.read().warm_up on:change=move |event| timed.write().warm_up = event_target_value(&event).parse().unwrap_or(0) />
                </label>
            </Show>
        }
        .into_any()
    }

    fn actions(&self) -> AnyView {
        action(self.viewer, "Copy as Markdown", Command::CopyMarkdown)
    }

    fn save(&self, link: &mut ViewState) {
        let Timed { name, warm_up } = self.timed.get();
        (link.timed_name, link.warm_up) = (name, warm_up as i64);
        link.threshold = Some(self.threshold.get())
            .filter(|&it| it != DEFAULT_THRESHOLD)
            .map(|it| it.to_string());
    }

    fn restore(&self, link: &ViewState) {
        self.timed.set(link.timed());
        self.threshold
            .set(link.threshold.as_deref().and_then(parse_threshold).unwrap_or(DEFAULT_THRESHOLD));
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        (found.count, "this view has only the totals of runs")
    }

    fn is_busy(&self) -> bool {
        self.job.is_pending()
    }

    fn on_command(&self, command: &Command) {
        if *command == Command::CopyMarkdown && self.viewer.tab.get_untracked() == Tab::Runs {
            untrack(|| self.with_summary(|it| self.viewer.copy(&it.markdown)));
        }
    }

    fn panel(&self, _: &Subject) -> Option<AnyView> {
        Some(content::about_method(self.viewer))
    }

    fn status(&self) -> Option<String> {
        let counts = self.with_summary(|it| {
            it.time.runs().map(|count| counted(count as u64, "run", "runs")).join(" → ")
        });
        Some(counts.unwrap_or_default())
    }
}
