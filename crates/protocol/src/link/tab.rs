//! The views of a trace.

use strum::{IntoStaticStr, VariantArray};

use crate::rpc::info::{FirstView, TraceInfo};

/// They are in the order of their keys, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, IntoStaticStr, enum_map::Enum)]
#[strum(serialize_all = "kebab-case")]
pub enum Tab {
    Timeline,
    Merged,
    Functions,
    Outline,
    Decisions,
    Compare,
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
        }
    }

    /// A tab is there only when it has something to show.
    pub fn is_offered(self, info: &TraceInfo) -> bool {
        match self {
            Tab::Timeline => true,
            Tab::Compare => !info.sides.is_empty(),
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
        [Tab::Compare, suited, Tab::Outline]
            .into_iter()
            .find(|tab| tab.is_offered(info))
            .unwrap_or(Tab::Timeline)
    }

    /// Whether it is only a list of the timeline's frames, and so shares its selection.
    pub fn is_list(self) -> bool {
        matches!(self, Tab::Outline | Tab::Decisions)
    }
}
