//! How much of what an optimizer tried is shown.

use serde::{Deserialize, Serialize};

use super::label::{Flags, Kind, LabelAttrs, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolution {
    /// Every frame.
    WithStatistics,
    /// All but [statistics](Flags::STATISTIC).
    #[default]
    WithAttempts,
    /// Without declined and unmatched attempts, bookkeeping, and passes that changed nothing.
    ExecutedOnly,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FrameAction {
    Keep,
    /// Hide the frame but keep its children, which move up a level.
    Skip,
    SkipSubtree,
}

impl Resolution {
    pub(crate) fn action(self, LabelAttrs { kind, outcome, flags }: LabelAttrs) -> FrameAction {
        let led_nowhere = matches!(outcome, Some(Outcome::Declined | Outcome::NoMatch));
        match self {
            Resolution::WithStatistics => FrameAction::Keep,
            _ if flags.contains(Flags::STATISTIC) => FrameAction::SkipSubtree,
            Resolution::WithAttempts => FrameAction::Keep,
            _ if kind == Kind::Optimize && flags.contains(Flags::UNCHANGED) => {
                FrameAction::SkipSubtree
            }
            _ if led_nowhere || flags.contains(Flags::BOOKKEEPING) => FrameAction::Skip,
            Resolution::ExecutedOnly => FrameAction::Keep,
        }
    }
}
