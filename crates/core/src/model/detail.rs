//! The level of detail at which a window is drawn.

use super::time::{Time, Window};

/// What part of the axis to show, and how finely.
#[derive(Clone, Copy, Debug)]
pub struct LevelOfDetail {
    pub(crate) window: Window,
    /// The width of a time bucket, about one pixel. Shorter frames that start in the same bucket
    /// are merged into one bar.
    pub(crate) bucket_width: i64,
    pub(crate) min_duration: i64,
}

impl LevelOfDetail {
    /// The detail for drawing `window` across `pixels`, leaving out frames shorter than
    /// `min_duration`.
    ///
    /// The grain is the power of two between half a pixel and one pixel. Grains are counted from
    /// the axis's zero, not from the window, so bars keep their shape while the view pans.
    pub fn new(window: Window, pixels: u32, min_duration: i64) -> LevelOfDetail {
        let per_pixel = (window.duration() / i64::from(pixels.max(1))).max(1);
        LevelOfDetail { window, bucket_width: 1 << per_pixel.ilog2(), min_duration }
    }

    pub(crate) fn last_of_bucket(&self, time: Time) -> Time {
        time + (!time.ticks() & (self.bucket_width - 1))
    }
}
