//! What the sender of a link was looking at. It is stored as names, ids and times from the trace,
//! never as rows or indexes. Old links must keep working, so never rename or remove a key.

use super::fields::{Field, Value, join, split};
use super::tab::Tab;
use crate::field::{self, FieldValue};
use crate::frame::{Function, Grouping, Origin, Outcome};
use crate::note::Note;
use crate::rpc::code::TextView;
use crate::rpc::compare::{Change, Measure};
use crate::rpc::critical_path::PathTarget;
use crate::rpc::decisions::GroupOrder;
use crate::rpc::functions::{Column, Sort, TableQuery};
use crate::rpc::plan::PlanColumn;
use crate::rpc::runs::Timed;
use crate::scope::{Filters, Scope, Search, Side, TrackFilter, Transform};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewState {
    pub tab: Option<Tab>,
    /// The visible part of the timeline. `None` shows the whole trace.
    pub window: Option<[WindowEdge; 2]>,
    pub range: Option<(i64, i64)>,
    pub chosen: Selection,
    pub search: Search,
    pub filters: Filters,
    pub tracks: Tracks,
    pub graph_window: Option<[WindowEdge; 2]>,
    pub is_bottom_up: bool,
    pub colours_by_kind: Option<bool>,
    /// See [`ViewState::table`] for the next five.
    group_by: Vec<field::Field>,
    sums: Vec<String>,
    sort: Option<Column>,
    sort_sum: Option<String>,
    is_sort_reversed: bool,
    pub are_groups_open: bool,
    pub grouping: Option<Grouping>,
    pub group_order: Option<GroupOrder>,
    /// The outcomes that the Decisions tab lists, if the user has chosen them.
    pub outcomes: Option<Vec<Outcome>>,
    pub side: Option<Side>,
    pub is_differential: bool,
    pub lists_names: Option<bool>,
    pub class: Option<Change>,
    pub measure: Option<Measure>,
    pub critical_path: Option<PathTarget>,
    pub weighs_gpu_time: bool,
    /// The name of the figure that the GPU view's heat map shows.
    pub heat_map: Option<String>,
    pub plan_order: Option<PlanColumn>,
    pub text_view: Option<TextView>,
    /// What the Runs view times, how many occurrences it skips, and its threshold in percent.
    pub timed_name: Option<String>,
    pub warm_up: i64,
    pub threshold: Option<String>,
    pub notes: Vec<Note>,
}

/// One end of a window. It has a fraction, because on a short axis an edge falls between ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WindowEdge {
    pub ticks: i64,
    pub thousandths: u16,
}

/// What is selected.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The id of the selected item's track. A frame is then identified by its path in `frame`, and
    /// an instant by its name and time in `instant` and `at`.
    pub track: Option<String>,
    pub frame: Option<String>,
    pub instant: Option<String>,
    pub at: Option<i64>,
    /// The selected node of the merged graph, as the names from the root down.
    pub node: Option<Vec<String>>,
    /// The selected group in the Decisions tab: the name of a rule, pass or file.
    pub group: Option<String>,
    function: Option<String>,
    origin: Option<Origin>,
    function_group: Vec<FieldValue>,
}

impl Selection {
    /// The function that is selected in the Functions table.
    pub fn function(&self) -> Option<Function> {
        let (origin, group) = (self.origin.unwrap_or(Origin::Sync), self.function_group.clone());
        Some(Function { name: self.function.clone()?, origin, group })
    }

    pub fn set_function(&mut self, function: Option<Function>) {
        self.origin = function.as_ref().map(|it| it.origin).filter(|&it| it != Origin::Sync);
        self.function_group = function.as_ref().map(|it| it.group.clone()).unwrap_or_default();
        self.function = function.map(|it| it.name);
    }
}

