//! Which trace is open, and which is on its way.
//!
//! Each load gets a fresh worker, which replaces the open trace's only if it succeeds. Until then
//! its previews are shown in front of that trace. So a failed load costs nothing, and cancelling
//! is dropping the worker.

use std::rc::Rc;

use flamewalk_protocol::{Link, LinkError, Opened, Progress, Reply, Request, Reshaped};
use leptos::prelude::*;
use web_sys::{Blob, FileList};

use super::Timeline;
use crate::browser::address;
use crate::browser::worker::Worker;

#[derive(Clone, Copy)]
pub(crate) struct Session {
    /// The open trace, or a preview of the next.
    pub(crate) shown: RwSignal<Option<Rc<OpenTrace>>, LocalStorage>,
    pub(crate) loading: RwSignal<Option<Loading>>,
    pub(crate) problem: RwSignal<Option<Problem>>,
    /// What the page is doing when it is not loading. The alert can outlast [`Phase::Failed`].
    phase: RwSignal<Phase>,
    /// The last trace that loaded whole.
    complete: StoredValue<Option<Rc<OpenTrace>>, LocalStorage>,
    loader: StoredValue<Option<Rc<Worker>>, LocalStorage>,
    is_seen: bool,
    /// Started ahead of need, so that a load does not wait for it.
    spare: StoredValue<Option<Worker>, LocalStorage>,
}

/// Its view state lives as long as this does, whether or not it is on screen.
pub(crate) struct OpenTrace {
    pub(crate) name: String,
    pub(crate) timeline: Timeline,
    link: Option<Link>,
    owner: Owner,
}

