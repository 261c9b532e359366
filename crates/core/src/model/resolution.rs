//! How much of what an optimizer tried is shown.

use serde::{Deserialize, Serialize};

use super::label::{Flags, Kind, Outcome, Traits};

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
pub(crate) enum Fate {
    Stays,
    /// What ran inside it did run, so its children move up.
    Goes,
    GoesWithSubtree,
}

impl Resolution {
    pub(crate) fn fate(self, Traits { kind, outcome, flags }: Traits) -> Fate {
        let led_nowhere = matches!(outcome, Some(Outcome::Declined | Outcome::NoMatch));
        match self {
            Resolution::WithStatistics => Fate::Stays,
            _ if flags.contains(Flags::STATISTIC) => Fate::GoesWithSubtree,
            Resolution::WithAttempts => Fate::Stays,
            _ if kind == Kind::Optimize && flags.contains(Flags::UNCHANGED) => {
                Fate::GoesWithSubtree
            }
            _ if led_nowhere || flags.contains(Flags::BOOKKEEPING) => Fate::Goes,
            Resolution::ExecutedOnly => Fate::Stays,
        }
    }
}
