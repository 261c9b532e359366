//! What a comparison saw. A gate needs this to tell a real pass from an empty comparison.

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// Each part of a run that is missing, in words.
    pub data_loss: Vec<String>,
    /// How many decisions of the earlier run were compared.
    pub baseline_decisions: u64,
    /// Whether the earlier run has anything to draw, before filtering.
    pub has_baseline_frames: bool,
    /// Whether a declined decision would be visible in the later run.
    pub shows_declined: bool,
}

impl Evidence {
    /// Adds the evidence from one file, when two folders are compared.
    pub(super) fn add_file(&mut self, other: Evidence) {
        self.data_loss.extend(other.data_loss);
        self.baseline_decisions += other.baseline_decisions;
        self.has_baseline_frames |= other.has_baseline_frames;
        self.shows_declined |= other.shows_declined;
    }
}
