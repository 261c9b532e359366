//! Decides, as a load goes on, when to show a preview and when to give up.

use flamewalk_protocol::Progress;

use crate::Memory;

const MIB: u64 = 1 << 20;
/// Once the footprint reaches this size, it can be extrapolated to the whole file.
const SAMPLE_FOOTPRINT: u64 = 64 * MIB;

/// No preview is shown before this time, because it would only delay a short load.
const FIRST_PREVIEW_SECONDS: f64 = 0.4;
/// A preview needs this much estimated time left. Early estimates run high while helpers start.
const LONG_WAIT_SECONDS: f64 = 2.0;
/// Each preview is this many times larger than the last, which bounds their total cost.
const GROWTH: u64 = 3;
/// A preview up to `CHEAP_PREVIEW` costs almost nothing. One over `MAX_PREVIEW` endangers the load.
const CHEAP_PREVIEW: u64 = 8 * MIB;
const MAX_PREVIEW: u64 = 256 * MIB;

pub(super) struct LoadMonitor {
    /// The size of all inputs, if that is known.
    pub(super) total: Option<u64>,
    memory: Memory,
    max_footprint: u64,
    /// False if much of the total may be other files, such as the checkpoints in a folder.
    pub(super) is_all_traces: bool,
    /// The footprint at the last preview.
    previewed: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct LoadStatus {
    pub(super) progress: Progress,
    pub(super) preview_is_due: bool,
}

impl LoadMonitor {
    pub(super) fn new(total: Option<u64>, memory: Memory) -> LoadMonitor {
        LoadMonitor {
            total,
            memory,
            max_footprint: memory.max_footprint(),
            is_all_traces: true,
            previewed: 0,
        }
    }

    /// Takes the time so far, the bytes read, and [`Loader::footprint`](crate::Loader::footprint).
    pub(super) fn assess(
        &mut self,
        seconds: f64,
        done: u64,
        footprint: u64,
        can_preview: bool,
    ) -> Result<LoadStatus, String> {
        // Another origin may state the compressed length, and hide that the body is compressed.
        self.total = self.total.filter(|&total| total >= done);
        let scale = self.total.filter(|_| done > 0).map(|total| total as f64 / done as f64);
        let projected = scale.map(|scale| (footprint as f64 * scale) as u64);
        // A guess must be well over the limit before it is trusted.
        let is_hopeless = self.is_all_traces
            && footprint >= SAMPLE_FOOTPRINT
            && projected.is_some_and(|bytes| bytes / 11 * 10 > self.max_footprint);
        if is_hopeless || footprint > self.max_footprint {
            return Err(self
                .memory
                .explain_too_large(self.max_footprint, projected.filter(|_| self.is_all_traces)));
        }

        let seconds_left = scale.map(|scale| seconds * (scale - 1.0));
        let is_long = seconds >= FIRST_PREVIEW_SECONDS
            && seconds_left.is_none_or(|left| left > LONG_WAIT_SECONDS);
        let affordable = projected
            .map_or(MAX_PREVIEW, |bytes| (bytes / GROWTH).clamp(CHEAP_PREVIEW, MAX_PREVIEW));
        let preview_is_due = can_preview
            && is_long
            && footprint > GROWTH * self.previewed
            && (self.previewed == 0 || footprint <= affordable);
        if preview_is_due {
            self.previewed = footprint;
        }
        let seconds_left = seconds_left
            .filter(|_| seconds >= FIRST_PREVIEW_SECONDS)
            .map(|left| left.ceil() as u32);
        Ok(LoadStatus {
            progress: Progress { done, total: self.total, seconds_left },
            preview_is_due,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns when previews are shown for a file read at 200 MiB/s, whose footprint is a quarter
    /// of its size.
    fn load(size: u64, is_size_known: bool) -> Result<Vec<f64>, (f64, String)> {
        let (mut monitor, mut previews) =
            (LoadMonitor::new(is_size_known.then_some(size * MIB), Memory::Browser), Vec::new());
        for tenth in 1..=size / 20 {
            let (seconds, done) = (tenth as f64 / 10.0, tenth * 20 * MIB);
            let status = monitor
                .assess(seconds, done, done / 4, true)
                .map_err(|message| (seconds, message))?;
            previews.extend(status.preview_is_due.then_some(seconds));
        }
        Ok(previews)
    }

    #[test]
    fn only_long_loads_get_previews_and_ever_fewer() {
        assert_eq!(load(200, true), Ok(vec![]));
        assert_eq!(load(1400, true), Ok(vec![0.4, 1.3]));
        assert_eq!(load(13_000, true), Ok(vec![0.4, 1.3, 4.0]));
    }

    #[test]
    fn a_length_that_has_been_passed_is_forgotten() {
        let status =
            LoadMonitor::new(Some(MIB), Memory::Browser).assess(1.0, 2 * MIB, MIB, true).unwrap();
        assert_eq!((status.progress.total, status.preview_is_due), (None, true));
    }

    #[test]
    fn a_hopeless_load_is_refused_as_soon_as_that_is_known() {
        let (seconds, message) = load(40_000, true).unwrap_err();
        assert_eq!(seconds, 1.3);
        assert!(
            message.contains(
                "3.6 GB of memory at most, and this one needs about 10.5 GB. Run `flamewalk FILE`"
            ),
            "{message}"
        );
        assert!(load(40_000, false).unwrap_err().1.contains("needs more"));
    }
}
