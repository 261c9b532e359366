//! Decisions, counted by rule, pass, file or function.

use serde::{Deserialize, Serialize};

use super::summary::Decisions;
use crate::frame::{Grouping, Outcome};

/// How groups are sorted. Names go from A to Z, and numbers from high to low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroupOrder {
    Name,
    Count(Outcome),
    Wasted,
}

impl GroupOrder {
    pub(crate) const ALL: [GroupOrder; 6] = {
        let [applied, declined, no_match, analysis] = Outcome::ALL;
        [
            GroupOrder::Name,
            GroupOrder::Count(applied),
            GroupOrder::Count(declined),
            GroupOrder::Count(no_match),
            GroupOrder::Count(analysis),
            GroupOrder::Wasted,
        ]
    };

    pub(crate) fn word(self) -> &'static str {
        match self {
            GroupOrder::Name => "name",
            GroupOrder::Count(outcome) => outcome.word(),
            GroupOrder::Wasted => "wasted",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecisionQuery {
    pub grouping: Grouping,
    /// Indexed by outcome: whether to list such decisions. Unlisted outcomes are still counted, but
    /// a group with no listed decision is left out.
    pub listed: [bool; 4],
    pub order: GroupOrder,
}

impl Default for DecisionQuery {
    fn default() -> Self {
        DecisionQuery {
            grouping: Grouping::Rule,
            listed: Outcome::ALL.map(|outcome| outcome != Outcome::NoMatch),
            order: GroupOrder::Count(Outcome::Declined),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DecisionGroup {
    pub name: String,
    pub counts: Decisions,
    /// The total duration of the group's attempts that were declined or did not match.
    pub wasted: i64,
    /// The commonest reasons for declining, each with its count.
    pub reasons: Vec<(String, u64)>,
}
