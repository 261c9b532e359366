//! What a client is told of a trace when it opens.

use serde::{Deserialize, Serialize};

use super::decisions::DecisionQuery;
use super::gpu::GpuInfo;
use super::summary::{Decisions, Summary};
use crate::field::{ArgumentKey, Field};
use crate::frame::{Grouping, Kind, Outcome};

/// Facts about a trace that do not depend on the filters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceInfo {
    pub summary: Summary,
    pub format_name: String,
    pub files: u64,
    /// The number of frames of each kind that occurs.
    pub kinds: Vec<(Kind, u64)>,
    /// Whether the executed-only filter would hide anything.
    pub has_attempts: bool,
    /// How many decisions are hidden until [`Filters::statistics`](crate::Filters::statistics) is
    /// set.
    pub statistics: Decisions,
    pub first_view: FirstView,
    /// The argument that the page labels frames by, unless the user chooses otherwise.
    pub default_label: Option<Field>,
    /// The keys in a sample of the arguments. [`JobRequest::ArgumentKeys`](crate::JobRequest) gets all.
    pub sampled_keys: Vec<ArgumentKey>,
    /// Whether folding would change any of the first few thousand names.
    pub has_numbered_names: bool,
    pub has_templates: bool,
    pub has_categories: bool,
    /// The frames are the nodes of query plans.
    pub is_plan: bool,
    /// Some frames may have a text before and after them.
    pub has_rewrites: bool,
    /// These two are found in a sample of the decisions.
    pub has_functions: bool,
    pub has_library_code: bool,
    /// The files may be repeated runs of one job. They are not the ranks of a job, or a build.
    pub may_be_repeats: bool,
    pub gpu: GpuInfo,
    /// The file is still loading, and this describes only the part read so far.
    pub is_preview: bool,
    /// When two runs are compared, the info of each run. Otherwise empty.
    pub sides: Vec<TraceInfo>,
}

impl TraceInfo {
    /// How many decisions have this outcome, leaving out the statistics unless they are shown.
    pub fn decisions(&self, outcome: Outcome, shows_statistics: bool) -> u64 {
        self.summary.decisions.of(outcome)
            - if shows_statistics { 0 } else { self.statistics.of(outcome) }
    }

    /// Whether every frame is sampled. Such frames are not calls, so their counts and individual
    /// durations are not worth showing.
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
    /// Whether the view is a flame chart or graph. Remarks and plans open as lists instead, because
    /// their tree matters more than their widths.
    pub fn is_chart(self) -> bool {
        matches!(self, FirstView::Timeline | FirstView::Merged)
    }
}

impl DecisionQuery {
    /// The query that the Decisions tab starts with for this trace.
    pub fn first(info: &TraceInfo) -> DecisionQuery {
        match info.first_view {
            FirstView::Decisions(grouping) => {
                DecisionQuery { grouping, ..DecisionQuery::default() }
            }
            _ => DecisionQuery::default(),
        }
    }
}