/// Which tracks are shown, and in what order. Tracks are identified by id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    pub only: Option<String>,
    pub named: String,
    pub hidden: Option<Vec<String>>,
    pub pinned: Option<Vec<String>>,
    /// The tracks that are shown although `only` or `named` would leave them out.
    pub also: Option<Vec<String>>,
    /// The ids of all tracks in display order. It is set once the user has moved a track.
    pub order: Option<Vec<String>>,
    pub is_busiest_first: Option<bool>,
    /// Only the utilization tracks are drawn, each on one line.
    pub is_compact: bool,
}

impl ViewState {
    /// The scope that statistics cover when a single run is viewed.
    pub fn scope(&self) -> Scope {
        let Tracks { only, named, hidden, pinned, also, .. } = self.tracks.clone();
        let pinned = pinned.filter(|_| only.is_none() && !named.trim().is_empty());
        let tracks = TrackFilter {
            only,
            exceptions: also.into_iter().chain(pinned).flatten().collect(),
            hidden: hidden.into_iter().flatten().collect(),
            patterns: Vec::from_iter(Some(named).filter(|it| !it.trim().is_empty())),
            side: Some(self.side.unwrap_or_default()),
        };
        Scope {
            filters: self.filters.clone(),
            range: self.range,
            tracks,
            search: self.search.clone(),
        }
    }

    pub fn timed(&self) -> Timed {
        Timed { name: self.timed_name.clone(), warm_up: self.warm_up.try_into().unwrap_or(0) }
    }

    /// How the Functions table is grouped and sorted.
    pub fn table(&self) -> TableQuery {
        let sort = Sort {
            column: self.sort.unwrap_or(Sort::default().column),
            sum: self.sums.iter().position(|key| Some(key) == self.sort_sum.as_ref()),
            reversed: self.is_sort_reversed,
        };
        TableQuery { group_by: self.group_by.clone(), sums: self.sums.clone(), sort }
    }

    pub fn set_table(&mut self, TableQuery { group_by, sums, sort }: TableQuery) {
        self.sort = Some(sort.column).filter(|&it| it != Sort::default().column);
        self.sort_sum = sort.sum.and_then(|at| sums.get(at).cloned());
        (self.group_by, self.sums, self.is_sort_reversed) = (group_by, sums, sort.reversed);
    }

