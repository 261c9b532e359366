//! Fitting text into bars.

use super::palette::Colour;
use crate::wording::unqualified;

/// One run of text. The position is of its left end and its middle line, in CSS pixels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Label {
    pub(crate) text: String,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) colour: Colour,
}

/// The width of a character in CSS pixels.
pub(crate) type Measure<'a> = dyn FnMut(char) -> f64 + 'a;

pub(super) struct Fitted {
    pub(super) text: String,
    pub(super) width: f64,
    pub(super) is_whole: bool,
}

/// As much of `text` as fits, with an ellipsis if cut. `None` if under `least` characters fit.
pub(super) fn fit(text: &str, room: f64, least: usize, measure: &mut Measure) -> Option<Fitted> {
    let ellipsis = measure('…');
    let (mut fitted, mut width) = (String::new(), 0.0);
    // The longest prefix that leaves room for the ellipsis: bytes, characters and width.
    let mut cut = (0, 0, 0.0);
    for character in text.chars().map(visible) {
        width += measure(character);
        if width > room {
            fitted.truncate(cut.0);
            return (cut.1 >= least).then(|| Fitted {
                text: fitted + "…",
                width: cut.2 + ellipsis,
                is_whole: false,
            });
        }
        fitted.push(character);
        if width + ellipsis <= room {
            cut = (fitted.len(), cut.1 + 1, width);
        }
    }
    Some(Fitted { text: fitted, width, is_whole: true })
}

/// A name that does not fit loses its qualifiers first: the last part says the most.
pub(super) fn fit_name(name: &str, room: f64, measure: &mut Measure) -> Option<Fitted> {
    const LEAST: usize = 2;
    let whole = fit(name, room, LEAST, measure);
    match unqualified(name) {
        Some(short) if !whole.as_ref().is_some_and(|fitted| fitted.is_whole) => {
            fit(short, room, LEAST, measure).map(|fitted| Fitted { is_whole: false, ..fitted })
        }
        _ => whole,
    }
}

/// Control characters and the marks that reorder text must not act on a label.
fn visible(character: char) -> char {
    match character {
        '\n' | '\r' | '\t' => ' ',
        _ if flamewalk_protocol::Escaped::escapes(character) => '\u{fffd}',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_shorten_from_the_least_telling_end() {
        for (name, room, expected) in [
            ("aten::conv2d", 12.0, Some("aten::conv2d")),
            ("aten::conv2d", 11.0, Some("conv2d")),
            ("aten::conv2d", 4.0, Some("con…")),
            ("aten::conv2d", 2.0, None),
            ("nn/module.py(1782): _call_impl", 20.0, Some("_call_impl")),
            ("parse(std::string)", 10.0, Some("parse(std…")),
            ("索引\n\u{202e}x", 9.0, Some("索引 \u{fffd}x")),
        ] {
            assert_eq!(
                fit_name(name, room, &mut |_| 1.0).map(|fitted| fitted.text).as_deref(),
                expected
            );
        }
    }
}
