//! What a client is told of a trace when it opens.

use serde::{Deserialize, Serialize};

use super::decisions::{DecisionQuery, Grouping};
use super::summary::{Decisions, Summary};
use crate::frame::{Kind, Outcome};

/// What stays true of a trace whatever is filtered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceInfo {
    pub summary: Summary,
    pub format_name: String,
    pub files: u64,
    /// The number of frames of each kind that occurs.
    pub kinds: Vec<(Kind, u64)>,
    /// Whether executed-only hides anything.
    pub has_attempts: bool,
    /// How many decisions are hidden until [`Filters::statistics`](crate::Filters::statistics) is set.
    pub statistics: Decisions,
    pub first_view: FirstView,
    /// It is only what has been read so far.
    pub is_preview: bool,
    /// If two runs are compared, each of them alone.
    pub sides: Vec<TraceInfo>,
}

impl TraceInfo {
    /// How many decisions have this outcome, leaving out the statistics unless they are shown.
    pub fn decisions(&self, outcome: Outcome, shows_statistics: bool) -> u64 {
        self.summary.decisions.of(outcome)
            - if shows_statistics { 0 } else { self.statistics.of(outcome) }
    }

    /// A sampled frame is a run of samples, not a call, so it has no count or length worth showing.
    pub fn is_all_sampled(&self) -> bool {
        self.summary.frames.sampled > 0
            && self.summary.frames.sampled == self.summary.frames.total()
    }
}

/// The view that suits a file best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FirstView {
    Timeline,
    Merged,
    Outline,
    Decisions(Grouping),
}

impl FirstView {
    /// In a file of remarks or a plan, the tree says more than the widths.
    pub fn is_chart(self) -> bool {
        matches!(self, FirstView::Timeline | FirstView::Merged)
    }
}

impl DecisionQuery {
    /// As this trace opens.
    pub fn first(info: &TraceInfo) -> DecisionQuery {
        match info.first_view {
            FirstView::Decisions(grouping) => {
                DecisionQuery { grouping, ..DecisionQuery::default() }
            }
            _ => DecisionQuery::default(),
        }
    }
}
