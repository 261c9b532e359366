//! The whole chart: grid, tracks, highlights and ruler.

use flamewalk_protocol::{Layout, Role, Scene, Spot, Unit};

use super::labels::{Label, Measure};
use super::palette::{Colouring, Palette};
use super::surface::{Rect, Surface};
use crate::chart::arrangement::{Band, Body, HEADER_HEIGHT, Section};
use crate::chart::geometry::{Geometry, Projection, RULER_HEIGHT};
use crate::chart::ticks::ticks;

/// A frame to outline. It has its own times, so it shows even where it is merged into a bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Highlight {
    pub(crate) spot: Spot,
    pub(crate) start: i64,
    /// `None` for an instant.
    pub(crate) duration: Option<i64>,
}

/// All that one painting of the chart depends on.
pub(crate) struct ChartPainting<'a> {
    pub(crate) geometry: Geometry<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) scene: &'a Scene,
    pub(crate) unit: Unit,
    pub(crate) palette: &'static Palette,
    pub(crate) colouring: Colouring,
    pub(crate) hovered: Option<Highlight>,
    pub(crate) selected: Option<Highlight>,
}

pub(super) struct Painter<'a> {
    pub(super) surface: &'a mut Surface,
    pub(super) measure: &'a mut Measure<'a>,
    pub(super) labels: Vec<Label>,
    pub(super) scene: &'a Scene,
    pub(super) projection: Projection,
    pub(super) palette: &'static Palette,
    pub(super) colouring: Colouring,
}

impl ChartPainting<'_> {
    /// Returns the text that goes on top of the pixels.
    pub(crate) fn paint(&self, surface: &mut Surface, measure: &mut Measure) -> Vec<Label> {
        let &ChartPainting { geometry, scene, palette, colouring, .. } = self;
        let projection = geometry.projection(scene);
        let mut painter =
            Painter { surface, measure, labels: Vec::new(), scene, projection, palette, colouring };
        let ticks = ticks(geometry.viewport, geometry.size.width, self.unit);
        let lines: Vec<f64> = ticks.iter().map(|&(offset, _)| geometry.x(offset)).collect();

        painter.grid(&lines, geometry.size.height);
        geometry.bands().iter().for_each(|band| self.paint_band(&mut painter, band));
        for (highlight, thickness) in [(self.hovered, 1), (self.selected, 2)] {
            highlight.inspect(|highlight| self.outline(&mut painter, highlight, thickness));
        }
        // Again, over rows that have scrolled under the ruler.
        painter.grid(&lines, RULER_HEIGHT);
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
        painter.labels
    }

    fn paint_band(&self, painter: &mut Painter, band: &Band) {
        let Some(rows) = band.rows_within(&self.geometry.heights()) else { return };
        let track = &self.layout.tracks[rows.track as usize];
        for row in rows.range {
            let (bars, top) =
                (|| self.scene.bars_in(rows.track, row), self.geometry.y(band.row_top(row)));
            match (band.body, track.role) {
                (_, Role::Counter(range)) => {
                    painter.counter(self.scene.levels_in(rows.track), range, top)
                }
                (Body::Sliver(_), _) => {
                    painter.sliver(bars(), self.geometry.y(band.top + HEADER_HEIGHT))
                }
                _ if row == 0 && track.marks > 0 => painter.marks(bars(), top),
                _ => painter.frames(bars(), top),
            }
        }
    }

    fn outline(
        &self,
        painter: &mut Painter,
        &Highlight { spot, start, duration }: &Highlight,
        thickness: i32,
    ) {
        let is_its_band = |band: &&Band| {
            band.section == Section::Track(spot.track) && matches!(band.body, Body::Rows(_))
        };
        let Some(band) = self.geometry.bands().iter().find(is_its_band) else { return };
        let mut x =
            painter.columns(self.geometry.x(start), self.geometry.x(start + duration.unwrap_or(0)));
        // Around an instant's diamond or a thin frame, not over it.
        let least = painter.surface.snap(if duration.is_some() { 7.0 } else { 15.0 });
        let padding = (least - (x.end - x.start)).max(0) / 2;
        x = x.start - padding..x.end + padding;
        let rect = Rect { x, y: painter.bar_rows(self.geometry.y(band.row_top(spot.row))) };
        painter
            .surface
            .border(&rect, thickness * painter.surface.hairline(), |_, _, _| self.palette.ink);
    }
}

impl Painter<'_> {
    /// Clears from the top down to `bottom`, and draws a line at each position.
    fn grid(&mut self, lines: &[f64], bottom: f64) {
        let (width, hairline) = (self.surface.width(), self.surface.hairline());
        let mut stripes = vec![(0..width, self.palette.background)];
        stripes.extend(
            lines
                .iter()
                .map(|&x| self.surface.snap(x))
                .map(|x| (x..x + hairline, self.palette.grid)),
        );
        self.surface.stripes(&(0..self.surface.snap(bottom)), stripes.into_iter());
    }
}

#[cfg(test)]
mod tests {
    use flamewalk_protocol::{Bar, Kind, Look, Outcome, SceneRequest, Strip};

    use super::*;
    use crate::chart::Size;
    use crate::chart::arrangement::tests::layout;
    use crate::chart::arrangement::{Arrangement, Folds};
    use crate::chart::viewport::Viewport;

    /// The middle line of the first row, in CSS pixels.
    const ROW: f64 = 57.5;

    /// Paints the right half of a scene with one row, 500 CSS pixels wide.
    fn paint(bars: &[(f32, f32, Option<Outcome>)], ratio: f64) -> (Surface, Vec<(String, f64)>) {
        let layout = layout(&[(0, Role::Thread, 1, 1)]);
        let (size, arrangement) =
            (Size { width: 500.0, height: 100.0 }, Arrangement::new(&layout, &Folds::new()));
        let bar = |&(start, end, outcome): &_| Bar {
            start,
            end,
            index: 0,
            name: 1,
            caption: 2,
            look: Look::new(Kind::Rule, outcome, 0, false),
        };
        let scene = Scene {
            request: SceneRequest { start: 0, end: 1000, ..SceneRequest::default() },
            strips: vec![Strip { track: 0, row: 0, items: 0..bars.len() as u32 }],
            bars: bars.iter().map(bar).collect(),
            texts: ["", "Fuse", "5 ms"].map(str::to_owned).into(),
            ..Scene::default()
        };
        let viewport = Viewport::whole(1000).at_shares(0.5, 1.0);
        let painting = ChartPainting {
            geometry: Geometry { size, viewport, arrangement: &arrangement, scroll: 0.0 },
            layout: &layout,
            scene: &scene,
            unit: Unit::Nanoseconds,
            palette: Palette::of(false),
            colouring: Colouring::Kind,
            hovered: None,
            selected: None,
        };
        let mut surface = Surface::default();
        surface.resize(size, ratio);
        let labels = painting.paint(&mut surface, &mut |_| 6.0).into_iter();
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
    fn a_declined_frame_is_hatched() {
        let (surface, _) = paint(&[(0.5, 0.6, Some(Outcome::Declined))], 1.0);
        let bare = (10..70).filter(|&x| surface.pixel(x, 57) == Palette::of(false).background);
        assert_eq!(bare.count(), 50);
    }
}
