//! Long lists with collapsible rows. The worker keeps each list and its cursor, and the page
//! requests the rows on screen.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::compare::{Change, ChangeLine, Measure, NameChange};
use super::decisions::{DecisionGroup, DecisionQuery};
use super::details::Details;
use super::plan::{PlanCells, PlanColumn};
use super::scene::BarStyle;
use crate::frame::Outcome;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, enum_map::Enum,
)]
pub enum ListId {
    Outline,
    Decisions,
    Changes,
    Names,
}

variants!(ListId);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ListKind {
    Outline,
    /// An outline whose rows have a plan's figures. If it is sorted, it is a flat list of the nodes.
    Plan(Option<PlanColumn>),
    /// If a search is active, only the decisions that it matched are listed.
    Decisions(DecisionQuery),
    /// `Changes` and `Names` compare two runs. A search narrows them too.
    Changes(Option<Change>),
    Names(Measure),
}

impl ListKind {
    pub fn id(&self) -> ListId {
        match self {
            ListKind::Outline | ListKind::Plan(_) => ListId::Outline,
            ListKind::Decisions(_) => ListId::Decisions,
            ListKind::Changes(_) => ListId::Changes,
            ListKind::Names(_) => ListId::Names,
        }
    }
}

/// Moving the cursor selects the new row's frame, or clears the selection if the row has no frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListAction {
    Refresh,
    Choose(u32),
    /// Puts the cursor on the group of this name, and selects nothing.
    Find(String),
    /// Removes the cursor.
    Leave,
    /// Moves the cursor by this many rows. With no cursor, it starts from above the first row.
    MoveBy(i64),
    /// Opens the cursor's row or, if that is open, goes to its first child.
    Expand,
    /// Closes the cursor's row or, if that is closed, goes to its parent.
    Collapse,
    /// Opens or closes a row. `None` means the cursor's row.
    Toggle(Option<u32>),
    SetAllOpen(bool),
    /// Moves the cursor to the selected frame, opening any closed rows that hide it.
    FollowSelection,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListPage {
    pub len: u32,
    /// The cursor's row number and row, which need not be among `rows`.
    pub cursor: Option<(u32, ListRow)>,
    /// The row number of `rows[0]`.
    pub first: u32,
    pub rows: Vec<ListRow>,
    /// The new selection, if the action changed it. `Some(None)` means that it was cleared.
    pub selected: Option<Option<Box<Details>>>,
    /// The new folds, if the action changed them.
    pub folds: Option<ListFolds>,
}

/// The rows that the user has opened and closed. They mean something only for the same files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListFolds {
    /// By the key of the row.
    pub is_open: std::collections::BTreeMap<u64, bool>,
    /// After Expand all or Collapse all: how many rows to open up to.
    pub rows: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListRow {
    pub depth: u32,
    /// `None` if the row has no children.
    pub is_open: Option<bool>,
    pub content: RowContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowContent {
    /// A track's heading. `track` is its index in the layout.
    Track {
        track: u32,
        /// How many of the track's frames are in the range.
        frames: u64,
    },
    Frame(Box<FrameLine>),
    /// A line of text shown under a frame, such as a line of a kernel's fallback.
    AttachedText {
        text: String,
        is_title: bool,
        is_taken: bool,
    },
    Group(Box<DecisionGroup>),
    Change(Box<ChangeLine>),
    Name(Box<NameChange>),
}

/// A frame as one line of an outline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameLine {
    /// The frame's role within its parent.
    pub role: Option<String>,
    pub name: String,
    pub style: BarStyle,
    /// What the frame worked on and produced: `input → output`.
    pub caption: Option<String>,
    /// `None` on an axis of steps, and for a decision that took no time.
    pub duration: Option<i64>,
    /// Why the frame produced nothing, if the file says.
    pub status: Option<String>,
    pub reason: Option<String>,
    /// The location in the program that was optimized.
    pub location: Option<String>,
    /// How many identical decisions this line stands for.
    pub times: u64,
    /// The function or sentence that a decision is about, for lists that do not show the tree.
    pub owner: Option<String>,
    pub plan: Option<PlanCells>,
}

impl FrameLine {
    /// The words that say how the frame ended: its outcome, its status, and `unfinished`.
    pub fn verdicts(&self) -> impl Iterator<Item = &str> {
        let outcome = self.style.outcome().map(Outcome::word);
        let unfinished = self.style.is_unfinished().then_some("unfinished");
        [outcome, self.status.as_deref(), unfinished].into_iter().flatten()
    }
}
