//! The chart's two panes: the pinned tracks, which stay in view, and the rest below them.

use flamewalk_protocol::{ChartId, FrameHandle, Scene, SceneRequest};

use super::arrangement::{Arrangement, HEADER_HEIGHT, ROW_HEIGHT, Section};
use super::geometry::{Geometry, RULER_HEIGHT, Target};
use super::viewport::Viewport;
use super::{Point, Size};

/// The largest fraction of the height that pinned tracks take from the rest. Beyond it they scroll.
const PINNED_SHARE: f64 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pane {
    Pinned,
    Rest,
}

impl Pane {
    pub(crate) const ALL: [Pane; 2] = [Pane::Pinned, Pane::Rest];
}

/// In the order of [`Pane::ALL`].
#[derive(Clone, Copy)]
pub(crate) struct Panes<'a>(pub(crate) [Geometry<'a>; 2]);

impl<'a> Panes<'a> {
    /// Each scroll is limited to what there is to scroll.
    pub(crate) fn new(
        size: Size,
        viewport: Viewport,
        arrangements: &'a [Arrangement; 2],
        scrolls: [f64; 2],
    ) -> Self {
        let room = (size.height - RULER_HEIGHT).max(0.0);
        let most = (room * PINNED_SHARE).max(room - arrangements[1].height());
        let edges =
            [RULER_HEIGHT, RULER_HEIGHT + arrangements[0].height().min(most).floor(), size.height];
        Panes([0, 1].map(|pane| {
            let size = Size { height: edges[pane + 1], ..size };
            let geometry = Geometry {
                size,
                top: edges[pane],
                viewport,
                arrangement: &arrangements[pane],
                scroll: 0.0,
            };
            Geometry { scroll: scrolls[pane].clamp(0.0, geometry.max_scroll()), ..geometry }
        }))
    }

    pub(crate) fn get(&self, pane: Pane) -> Geometry<'a> {
        self.0[pane as usize]
    }

    /// The pane that a wheel or drag at this height scrolls.
    pub(crate) fn scrolled_at(&self, y: f64) -> Pane {
        let pinned = self.get(Pane::Pinned);
        if y < pinned.size.height && pinned.max_scroll() > 0.0 { Pane::Pinned } else { Pane::Rest }
    }

    pub(crate) fn holding(&self, section: Section) -> Pane {
        if self.get(Pane::Pinned).arrangement.band(section).is_some() {
            Pane::Pinned
        } else {
            Pane::Rest
        }
    }

    pub(crate) fn request(&self, chart: ChartId) -> SceneRequest {
        let [pinned, rest] = self.0.map(|geometry| geometry.request());
        SceneRequest { chart, rows: [pinned.rows, rest.rows].concat(), ..rest }
    }

    pub(crate) fn target(&self, scene: &Scene, point: Point) -> Option<Target> {
        self.0.iter().find(|geometry| point.y < geometry.size.height)?.target(scene, point)
    }

    pub(crate) fn track_at(&self, point: Point) -> Option<u32> {
        Some(self.0.iter().find(|geometry| point.y < geometry.size.height)?.row_at(point)?.1.track)
    }

    pub(crate) fn first_frame(&self, scene: &Scene) -> Option<FrameHandle> {
        self.0.iter().find_map(|geometry| geometry.first_frame(scene))
    }

    /// The vertical middle of a handle's row, or of its header if folded, clamped to its pane.
    pub(crate) fn y_of(&self, handle: FrameHandle, group: u32) -> Option<f64> {
        let geometry = self.get(self.holding(Section::Track(handle.track)));
        let sections = [Section::Track(handle.track), Section::Group(group)];
        let band = sections.into_iter().find_map(|section| geometry.arrangement.band(section))?;
        let middle = if band.is_open() {
            band.row_top(handle.row) + ROW_HEIGHT / 2.0
        } else {
            band.top + HEADER_HEIGHT / 2.0
        };
        Some(geometry.y(middle).max(geometry.top).min(geometry.size.height))
    }
}
