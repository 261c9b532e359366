//! What the user can ask for, whether by key, menu or button.

use flamewalk_protocol::{
    ChartId, Field, FrameAddress, FrameHandle, Function, ListAction, Part, PathTarget, Search,
    SelectTarget, Side, Tab, Transform,
};
use leptos::prelude::*;

use super::chart::Framing;
use super::code::has_final_text;
use super::list::List;
use super::notes::NoteAction;
use super::{Subject, Viewer};
use crate::browser::export;
use crate::chart::arrangement::Section;
use crate::chart::gestures::Gesture;
use crate::chart::track_prefs::TrackAction;
use crate::chart::{Point, gestures};
use crate::wording;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    /// Applies a gesture to the chart in use.
    Gesture(Gesture),
    Show(Tab),
    /// Chooses which of two runs the views other than Compare show.
    ShowSide(Side),
    /// Selects a handle of a chart, and goes to that chart.
    Reveal(ChartId, FrameHandle, Framing),
    /// Selects a frame, and stays in a view that can show it.
    Choose(FrameHandle),
    /// Selects something on the timeline, and goes there.
    Select(SelectTarget, Framing),
    /// The same for a step, with a window that holds the work that it launched.
    ShowStep(FrameAddress, (i64, i64)),
    ShowCriticalPath(Option<PathTarget>),
    /// Chooses the first or the second of two parts to compare.
    ComparePart(Part),
    ShowFunction(Function),
    /// Applies an action to the list in use.
    List(ListAction),
    /// Shows the selected frame on the timeline. On a list row with no frame, toggles the row.
    ShowSelection,
    /// This and the next two commands act on the function that the side panel shows.
    ShowCallers,
    SlowestCall,
    OtherCall {
        forwards: bool,
    },
    /// Selects the next or the previous rule that changed a text.
    OtherRewrite {
        forwards: bool,
    },
    OtherMatch {
        forwards: bool,
    },
    /// Gives the focus to the view and, in the table, chooses the first match.
    LeaveSearch,
    FollowFlow {
        to_cause: bool,
    },
    /// Sets the range to the selected frame or, if there is none, to the window.
    MarkRange,
    Deselect,
    /// Clears the first of these that is set: the selection, the search, the range.
    Clear,
    Transform(Transform),
    /// Hides what the search does not find, and clears the search.
    FilterBySearch,
    LabelBy(Field),
    /// These two add the argument with this key to the Functions table, and go there.
    GroupBy(String),
    AddUp(String),
    ChangeTracks(Section, TrackAction),
    /// Opens the context menu at a point of the browser window.
    OpenMenu(MenuSubject, Point),
    Copy(String),
    Csv(CsvUse),
    CopyMarkdown,
    SavePicture,
    Share,
    Note(NoteAction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MenuSubject {
    /// Whatever the panel is about.
    Selection,
    Section(Section),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CsvUse {
    Copy,
    Download,
}

impl Command {
    /// `key` is as in `KeyboardEvent.key`.
    pub(crate) fn for_key(key: &str, shift: bool) -> Option<Command> {
        Some(match key {
            "Escape" => Command::Clear,
            "Enter" => Command::OtherMatch { forwards: !shift },
            "," | "." => Command::OtherCall { forwards: key == "." },
            "[" | "]" => Command::FollowFlow { to_cause: key == "[" },
            "c" | "C" => Command::ShowCallers,
            "l" | "L" => Command::SlowestCall,
            "n" | "N" => Command::Note(NoteAction::Write),
            "j" | "J" => Command::Note(NoteAction::Step { forwards: true }),
            "k" | "K" => Command::Note(NoteAction::Step { forwards: false }),
            "u" | "U" => Command::Note(NoteAction::Undo),
            "r" | "R" => Command::MarkRange,
            _ => match key.parse::<usize>() {
                Ok(number @ 1..) => Command::Show(*Tab::ALL.get(number - 1)?),
                _ => Command::Gesture(gestures::for_key(key)?),
            },
        })
    }

    /// Selects the operator at the highest level of a memory track.
    pub(crate) fn to_peak(track: u32) -> Command {
        Command::Select(SelectTarget::Within { track, span: (0, i64::MAX) }, Framing::Present)
    }

    /// Goes to a frame of the timeline.
    pub(crate) fn to_frame(handle: FrameHandle) -> Command {
        Command::Reveal(ChartId::Timeline, handle, Framing::Present)
    }

    /// What a key does in a list whose rows fold.
    pub(crate) fn for_tree_key(key: &str) -> Option<Command> {
        Some(match key {
            "Enter" => Command::ShowSelection,
            "ArrowRight" => Command::List(ListAction::Expand),
            "ArrowLeft" => Command::List(ListAction::Collapse),
            " " => Command::List(ListAction::Toggle(None)),
            "+" | "*" => Command::List(ListAction::SetAllOpen(true)),
            "-" => Command::List(ListAction::SetAllOpen(false)),
            _ => return None,
        })
    }
}

impl Viewer {
    /// What a key does in Outline and Decisions. In the history of a plan or a program, the side
    /// arrows step through the rules that changed it, except on a row that folds.
    pub(crate) fn tree_key(self, key: &str) -> Option<Command> {
        let folds = |list: List| {
            list.page.read().as_ref().and_then(|it| it.cursor.as_ref()?.1.is_open).is_some()
        };
        let steps =
            untrack(|| has_final_text(&self.info.read()) && !self.list_in_use().is_some_and(folds));
        match key {
            "ArrowLeft" | "ArrowRight" if steps => {
                Some(Command::OtherRewrite { forwards: key == "ArrowRight" })
            }
            _ => Command::for_tree_key(key),
        }
    }

    pub(crate) fn run(self, command: Command) {
        match command {
            Command::Gesture(Gesture::Zoom { .. } | Gesture::Pan { .. }) => {
                return untrack(|| self.run_now(command));
            }
            // The user has moved on, and should not have to wait for what they no longer want.
            Command::Clear | Command::Show(_) | Command::Reveal(..) => {
                self.deferred.write_value().clear()
            }
            _ => {}
        }
        self.deferred.write_value().push_back(command);
        untrack(|| self.run_deferred());
    }

    pub(crate) fn run_deferred(self) {
        let next = || self.deferred.write_value().pop_front_if(|command| !self.must_wait(command));
        while let Some(command) = next() {
            self.run_now(command);
        }
    }

    /// Whether a command must wait for a pending reply. Keys can arrive faster than replies.
    fn must_wait(self, command: &Command) -> bool {
        let is_selecting = self.chart_in_use().unwrap_or(self.timeline()).is_selecting()
            || self.list_in_use().is_some_and(|list| list.is_pending());
        let is_choosing = self.current_view().is_busy();
        match command {
            Command::OtherMatch { .. } => {
                self.search_job.is_pending() || self.graph_job(ChartId::Merged).is_pending()
            }
            Command::CopyMarkdown | Command::LeaveSearch | Command::Csv(_) => {
                self.search_job.is_pending() || is_choosing
            }
            Command::SlowestCall => {
                is_selecting
                    || is_choosing
                    || self.search_job.is_pending()
                    || self.calls_job.is_pending()
            }
            Command::ShowCallers
            | Command::FollowFlow { .. }
            | Command::MarkRange
            | Command::Share
            | Command::OpenMenu(..) => is_selecting || is_choosing,
            Command::Note(_) => is_selecting || is_choosing || self.notes.job.is_pending(),
            Command::Clear | Command::ShowSelection => is_selecting,
            Command::List(_) => {
                self.search_job.is_pending()
                    || self.list_in_use().map_or(is_choosing, |list| list.is_replaced())
            }
            _ => false,
        }
    }

    fn run_now(self, command: Command) {
        let timeline = self.timeline();
        self.views.all.get_value().iter().for_each(|view| view.on_command(&command));
        match command {
            Command::Gesture(gesture) => {
                self.chart_in_use().into_iter().for_each(|chart| chart.apply(gesture));
                // Focus the chart, so that the menu key acts on the frame that the arrows selected.
                if matches!(gesture, Gesture::Move(_)) {
                    self.wants_focus.set(true);
                }
            }
            Command::Show(tab) => self.show(tab),
            Command::ShowSide(side) => self.show_side(side),
            Command::CopyMarkdown
            | Command::Csv(_)
            | Command::ShowFunction(_)
            | Command::GroupBy(_)
            | Command::AddUp(_) => {}
            Command::Reveal(id, handle, framing) => {
                let is_here = id != ChartId::Timeline
                    || self.tab.get() == Tab::Outline && framing == Framing::Reveal
                    || self.chart_in_use().is_some_and(|chart| chart.id == id);
                self.show(if is_here { self.tab.get() } else { Tab::Timeline });
                self.chart(id).select(SelectTarget::Handle(handle), framing);
            }
            Command::Choose(handle) if self.list_in_use().is_some() => {
                timeline.select(SelectTarget::Handle(handle), Framing::Present);
                self.wants_focus.set(true);
            }
            Command::Choose(handle) => self.run_now(Command::to_frame(handle)),
            Command::OtherRewrite { forwards } => timeline.select(
                SelectTarget::Rewrite { forwards, scope: self.scope.get().into() },
                Framing::Present,
            ),
            Command::Select(target, framing) => {
                self.show(Tab::Timeline);
                timeline.select(target, framing);
            }
            Command::ShowStep(FrameAddress { track, path, .. }, (start, end)) => {
                timeline.viewport.update(|it| *it = it.fitted(start, end - start));
                self.run_now(Command::Select(SelectTarget::Frame { track, path }, Framing::Reveal));
            }
            Command::ShowCriticalPath(target) => {
                self.critical_path.is_new.set_value(target != self.critical_path.target.get());
                if target.is_some() {
                    // The search would be marked instead, and the panel would be about the selection.
                    self.search.write().text.clear();
                    timeline.track_prefs.maybe_update(|it| std::mem::take(&mut it.is_compact));
                    self.run_now(Command::Select(SelectTarget::Nothing, Framing::Stay));
                }
                self.critical_path.target.set(target);
            }
            Command::ComparePart(part) => {
                if self.parts.read().is_empty() {
                    self.notice
                        .set(Some("Now open the menu of another step, rank or frame.".to_owned()));
                }
                self.parts.write().push(part);
            }
            Command::List(action) => {
                self.list_in_use().into_iter().for_each(|list| list.act(action.clone()))
            }
            Command::ShowSelection if timeline.selected.read().is_some() => {
                self.show(Tab::Timeline)
            }
            Command::ShowSelection => self.run_now(Command::List(ListAction::Toggle(None))),
            Command::ShowCallers => self
                .subject
                .get()
                .function()
                .into_iter()
                .for_each(|it| self.run_now(Command::ShowFunction(it))),
            Command::SlowestCall | Command::OtherCall { .. } if self.has_no_calls() => {
                self.notice.set(Some(wording::NO_CALLS.to_owned()))
            }
            Command::SlowestCall => self.calls().into_iter().for_each(|calls| {
                self.run_now(Command::Reveal(ChartId::Timeline, calls.slowest, Framing::Fit))
            }),
            Command::OtherCall { forwards } if !self.current_view().shows_totals() => timeline
                .select(
                    SelectTarget::Call { forwards, scope: self.scope.get().into() },
                    Framing::Present,
                ),
            Command::OtherMatch { forwards } if self.found().is_some_and(|it| it.count > 0) => {
                if self.tab.get() == Tab::Functions {
                    self.tab.set(Tab::Timeline);
                }
                self.chart_in_use()
                    .unwrap_or(timeline)
                    .select(SelectTarget::Match { forwards }, Framing::Present);
            }
            Command::OtherCall { .. } | Command::OtherMatch { .. } => {}
            Command::LeaveSearch => self.wants_focus.set(true),
            Command::FollowFlow { to_cause } => self.follow_flow(to_cause),
            Command::MarkRange => self.mark_range(),
            Command::Deselect => self.deselect(),
            Command::Clear if self.subject.get() != Subject::Trace => {
                self.run_now(Command::Deselect)
            }
            Command::Clear if !self.search.read().text.is_empty() => {
                self.search.update(|it| *it = Search { text: String::new(), ..*it })
            }
            Command::Clear => self.range.set(None),
            Command::Transform(transform) => self.add_transform(transform),
            Command::FilterBySearch => {
                self.add_transform(Transform::OnlyMatches(self.search.get()));
                self.search.write().text.clear();
                self.wants_focus.set(true);
            }
            Command::LabelBy(field) => {
                // A link says `label=name` only where that overrides a default.
                let is_implied = field == Field::Name && self.info.read().default_label.is_none();
                self.filter(|filters| filters.labelling.by = Some(field).filter(|_| !is_implied))
            }
            Command::ChangeTracks(section, action) => {
                timeline.track_prefs.update(|track_prefs| {
                    track_prefs.apply(&timeline.layout.read(), section, action)
                });
                timeline.show_header(section);
                // Only a header that was moved is still there to keep the focus.
                self.wants_focus.set(!matches!(action, TrackAction::Move { .. }));
            }
            Command::OpenMenu(subject, at) => self.menu.set(self.menu_for(subject, at)),
            Command::Copy(text) => self.copy(&text),
            Command::Share => self.is_sharing.set(true),
            Command::Note(action) => self.on_note_action(action),
            Command::SavePicture => {
                let chart = self.chart_in_use().unwrap_or(self.chart(ChartId::Callers));
                chart.picture_name.set(Some(self.file_name(
                    ["timeline.png", "merged.png", "callers.png", "callees.png"][chart.id as usize],
                )));
            }
        }
    }

    /// Sets the range from a drag, or clears it if it is empty. Deselects the frame, so that the
    /// panel shows the range's totals.
    pub(crate) fn set_range(self, (from, to): (i64, i64)) {
        self.range.set((from != to).then(|| (from.min(to), from.max(to))));
        if untrack(|| self.tab.get() == Tab::Timeline && self.timeline().selected.read().is_some())
        {
            self.timeline().select(SelectTarget::Nothing, Framing::Stay);
        }
    }

    pub(crate) fn show(self, tab: Tab) {
        if tab.is_offered(&self.info.read()) {
            if self.tab.get() == Tab::Compare && tab != Tab::Compare {
                self.show_side_of_selection();
            }
            self.tab.set(tab);
            self.wants_focus.set(true);
        }
    }

    fn deselect(self) {
        match self.subject.get() {
            Subject::Selection(id, _) => {
                self.chart(id).select(SelectTarget::Nothing, Framing::Stay)
            }
            Subject::Group(_) => self.run_now(Command::List(ListAction::Leave)),
            Subject::Function(_) | Subject::Trace => {}
        }
        self.wants_focus.set(true);
    }

    fn follow_flow(self, to_cause: bool) {
        let Subject::Selection(id, details) = self.subject.get() else { return };
        match details.flows.iter().find(|end| end.is_cause == to_cause) {
            Some(end) => self.run_now(Command::Reveal(id, end.handle, Framing::Present)),
            None => {
                let way = if to_cause { "into" } else { "out of" };
                self.notice.set(Some(match details.unlisted_flows[usize::from(to_cause)] {
                    0 => format!("No flow leads {way} this frame."),
                    _ => format!(
                        "A flow leads {way} this frame, but the filters hide its other end."
                    ),
                }))
            }
        }
    }

    fn mark_range(self) {
        if self.tab.get() == Tab::Timeline {
            let selected = self.timeline().selected.get();
            let frame = selected.and_then(|it| {
                Some((it.hover_info.start, it.hover_info.start + it.hover_info.duration?))
            });
            self.set_range(frame.unwrap_or(self.timeline().viewport.get().bounds()));
        }
    }

    fn add_transform(self, transform: Transform) {
        if matches!(transform, Transform::FocusOnFrame(_)) {
            self.timeline().apply(Gesture::FitSelection);
        }
        if !self.filters.read().transforms.contains(&transform) {
            self.filter(|filters| filters.transforms.push(transform));
        }
    }

    pub(crate) fn copy(self, text: &str) {
        export::copy(text, move |is_copied| {
            let words = if is_copied {
                "Copied."
            } else {
                "The browser did not let this page use the clipboard."
            };
            self.notice.try_set(Some(words.to_owned()));
        });
    }

    pub(crate) fn file_name(self, ending: &str) -> String {
        wording::file_name(&self.name.read_untracked(), ending)
    }
}
