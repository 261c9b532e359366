//! The whole chart: grid, tracks, highlights and ruler.

use std::ops::Range;

use flamewalk_protocol::{Details, FrameHandle, HoverInfo, Layout, PathLink, Role, Scene, Unit};

use super::flows::{Arrow, arrows};
use super::labels::{Label, Measure, fit};
use super::palette::{Colour, Colouring, Palette};
use super::surface::{Rect, Surface};
use crate::chart::arrangement::{Band, Body, HEADER_HEIGHT, Section};
use crate::chart::geometry::{Geometry, Projection, RULER_HEIGHT};
use crate::chart::panes::{Pane, Panes};
use crate::chart::ticks::ticks;
use crate::wording;

/// A frame to outline. It has its own times, so it shows even where it is merged into a bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Highlight {
    pub(crate) handle: FrameHandle,
    pub(crate) start: i64,
    /// `None` for an instant.
    pub(crate) duration: Option<i64>,
}

impl From<&HoverInfo> for Highlight {
    fn from(hover_info: &HoverInfo) -> Highlight {
        Highlight {
            handle: hover_info.handle,
            start: hover_info.start,
            duration: hover_info.duration,
        }
    }
}

/// What the canvas draws on top of the pixels.
#[derive(Default)]
pub(crate) struct Overlay {
    pub(crate) labels: Vec<Label>,
    pub(crate) arrows: Vec<Arrow>,
    pub(crate) arrow_colour: Colour,
}

/// All that one painting of the chart depends on.
pub(crate) struct ChartPainting<'a> {
    pub(crate) panes: Panes<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) scene: &'a Scene,
    pub(crate) unit: Unit,
    pub(crate) palette: &'static Palette,
    pub(crate) colouring: Colouring,
    /// The frames to outline, each with the thickness of its outline.
    pub(crate) highlights: Vec<(Highlight, i32)>,
    /// The frame whose flows are drawn.
    pub(crate) selected: Option<&'a Details>,
    /// The links of the critical path, if that is shown.
    pub(crate) path_links: &'a [PathLink],
    pub(crate) range: Option<(i64, i64)>,
    /// True for a saved PNG, which must paint the range and header text that are otherwise HTML.
    pub(crate) is_picture: bool,
}

pub(super) struct Painter<'a> {
    pub(super) surface: &'a mut Surface,
    pub(super) measure: &'a mut Measure<'a>,
    pub(super) labels: Vec<Label>,
    /// The heights at which the current band is not covered by a header or another pane.
    pub(super) legible: Range<f64>,
    pub(super) scene: &'a Scene,
    pub(super) projection: Projection,
    pub(super) palette: &'static Palette,
    pub(super) colouring: Colouring,
}

