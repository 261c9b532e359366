//! Points and ranges on a trace's axis. Subtract an origin before converting a time to a float.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// What a trace's axis counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    Nanoseconds,
    /// The trace has no times. A frame's width is one step plus its children's widths.
    Steps,
    Samples,
    Bytes,
    /// A query planner's estimate.
    Cost,
    /// What a performance counter counted, such as cycles or page faults.
    Events,
}

/// A point on the axis, in the trace's [`Unit`] and from the file's own origin.
///
/// It is never further than 2^62 from zero, so the distance between two times cannot overflow.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(i64);

impl Time {
    /// In nanoseconds since 1970 this is the year 2116.
    const LIMIT: i64 = (1 << 62) - 1;
    pub const MIN: Time = Time(-Self::LIMIT);
    pub const MAX: Time = Time(Self::LIMIT);

    /// Returns `None` if `ticks` is outside [`Time::MIN`] to [`Time::MAX`].
    pub fn new(ticks: i64) -> Option<Time> {
        (-Self::LIMIT..=Self::LIMIT).contains(&ticks).then_some(Time(ticks))
    }

    pub fn ticks(self) -> i64 {
        self.0
    }

    pub fn checked_add(self, duration: i64) -> Option<Time> {
        Time::new(self.0.checked_add(duration)?)
    }
}

/// Saturates at [`Time::MIN`] and [`Time::MAX`].
impl Add<i64> for Time {
    type Output = Time;

    fn add(self, duration: i64) -> Time {
        Time(self.0.saturating_add(duration).clamp(-Self::LIMIT, Self::LIMIT))
    }
}

impl Sub for Time {
    type Output = i64;

    fn sub(self, earlier: Time) -> i64 {
        self.0 - earlier.0
    }
}

/// A range of the axis that includes both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub start: Time,
    pub end: Time,
}

impl Window {
    pub const ALL: Window = Window { start: Time::MIN, end: Time::MAX };

    pub fn duration(self) -> i64 {
        self.end - self.start
    }

    /// The length of the intersection. It is negative if the windows do not touch.
    #[inline]
    pub fn overlap(self, other: Window) -> i64 {
        self.end.min(other.end) - self.start.max(other.start)
    }

    pub fn touches(self, other: Window) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}
