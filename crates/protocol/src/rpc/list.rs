//! Long lists whose rows fold. The worker keeps them and their cursors, and the page asks for the
//! rows on screen.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::compare::{Change, ChangeLine, Measure, NameChange};
use super::decisions::{DecisionGroup, DecisionQuery};
use super::details::Details;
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
    /// Of those that the last search found, if there is one.
    Decisions(DecisionQuery),
    /// These two are of two runs, and likewise narrowed by a search.
    Changes(Option<Change>),
    Names(Measure),
}

impl ListKind {
    pub fn id(&self) -> ListId {
        match self {
            ListKind::Outline => ListId::Outline,
            ListKind::Decisions(_) => ListId::Decisions,
            ListKind::Changes(_) => ListId::Changes,
            ListKind::Names(_) => ListId::Names,
        }
    }
}

/// When the cursor is moved, the frame of its row is selected, or nothing if it has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListAction {
    Refresh,
    Choose(u32),
    /// Puts the cursor on the group of this name, and selects nothing.
    Find(String),
    /// Takes the cursor away.
    Leave,
    /// With no cursor yet, it starts from above the first row.
    MoveBy(i64),
    /// Opens the cursor's row or, if that is open, goes to its first child.
    Inwards,
    /// Closes it or, if it is closed, goes to its parent.
    Outwards,
    /// Opens or closes a row; with `None`, the cursor's.
    Toggle(Option<u32>),
    SetAllOpen(bool),
    /// Brings the cursor to the frame that is selected, opening what hides it.
    FollowSelection,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListPage {
    pub len: u32,
    /// With its row, which need not be among `rows`.
    pub cursor: Option<(u32, ListRow)>,
    /// The number of the first of `rows`.
    pub first: u32,
    pub rows: Vec<ListRow>,
    /// What is selected now, if the action chose that.
    pub selected: Option<Option<Box<Details>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListRow {
    pub depth: u32,
    /// `None` if there is nothing under it.
    pub is_open: Option<bool>,
    pub content: RowContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowContent {
    /// Its index in the layout.
    Track {
        track: u32,
        /// How many of them are in the range.
        frames: u64,
    },
    Frame(Box<FrameLine>),
    /// A line that belongs under a frame but is none, such as one of a kernel's fallback.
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
    /// What it is to its parent.
    pub role: Option<String>,
    pub name: String,
    pub style: BarStyle,
    /// What it worked on and produced: `input → output`.
    pub caption: Option<String>,
    /// `None` on an axis of steps, and for a decision that took no time.
    pub duration: Option<i64>,
    /// Why it produced nothing, if the file tells.
    pub status: Option<String>,
    pub reason: Option<String>,
    /// In the program that was optimized.
    pub location: Option<String>,
    /// How many identical decisions it stands for.
    pub times: u64,
    /// The function or sentence that a decision is about, for where the tree does not show it.
    pub owner: Option<String>,
}

impl FrameLine {
    /// Its outcome and whatever else is to be said of how it ended.
    pub fn verdicts(&self) -> impl Iterator<Item = &str> {
        let outcome = self.style.outcome().map(Outcome::word);
        let unfinished = self.style.is_unfinished().then_some("unfinished");
        [outcome, self.status.as_deref(), unfinished].into_iter().flatten()
    }
}
