//! The axis that files would share if they were joined, for when they are too many to hold at once.

use crate::model::trace::Trace;

impl Trace {
    /// A trace that holds only the times of this one's files. It is joined and aligned as this would be.
    pub fn bounds(&self) -> Trace {
        Trace { sources: self.sources.clone(), extent: self.extent, ..Trace::blank(self.unit) }
    }

    /// Moves this trace to where `joined` has it. Its first file is number `first_source` there.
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