impl ChartPainting<'_> {
    pub(crate) fn paint(&self, surface: &mut Surface, measure: &mut Measure) -> Overlay {
        let (&ChartPainting { scene, palette, colouring, .. }, geometry) =
            (self, self.panes.get(Pane::Rest));
        let projection = geometry.projection(scene);
        let mut painter = Painter {
            surface,
            measure,
            labels: Vec::new(),
            legible: 0.0..0.0,
            scene,
            projection,
            palette,
            colouring,
        };
        let ticks = ticks(geometry.viewport, geometry.size.width, self.unit);
        let lines: Vec<f64> = ticks.iter().map(|&(offset, _)| geometry.x(offset)).collect();
        painter.grid(&lines);
        self.panes.0.iter().for_each(|geometry| self.paint_pane(&mut painter, geometry));
        if let Some((start, end)) = self.range.filter(|_| self.is_picture) {
            painter.surface.confine(0.0..geometry.size.height);
            let band = Rect {
                x: painter.columns(geometry.x(start), geometry.x(end)),
                y: 0..painter.surface.height(),
            };
            painter.surface.shade(&band, |_, _, colour| colour.towards(palette.accent, 0.12));
        }
        for ((_, text), line) in ticks.into_iter().zip(lines) {
            let (x, width) = (line + 5.0, text.chars().map(&mut *painter.measure).sum::<f64>());
            if x >= 0.0 && x + width <= geometry.size.width {
                painter.labels.push(Label {
                    text,
                    x,
                    y: RULER_HEIGHT / 2.0,
                    colour: palette.muted,
                });
            }
        }
        let arrows = arrows(&self.panes, self.layout, self.selected, self.path_links);
        Overlay { labels: painter.labels, arrows, arrow_colour: palette.accent }
    }

    fn paint_pane(&self, painter: &mut Painter, geometry: &Geometry) {
        let (top, bottom) = (geometry.top, geometry.size.height);
        painter.surface.confine(top..bottom);
        for band in geometry.bands().iter().filter(|_| top < bottom) {
            let header = top + geometry.header_top(band);
            painter.legible = (header + band.header_height()).max(top)..bottom;
            self.paint_band(painter, geometry, band);
            for (highlight, thickness) in &self.highlights {
                if band.is_open() && band.section == Section::Track(highlight.handle.track) {
                    painter.outline(geometry, band, highlight, *thickness);
                }
            }
            match (band.body, band.section) {
                (Body::Compact, Section::Track(track)) => {
                    painter.legible = top..bottom;
                    painter.inline_name(
                        &self.layout.tracks[track as usize].name,
                        geometry.y(band.top),
                        band.row_height(),
                    );
                }
                _ => self.paint_header(painter, band.section, header, top..bottom),
            }
        }
        if top > RULER_HEIGHT {
            let (y, x) = (painter.surface.snap(top), 0..painter.surface.width());
            painter
                .surface
                .fill(&Rect { x, y: y..y + painter.surface.hairline() }, self.palette.muted);
        }
    }

    fn paint_header(&self, painter: &mut Painter, section: Section, top: f64, pane: Range<f64>) {
        const INSET: f64 = 10.0;
        let (palette, surface, y) =
            (self.palette, &mut *painter.surface, top + HEADER_HEIGHT / 2.0);
        let rect =
            Rect { x: 0..surface.width(), y: surface.snap(top)..surface.snap(top + HEADER_HEIGHT) };
        surface.fill(
            &rect,
            if matches!(section, Section::Group(_)) { palette.pressed } else { palette.raised },
        );
        if self.is_picture && pane.contains(&y) {
            let ((name, summary), mut x) = (wording::header(self.layout, section), INSET);
            let right = f64::from(surface.width()) / surface.ratio() - INSET;
            for (text, colour) in [(name, palette.ink), (summary, palette.muted)] {
                let Some(fitted) = fit(&text, right - x, 1, painter.measure) else { return };
                painter.labels.push(Label { text: fitted.text, x, y, colour });
                x += fitted.width + INSET;
            }
        }
    }

    fn paint_band(&self, painter: &mut Painter, geometry: &Geometry, band: &Band) {
        let Some(rows) = band.rows_within(&geometry.heights()) else { return };
        let track = &self.layout.tracks[rows.track as usize];
        for row in rows.range {
            let (bars, top) =
                (|| self.scene.bars_in(rows.track, row), geometry.y(band.row_top(row)));
            match (band.body, track.role) {
                (_, Role::Counter(range)) => {
                    painter.counter(self.scene.levels_in(rows.track), range, top)
                }
                (_, Role::Utilization) => {
                    painter.usage(self.scene.usage_in(rows.track), top, band.row_height())
                }
                (Body::Sliver(_), _) => {
                    painter.sliver(bars(), geometry.y(band.top + HEADER_HEIGHT))
                }
                _ if row == 0 && track.marks > 0 => painter.marks(bars(), top),
                _ => painter.frames(bars(), top),
            }
        }
    }
}
impl Painter<'_> {
    fn outline(
        &mut self,
        geometry: &Geometry,
        band: &Band,
        &Highlight { handle, start, duration }: &Highlight,
        thickness: i32,
    ) {
        let ink = self.palette.ink;
        let mut x = self.columns(geometry.x(start), geometry.x(start + duration.unwrap_or(0)));
        // Widen the outline to go around an instant's diamond or a thin frame, not over it.
        let least = self.surface.snap(if duration.is_some() { 7.0 } else { 15.0 });
        let padding = (least - (x.end - x.start)).max(0) / 2;
        x = x.start - padding..x.end + padding;
        let top = geometry.y(band.row_top(handle.row));
        let rect = Rect {
            x,
            y: self.surface.snap(top)
                ..self.surface.snap(top + band.row_height()) - self.surface.hairline(),
        };
        self.surface.border(&rect, thickness * self.surface.hairline(), |_, _, _| ink);
    }

    /// Clears everything, and draws a line at each position.
    fn grid(&mut self, lines: &[f64]) {
        let (width, hairline) = (self.surface.width(), self.surface.hairline());
        let height = self.surface.height();
        let mut columns = vec![(self.palette.background, height); width as usize];
        for x in lines.iter().map(|&x| self.surface.snap(x)) {
            let [start, end] = [x, x + hairline].map(|x| x.clamp(0, width) as usize);
            columns[start..end].fill((self.palette.grid, height));
        }
        self.surface.fill_columns(&(0..height), &columns);
    }
}

#[cfg(test)]
mod tests {
    use flamewalk_protocol::{Bar, BarStyle, Kind, Outcome, SceneRequest, SceneRow};

