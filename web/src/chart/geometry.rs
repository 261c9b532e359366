//! The geometry of one pane: which scene to request, and where each thing is on screen.

use std::ops::Range;

use flamewalk_protocol::{Bar, FrameHandle, Rows, Scene, SceneRequest, Usage};

use super::arrangement::{Arrangement, Band, Body, HEADER_HEIGHT, ROW_HEIGHT, Section};
use super::viewport::Viewport;
use super::{Point, Size};

pub(crate) const RULER_HEIGHT: f64 = 22.0;
/// A scene reaches past the screen, so that a pan or scroll has something to show at once.
const SIDE_MARGIN: f64 = 0.15;
const VERTICAL_MARGIN: f64 = 100.0;
/// How far the pointer may miss a thin frame.
const SLOP: f64 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Geometry<'a> {
    /// The height is measured from the top of the chart to the bottom of this pane.
    pub(crate) size: Size,
    pub(crate) top: f64,
    pub(crate) viewport: Viewport,
    pub(crate) arrangement: &'a Arrangement,
    pub(crate) scroll: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Frame(FrameHandle),
    Counter { track: u32, value: f64 },
    Usage { track: u32, usage: Usage },
}

impl Target {
    pub(crate) fn frame(self) -> Option<FrameHandle> {
        if let Target::Frame(handle) = self { Some(handle) } else { None }
    }
}

/// Maps positions in a scene to the screen, even if the scene was made for an earlier window.
#[derive(Clone, Copy)]
pub(crate) struct Projection {
    left: f64,
    width: f64,
}

impl Projection {
    pub(crate) fn x(self, position: impl Into<f64>) -> f64 {
        self.left + position.into() * self.width
    }

    /// Which of some equal columns of the scene is at `x`. It may be past the last.
    pub(crate) fn column(self, x: f64, columns: usize) -> usize {
        if x < self.left {
            columns
        } else {
            ((x - self.left) / self.width * columns as f64) as usize
        }
    }
}

impl<'a> Geometry<'a> {
    /// The heights in the arrangement that are on screen.
    pub(crate) fn heights(&self) -> Range<f64> {
        self.scroll..self.scroll + self.room()
    }

    fn room(&self) -> f64 {
        (self.size.height - self.top).max(0.0)
    }

    pub(crate) fn max_scroll(&self) -> f64 {
        (self.arrangement.height() - self.room()).max(0.0)
    }

    pub(crate) fn bands(&self) -> &'a [Band] {
        self.arrangement.within(&self.heights())
    }

    pub(crate) fn x(&self, offset: i64) -> f64 {
        self.viewport.place(offset) * self.size.width
    }

    /// Converts a height in the arrangement to a position on screen.
    pub(crate) fn y(&self, height: f64) -> f64 {
        self.top + height - self.scroll
    }

    /// The header's distance from the top of the pane. It sticks there while its track scrolls.
    pub(crate) fn header_top(&self, band: &Band) -> f64 {
        band.top.max(self.scroll).min(band.bottom() - band.header_height()) - self.scroll
    }

    /// The scrollbar's thumb, as its top on screen and its height, if there is anything to scroll.
    pub(crate) fn thumb(&self) -> Option<(f64, f64)> {
        const MIN_HEIGHT: f64 = 32.0;
        let height = (self.room().powi(2) / self.arrangement.height()).max(MIN_HEIGHT);
        let top = self.top + (self.room() - height) * self.scroll / self.max_scroll();
        (self.max_scroll() > 0.0 && height < self.room()).then_some((top, height))
    }

    /// The scroll that puts the top of the thumb at `y`.
    pub(crate) fn scroll_for_thumb(&self, y: f64) -> f64 {
        self.thumb()
            .map_or(0.0, |(_, height)| (y - self.top) / (self.room() - height) * self.max_scroll())
    }

    /// The nearest scroll at which the handle's row shows, clear of its header.
    pub(crate) fn scroll_revealing(&self, handle: FrameHandle) -> f64 {
        let band = self.arrangement.band(Section::Track(handle.track));
        let Some(band) = band.filter(|band| band.is_open()) else {
            return self.scroll;
        };
        let top = band.row_top(handle.row);
        self.scroll.max(top + ROW_HEIGHT - self.room()).min(top - band.header_height())
    }

    /// The nearest scroll at which the section's header shows.
    pub(crate) fn scroll_to_header(&self, section: Section) -> f64 {
        let Some(band) = self.arrangement.band(section) else { return self.scroll };
        self.scroll.max(band.top + HEADER_HEIGHT - self.room()).min(band.bottom() - HEADER_HEIGHT)
    }

    pub(crate) fn request(&self) -> SceneRequest {
        let ((start, end), span) = (self.viewport.bounds(), self.viewport.span());
        let margin = (span * SIDE_MARGIN) as i64;
        let (start, end) = ((start - margin).max(0), end.saturating_add(margin));
        let heights = self.scroll - VERTICAL_MARGIN..self.heights().end + VERTICAL_MARGIN;
        SceneRequest {
            start,
            end,
            pixels: ((end - start) as f64 / span * self.size.width).ceil() as u32,
            rows: self
                .arrangement
                .within(&heights)
                .iter()
                .filter_map(|band| band.rows_within(&heights))
                .collect(),
            ..SceneRequest::default()
        }
    }

    /// Whether a scene that was made for `old` still fills the screen, with room to move on and
    /// nearly enough detail.
    pub(crate) fn is_served_by(&self, old: &SceneRequest, new: &SceneRequest) -> bool {
        const MAX_STRETCH: f64 = 1.4;
        let spare = (self.viewport.span() * SIDE_MARGIN / 2.0) as i64;
        let is_wide_enough = old.start <= new.start + spare && old.end >= new.end - spare;
        let is_fine_enough =
            self.x(old.end) - self.x(old.start) <= f64::from(old.pixels) * MAX_STRETCH;
        is_wide_enough && is_fine_enough && old.rows == new.rows
    }

    pub(crate) fn projection(&self, scene: &Scene) -> Projection {
        let left = self.x(scene.request.start);
        Projection { left, width: self.x(scene.request.end) - left }
    }

    /// The band under the point, and its row there, unless a header covers that.
    pub(crate) fn row_at(&self, point: Point) -> Option<(&Band, Rows)> {
        let height = point.y - self.top + self.scroll;
        let band = self.arrangement.within(&(height..height)).first()?;
        if point.y < self.top + (self.header_top(band) + band.header_height()).max(0.0) {
            return None;
        }
        Some((band, band.rows_within(&(height..height))?))
    }

    pub(crate) fn target(&self, scene: &Scene, point: Point) -> Option<Target> {
        let ((band, rows), projection) = (self.row_at(point)?, self.projection(scene));
        let (track, row) = (rows.track, rows.range.start);
        match band.body {
            Body::Rows(_) => {
                let bar = nearest(scene.bars_in(track, row), projection, point.x)?;
                Some(Target::Frame(FrameHandle { track, row, index: bar.index }))
            }
            Body::Counter => {
                let level = scene
                    .levels_in(track)
                    .iter()
                    .rfind(|level| projection.x(level.start) <= point.x)?;
                Some(Target::Counter { track, value: level.last })
            }
            Body::Usage | Body::Compact => {
                let columns = scene.usage_in(track);
                Some(Target::Usage {
                    track,
                    usage: *columns.get(projection.column(point.x, columns.len()))?,
                })
            }
            Body::None | Body::Sliver(_) => None,
        }
    }

    /// Where the arrow keys start: the leftmost frame of the topmost row that has one on screen.
    pub(crate) fn first_frame(&self, scene: &Scene) -> Option<FrameHandle> {
        let projection = self.projection(scene);
        let open = self.bands().iter().filter(|band| matches!(band.body, Body::Rows(_)));
        let mut rows = open.filter_map(|band| band.rows_within(&self.heights()));
        rows.find_map(|Rows { track, mut range }| {
            range.find_map(|row| {
                let bar =
                    scene.bars_in(track, row).iter().find(|bar| projection.x(bar.end) >= 0.0)?;
                (projection.x(bar.start) <= self.size.width).then_some(FrameHandle {
                    track,
                    row,
                    index: bar.index,
                })
            })
        })
    }
}