impl Drop for OpenTrace {
    fn drop(&mut self) {
        self.owner.cleanup();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loading {
    pub(crate) name: String,
    pub(crate) progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub(crate) title: String,
    pub(crate) detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Drawing,
    Drawn,
    Failed,
}

/// One worker's life, from the request to open a trace.
struct Load {
    name: String,
    link: Option<Link>,
    timeline: Option<Timeline>,
    is_complete: bool,
}

impl Session {
    pub(crate) fn new() -> Session {
        Session {
            is_seen: true,
            spare: StoredValue::new_local(Some(Worker::start())),
            ..Session::unseen()
        }
    }

    /// One that leaves the address bar alone, and keeps no spare worker.
    pub(crate) fn unseen() -> Session {
        Session {
            is_seen: false,
            shown: RwSignal::new_local(None),
            loading: RwSignal::new(None),
            problem: RwSignal::new(None),
            phase: RwSignal::new(Phase::Drawn),
            complete: StoredValue::new_local(None),
            loader: StoredValue::new_local(None),
            spare: StoredValue::new_local(None),
        }
    }

    /// For `<html data-state>`, which other programs wait on.
    pub(crate) fn state(self) -> &'static str {
        match self.phase.get() {
            _ if self.loading.read().is_some() => "loading",
            Phase::Failed => "error",
            _ if self.shown.read().is_none() => "idle",
            Phase::Drawing => "drawing",
            Phase::Drawn => "ready",
        }
    }

    pub(crate) fn name(self) -> Option<String> {
        self.shown.read().as_ref().map(|trace| trace.name.clone())
    }

    pub(crate) fn open_files(self, files: &FileList) {
        match (files.get(0), files.length()) {
            (Some(file), 1) => self.open_blob(file.name(), &file),
            (Some(_), count) => self
                .fail(format!("Could not open {count} files at once"), "open them one at a time"),
            (None, _) => {}
        }
    }

    pub(crate) fn open_blob(self, name: String, blob: &Blob) {
        let progress = Progress { total: Some(blob.size() as u64), ..Progress::default() };
        self.load(Loading { name, progress }, None)
            .send(&Request::Open { url: None, format: None }, Some(blob));
    }

    pub(crate) fn follow(self, link: Result<Link, LinkError>) {
        const TITLE: &str = "Could not follow the link";
        let link = match link {
            Ok(link) => link,
            Err(error) => return self.fail(TITLE.to_owned(), &error.to_string()),
        };
        let Some(url) = &link.url else { return };
        let Some((url, name)) = address::resolve(url) else {
            return self.fail(
                TITLE.to_owned(),
                &format!("{url:?} is not a web address. It may have been cut off"),
            );
        };
        let request = Request::Open { url: Some(url), format: link.format.clone() };
        self.load(Loading { name, progress: Progress::default() }, Some(link)).send(&request, None);
    }

    pub(crate) fn cancel(self) {
        self.end_load();
        self.restore_address();
    }

    pub(crate) fn dismiss(self) {
        self.problem.set(None);
        self.leave(Phase::Failed);
    }

    /// The chart no longer shows the current window from a fresh scene.
    pub(crate) fn start_drawing(self) {
        self.phase.set(Phase::Drawing);
    }

    pub(crate) fn finish_drawing(self) {
        self.leave(Phase::Drawing);
    }

    fn leave(self, phase: Phase) {
        if self.phase.get_untracked() == phase {
            self.phase.set(Phase::Drawn);
        }
    }

    /// `detail` is a clause, as errors are.
    fn fail(self, title: String, detail: &str) {
        let mut characters = detail.chars();
        let capital = characters.next().into_iter().flat_map(char::to_uppercase);
        self.problem
            .set(Some(Problem { title, detail: capital.chain(characters).chain(['.']).collect() }));
        self.phase.set(Phase::Failed);
        // With nothing open, a failed link stays, to be corrected or tried again.
        if self.complete.read_value().is_some() {
            self.restore_address();
        }
    }

    fn load(self, loading: Loading, link: Option<Link>) -> Rc<Worker> {
        let spare = self.spare.write_value().take().filter(Worker::is_sound);
        let worker = Rc::new(spare.unwrap_or_else(Worker::start));
        let mut load =
            Load { name: loading.name.clone(), link, timeline: None, is_complete: false };
        worker.listen(move |reply| untrack(|| self.hear(&mut load, reply)));
        self.show_complete();
        self.loader.set_value(Some(worker.clone()));
        self.loading.set(Some(loading));
        self.dismiss();
        worker
    }

    fn hear(self, load: &mut Load, reply: Reply) {
        match reply {
            Reply::Progress(progress) => {
                self.loading.set(Some(Loading { name: load.name.clone(), progress }))
            }
            Reply::Opened(opened, reshaped) => self.show(load, *opened, reshaped),
            Reply::Failed(message) if load.is_complete => {
                self.complete.set_value(None);
                self.end_load();
                self.fail(format!("Could not go on showing {}", load.name), &message);
            }
            Reply::Failed(message) => {
                self.end_load();
                self.fail(format!("Could not open {}", load.name), &message);
            }
            answer => _ = load.timeline.map(|timeline| timeline.hear(answer)),
        }
    }

    fn show(self, load: &mut Load, opened: Opened, reshaped: Reshaped) {
        load.is_complete = !opened.is_preview;
        self.start_drawing();
        if let Some(timeline) = load.timeline {
            timeline.grow(opened, reshaped);
        } else if let Some(worker) = self.loader.get_value() {
            let owner = Owner::new();
            let timeline = *load
                .timeline
                .insert(owner.with(|| Timeline::new(worker, opened, reshaped.layout)));
            self.shown.set(Some(Rc::new(OpenTrace {
                name: load.name.clone(),
                timeline,
                link: load.link.clone(),
                owner,
            })));
        }
        if load.is_complete {
            self.complete.set_value(self.shown.get());
            self.end_load();
            self.restore_address();
        }
    }

    fn end_load(self) {
        self.loading.set(None);
        self.loader.set_value(None);
        self.show_complete();
        // Not before the chart has been drawn, which this would delay.
        let replace_spare = move || _ = self.spare.write_value().get_or_insert_with(Worker::start);
        if self.is_seen {
            set_timeout(replace_spare, std::time::Duration::from_secs(1));
        }
    }

    /// Drops the preview, if that is what is shown.
    fn show_complete(self) {
        let complete = self.complete.get_value();
        if self.shown.read_untracked().as_ref().map(Rc::as_ptr) != complete.as_ref().map(Rc::as_ptr)
        {
            self.shown.set(complete);
        }
    }

    fn restore_address(self) {
        if self.is_seen {
            address::show(
                self.complete.read_value().as_ref().and_then(|trace| trace.link.as_ref()),
            );
        }
    }
}
