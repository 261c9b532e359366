//! Draws a chart from the viewer's state, or explains why the chart is empty.

use flamewalk_protocol::{ChartId, GraphKind, JobRequest, Role, Tab};
use leptos::prelude::*;

use super::Viewer;
use super::chart::Chart;
use crate::browser::canvas::Canvas;
use crate::paint::{ChartPainting, Colouring, Highlight, Palette};
use crate::wording;

/// What a canvas must know of the screen that it is on.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) palette: Signal<&'static Palette>,
    pub(crate) ratio: Signal<f64>,
}

pub(crate) enum RenderTarget {
    Page { hovered: Option<Highlight> },
    Picture,
}

impl Viewer {
    /// If there is no scene yet, the canvas keeps its old content rather than flashing blank.
    pub(crate) fn draw(
        self,
        chart: Chart,
        canvas: &mut Canvas,
        screen: Screen,
        render_target: RenderTarget,
    ) {
        let (Some(scene), selected) = (&*chart.scene.read(), chart.selected.read()) else { return };
        let hovered =
            if let RenderTarget::Page { hovered } = render_target { hovered } else { None };
        let partners =
            selected.iter().filter(|_| chart.shows_both()).filter_map(|it| it.frame_diff.as_ref());
        let partners = partners.flat_map(|it| it.frames).flatten();
        let partners = partners.map(|it| Highlight {
            handle: it.handle,
            start: it.start,
            duration: Some(it.duration),
        });
        let predicted = chart.predicted.read();
        let chosen = (predicted.as_ref().or(selected.as_ref().map(|it| &it.hover_info)))
            .map(Highlight::from)
            .into_iter()
            .chain(partners)
            .map(|it| (it, 2));
        let highlights = hovered.map(|it| (it, 1)).into_iter().chain(chosen);
        let highlights = highlights.map(|(it, width)| {
            (Highlight { start: chart.drawn_at(it.handle, it.start), ..it }, width)
        });
        let is_differential = matches!(
            *self.graph_job(chart.id).last.read(),
            Some((JobRequest::Graph(GraphKind::Differential), _))
        );
        let has_path = chart.id == ChartId::Timeline && self.found().is_none();
        let path_links =
            self.critical_path.with_summary(|it| it.links.clone()).filter(|_| has_path);
        chart.with_panes(|panes| {
            let painting = ChartPainting {
                panes,
                layout: &chart.layout.read(),
                scene,
                unit: self.unit(),
                palette: screen.palette.get(),
                colouring: if is_differential || scene.request.before_offset.is_some() {
                    Colouring::Change
                } else {
                    self.colouring.get()
                },
                highlights: highlights.collect(),
                selected: selected
                    .as_deref()
                    .filter(|_| !chart.shows_both() && predicted.is_none()),
                path_links: path_links.as_deref().unwrap_or_default(),
                is_picture: matches!(render_target, RenderTarget::Picture),
                range: self.range.get().filter(|_| self.tab.get() == Tab::Timeline),
            };
            canvas.draw(chart.size.get(), screen.ratio.get(), |surface, measure| {
                painting.paint(surface, measure)
            });
        });
    }

    /// The message to show if the chart is empty.
    pub(crate) fn empty_message(self, chart: Chart) -> Option<String> {
        let (layout, order) = (chart.layout.read(), chart.order.read());
        let mut shown =
            order.pinned.iter().chain(&order.rest).map(|&track| &layout.tracks[track as usize]);
        if shown.any(|track| track.rows > 0 && (track.role != Role::Merged || layout.duration > 0))
        {
            return None;
        }
        let words = match chart.id {
            _ if chart.is_blocked.get() => "Working…",
            ChartId::Timeline if layout.tracks.is_empty() => {
                "This trace has no frames, instants or counters to draw."
            }
            ChartId::Timeline => "The filters hide every frame.",
            ChartId::Merged => {
                "No frame with any length is in the range and tracks that are shown."
            }
            _ if self.has_no_calls() => wording::NO_CALLS,
            _ if let Some(words) = self.current_view().why_graphs_are_empty() => words,
            _ => "Its frames have no length.",
        };
        Some(
            self.graph_job(chart.id)
                .refusal()
                .map_or(words.to_owned(), |cause| wording::sentence(&cause)),
        )
    }
}
