//! One row of frames or marks.

use std::ops::Range;

use flamewalk_protocol::{Bar, DiffColor, Outcome};

use super::chart::Painter;
use super::density::Span;
use super::labels::{Label, fit, fit_name};
use super::palette::Colour;
use super::surface::Rect;
use super::{Colouring, density};
use crate::chart::arrangement::{ROW_HEIGHT, SLIVER_HEIGHT};

/// The minimum widths, in CSS pixels, for a bar to get a gap after it, and corners and patterns.
const GAPPED_WIDTH: f64 = 3.0;
const DECORATED_WIDTH: f64 = 7.0;
/// In CSS pixels: the height of a nearly empty column, and the gap needed on each side of a thin
/// bar for it to be drawn at full height, so that a lone short frame stands out.
const LEAST_HEIGHT: f64 = 2.0;
const LONE_GAP: f64 = 12.0;
/// How far letters reach above and below their middle line.
const TEXT_REACH: f64 = 6.0;
const TEXT_INSET: f64 = 5.0;
const CAPTION_GAP: f64 = 7.0;

impl Painter<'_> {
    pub(super) fn frames(&mut self, bars: &[Bar], top: f64) {
        let rows = self.bar_rows(top);
        let stripes: Vec<_> = bars.iter().map(|bar| self.stripe(bar)).collect();
        self.fill_row(bars, &stripes, &rows, self.surface.snap(LEAST_HEIGHT));
        let (decorated, width) = (self.surface.snap(DECORATED_WIDTH), self.surface.width());
        for (bar, (x, _)) in bars.iter().zip(stripes) {
            if x.end - x.start >= decorated && x.end > 0 && x.start < width {
                let rect = Rect { x, y: rows.clone() };
                self.decorate(bar, &rect);
                self.label(bar, &rect, top + (ROW_HEIGHT - 1.0) / 2.0);
            }
        }
    }

    pub(super) fn sliver(&mut self, bars: &[Bar], top: f64) {
        let rows = self.surface.snap(top + 1.0)..self.surface.snap(top + SLIVER_HEIGHT - 1.0);
        let stripes: Vec<_> = bars.iter().map(|bar| self.stripe(bar)).collect();
        self.fill_row(bars, &stripes, &rows, self.surface.hairline());
    }

    /// Where frames are thinner than a pixel, a column's height shows how full it is, so that a
    /// mostly idle track looks idle.
    fn fill_row(
        &mut self,
        bars: &[Bar],
        stripes: &[(Range<i32>, Colour)],
        rows: &Range<i32>,
        least: i32,
    ) {
        let (width, height) = (self.surface.width(), rows.end - rows.start);
        let x = |position| self.projection.x(position) * self.surface.ratio();
        let span =
            |bar: &Bar| Span { left: x(bar.start), right: x(bar.end), density: bar.density.into() };
        let spans: Vec<Span> = bars.iter().map(span).collect();
        let shares = density::by_column(&spans, width);
        let mut columns = vec![(Colour::default(), 0); width as usize];
        // A decision may take no time, and must show all the same. Solid bars go over the others.
        let gap = LONE_GAP * self.surface.ratio();
        let is_solid = |index: usize| {
            let Span { left, right, .. } = spans[index];
            let is_alone = right - left <= 2.0 * self.surface.ratio()
                && spans[..index].last().is_none_or(|before| left - before.right > gap)
                && spans.get(index + 1).is_none_or(|after| after.left - right > gap);
            is_alone || spans[index].is_solid() || bars[index].style.outcome().is_some()
        };
        for index in (0..bars.len()).filter(|&index| !is_solid(index)) {
            for x in spans[index].columns(width).map(|x| x as usize) {
                let filled = (shares[x] * f64::from(height)).round() as i32;
                columns[x] = (stripes[index].1, filled.max(least).min(height));
            }
        }
        for (x, colour) in (0..bars.len()).filter(|&index| is_solid(index)).map(|it| &stripes[it]) {
            let [start, end] = [x.start, x.end.max(x.start)].map(|x| x.clamp(0, width) as usize);
            columns[start..end].fill((*colour, height));
        }
        self.surface.fill_columns(rows, &columns);
        self.thin_matches(bars, rows);
    }

    /// Instants are diamonds.
    pub(super) fn marks(&mut self, bars: &[Bar], top: f64) {
        let (radius, middle) = (self.surface.snap(4.0), self.surface.snap(top + ROW_HEIGHT / 2.0));
        let mut next_free = i32::MIN;
        for bar in bars {
            let (centre, width) = (self.stripe(bar).0.start, self.surface.width());
            // The first and last events of a trace are at its very edges, and should show whole.
            let centre = if (0..width).contains(&centre) {
                centre.min(width - radius - 1).max(radius)
            } else {
                centre
            };
            // Skip a mark that would be mostly hidden by the previous one.
            if centre < next_free && !bar.style.is_match() {
                continue;
            }
            next_free = centre + radius / 2;
            let colour = match self.fill(bar) {
                _ if bar.style.is_match() => self.palette.accent,
                faint if self.is_dimmed(bar) => faint,
                fill => self.palette.strong(fill),
            };
            for offset in -radius..=radius {
                let (reach, y) = (radius - offset.abs(), middle + offset);
                self.surface
                    .fill(&Rect { x: centre - reach..centre + reach + 1, y: y..y + 1 }, colour);
            }
        }
    }

    fn bar_rows(&self, top: f64) -> Range<i32> {
        self.surface.snap(top)..self.surface.snap(top + ROW_HEIGHT) - self.surface.hairline()
    }

    /// A bar's pixel columns. At least a hairline wide, so that a zero-length frame shows, even at
    /// the very end of the axis.
    pub(super) fn columns(&self, left: f64, right: f64) -> Range<i32> {
        let (hairline, width) = (self.surface.hairline(), self.surface.width());
        let (start, end) = (self.surface.snap(left), self.surface.snap(right));
        let start = if start <= width { start.min(width - hairline) } else { start };
        start..if right - left >= GAPPED_WIDTH { end - hairline } else { end.max(start + hairline) }
    }

    /// A bar's columns and colour. Thin bars are shaded, so a run of them differs from a wide
    /// frame.
    fn stripe(&self, bar: &Bar) -> (Range<i32>, Colour) {
        let (left, right) = (self.projection.x(bar.start), self.projection.x(bar.end));
        let is_thin = right - left < GAPPED_WIDTH;
        let colour = if is_thin && !self.is_dimmed(bar) {
            self.fill(bar).towards(self.palette.ink, 0.1)
        } else {
            self.fill(bar)
        };
        (self.columns(left, right), colour)
    }

    /// Draws thin search matches on top, in the accent colour and widened to be visible.
    fn thin_matches(&mut self, bars: &[Bar], rows: &Range<i32>) {
        for bar in bars.iter().filter(|bar| bar.style.is_match()) {
            let (x, least) = (self.stripe(bar).0, 2 * self.surface.hairline());
            if x.end - x.start < self.surface.snap(DECORATED_WIDTH) {
                self.surface.fill(
                    &Rect { x: x.start..x.end.max(x.start + least), y: rows.clone() },
                    self.palette.accent,
                );
            }
        }
    }

    fn is_dimmed(&self, bar: &Bar) -> bool {
        self.scene.is_searched && !bar.style.is_match()
    }

    fn has_diff_color(&self, bar: &Bar) -> bool {
        self.colouring == Colouring::Change && bar.style.hue != DiffColor::Same as u8
    }

    fn fill(&self, bar: &Bar) -> Colour {
        let fading = if self.is_dimmed(bar) {
            0.78
        } else if led_nowhere(bar) && !self.has_diff_color(bar) {
            0.5
        } else if !bar.style.is_work() {
            0.65
        } else {
            return self.palette.fill(bar.style, self.colouring);
        };
        self.palette.fill(bar.style, self.colouring).towards(self.palette.background, fading)
    }

    /// Adds patterns, borders and corners, so that an outcome is never shown by colour alone.
    fn decorate(&mut self, bar: &Bar, rect: &Rect) {
        let (palette, hairline) = (self.palette, self.surface.hairline());
        if led_nowhere(bar) {
            let (hatch, period) = (self.fill(bar), self.surface.snap(6.0).max(2));
            let weight = if self.has_diff_color(bar) { period / 2 } else { hairline };
            self.surface.shade(rect, |x, y, _| {
                if (x + y) % period < weight { hatch } else { palette.background }
            });
            let is_declined = bar.style.outcome() == Some(Outcome::Declined);
            let edge = if is_declined && !self.is_dimmed(bar) { palette.muted } else { hatch };
            let is_dash = |x: i32, y: i32| !is_declined || (x + y) % period < period / 2;
            self.surface.border(rect, hairline, |x, y, old| if is_dash(x, y) { edge } else { old });
        }
        if bar.style.is_unfinished() {
            let length = self.surface.snap(40.0).min((rect.x.end - rect.x.start) / 2);
            let tail = Rect { x: rect.x.end - length..rect.x.end, y: rect.y.clone() };
            let fade = |x, _, old: Colour| {
                old.towards(palette.background, (x - tail.x.start) as f32 / length as f32)
            };
            self.surface.shade(&tail, fade);
        }
        if bar.style.is_match() {
            self.surface.border(rect, hairline, |_, _, _| palette.accent);
        }
        self.surface.round_corners(rect, self.surface.snap(2.0), palette.background);
    }

    /// Text starts at the edge of the screen if the bar starts before it.
    fn label(&mut self, bar: &Bar, rect: &Rect, y: f64) {
        // Text is drawn last, so it would lie over a header or the next pane.
        if !(self.legible.start + TEXT_REACH..self.legible.end - TEXT_REACH).contains(&y) {
            return;
        }
        let css = |x: i32| f64::from(x.clamp(0, self.surface.width())) / self.surface.ratio();
        let (mut x, right) = (css(rect.x.start) + TEXT_INSET, css(rect.x.end) - TEXT_INSET / 2.0);
        let text =
            |index: u32| self.scene.texts.get(index as usize).filter(|text| !text.is_empty());
        let colour = if self.is_dimmed(bar) || bar.style.outcome() == Some(Outcome::NoMatch) {
            self.palette.muted
        } else {
            self.palette.ink
        };

        if bar.style.outcome() == Some(Outcome::Applied) {
            let width = (self.measure)('✓');
            let centred = (css(rect.x.start) + css(rect.x.end) - width) / 2.0;
            self.labels.push(Label { text: "✓".to_owned(), x: x.min(centred), y, colour });
            x += width + 3.0;
        }
        let Some(name) = text(bar.name).and_then(|name| fit_name(name, right - x, self.measure))
        else {
            return;
        };
        self.labels.push(Label { text: name.text, x, y, colour });
        x += name.width + CAPTION_GAP;
        // A caption cut shorter than this is useless, and a truncated duration is misleading.
        const LEAST: usize = 12;
        if name.is_whole
            && let Some(caption) =
                text(bar.caption).and_then(|text| fit(text, right - x, LEAST, self.measure))
        {
            let colour = if self.is_dimmed(bar) { colour } else { self.palette.soft_ink };
            self.labels.push(Label { text: caption.text, x, y, colour });
        }
    }
}

fn led_nowhere(bar: &Bar) -> bool {
    matches!(bar.style.outcome(), Some(Outcome::Declined | Outcome::NoMatch))
}
