//! What the worker's replies do to a viewer.

use flamewalk_protocol::{
    Answer, ChartId, Goal, GraphSize, Layout, ListAction, Opened, Question, Reply, Reshaped, Role,
    Track,
};
use leptos::prelude::*;

use super::Viewer;
use super::chart::{Chart, Framing};
use crate::chart::arrangement::carried_folds;
use crate::chart::viewport::Viewport;
use crate::client::inquiry::Inquiry;
use crate::wording;

impl Viewer {
    /// Replaces a preview with more of the same trace, keeping the user's place in it.
    pub(crate) fn grow(self, opened: Opened, reshaped: Reshaped) {
        let (timeline, earlier) =
            (self.timeline(), self.opened.read().summary.start - opened.summary.start);
        timeline
            .viewport
            .update(|viewport| *viewport = viewport.extended(earlier, reshaped.layout.duration));
        timeline.folds.update(|folds| {
            *folds = carried_folds(folds, &timeline.layout.read(), &reshaped.layout)
        });
        timeline.shelf.update(|shelf| shelf.carry(&timeline.layout.read(), &reshaped.layout));
        self.range
            .update(|range| *range = range.map(|(start, end)| (start + earlier, end + earlier)));
        self.opened.set(opened);
        if reshaped.filters != self.accepted.get_value() {
            self.notice.set(Some(
                "The whole trace is too large for those filters, so they are off.".to_owned(),
            ));
        }
        self.reshape(reshaped);
    }

    pub(crate) fn hear(self, reply: Reply) {
        match reply {
            Reply::Scene(scene) => self.chart(scene.request.chart).hear_scene(scene),
            Reply::Glance(id, glance) => self.chart(id).glance.set(glance),
            Reply::Selected(id, details) => self.chart(id).hear_selected(details),
            Reply::Filtered(result) => self.hear_filtered(result),
            Reply::TableRows(first, rows) => self.functions.hear_rows(first, rows),
            Reply::Located(row) => self.functions.hear_located(row),
            Reply::List(id, mut page) => {
                let selected = page.selected.take();
                self.list(id).hear(page);
                if let Some(details) = selected {
                    self.timeline().adopt_selection(details);
                    // A node of the differential graph would go on hiding it in the panel.
                    let graph = self.chart_in_use().filter(|chart| chart.id != ChartId::Timeline);
                    graph.inspect(|graph| graph.select(Goal::Nothing, Framing::Stay));
                }
            }
            Reply::Csv(text) => self.deliver_csv(&text),
            Reply::Markdown(text) => self.copy(&text),
            Reply::Studied(ticket, answer) => self.hear_answer(ticket, &answer),
            Reply::Progress(_)
            | Reply::Opened(..)
            | Reply::Failed(_)
            | Reply::InputRead(_)
            | Reply::Exported(_) => {}
        }
        self.run_deferred();
    }

    fn hear_filtered(self, result: Result<Reshaped, String>) {
        *self.line.layouts_owed.write() -= 1;
        let reshaped = match result {
            Ok(reshaped) => reshaped,
            Err(cause) => {
                self.filters.set(self.accepted.get_value());
                // It may be waiting for the new table that this would have brought.
                self.functions.inquiry.expire();
                return self.notice.set(Some(wording::sentence(&cause)));
            }
        };
        let (timeline, whole) = (self.timeline(), Viewport::whole(reshaped.layout.duration));
        if let Some([(start, end), range @ ..]) = reshaped.spans.as_deref() {
            timeline.viewport.set(whole.between(*start, *end));
            self.range.set(range.first().copied());
        } else if reshaped.layout.alignment != timeline.layout.read().alignment {
            timeline.viewport.set(whole);
            self.range.set(None);
        }
        self.reshape(reshaped);
    }

    fn reshape(self, Reshaped { filters, layout, selected, .. }: Reshaped) {
        if self.line.is_clear() {
            self.filters.set(filters.clone());
        }
        self.accepted.set_value(filters);
        *self.line.epoch.write() += 1;
        let others = [
            self.searching,
            self.functions.inquiry,
            self.digesting,
            self.overviewing,
            self.counting_calls,
            self.comparison,
        ];
        let lists = self.lists.map(|list| list.inquiry);
        self.graphing.into_iter().chain(lists).chain(others).for_each(Inquiry::forget);
        self.menu.set(None);
        self.timeline().reshape(layout, selected);
    }

    fn hear_answer(self, ticket: u32, answer: &Answer) {
        let was_searched = self.found().is_some();
        if self.searching.hear(ticket, answer) && (was_searched || self.found().is_some()) {
            self.charts.into_iter().for_each(Chart::expire_scene);
            self.list_in_use().into_iter().for_each(|list| list.act(ListAction::Look));
            // Its place among the matches has changed.
            self.timeline().select(Goal::Same, Framing::Stay);
        }
        if self.comparison.hear(ticket, answer) {
            self.timeline().expire_scene();
            self.timeline().select(Goal::Same, Framing::Stay);
        }
        if self.functions.inquiry.hear(ticket, answer) {
            self.functions.hear_table();
        }
        for chart in self.charts.into_iter().filter(|it| self.graphing(it.id).hear(ticket, answer))
        {
            chart.reshape(self.graph_layout(chart.id), None);
            chart.start_over();
        }
        for list in self.lists.into_iter().filter(|list| list.inquiry.hear(ticket, answer)) {
            list.act(ListAction::FollowSelection);
        }
        self.digesting.hear(ticket, answer);
        self.overviewing.hear(ticket, answer);
        self.counting_calls.hear(ticket, answer);
    }

    fn graph_layout(self, id: ChartId) -> Layout {
        let (name, GraphSize { width, rows, .. }) = match &*self.graphing(id).last.read() {
            Some((Question::Graph(kind), Answer::Graph(size))) => {
                let only =
                    if size.is_of_matches { ". Only the calls that match the search" } else { "" };
                (wording::graph_title(kind, self.unit()) + only, *size)
            }
            _ => Default::default(),
        };
        let track = Track {
            id: String::new(),
            name,
            group: 0,
            role: Role::Merged,
            side: None,
            partner: None,
            is_summed: false,
            frames: 0,
            marks: 0,
            rows,
        };
        Layout {
            duration: width,
            groups: vec![String::new()],
            tracks: vec![track],
            ..Layout::default()
        }
    }
}
