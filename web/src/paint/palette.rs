//! The canvas's colours. Those of the rest of the page are in `style/base.css`.

use flamewalk_protocol::{BarStyle, DiffColor, Kind, TraceInfo};

/// As `ImageData` holds a pixel: red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Colour(u32);

const fn hex(rgb: u32) -> Colour {
    Colour((rgb << 8 | 0xff).to_be())
}

impl Colour {
    /// Blends this colour with `other`. A `share` of 0 keeps this colour, and 1 gives `other`.
    pub(crate) fn towards(self, other: Colour, share: f32) -> Colour {
        let (from, to) = (self.0.to_ne_bytes(), other.0.to_ne_bytes());
        let channel = |at: usize| {
            (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share + 0.5) as u8
        };
        Colour(u32::from_ne_bytes(std::array::from_fn(channel)))
    }

    pub(crate) fn css(self) -> String {
        format!("#{:06x}", u32::from_be(self.0) >> 8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colouring {
    Kind,
    Module,
    /// Only for a scene of two runs.
    Change,
}

impl Colouring {
    /// Colours by kind only if most frames have one. Otherwise nearly everything would be grey.
    pub(crate) fn suited_to(trace: &TraceInfo) -> Colouring {
        let with_kind: u64 = trace
            .kinds
            .iter()
            .filter(|(kind, _)| *kind != Kind::Other)
            .map(|(_, frames)| frames)
            .sum();
        if 2 * with_kind > trace.summary.frames.total() {
            Colouring::Kind
        } else {
            Colouring::Module
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Palette {
    pub(crate) background: Colour,
    pub(crate) grid: Colour,
    pub(crate) accent: Colour,
    /// Behind the headers of tracks, and of groups.
    pub(crate) raised: Colour,
    pub(crate) pressed: Colour,
    pub(crate) ink: Colour,
    /// For captions on bars.
    pub(crate) soft_ink: Colour,
    pub(crate) muted: Colour,
    /// In the order of [`Kind::ALL`]. These and the module colours differ in lightness as well as
    /// hue, so that colour-blind users can tell them apart.
    kinds: [Colour; 6],
    modules: [Colour; 8],
    /// In the order of [`DiffColor::ALL`]. "Better" leans to blue, for red-green colour blindness.
    diff_colors: [Colour; 6],
    /// For the work of a GPU, in the order of a [`Usage`](flamewalk_protocol::Usage).
    pub(crate) gpu: [Colour; 3],
}

#[rustfmt::skip]
static LIGHT: Palette = Palette {
    background: hex(0xffffff), grid: hex(0xe8e9ed), ink: hex(0x1c1d22), soft_ink: hex(0x33353f), muted: hex(0x626675),
    accent: hex(0xcf430c), raised: hex(0xf6f6f8), pressed: hex(0xececf0),
    kinds: [hex(0xc8c0f5), hex(0xb1a0f0), hex(0xbcddfd), hex(0x97dac9), hex(0xfdd997), hex(0xe1e3e2)],
    modules: [
        hex(0xb8d8ee), hex(0xa8ebdf), hex(0xfcd993), hex(0xc9c4fe), hex(0xf4c0c2), hex(0xc7eab4), hex(0xf1b592), hex(0xafbbe6),
    ],
    diff_colors: [hex(0xe1e3e8), hex(0xf8cdca), hex(0xf49a92), hex(0xc4ecdf), hex(0x7fd6bd), hex(0xfde3a0)],
    gpu: [hex(0x7db3f2), hex(0xf5a053), hex(0xc3ecae)],
};

#[rustfmt::skip]
static DARK: Palette = Palette {
    background: hex(0x16171b), grid: hex(0x25272e), ink: hex(0xf0f1f5), soft_ink: hex(0xe4e6ee), muted: hex(0x9a9eae),
    accent: hex(0xff8a4c), raised: hex(0x1d1f25), pressed: hex(0x2a2d35),
    kinds: [hex(0x554b90), hex(0x6652b9), hex(0x2a5170), hex(0x20685a), hex(0x7a5c1e), hex(0x414450)],
    modules: [
        hex(0x3a6388), hex(0x175f50), hex(0x7e5c0d), hex(0x4b427e), hex(0x8a3f51), hex(0x4c6d39), hex(0x764324), hex(0x4b5191),
    ],
    diff_colors: [hex(0x454957), hex(0x713a42), hex(0xa63636), hex(0x2c554f), hex(0x1d6f5b), hex(0x77601c)],
    gpu: [hex(0x2463ad), hex(0x9c4f10), hex(0x2c4a33)],
};

impl Palette {
    pub(crate) fn of(dark: bool) -> &'static Palette {
        if dark { &DARK } else { &LIGHT }
    }

    pub(crate) fn kind(&self, kind: Kind) -> Colour {
        self.kinds[kind as usize]
    }

    pub(crate) fn diff_color(&self, diff_color: DiffColor) -> Colour {
        self.diff_colors[diff_color as usize]
    }

    pub(crate) fn fill(&self, style: BarStyle, colouring: Colouring) -> Colour {
        match colouring {
            Colouring::Kind | Colouring::Module if let Some(class) = style.gpu_class() => {
                self.gpu[class % self.gpu.len()]
            }
            Colouring::Kind => self.kind(style.kind()),
            Colouring::Change => self.diff_colors[usize::from(style.hue) % self.diff_colors.len()],
            Colouring::Module => self.modules[usize::from(style.hue) % self.modules.len()],
        }
    }

    /// A higher-contrast version of a fill colour, for small shapes.
    pub(crate) fn strong(&self, colour: Colour) -> Colour {
        colour.towards(self.ink, 0.3)
    }
}

#[cfg(test)]
mod tests {
    use ::palette::color_difference::{EuclideanDistance, Wcag21RelativeContrast};
    use ::palette::{FromColor, LinSrgb, Oklab, Srgb};

    use super::*;

    /// Full colour vision, then protanopia, deuteranopia and tritanopia in the model of Machado,
    /// Oliveira and Fernandes (2009), on linear RGB.
    #[rustfmt::skip]
    const VISIONS: [[[f32; 3]; 3]; 4] = [
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];

    /// About the least distance in Oklab that can be seen.
    const NOTICEABLE: f32 = 0.02;

    fn linear(colour: Colour) -> LinSrgb {
        let [red, green, blue, _] = colour.0.to_ne_bytes();
        Srgb::new(red, green, blue).into_linear()
    }

    fn seen(colour: Colour, vision: [[f32; 3]; 3]) -> Oklab {
        let LinSrgb { red, green, blue, .. } = linear(colour);
        Oklab::from_color(LinSrgb::from(
            vision.map(|[r, g, b]| (r * red + g * green + b * blue).clamp(0.0, 1.0)),
        ))
    }

    #[test]
    fn fills_stay_apart_in_every_colour_vision_and_carry_text() {
        for palette in [&LIGHT, &DARK] {
            for (fills, least) in
                [(&palette.kinds[..], 2.5), (&palette.modules[..], 2.0), (&palette.gpu[..], 3.0)]
            {
                for (at, &fill) in fills.iter().enumerate() {
                    assert!(
                        linear(fill).has_min_contrast_text(linear(palette.soft_ink)),
                        "{}",
                        fill.css()
                    );
                    for &other in fills[..at].iter().chain([&palette.background]) {
                        let is_apart = |vision| {
                            seen(fill, vision).distance(seen(other, vision)) >= least * NOTICEABLE
                        };
                        assert!(
                            VISIONS.into_iter().all(is_apart),
                            "{} {}",
                            fill.css(),
                            other.css()
                        );
                    }
                }
            }
        }
    }
}