    fn fields(&mut self) -> [(&'static str, &mut dyn Field); 55] {
        let ViewState { chosen, search, filters, tracks, .. } = self;
        [
            ("view", &mut self.tab),
            ("window", &mut self.window),
            ("range", &mut self.range),
            ("track", &mut chosen.track),
            ("frame", &mut chosen.frame),
            ("instant", &mut chosen.instant),
            ("at", &mut chosen.at),
            ("node", &mut chosen.node),
            ("function", &mut chosen.function),
            ("origin", &mut chosen.origin),
            ("search", &mut search.text),
            ("regex", &mut search.is_regex),
            ("args", &mut search.in_arguments),
            ("executed", &mut filters.executed_only),
            ("statistics", &mut filters.statistics),
            ("min", &mut filters.min_duration),
            ("align", &mut filters.alignment),
            ("only_track", &mut tracks.only),
            ("tracks_named", &mut tracks.named),
            ("hidden_tracks", &mut tracks.hidden),
            ("pinned_tracks", &mut tracks.pinned),
            ("track_order", &mut tracks.order),
            ("busiest_first", &mut tracks.is_busiest_first),
            ("graph_window", &mut self.graph_window),
            ("bottom_up", &mut self.is_bottom_up),
            ("by_kind", &mut self.colours_by_kind),
            ("sort", &mut self.sort),
            ("reversed", &mut self.is_sort_reversed),
            ("group", &mut self.grouping),
            ("group_order", &mut self.group_order),
            ("chosen_group", &mut chosen.group),
            ("outcomes", &mut self.outcomes),
            ("side", &mut self.side),
            ("differential", &mut self.is_differential),
            ("names", &mut self.lists_names),
            ("class", &mut self.class),
            ("measure", &mut self.measure),
            ("label", &mut filters.labelling.by),
            ("fold_numbers", &mut filters.labelling.folds_numbers),
            ("fold_templates", &mut filters.labelling.folds_templates),
            ("group_by", &mut self.group_by),
            ("sum", &mut self.sums),
            ("sort_sum", &mut self.sort_sum),
            ("expanded", &mut self.are_groups_open),
            ("function_group", &mut chosen.function_group),
            ("compact", &mut tracks.is_compact),
            ("critical_path", &mut self.critical_path),
            ("by_gpu_time", &mut self.weighs_gpu_time),
            ("heat_map", &mut self.heat_map),
            ("plan_order", &mut self.plan_order),
            ("text", &mut self.text_view),
            ("on", &mut self.timed_name),
            ("warm_up", &mut self.warm_up),
            ("threshold", &mut self.threshold),
            ("also_tracks", &mut tracks.also),
        ]
    }

    /// Applies one key and value of a link. Returns `None` if a known key has an invalid value.
    pub(super) fn read(&mut self, key: &str, value: &str) -> Option<()> {
        let transform = match key {
            "note" => {
                self.notes.push(Value::parse(value)?);
                return (self.notes.len() <= Note::MAX_COUNT).then_some(());
            }
            "hide" => Transform::Hide(value.to_owned()),
            "only" => Transform::OnlyNames(split(value)),
            "category" => Transform::OnlyCategories(split(value)),
            "value" => Transform::OnlyValues(Value::parse(value)?),
            "match" => Transform::OnlyMatches(Value::parse(value)?),
            "hide_libraries" => (value == "1").then_some(Transform::HideLibraries)?,
            _ if let Some(grouping) =
                Grouping::ALL.into_iter().find(|&it| filter_key(it) == key) =>
            {
                Transform::OnlyDecisions(grouping, value.to_owned())
            }
            "fold" => Transform::FoldRecursion(value.to_owned()),
            "focus" => Transform::FocusOnName(value.to_owned()),
            "stack" => Transform::FocusOnStack(split(value)),
            "subtree" => Transform::FocusOnFrame(Value::parse(value)?),
            _ => {
                let value = match (key, value) {
                    ("view", "time-ordered") => Tab::Timeline.word(),
                    ("view", "left-heavy") => Tab::Merged.word(),
                    ("view", "sandwich") => Tab::Functions.word(),
                    _ => value,
                };
                return self
                    .fields()
                    .into_iter()
                    .find(|(it, _)| *it == key)
                    .map_or(Some(()), |(_, field)| field.read(value));
            }
        };
        self.filters.transforms.push(transform);
        Some(())
    }

    pub(super) fn write(&self) -> Vec<(&'static str, String)> {
        let transforms = self.filters.transforms.iter().map(|transform| match transform {
            Transform::Hide(name) => ("hide", name.clone()),
            Transform::OnlyNames(names) => ("only", join(names)),
            Transform::OnlyCategories(names) => ("category", join(names)),
            Transform::OnlyValues(values) => ("value", values.text()),
            Transform::OnlyMatches(search) => ("match", search.text()),
            Transform::OnlyDecisions(grouping, name) => (filter_key(*grouping), name.clone()),
            Transform::HideLibraries => ("hide_libraries", "1".to_owned()),
            Transform::FoldRecursion(name) => ("fold", name.clone()),
            Transform::FocusOnName(name) => ("focus", name.clone()),
            Transform::FocusOnStack(names) => ("stack", join(names)),
            Transform::FocusOnFrame(frame) => ("subtree", frame.text()),
        });
        let mut copy = self.clone();
        copy.fields()
            .into_iter()
            .filter_map(|(key, field)| Some((key, field.write()?)))
            .chain(transforms)
            .chain(self.notes.iter().map(|note| ("note", note.text())))
            .collect()
    }
}

fn filter_key(grouping: Grouping) -> &'static str {
    ["rule", "pass", "source_file", "in_function"][grouping as usize]
}
