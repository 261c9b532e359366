//! The canvas's colours. Those of the rest of the page are in `style/base.css`.

use flamewalk_protocol::{Kind, Look, Opened};

/// As `ImageData` holds a pixel: red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Colour(u32);

const fn hex(rgb: u32) -> Colour {
    Colour((rgb << 8 | 0xff).to_be())
}

impl Colour {
    /// `share` of the way to `other`.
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
}

impl Colouring {
    /// A few GPU kernels are no reason to paint everything else grey.
    pub(crate) fn suited_to(trace: &Opened) -> Colouring {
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
    pub(crate) ink: Colour,
    /// For captions on bars.
    pub(crate) soft_ink: Colour,
    pub(crate) muted: Colour,
    /// In the order of [`Kind::ALL`].
    kinds: [Colour; 6],
    modules: [Colour; 12],
}

#[rustfmt::skip]
static LIGHT: Palette = Palette {
    background: hex(0xffffff), grid: hex(0xe8e9ed), ink: hex(0x1c1d22), soft_ink: hex(0x474a58), muted: hex(0x626675),
    kinds: [hex(0xcbc2f7), hex(0xb1a0f0), hex(0xb3d7f3), hex(0x9fe0cf), hex(0xfdd998), hex(0xdcdee5)],
    modules: [
        hex(0xb3d7f3), hex(0x9fe0cf), hex(0xfdd998), hex(0xcbc2f7), hex(0xf7bfc6), hex(0xc3e2a4),
        hex(0xa5dfea), hex(0xfac6a4), hex(0xe5bfee), hex(0xb9c8f7), hex(0xe6e09c), hex(0xa9e2b6),
    ],
};

#[rustfmt::skip]
static DARK: Palette = Palette {
    background: hex(0x16171b), grid: hex(0x25272e), ink: hex(0xf0f1f5), soft_ink: hex(0xcdd0db), muted: hex(0x9a9eae),
    kinds: [hex(0x504684), hex(0x6651b8), hex(0x2f587c), hex(0x22685a), hex(0x7a5c1e), hex(0x434756)],
    modules: [
        hex(0x2f587c), hex(0x22685a), hex(0x7a5c1e), hex(0x504684), hex(0x833f4c), hex(0x4a672c),
        hex(0x21626f), hex(0x854c2b), hex(0x6e427c), hex(0x3f4f8f), hex(0x666124), hex(0x2d693f),
    ],
};

impl Palette {
    pub(crate) fn of(dark: bool) -> &'static Palette {
        if dark { &DARK } else { &LIGHT }
    }

    pub(crate) fn kind(&self, kind: Kind) -> Colour {
        self.kinds[kind as usize]
    }

    pub(crate) fn fill(&self, look: Look, colouring: Colouring) -> Colour {
        match colouring {
            Colouring::Kind => self.kind(look.kind()),
            Colouring::Module => self.modules[usize::from(look.hue) % self.modules.len()],
        }
    }

    /// For shapes too small to be seen in a colour that is made to carry text.
    pub(crate) fn strong(&self, colour: Colour) -> Colour {
        colour.towards(self.ink, 0.3)
    }
}
