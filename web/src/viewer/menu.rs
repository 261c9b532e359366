//! What the context menu offers for a frame, a function or a track.

use flamewalk_protocol::{
    Arg, ChartId, Details, Field, FieldValue, FrameAddress, Function, GraphKind, Grouping, Part,
    PathTarget, Role, Tab, Track, Transform, shown_name,
};
use leptos::prelude::*;

use super::commands::{Command, MenuSubject};
use super::notes::NoteAction;
use super::{Subject, Viewer};
use crate::browser::notebook;
use crate::chart::Point;
use crate::chart::arrangement::Section;
use crate::chart::gestures::Gesture;
use crate::chart::track_prefs::TrackAction;
use crate::wording;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Menu {
    pub(crate) at: Point,
    pub(crate) title: String,
    pub(crate) items: Vec<Item>,
}

/// A menu item's label, shortcut key and command.
pub(crate) type Item = (&'static str, &'static str, Command);

impl Viewer {
    pub(crate) fn menu_for(self, subject: MenuSubject, at: Point) -> Option<Menu> {
        let (title, items) = match (subject, self.subject.get()) {
            (MenuSubject::Section(section), _) => (
                wording::header(&self.timeline().layout.read(), section).0,
                self.section_items(section),
            ),
            (_, Subject::Trace) => return None,
            (_, Subject::Group(group)) => {
                (group.name.clone(), self.current_view().group_items(&group.name))
            }
            (_, Subject::Function(function)) => (
                function.name.clone(),
                slowest(&function).into_iter().chain(name_items(&function)).collect(),
            ),
            (_, Subject::Selection(_, details)) if details.is_gap() => (
                details.hover_info.function.name,
                vec![
                    ("Zoom to it", "F", Command::Gesture(Gesture::FitSelection)),
                    ("Select its range", "R", Command::MarkRange),
                ],
            ),
            (_, Subject::Selection(id, details)) => {
                let function = &details.hover_info.function;
                let hide = |name| {
                    (
                        "Hide this name, whatever its label",
                        "",
                        Command::Transform(Transform::Hide(name)),
                    )
                };
                let of_all_labels = Vec::from_iter(details.name_without_value.clone().map(hide));
                (
                    function.name.clone(),
                    [self.selection_items(id, &details), name_items(function), of_all_labels]
                        .concat(),
                )
            }
        };
        Some(Menu { at, title: shown_name(&title).to_owned(), items })
    }

    /// `key` is the argument's whole path.
    pub(crate) fn argument_menu(
        self,
        key: String,
        Arg { json, is_numeric, .. }: &Arg,
        at: Point,
    ) -> Menu {
        let field = Field::Arg(key.clone());
        let only = |json: &String| {
            Transform::OnlyValues(vec![FieldValue { field: field.clone(), json: json.clone() }])
        };
        let has_table = Tab::Functions.is_offered(&self.info.read());
        let items = [
            has_table.then(|| ("Group by this", "", Command::GroupBy(key.clone()))),
            Some(("Label by this", "", Command::LabelBy(field.clone()))),
            json.as_ref().map(|json| ("Only this value", "", Command::Transform(only(json)))),
            (has_table && *is_numeric)
                .then(|| ("Add it up in Functions", "", Command::AddUp(key.clone()))),
        ];
        Menu { at, title: key, items: items.into_iter().flatten().collect() }
    }

    /// For any frame of the timeline, and for a step of the GPU view.
    pub(crate) fn frame_items(self, frame: &FrameAddress) -> Vec<Item> {
        let path = Command::ShowCriticalPath(Some(PathTarget::Frame(frame.clone())));
        let path = (self.has_clock() && !self.tab.get().shows_both_sides()).then_some((
            "Show its critical path",
            "",
            path,
        ));
        path.into_iter().chain(self.compare_item(Part::Frame(frame.clone()))).collect()
    }

    pub(crate) fn rank_items(self, rank: Option<i64>) -> Vec<Item> {
        let Some(rank) = rank.filter(|_| self.shown_info().gpu.ranks > 1) else {
            return Vec::new();
        };
        let only =
            Transform::OnlyValues(vec![FieldValue { field: Field::Rank, json: rank.to_string() }]);
        [("Show only this rank", "", Command::Transform(only))]
            .into_iter()
            .chain(self.compare_item(Part::Rank(rank)))
            .collect()
    }

    fn compare_item(self, part: Part) -> Option<Item> {
        let label = match self.parts.read().first() {
            _ if !self.info.read().sides.is_empty() || self.info.read().is_preview => return None,
            Some(first) if *first == part => return None,
            Some(_) => "Compare with the one chosen before",
            None => "Compare with another…",
        };
        Some((label, "", Command::ComparePart(part)))
    }

