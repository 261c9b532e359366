//! Tells what a scope makes of the frames of the unfiltered trace.

use flamewalk_core::{FrameRef, Layer, Matches, ResolvedScope, Time, Trace, Window};
use flamewalk_protocol::FrameLink;

use super::handles;

#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    pub(crate) resolved: &'a ResolvedScope,
    pub(crate) matches: Option<&'a Matches>,
}

impl<'a> Selection<'a> {
    pub(crate) fn trace(self) -> &'a Trace {
        self.resolved.filtered.trace()
    }

    pub(crate) fn has_track(self, track: u32) -> bool {
        self.resolved.tracks.binary_search(&track).is_ok()
    }

    /// Where the frame is under the filters, whatever its track and its time.
    pub(crate) fn visible(self, original: FrameRef) -> Option<FrameRef> {
        let is_long_enough = original.layer == Layer::Marks
            || self.trace()[original].duration() >= self.resolved.min_duration;
        self.resolved.filtered.find(original).filter(|_| is_long_enough)
    }

    /// Where the frame is, if the filters, the tracks and the search all keep it.
    pub(crate) fn find(self, original: FrameRef) -> Option<FrameRef> {
        let found = self.visible(original).filter(|it| self.has_track(it.track))?;
        self.matches.is_none_or(|it| it.contains(found)).then_some(found)
    }

    /// The part of a window that is in the range. Touching the range's edge is not enough.
    pub(crate) fn clip(self, window: Window) -> Option<Window> {
        let range = self.resolved.window;
        let inside =
            Window { start: window.start.max(range.start), end: window.end.min(range.end) };
        (inside.duration() > 0 || inside == window).then_some(inside)
    }

    pub(crate) fn offset(self, time: Time) -> i64 {
        time - self.resolved.filtered.extent().start
    }

    pub(crate) fn link(self, original: FrameRef) -> FrameLink {
        FrameLink {
            name: self.trace().labels().true_name(self.trace()[original].label()).to_owned(),
            handle: self
                .visible(original)
                .map(|it| handles::handle_of(&self.resolved.filtered, it)),
        }
    }
}
