//! A buffer of device pixels. Everything drawn is clipped to it.

use std::ops::Range;

use super::palette::Colour;
use crate::chart::Size;

/// In device pixels, which are `i32` throughout; CSS pixels are `f64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rect {
    pub(super) x: Range<i32>,
    pub(super) y: Range<i32>,
}

#[derive(Debug, Default)]
pub(crate) struct Surface {
    pixels: Vec<Colour>,
    width: i32,
    height: i32,
    /// The rows that can be drawn on.
    rows: Range<i32>,
    /// Device pixels to one CSS pixel.
    ratio: f64,
}

impl Surface {
    /// The content is undefined until it is painted.
    pub(crate) fn resize(&mut self, size: Size, ratio: f64) {
        self.ratio = ratio;
        (self.width, self.height) = (self.snap(size.width).max(1), self.snap(size.height).max(1));
        self.pixels.resize(self.width as usize * self.height as usize, Colour::default());
        self.rows = 0..self.height;
    }

    /// Keeps all drawing between these heights, in CSS pixels.
    pub(super) fn confine(&mut self, heights: Range<f64>) {
        self.rows = self.snap(heights.start).clamp(0, self.height)
            ..self.snap(heights.end).clamp(0, self.height);
    }

    pub(crate) fn width(&self) -> i32 {
        self.width
    }

    pub(crate) fn height(&self) -> i32 {
        self.height
    }

    pub(crate) fn ratio(&self) -> f64 {
        self.ratio
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    /// The nearest device pixel, clamped so that later arithmetic cannot overflow.
    pub(crate) fn snap(&self, css: f64) -> i32 {
        ((css * self.ratio + 0.5).floor() as i32).clamp(-1 << 24, 1 << 24)
    }

    /// One CSS pixel, in whole device pixels.
    pub(super) fn hairline(&self) -> i32 {
        (self.ratio as i32).max(1)
    }

    pub(super) fn fill(&mut self, rect: &Rect, colour: Colour) {
        let columns = clip(&rect.x, &(0..self.width));
        for row in clip(&rect.y, &self.rows) {
            self.pixels[row * self.width as usize..][columns.clone()].fill(colour);
        }
    }

    /// Replaces each pixel with what `shader` makes of its position and colour.
    pub(super) fn shade(&mut self, rect: &Rect, shader: impl Fn(i32, i32, Colour) -> Colour) {
        for row in clip(&rect.y, &self.rows) {
            for column in clip(&rect.x, &(0..self.width)) {
                let pixel = &mut self.pixels[row * self.width as usize + column];
                *pixel = shader(column as i32, row as i32, *pixel);
            }
        }
    }

    /// Paints each column of pixels in its colour, from the top of `rows` down by its height.
    /// The lowest line is painted first, and each line above starts as a copy of the one below.
    pub(super) fn fill_columns(&mut self, rows: &Range<i32>, columns: &[(Colour, i32)]) {
        let (shown, width) = (clip(rows, &self.rows), self.width as usize);
        let mut by_lowest_line = vec![Vec::new(); shown.len()];
        for (x, &(_, height)) in columns.iter().enumerate() {
            let lines = (rows.start + height - shown.start as i32).min(shown.len() as i32);
            if lines > 0 {
                by_lowest_line[lines as usize - 1].push(x);
            }
        }
        for (line, starting) in shown.clone().zip(by_lowest_line).rev() {
            if line + 1 < shown.end {
                self.pixels.copy_within((line + 1) * width..(line + 2) * width, line * width);
            }
            starting.into_iter().for_each(|x| self.pixels[line * width + x] = columns[x].0);
        }
    }

    /// Draws a border just inside the rectangle.
    pub(super) fn border(
        &mut self,
        Rect { x, y }: &Rect,
        thickness: i32,
        shader: impl Fn(i32, i32, Colour) -> Colour,
    ) {
        for side in [
            Rect { x: x.clone(), y: y.start..y.start + thickness },
            Rect { x: x.clone(), y: y.end - thickness..y.end },
            Rect { x: x.start..x.start + thickness, y: y.clone() },
            Rect { x: x.end - thickness..x.end, y: y.clone() },
        ] {
            self.shade(&side, &shader);
        }
    }

    pub(super) fn round_corners(&mut self, Rect { x, y }: &Rect, radius: i32, background: Colour) {
        let (inner_x, inner_y) =
            ([x.start + radius, x.end - radius], [y.start + radius, y.end - radius]);
        for (centre_x, columns) in inner_x.into_iter().zip([x.start..inner_x[0], inner_x[1]..x.end])
        {
            for (centre_y, rows) in
                inner_y.into_iter().zip([y.start..inner_y[0], inner_y[1]..y.end])
            {
                self.shade(&Rect { x: columns.clone(), y: rows }, |x, y, colour| {
                    let (dx, dy) = ((x - centre_x) as f32 + 0.5, (y - centre_y) as f32 + 0.5);
                    let outside = (dx * dx + dy * dy).sqrt() - radius as f32 + 0.5;
                    if outside > 0.0 {
                        colour.towards(background, outside.min(1.0))
                    } else {
                        colour
                    }
                });
            }
        }
    }

    #[cfg(test)]
    pub(super) fn pixel(&self, x: i32, y: i32) -> Colour {
        self.pixels[(y * self.width + x) as usize]
    }
}

fn clip(range: &Range<i32>, to: &Range<i32>) -> Range<usize> {
    let start = range.start.max(to.start).min(to.end);
    start as usize..range.end.clamp(start, to.end) as usize
}

#[cfg(test)]
mod tests {
    use flamewalk_protocol::Kind;

    use super::*;
    use crate::paint::Palette;

    #[test]
    fn columns_agree_with_filling_each_rectangle() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let [mut striped, mut filled] = [(); 2].map(|()| Surface::default());
            for surface in [&mut striped, &mut filled] {
                surface.resize(Size { width: 20.0, height: 10.0 }, 1.5);
            }
            let rows = rng.i32(-5..20)..rng.i32(-5..20);
            let column = |_| {
                let colour = Palette::of(false).kind(rng.choice(Kind::ALL).unwrap());
                (colour, rng.i32(0..=(rows.end - rows.start).max(0)))
            };
            let columns: Vec<_> = (0..filled.width()).map(column).collect();
            striped.fill_columns(&rows, &columns);
            for (x, (colour, height)) in (0..).zip(columns) {
                filled.fill(&Rect { x: x..x + 1, y: rows.start..rows.start + height }, colour);
            }
            assert_eq!(striped.bytes(), filled.bytes());
        }
    }
}
