//! The viewer's tabs.

use strum::{IntoStaticStr, VariantArray};

use crate::rpc::info::{FirstView, TraceInfo};

/// The tabs, in the order of their keyboard shortcuts, starting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, IntoStaticStr, enum_map::Enum)]
#[strum(serialize_all = "kebab-case")]
pub enum Tab {
    Timeline,
    Merged,
    Functions,
    Outline,
    Decisions,
    Compare,
    Gpu,
    Runs,
}

variants!(Tab, word);

impl Tab {
    pub fn title(self) -> &'static str {
        match self {
            Tab::Timeline => "Timeline",
            Tab::Merged => "Merged",
            Tab::Functions => "Functions",
            Tab::Outline => "Outline",
            Tab::Decisions => "Decisions",
            Tab::Compare => "Compare",
            Tab::Gpu => "GPU",
            Tab::Runs => "Runs",
        }
    }

    /// Whether the tab is shown. A tab appears only if it has something to show for this trace.
    pub fn is_offered(self, info: &TraceInfo) -> bool {
        match self {
            Tab::Timeline => true,
            Tab::Compare => !info.sides.is_empty(),
            Tab::Runs => !info.sides.is_empty() && info.sides.iter().all(|it| it.may_be_repeats),
            Tab::Gpu => info.gpu.devices > 0,
            Tab::Decisions => info.summary.decisions.total() > 0,
            _ => info.summary.frames.total() > 0,
        }
    }

    pub fn first(info: &TraceInfo) -> Tab {
        let suited = match info.first_view {
            FirstView::Timeline => Tab::Timeline,
            FirstView::Merged => Tab::Merged,
            FirstView::Outline => Tab::Outline,
            FirstView::Decisions(_) => Tab::Decisions,
        };
        [Tab::Runs, Tab::Compare, suited, Tab::Outline]
            .into_iter()
            .find(|tab| tab.is_offered(info))
            .unwrap_or(Tab::Timeline)
    }

    /// Whether the tab is about both sides of a comparison at once.
    pub fn shows_both_sides(self) -> bool {
        matches!(self, Tab::Compare | Tab::Runs)
    }

    /// Whether the tab lists the timeline's frames, and so shares the timeline's selection.
    pub fn is_list(self) -> bool {
        matches!(self, Tab::Outline | Tab::Decisions)
    }
}
