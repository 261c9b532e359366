//! Which frames a figure is about.
//!
//! A link, the command line's flags and the page's controls are three spellings of one [`Scope`].
//! It is in the file's own terms, never in rows or indexes, so it holds while more of a file arrives.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub filters: Filters,
    /// Frames are clipped to this stretch of the axis.
    pub range: Option<(i64, i64)>,
    pub tracks: TrackFilter,
    pub search: Search,
}

impl Scope {
    pub fn without_search(&self) -> Scope {
        Scope { search: Search::default(), ..self.clone() }
    }
}

/// The part of a scope that changes the tree of frames, and so what the timeline draws.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filters {
    pub executed_only: bool,
    /// Shows the figures that a compiler's back end reports as remarks, unless `executed_only`.
    pub statistics: bool,
    /// Shorter frames are left out.
    pub min_duration: i64,
    /// Each works on what those before it have left.
    pub transforms: Vec<Transform>,
    /// Of several files. With `None`, they stay as they are.
    pub alignment: Option<Alignment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Transform {
    Hide(String),
    /// Hides every other name.
    OnlyNames(Vec<String>),
    /// Hides every frame that is in none of these categories.
    OnlyCategories(Vec<String>),
    FoldRecursion(String),
    FocusOnName(String),
    /// The names from a root down.
    FocusOnStack(Vec<String>),
    /// By its track's id and its path. `name` is only for showing.
    FocusOnFrame {
        track: String,
        path: String,
        name: String,
    },
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Alignment {
    Clock,
    Start,
}

variants!(Alignment, word);

/// Which tracks count. [`Layout::shown_tracks`](crate::Layout::shown_tracks) applies it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrackFilter {
    /// The id of the one track to keep. An id that no track has keeps them all.
    pub only: Option<String>,
    /// The ids of tracks to leave out.
    pub hidden: BTreeSet<String>,
    /// If there are any, a track must match one. A pattern is a track's whole id, or a part of its
    /// name or its group's, in any case. `*` stands for any text.
    pub patterns: Vec<String>,
    /// Which of two runs to keep. With `None`, both are kept.
    pub side: Option<Side>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    pub text: String,
    pub is_regex: bool,
    /// Look in the value of every argument too. `key:value` looks in that one in any case.
    pub in_arguments: bool,
}

impl Search {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty()
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Side {
    Before,
    #[default]
    After,
}

variants!(Side, word);
