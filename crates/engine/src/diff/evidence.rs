//! What a comparison rests on. A gate needs it to tell a pass from having seen nothing.

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// Each part of a run that is missing, in words.
    pub data_loss: Vec<String>,
    /// How many decisions of the earlier run were compared.
    pub baseline_decisions: u64,
    /// The earlier run has anything to draw, whatever the filters leave of it.
    pub has_baseline_frames: bool,
    /// The later run would show a decision that was declined.
    pub shows_declined: bool,
}

impl Evidence {
    /// Adds that of one file of two folders.
    pub(super) fn add_file(&mut self, other: Evidence) {
        self.data_loss.extend(other.data_loss);
        self.baseline_decisions += other.baseline_decisions;
        self.has_baseline_frames |= other.has_baseline_frames;
        self.shows_declined |= other.shows_declined;
    }
}
