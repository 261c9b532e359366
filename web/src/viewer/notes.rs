//! The user's notes: adding, editing and deleting them, and where each is on the timeline.

use flamewalk_protocol::{
    FrameAddress, JobRequest, JobResult, Note, NotePlace, NoteTarget, Scope, SelectTarget, Tab,
};
use leptos::prelude::*;

use super::chart::Framing;
use super::{Subject, Viewer};
use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NoteAction {
    /// Edits the note on the selection or, with none, on the range. It is added if need be.
    Write,
    Edit(usize),
    Show(usize),
    Step {
        forwards: bool,
    },
    Delete(usize),
    Undo,
    CopyMarkdown,
}

#[derive(Clone, Copy)]
pub(crate) struct Notes {
    pub(crate) all: RwSignal<Vec<Note>>,
    /// The index of the note that is being edited, and its text before that.
    pub(crate) editing: RwSignal<Option<(usize, String)>>,
    /// The index of the note that was shown last.
    pub(crate) current: RwSignal<Option<usize>>,
    /// The notes that can be brought back, each with its index. The latest is last.
    pub(crate) deleted: RwSignal<Vec<(usize, Note)>>,
    pub(crate) job: JobResource,
    /// Set to ask the workspace, which knows the trace's files, to copy the notes.
    pub(crate) wants_copy: RwSignal<bool>,
}

impl Notes {
    pub(super) fn new(client: EngineClient, scope: Memo<Scope>) -> Notes {
        let all = RwSignal::new(Vec::<Note>::new());
        let request = move || {
            let targets = Vec::from_iter(all.read().iter().map(|it| it.target.clone()));
            (!targets.is_empty() || scope.read().range.is_some())
                .then_some(JobRequest::Notes(targets))
        };
        Notes {
            all,
            editing: RwSignal::default(),
            current: RwSignal::default(),
            deleted: RwSignal::default(),
            job: JobResource::new(client, scope, request),
            wants_copy: RwSignal::default(),
        }
    }

    /// `None` until the engine has said.
    pub(crate) fn place(self, index: usize) -> Option<NotePlace> {
        let Some((JobRequest::Notes(targets), JobResult::Notes(places, _))) =
            &*self.job.last.read()
        else {
            return None;
        };
        let all = self.all.read();
        let target = &all.get(index)?.target;
        places.get(targets.iter().position(|it| it == target)?).copied()
    }

    /// The notes for a link. One that is being edited keeps its old text while it has none.
    pub(crate) fn written(self) -> Vec<Note> {
        let mut all = self.all.get();
        if let Some((index, old)) = self.editing.get()
            && let Some(note) = all.get_mut(index).filter(|it| it.text.trim().is_empty())
        {
            note.text = old;
        }
        all.retain(|it| !it.text.trim().is_empty());
        all
    }

    /// Adds the notes that are not here yet.
    pub(crate) fn merge(self, others: Vec<Note>) {
        self.all.update(|all| {
            for note in others {
                if !all.contains(&note) && all.len() < Note::MAX_COUNT {
                    all.push(note);
                }
            }
        });
    }

    pub(crate) fn set_text(self, index: usize, text: String) {
        self.all.write().get_mut(index).into_iter().for_each(|it| it.text.clone_from(&text));
    }

    /// A note that is left with no text is deleted. Returns the index that it had.
    pub(crate) fn end_editing(self) -> Option<usize> {
        let (index, old) = self.editing.try_get_untracked()??;
        self.editing.set(None);
        let text = self.all.read_untracked().get(index)?.text.trim().to_owned();
        self.set_text(index, if text.is_empty() { old } else { text.clone() });
        text.is_empty().then(|| self.delete(index)).map(|()| index)
    }

    fn delete(self, index: usize) {
        let note = self.all.write().remove(index);
        self.current.set(None);
        self.deleted.write().extend(Some((index, note)).filter(|it| !it.1.text.is_empty()));
    }

    fn edit(self, index: usize) {
        self.editing.set(self.all.read().get(index).map(|it| (index, it.text.clone())));
        self.current.set(Some(index));
    }
}

