//! What the engine's replies do to a viewer.

use flamewalk_protocol::{
    ChartId, FilterResult, GraphSize, JobRequest, JobResult, Layout, ListAction, Reply, Role,
    SelectTarget, TraceInfo, Track, Transform,
};
use leptos::prelude::*;

use super::Viewer;
use super::chart::{Chart, Framing};
use crate::chart::arrangement::carried_folds;
use crate::chart::viewport::Viewport;
use crate::wording;

impl Viewer {
    /// Replaces a preview with more of the same trace, keeping the user's place in it.
    fn grow(self, info: TraceInfo, result: FilterResult) {
        let (timeline, earlier) =
            (self.timeline(), self.info.read().summary.start - info.summary.start);
        timeline
            .viewport
            .update(|viewport| *viewport = viewport.extended(earlier, result.layout.duration));
        timeline
            .folds
            .update(|folds| *folds = carried_folds(folds, &timeline.layout.read(), &result.layout));
        timeline
            .track_prefs
            .update(|track_prefs| track_prefs.carry(&timeline.layout.read(), &result.layout));
        self.range
            .update(|range| *range = range.map(|(start, end)| (start + earlier, end + earlier)));
        self.info.set(info);
        // The default label may be known only now.
        let mut accepted = self.accepted.get_value();
        accepted.labelling.by = accepted.labelling.by.or(result.filters.labelling.by.clone());
        if result.filters != accepted {
            self.notice.set(Some(
                "The whole trace is too large for those filters, so they are off.".to_owned(),
            ));
        }
        self.set_layout(result);
    }

    pub(crate) fn on_reply(self, reply: Reply) {
        self.client.notify(&reply);
        match reply {
            Reply::Opened(info, result) => self.grow(*info, result),
            Reply::Scene(scene) => self.chart(scene.request.chart).on_scene(scene),
            Reply::HoverInfo(id, hover_info) => self.chart(id).on_hover_info(hover_info),
            Reply::Prefetched(id, frames) => self.chart(id).on_prefetched(frames),
            Reply::Selected(id, details) => self.chart(id).on_selected(details),
            Reply::Filtered(result) => self.on_filtered(result),
            Reply::List(id, mut page) => {
                let selected = page.selected.take();
                self.list(id).on_reply(page);
                if let Some(details) = selected {
                    self.timeline().adopt_selection(details);
                    // Deselect the differential graph's node, or the panel would keep showing that.
                    let graph = self.chart_in_use().filter(|chart| chart.id != ChartId::Timeline);
                    graph.inspect(|graph| graph.select(SelectTarget::Nothing, Framing::Stay));
                }
            }
            // Other replies are handled only by the listeners that were notified above.
            _ => {}
        }
        self.run_deferred();
    }

    fn on_filtered(self, result: Result<FilterResult, String>) {
        *self.client.layouts_pending.write() -= 1;
        let result = match result {
            Ok(result) => result,
            Err(cause) => {
                self.filters.set(self.accepted.get_value());
                return self.notice.set(Some(wording::sentence(&cause)));
            }
        };
        let (timeline, whole) = (self.timeline(), Viewport::whole(result.layout.duration));
        if let Some([(start, end), range @ ..]) = result.spans.as_deref() {
            timeline.viewport.set(whole.between(*start, *end));
            self.range.set(range.first().copied());
        } else if result.layout.alignment != timeline.layout.read().alignment {
            timeline.viewport.set(whole);
            self.range.set(None);
        }
        let has_lost_stack = result.layout.tracks.iter().all(|it| it.frames == 0)
            && result.filters.min_duration == 0
            && result.filters.transforms.len() <= self.accepted.read_value().transforms.len();
        self.set_layout(result);
        if has_lost_stack && self.client.is_layout_current() && self.restoring.read().is_none() {
            self.widen_stack_focus();
        }
    }

    /// A stack names each level as the earlier filters left it, so it may be gone once they change.
    fn widen_stack_focus(self) {
        let transforms = self.filters.get().transforms;
        let last_name = |it: &Transform| {
            if let Transform::FocusOnStack(names) = it { names.last().cloned() } else { None }
        };
        let Some((at, name)) =
            transforms.iter().enumerate().find_map(|(at, it)| Some((at, last_name(it)?)))
        else {
            return;
        };
        self.notice
            .set(Some(format!("That stack is gone now, so the focus is on every call of {name}.")));
        self.filter(|it| it.transforms[at] = Transform::FocusOnName(name));
    }

    fn set_layout(self, FilterResult { filters, layout, selected, .. }: FilterResult) {
        if self.client.is_layout_current() {
            self.filters.set(filters.clone());
        }
        self.accepted.set_value(filters);
        *self.client.epoch.write() += 1;
        self.menu.set(None);
        self.timeline().set_layout(layout, selected);
    }

    /// Updates the charts and lists whenever one of their jobs finishes.
    pub(super) fn follow_answers(self) {
        let was_searched = StoredValue::new(false);
        self.search_job.on_result(move || {
            let is_searched = self.found().is_some();
            if std::mem::replace(&mut *was_searched.write_value(), is_searched) || is_searched {
                self.charts.into_values().for_each(Chart::expire_scene);
                self.list_in_use().into_iter().for_each(|list| list.act(ListAction::Refresh));
                // Select the frame again, since its rank among the matches has changed.
                self.timeline().select(SelectTarget::Same, Framing::Stay);
            }
        });
        for chart in self.charts.into_values() {
            self.graph_job(chart.id).on_result(move || {
                chart.set_layout(self.graph_layout(chart.id), None);
                chart.start_over();
            });
        }
        for list in self.lists.into_values() {
            list.resource.on_result(move || list.act(ListAction::FollowSelection));
        }
    }

    fn graph_layout(self, id: ChartId) -> Layout {
        let (name, GraphSize { width, rows, .. }) = match &*self.graph_job(id).last.read() {
            Some((JobRequest::Graph(kind), JobResult::Graph(size))) => {
                let only =
                    if size.is_of_matches { ". Only the calls that match the search" } else { "" };
                (wording::graph_title(kind, self.unit()) + only, *size)
            }
            _ => Default::default(),
        };
        let track = Track { name, role: Role::Merged, rows, ..Track::default() };
        Layout {
            duration: width,
            groups: vec![String::new()],
            tracks: vec![track],
            ..Layout::default()
        }
    }
}
