//! A GPU's utilization: each column is as full as the device was busy, in the colours of its work.

use flamewalk_protocol::Usage;

use super::chart::Painter;
use super::labels::{Label, fit};
use super::surface::Rect;

impl Painter<'_> {
    pub(super) fn usage(&mut self, columns: &[Usage], top: f64, height: f64) {
        let rows =
            self.surface.snap(top)..self.surface.snap(top + height) - self.surface.hairline();
        let fading = if self.scene.is_searched { 0.5 } else { 0.0 };
        let colours = self.palette.gpu.map(|it| it.towards(self.palette.background, fading));
        for x in 0..self.surface.width() {
            let column =
                self.projection.column((f64::from(x) + 0.5) / self.surface.ratio(), columns.len());
            let (mut bottom, mut busy) = (rows.end, 0);
            for (&share, colour) in columns.get(column).into_iter().flatten().zip(colours) {
                busy = (busy + i32::from(share)).min(255);
                let top = rows.end - (busy * (rows.end - rows.start) + 254) / 255;
                self.surface.fill(&Rect { x: x..x + 1, y: top..bottom }, colour);
                bottom = top;
            }
        }
    }

    /// The name of a track that has no header, over the start of its line.
    pub(super) fn inline_name(&mut self, name: &str, top: f64, height: f64) {
        const WIDTH: f64 = 118.0;
        const INSET: f64 = 6.0;
        let rect = Rect {
            x: 0..self.surface.snap(WIDTH),
            y: self.surface.snap(top)..self.surface.snap(top + height),
        };
        let raised = self.palette.raised;
        self.surface.shade(&rect, |_, _, colour| colour.towards(raised, 0.75));
        let y = top + height / 2.0;
        if let Some(fitted) = fit(name, WIDTH - INSET, 1, self.measure)
            .filter(|_| self.legible.contains(&(y - INSET)))
        {
            self.labels.push(Label { text: fitted.text, x: INSET, y, colour: self.palette.ink });
        }
    }
}