impl Viewer {
    pub(super) fn on_note_action(self, action: NoteAction) {
        let (notes, removed) = (self.notes, self.notes.end_editing());
        let count = notes.all.read().len();
        // The index is from before that removal.
        let moved = |index: usize| {
            let is_later = removed.is_some_and(|it| it < index);
            Some(index - usize::from(is_later)).filter(|&it| it < count && removed != Some(index))
        };
        match action {
            NoteAction::Write => self.write_note(),
            NoteAction::Edit(index) => moved(index).into_iter().for_each(|it| notes.edit(it)),
            NoteAction::Show(index) => moved(index).into_iter().for_each(|it| self.show_note(it)),
            NoteAction::Delete(index) => {
                moved(index).into_iter().for_each(|it| notes.delete(it));
                self.wants_focus.set(true);
            }
            NoteAction::Step { .. } if count == 0 => {
                self.notice.set(Some("There are no notes yet. Press N to write one.".to_owned()))
            }
            NoteAction::Step { forwards } => {
                self.show_note(match (notes.current.get(), forwards) {
                    (None, true) => 0,
                    (None, false) => count - 1,
                    (Some(at), true) => (at + 1) % count,
                    (Some(at), false) => (at + count - 1) % count,
                })
            }
            NoteAction::Undo => {
                let last = notes.deleted.write().pop_if(|_| count < Note::MAX_COUNT);
                if let Some((index, note)) = last {
                    notes.all.write().insert(index.min(count), note);
                    notes.current.set(Some(index.min(count)));
                }
            }
            NoteAction::CopyMarkdown => notes.wants_copy.set(true),
        }
    }

    /// In a pair, the title says which run the note is on.
    pub(crate) fn note_title(self, index: usize) -> String {
        let side = self.notes.all.read().get(index).map(|it| it.target.side());
        match side.filter(|_| !self.info.read().sides.is_empty()) {
            Some(side) => format!("{} ({})", self.note_subject(index), side.word()),
            None => self.note_subject(index),
        }
    }

    fn note_subject(self, index: usize) -> String {
        match (self.notes.all.read().get(index).map(|it| &it.target), self.notes.place(index)) {
            (
                Some(
                    NoteTarget::Frame(FrameAddress { name, .. }) | NoteTarget::Instant { name, .. },
                ),
                _,
            ) => name.clone(),
            (Some(_), Some(NotePlace::Shown { span, .. }))
            | (Some(&NoteTarget::Range(_, span)), _) => {
                format!("Range {}", crate::wording::span(span, self.unit()))
            }
            (None, _) => String::new(),
        }
    }

    /// What a new note would be about.
    pub(crate) fn note_target(self) -> Option<NoteTarget> {
        let details = match self.subject.get() {
            _ if self.info.read().is_preview => return None,
            Subject::Selection(id, details) if id == self.timeline().id && !details.is_gap() => {
                details
            }
            Subject::Trace if self.range.read().is_some() && !self.tab.get().shows_both_sides() => {
                let Some((_, JobResult::Notes(_, range))) = *self.notes.job.last.read() else {
                    return None;
                };
                return Some(NoteTarget::Range(self.side.get(), range?));
            }
            _ => return None,
        };
        let (layout, hover_info) = (self.timeline().layout.read(), details.hover_info);
        let own = layout.tracks.get(hover_info.handle.track as usize)?;
        let (track, name) = (own.id.clone(), details.true_name);
        Some(match details.path {
            Some(path) => NoteTarget::Frame(FrameAddress { track, path, name }),
            None => NoteTarget::Instant { track, name, at: hover_info.start - own.file_start },
        })
    }

    fn write_note(self) {
        let (all, say) = (self.notes.all, |words: String| self.notice.set(Some(words)));
        let Some(target) = self.note_target() else {
            return say(
                "A note goes on a frame of the timeline, a decision or a range. Select one first."
                    .to_owned(),
            );
        };
        let (known, count) =
            (all.read().iter().position(|it| it.target == target), all.read().len());
        if known.is_none() && count >= Note::MAX_COUNT {
            return say(format!("A view holds {count} notes at most. Delete one first."));
        } else if known.is_none() {
            all.write().push(Note { target, text: String::new() });
        }
        self.notes.edit(known.unwrap_or(count));
    }

    fn show_note(self, index: usize) {
        let (timeline, target) = (self.timeline(), self.notes.all.read()[index].target.clone());
        self.notes.current.set(Some(index));
        let words = match self.notes.place(index) {
            Some(NotePlace::Shown { handle, span: (start, end) }) => {
                if self.list_in_use().is_none() || handle.is_none() {
                    self.show(Tab::Timeline);
                }
                let side = match target {
                    NoteTarget::Range(side, _) => {
                        Some(side).filter(|_| !self.info.read().sides.is_empty())
                    }
                    _ => {
                        handle.and_then(|it| timeline.layout.read().tracks[it.track as usize].side)
                    }
                };
                side.filter(|&it| it != self.side.get()).inspect(|&it| self.side.set(it));
                match handle {
                    Some(handle) => timeline.select(SelectTarget::Handle(handle), Framing::Present),
                    None => {
                        self.set_range((start, end));
                        timeline.viewport.update(|it| *it = it.presenting(start, end - start));
                    }
                }
                return;
            }
            Some(NotePlace::Hidden) => "The filters hide what this note is about.",
            _ => "What this note is about is not in this trace.",
        };
        self.notice.set(Some(words.to_owned()));
    }
}
