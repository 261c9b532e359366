//! Which frames a statistic, table or export covers.
//!
//! A link, the command line's flags and the page's controls all describe a [`Scope`]. It uses
//! names, ids and times from the file, never rows or indexes, so it stays valid while the file
//! loads.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::field::{FieldValue, Labelling};
use crate::frame::{FrameAddress, Grouping};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub filters: Filters,
    /// Frames are clipped to this range of the axis.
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
    /// Shows the statistics that a compiler's back end reports as remarks. Ignored if
    /// `executed_only` is set.
    pub statistics: bool,
    /// Shorter frames are left out.
    pub min_duration: i64,
    pub labelling: Labelling,
    /// Applied in order, each to the result of the previous one.
    pub transforms: Vec<Transform>,
    /// How to align several files. `None` keeps the current alignment.
    pub alignment: Option<Alignment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Transform {
    Hide(String),
    /// Hides every other name.
    OnlyNames(Vec<String>),
    /// Hides every frame that is in none of these categories.
    OnlyCategories(Vec<String>),
    /// Hides every frame that lacks one of these values.
    OnlyValues(Vec<FieldValue>),
    /// Hides every frame that the search does not find.
    OnlyMatches(Search),
    /// Hides every frame but the decisions of this rule, pass, file or function.
    OnlyDecisions(Grouping, String),
    /// Hides the decisions about code in system headers and installed packages.
    HideLibraries,
    FoldRecursion(String),
    FocusOnName(String),
    /// The names from a root down.
    FocusOnStack(Vec<String>),
    FocusOnFrame(FrameAddress),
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
    /// The id of the only track to keep. It is ignored if no track has this id.
    pub only: Option<String>,
    /// The ids of tracks to leave out.
    pub hidden: BTreeSet<String>,
    /// If there are any patterns, a track must match at least one. A pattern matches a track's
    /// whole id, or part of its name or its group's name ignoring case. `*` matches any text.
    pub patterns: Vec<String>,
    /// The ids of tracks that are kept although `only` or `patterns` would leave them out.
    pub exceptions: BTreeSet<String>,
    /// Which of two runs to keep. With `None`, both are kept.
    pub side: Option<Side>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Search {
    pub text: String,
    pub is_regex: bool,
    /// Also search every argument's value. A `key:value` search looks in that argument even if this
    /// is false.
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