    use super::*;
    use crate::chart::Size;
    use crate::chart::arrangement::tests::layout;
    use crate::chart::arrangement::{Arrangement, Folds, ROW_HEIGHT};
    use crate::chart::viewport::Viewport;

    /// The middle line of the first row, in CSS pixels.
    const ROW: f64 = 57.5;

    /// Paints the right half of a scene with one row, 500 CSS pixels wide.
    fn paint(bars: &[(f32, f32, Option<Outcome>)], ratio: f64) -> (Surface, Vec<(String, f64)>) {
        let layout = layout(&[(0, Role::Thread, 1, 1)]);
        let size = Size { width: 500.0, height: 100.0 };
        let arrangements = [Arrangement::default(), Arrangement::new(&layout, &[0], &Folds::new())];
        let bar = |&(start, end, outcome): &_| Bar {
            start,
            end,
            density: 1.0,
            index: 0,
            name: 1,
            caption: 2,
            style: BarStyle::new(Kind::Rule, outcome, 0, false),
        };
        let scene = Scene {
            request: SceneRequest { start: 0, end: 1000, ..SceneRequest::default() },
            scene_rows: vec![SceneRow { track: 0, row: 0, items: 0..bars.len() as u32 }],
            bars: bars.iter().map(bar).collect(),
            texts: ["", "Fuse", "5 ms"].map(str::to_owned).into(),
            ..Scene::default()
        };
        let viewport = Viewport::whole(1000).at_shares(0.5, 1.0);
        let painting = ChartPainting {
            panes: Panes::new(size, viewport, &arrangements, [0.0; 2]),
            layout: &layout,
            scene: &scene,
            unit: Unit::Nanoseconds,
            palette: Palette::of(false),
            colouring: Colouring::Kind,
            highlights: Vec::new(),
            selected: None,
            path_links: &[],
            range: None,
            is_picture: false,
        };
        let mut surface = Surface::default();
        surface.resize(size, ratio);
        let labels = painting.paint(&mut surface, &mut |_| 6.0).labels.into_iter();
        (
            surface,
            labels.filter(|label| label.y == ROW).map(|label| (label.text, label.x)).collect(),
        )
    }

    #[test]
    fn a_label_stays_in_view_and_an_applied_frame_has_a_tick() {
        let (_, labels) = paint(&[(0.0, 0.625, None), (0.75, 0.8, Some(Outcome::Applied))], 1.0);
        let expected = [("Fuse", 5.0), ("5 ms", 36.0), ("✓", 255.0), ("Fuse", 264.0)];
        assert_eq!(labels, expected.map(|(text, x)| (text.to_owned(), x)));
    }

    #[test]
    fn edges_fall_on_device_pixels_and_empty_frames_show() {
        let palette = Palette::of(false);
        for (ratio, expected) in
            [(1.0, [125, 249, 499]), (2.0, [250, 498, 998]), (1.5, [188, 374, 749])]
        {
            let (surface, _) = paint(&[(0.625, 0.75, None), (1.0, 1.0, None)], ratio);
            let is_filled = |x| {
                surface.pixel(x, surface.snap(ROW)) != palette.background
                    && surface.pixel(x, surface.snap(ROW)) != palette.grid
            };
            let edges: Vec<_> =
                (1..surface.width()).filter(|&x| is_filled(x) != is_filled(x - 1)).collect();
            assert_eq!(edges, expected, "at {ratio}");
        }
    }

    #[test]
    fn a_row_of_thin_frames_is_as_full_as_they_are_busy() {
        // A frame starts in each pixel, and lasts for 0.3 of it.
        let start = |pixel: u16| 0.5 + (f32::from(pixel) + 0.1) / 1000.0;
        let bars: Vec<_> = (0..500).map(|it| (start(it), start(it) + 0.0003, None)).collect();
        let ((surface, _), palette) = (paint(&bars, 1.0), Palette::of(false));
        let top = (ROW - (ROW_HEIGHT - 1.0) / 2.0) as i32;
        let pixels = (top..top + ROW_HEIGHT as i32 - 1).flat_map(|y| (0..500).map(move |x| (x, y)));
        let is_filled =
            |&(x, y): &_| ![palette.background, palette.grid].contains(&surface.pixel(x, y));
        let share = pixels.clone().filter(is_filled).count() as f64 / pixels.count() as f64;
        assert!((0.27..0.33).contains(&share), "{share}");
    }

    #[test]
    fn a_declined_frame_is_hatched() {
        let (surface, _) = paint(&[(0.5, 0.6, Some(Outcome::Declined))], 1.0);
        let bare = (10..70).filter(|&x| surface.pixel(x, 57) == Palette::of(false).background);
        assert_eq!(bare.count(), 50);
    }
}
