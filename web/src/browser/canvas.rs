//! Replays a painting on a canvas, at most once for each frame of the display.

use std::collections::HashMap;

use leptos::html;
use leptos::prelude::*;
use serde::Serialize;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement, ImageData};

use crate::chart::{Point, Size};
use crate::paint::{Arrow, Measure, Overlay, Surface};

const FONT_SIZE: f64 = 12.0;

pub(crate) struct Canvas {
    element: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    surface: Surface,
    font_family: String,
    /// Cached character widths in CSS pixels. `measureText` is too slow to call for every label.
    widths: HashMap<char, f64>,
}

impl Canvas {
    fn new(element: HtmlCanvasElement) -> Option<Canvas> {
        // An opaque canvas is copied to the screen, not blended into it.
        #[derive(Serialize)]
        struct Options {
            alpha: bool,
        }
        let options = serde_wasm_bindgen::to_value(&Options { alpha: false }).ok()?;
        let context =
            element.get_context_with_context_options("2d", &options).ok()??.unchecked_into();
        let font_family =
            window().get_computed_style(&element).ok()??.get_property_value("font-family").ok()?;
        Some(Canvas {
            element,
            context,
            surface: Surface::default(),
            font_family,
            widths: HashMap::new(),
        })
    }

    pub(crate) fn draw(
        &mut self,
        size: Size,
        ratio: f64,
        paint: impl FnOnce(&mut Surface, &mut Measure) -> Overlay,
    ) {
        self.resize(size, ratio);
        let Canvas { context, surface, widths, .. } = self;
        let mut measure = |character: char| {
            let width = || {
                context
                    .measure_text(character.encode_utf8(&mut [0; 4]))
                    .map_or(0.0, |text| text.width())
            };
            *widths.entry(character).or_insert_with(|| width() / ratio)
        };
        let Overlay { labels, arrows, arrow_colour } = paint(surface, &mut measure);
        let _ =
            ImageData::new_with_u8_clamped_array(Clamped(surface.bytes()), surface.width() as u32)
                .and_then(|image| context.put_image_data(&image, 0.0, 0.0));

        let mut colour = None;
        for label in labels {
            if colour.replace(label.colour) != Some(label.colour) {
                context.set_fill_style_str(&label.colour.css());
            }
            // The baseline that centres lower-case text and digits on the label's middle line.
            let baseline = surface.snap(label.y + FONT_SIZE * 0.35);
            let _ = context.fill_text(&label.text, surface.snap(label.x).into(), baseline.into());
        }
        self.draw_arrows(&arrows, &arrow_colour.css());
    }

    pub(crate) fn element(&self) -> &HtmlCanvasElement {
        &self.element
    }

    fn draw_arrows(&self, arrows: &[Arrow], colour: &str) {
        let (context, ratio) = (&self.context, self.surface.ratio());
        let device = |Point { x, y }| (x * ratio, y * ratio);
        for arrow in arrows {
            let ([from, to], [first, second]) =
                ([arrow.from, arrow.to].map(device), arrow.controls().map(device));
            let head = Arrow::HEAD * ratio;
            context.set_stroke_style_str(colour);
            context.set_fill_style_str(colour);
            context.set_line_width(1.5 * ratio);
            let dashes = if arrow.is_dashed { &[4.0 * ratio][..] } else { &[] };
            let _ = serde_wasm_bindgen::to_value(dashes).map(|it| context.set_line_dash(&it));
            context.begin_path();
            context.move_to(from.0, from.1);
            context.bezier_curve_to(first.0, first.1, second.0, second.1, to.0 - head, to.1);
            context.stroke();
            context.begin_path();
            context.move_to(to.0, to.1);
            context.line_to(to.0 - head, to.1 - head * 0.6);
            context.line_to(to.0 - head, to.1 + head * 0.6);
            context.fill();
        }
    }

    /// One pixel of the canvas is exactly one of the display, so nothing is ever resampled.
    fn resize(&mut self, size: Size, ratio: f64) {
        let before = (self.surface.width(), self.surface.height(), self.surface.ratio());
        self.surface.resize(size, ratio);
        let (width, height) = (self.surface.width(), self.surface.height());
        if before == (width, height, ratio) {
            return;
        }
        self.element.set_width(width as u32);
        self.element.set_height(height as u32);
        for (property, pixels) in [("width", width), ("height", height)] {
            let _ = HtmlElement::style(&self.element)
                .set_property(property, &format!("{}px", f64::from(pixels) / ratio));
        }
        self.context.set_font(&format!("{}px {}", FONT_SIZE * ratio, self.font_family));
        self.widths.clear();
    }
}

/// Calls `draw` before the next frame whenever a signal that `watch` reads has changed.
pub(crate) fn use_canvas(
    node: NodeRef<html::Canvas>,
    watch: impl Fn() + 'static,
    draw: impl Fn(&mut Canvas) + Copy + 'static,
) {
    let canvas = StoredValue::new_local(None);
    let scheduled = StoredValue::new(None::<AnimationFrameRequestHandle>);
    Effect::new(move || {
        watch();
        let Some(element) = node.get().filter(|_| scheduled.read_value().is_none()) else { return };
        let handle = request_animation_frame_with_handle(move || {
            scheduled.set_value(None);
            canvas.update_value(|canvas: &mut Option<Canvas>| {
                *canvas = canvas.take().or_else(|| Canvas::new(element));
                canvas.iter_mut().for_each(|canvas| untrack(|| draw(canvas)));
            });
        });
        scheduled.set_value(handle.ok());
    });
    on_cleanup(move || scheduled.get_value().into_iter().for_each(|handle| handle.cancel()));
}