/// The bar at `x` or, failing that, the closest within [`SLOP`].
fn nearest(bars: &[Bar], projection: Projection, x: f64) -> Option<&Bar> {
    let after = bars.partition_point(|bar| projection.x(bar.start) <= x);
    let distance =
        |bar: &Bar| (projection.x(bar.start) - x).max(x - projection.x(bar.end)).max(0.0);
    let around = &bars[after.saturating_sub(1)..bars.len().min(after + 1)];
    around
        .iter()
        .filter(|bar| distance(bar) <= SLOP)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

#[cfg(test)]
mod tests {
    use flamewalk_protocol::{Role, SceneRow};

    use super::*;
    use crate::chart::arrangement::Folds;
    use crate::chart::arrangement::tests::layout;

    #[test]
    fn the_nearest_bar_agrees_with_measuring_them_all() {
        let mut rng = fastrand::Rng::with_seed(4);
        let projection = Projection { left: -10.0, width: 1.0 };
        for _ in 0..2000 {
            let mut edges: Vec<f32> =
                (0..2 * rng.usize(0..12)).map(|_| rng.f32() * 200.0).collect();
            edges.sort_by(f32::total_cmp);
            let bars: Vec<_> = edges
                .chunks(2)
                .map(|edge| Bar { start: edge[0], end: edge[1], ..Bar::default() })
                .collect();
            let x = rng.f64() * 200.0;
            let distance =
                |bar: &&Bar| (x - x.clamp(projection.x(bar.start), projection.x(bar.end))).abs();
            let closest = bars.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            assert_eq!(nearest(&bars, projection, x), closest.filter(|bar| distance(bar) <= SLOP));
        }
    }

    #[test]
    fn an_old_scene_is_hit_where_it_is_now_drawn() {
        let arrangement =
            Arrangement::new(&layout(&[(0, Role::Thread, 1, 50)]), &[0], &Folds::new());
        let size = Size { width: 1000.0, height: 400.0 };
        let viewport = Viewport::whole(1000).at_shares(0.5, 1.0);
        let geometry = Geometry {
            size,
            top: RULER_HEIGHT,
            viewport,
            arrangement: &arrangement,
            scroll: 100.0,
        };
        let bar = Bar { start: 0.5, end: 0.75, index: 7, ..Bar::default() };
        let scene = Scene {
            request: SceneRequest { start: 0, end: 1000, ..SceneRequest::default() },
            scene_rows: [4, 6].map(|row| SceneRow { track: 0, row, items: 0..1 }).into(),
            bars: vec![bar],
            ..Scene::default()
        };
        let at = |x, row| {
            geometry
                .target(&scene, Point { x, y: geometry.y(geometry.bands()[0].row_top(row)) + 5.0 })
        };
        assert_eq!(at(490.0, 6), Some(Target::Frame(FrameHandle { track: 0, row: 6, index: 7 })));
        assert_eq!(at(510.0, 6), None);
        assert_eq!(at(490.0, 4), None, "under the header that sticks to the top");
    }
}