    fn selection_items(self, id: ChartId, details: &Details) -> Vec<Item> {
        let is_listed = self.tab.get().is_list();
        let mut items = vec![match is_listed {
            true => ("Show on the timeline", "Enter", Command::ShowSelection),
            false => ("Zoom to it", "F", Command::Gesture(Gesture::FitSelection)),
        }];
        items.extend(
            self.note_target().map(|_| ("Write a note", "N", Command::Note(NoteAction::Write))),
        );
        if details.hover_info.duration.is_some() {
            items.extend((self.tab.get() == Tab::Timeline).then_some((
                "Select its range",
                "R",
                Command::MarkRange,
            )));
            items.push(("Callers and callees", "C", Command::ShowCallers));
            items.extend(slowest(&details.hover_info.function));
            let subtree = self.subtree(id, details);
            if let Some(Transform::FocusOnFrame(frame)) = &subtree {
                items.extend(self.frame_items(frame));
            }
            items.extend(subtree.map(|it| ("Focus on this subtree", "", Command::Transform(it))));
        }
        if let Some(place) =
            details.source.as_ref().filter(|_| details.hover_info.outcome.is_some())
        {
            let only = Transform::OnlyDecisions(Grouping::File, place.file.clone());
            items.push(("Show only its file", "", Command::Transform(only)));
        }
        if !details.category.is_empty() {
            let only = Transform::OnlyCategories(vec![details.category.clone()]);
            items.push(("Show only its category", "", Command::Transform(only)));
        }
        items.extend((!self.info.read().is_preview && !notebook::is_host()).then_some((
            "Share a link to it",
            "",
            Command::Share,
        )));
        let addresses =
            [("Copy the path", &details.path), ("Copy the scope path", &details.scope_path)];
        items.extend(
            addresses
                .into_iter()
                .filter_map(|(label, it)| Some((label, "", Command::Copy(it.clone()?)))),
        );
        items
    }

    /// The transform that focuses on the selection. Only the timeline and top-down graphs have one.
    fn subtree(
        self,
        id: ChartId,
        details @ Details { hover_info, path, .. }: &Details,
    ) -> Option<Transform> {
        if id == ChartId::Timeline {
            let name = hover_info.function.name.clone();
            let track = self
                .timeline()
                .layout
                .read()
                .tracks
                .get(hover_info.handle.track as usize)?
                .id
                .clone();
            return Some(Transform::FocusOnFrame(FrameAddress {
                track,
                path: path.clone()?,
                name,
            }));
        }
        let is_top_down = id == ChartId::Merged
            && !matches!(
                self.current_view().graph(id),
                Some(GraphKind::BottomUp | GraphKind::GpuBottomUp)
            );
        details.stack().filter(|_| is_top_down).map(Transform::FocusOnStack)
    }

    fn section_items(self, section: Section) -> Vec<Item> {
        let (timeline, change_tracks) =
            (self.timeline(), |action| Command::ChangeTracks(section, action));
        let mut items = vec![
            ("Move up", "Alt ↑", change_tracks(TrackAction::Move { up: true })),
            ("Move down", "Alt ↓", change_tracks(TrackAction::Move { up: false })),
            ("Hide", "", change_tracks(TrackAction::Hide)),
        ];
        if let Section::Track(track) = section {
            let layout = timeline.layout.read();
            let pin = if timeline.track_prefs.read().is_pinned(&layout, track) {
                "Unpin"
            } else {
                "Pin to the top"
            };
            if timeline.shows_both() {
                return items;
            }
            items.insert(0, (pin, "", change_tracks(TrackAction::TogglePin)));
            let role = layout.tracks[track as usize].role;
            if matches!(role, Role::Counter(range) if range.is_memory) {
                items.insert(0, ("Go to the operator at the peak", "", Command::to_peak(track)));
            }
            let has_frames = !matches!(role, Role::Counter(_) | Role::Marks | Role::Utilization);
            items.extend(
                has_frames
                    .then(|| ("Show only this track", "", change_tracks(TrackAction::ShowOnly))),
            );
        }
        let layout = timeline.layout.read();
        let is_in_section = |&(index, track): &(u32, &Track)| {
            [Section::Track(index), Section::Group(track.group)].contains(&section)
        };
        items.extend(
            self.rank_items((0..).zip(&layout.tracks).find(is_in_section).and_then(|it| it.1.rank)),
        );
        items
    }
}

fn slowest(function: &Function) -> Option<Item> {
    let label =
        if function.is_name() { "Slowest call of this name" } else { "Slowest call of this group" };
    function.origin.has_calls().then_some((label, "L", Command::SlowestCall))
}

fn name_items(function @ Function { name, group, .. }: &Function) -> Vec<Item> {
    if !function.is_name() {
        let only = Command::Transform(Transform::OnlyValues(group.clone()));
        return vec![
            ("Show only this group", "", only),
            ("Copy the value", "", Command::Copy(name.clone())),
        ];
    }
    let command = |transform: fn(String) -> Transform| Command::Transform(transform(name.clone()));
    vec![
        ("Show only this name", "", command(|name| Transform::OnlyNames(vec![name]))),
        ("Focus on every call", "", command(Transform::FocusOnName)),
        ("Fold its recursion", "", command(Transform::FoldRecursion)),
        ("Hide this name", "", command(Transform::Hide)),
        ("Copy the name", "", Command::Copy(name.clone())),
    ]
}
