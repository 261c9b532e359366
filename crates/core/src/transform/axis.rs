//! Puts files on a shared axis without joining them, for when they do not all fit in memory.

use crate::model::trace::Trace;

impl Trace {
    /// A copy with the sources and time range but no tracks. It joins and aligns just as this trace
    /// would.
    pub fn bounds(&self) -> Trace {
        Trace { sources: self.sources.clone(), extent: self.extent, ..Trace::blank(self.unit) }
    }

    /// Shifts this trace to its position in `joined`, where its first file has index
    /// `first_source`.
    pub fn move_onto(&mut self, joined: &Trace, first_source: usize) {
        let places = joined.sources.iter().skip(first_source);
        let mut moves = vec![0; self.sources.len()];
        for ((source, place), by) in self.sources.iter_mut().zip(places).zip(&mut moves) {
            *by = place.shift - source.shift;
            source.shift = place.shift;
        }
        self.tracks.iter_mut().for_each(|track| track.shift(moves[track.source]));
        self.extent = joined.extent;
    }
}
