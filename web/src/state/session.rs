//! Which trace is open, and which is on its way.
//!
//! Each load gets a fresh worker, which replaces the open trace's only if it succeeds. Until then
//! its previews are shown in front of that trace. So a failed load costs nothing, and cancelling
//! is dropping the worker.

use std::rc::Rc;
use std::time::Duration;

use flamewalk_protocol::{Link, LinkError, Opened, Progress, Reply, Request, Reshaped};
use leptos::prelude::*;

use super::{Purpose, Sources, Viewer};
use crate::browser::address;
use crate::browser::worker::{Worker, fetch_all_readers};
use crate::wording;

#[derive(Clone, Copy)]
pub(crate) struct Session {
    /// The open trace, or a preview of the next.
    pub(crate) shown: RwSignal<Option<Rc<OpenTrace>>, LocalStorage>,
    pub(crate) loading: RwSignal<Option<Loading>>,
    pub(crate) problem: RwSignal<Option<Problem>>,
    /// Files that were dropped on an open trace, until the user says what for.
    pub(crate) offered: RwSignal<Option<Sources>, LocalStorage>,
    /// What the page is doing when it is not loading. The alert can outlast [`Phase::Failed`].
    phase: RwSignal<Phase>,
    /// The last trace that loaded whole.
    complete: StoredValue<Option<Rc<OpenTrace>>, LocalStorage>,
    loader: StoredValue<Option<Rc<Worker>>, LocalStorage>,

    /// Started ahead of need, so that a load does not wait for it.
    spare: StoredValue<Option<Worker>, LocalStorage>,
}

/// Its view state lives as long as this does, whether or not it is on screen.
pub(crate) struct OpenTrace {
    pub(crate) viewer: Viewer,
    pub(crate) sources: Sources,
    owner: Owner,
}

impl OpenTrace {
    fn link(&self) -> Option<Link> {
        let mut link = self.sources.link()?;
        link.alignment = self.viewer.filters.read().alignment.or(link.alignment);
        Some(link)
    }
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
    sources: Sources,
    viewer: Option<Viewer>,
    is_complete: bool,
}

impl Session {
    pub(crate) fn new() -> Session {
        Session {
            shown: RwSignal::new_local(None),
            loading: RwSignal::new(None),
            problem: RwSignal::new(None),
            offered: RwSignal::new_local(None),
            phase: RwSignal::new(Phase::Drawn),
            complete: StoredValue::new_local(None),
            loader: StoredValue::new_local(None),
            spare: StoredValue::new_local(None),
        }
    }

    /// Has a worker waiting whenever nothing is loading.
    pub(crate) fn keep_spare_worker(self) {
        /// Not before the chart has been drawn, which starting one would delay.
        const DELAY: Duration = Duration::from_secs(1);
        let replace = move || _ = self.spare.write_value().get_or_insert_with(Worker::start);
        replace();
        let is_loading = Memo::new(move |_| self.loading.read().is_some());
        Effect::new(move |_| (!is_loading.get()).then(|| set_timeout(replace, DELAY)));
    }

    /// Keeps the address bar on the open trace. With none, a link that failed stays, to be corrected.
    pub(crate) fn keep_address(self) {
        Effect::new(move |was_loading: Option<bool>| {
            let (is_loading, has_failed) =
                (self.loading.read().is_some(), self.problem.read().is_some());
            match &*self.shown.read() {
                _ if is_loading => {}
                Some(trace) => address::show(trace.link().as_ref()),
                None if was_loading == Some(true) && !has_failed => address::show(None),
                None => {}
            }
            is_loading
        });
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
        self.shown.read().as_ref().map(|trace| trace.viewer.name.get_value())
    }

    /// With a trace open, it asks what they are for.
    pub(crate) fn offer(self, sources: Sources) {
        if self.complete.read_value().is_some() {
            self.offered.set(Some(sources));
        } else {
            self.open(sources);
        }
    }

    pub(crate) fn open_for(self, purpose: Purpose, new: Sources) {
        if !new.is_empty() {
            self.open(self.sources().with(purpose, new));
        }
    }

    pub(crate) fn swap(self) {
        self.open(self.sources().swapped());
    }

    /// Of the last trace that loaded whole.
    pub(crate) fn sources(self) -> Sources {
        self.complete.read_value().as_ref().map(|trace| trace.sources.clone()).unwrap_or_default()
    }

    pub(crate) fn follow(self, link: Result<Link, LinkError>) {
        match link.map_err(|error| error.to_string()).and_then(Sources::of_link) {
            Ok(sources) => self.open_for(Purpose::Replace, sources),
            Err(cause) => self.fail("Could not follow the link".to_owned(), &cause),
        }
    }

    pub(crate) fn cancel(self) {
        self.end_load();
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
        self.problem.set(Some(Problem { title, detail: wording::sentence(detail) }));
        self.phase.set(Phase::Failed);
    }

    pub(crate) fn open(self, sources: Sources) {
        let (open, blobs) = (sources.request(), sources.blobs());
        let total = blobs.iter().map(|blob| Some(blob.as_ref()?.size() as u64)).sum();
        let loading =
            Loading { name: sources.name(), progress: Progress { total, ..Progress::default() } };
        let spare = self.spare.write_value().take().filter(Worker::is_sound);
        let worker = Rc::new(spare.unwrap_or_else(Worker::start));
        let mut load =
            Load { name: loading.name.clone(), sources, viewer: None, is_complete: false };
        worker.listen(move |reply| untrack(|| self.hear(&mut load, reply)));
        self.show_complete();
        self.loader.set_value(Some(worker.clone()));
        self.loading.set(Some(loading));
        self.dismiss();
        worker.send(&Request::Open(open), &blobs);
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
            Reply::Unfamiliar => self.retry_with_all_readers(load),
            answer => _ = load.viewer.map(|viewer| viewer.hear(answer)),
        }
    }

    fn retry_with_all_readers(self, load: &Load) {
        let (name, sources) = (load.name.clone(), load.sources.clone());
        let loader =
            move || self.loader.read_value().as_ref().map(Rc::downgrade).unwrap_or_default();
        let unfit = loader();
        wasm_bindgen_futures::spawn_local(async move {
            let fetched = fetch_all_readers().await;
            self.spare.set_value(None);
            match fetched {
                // It was cancelled, or another load has taken its place.
                _ if !unfit.ptr_eq(&loader()) => {}
                Ok(()) => self.open(sources),
                Err(cause) => {
                    self.end_load();
                    self.fail(format!("Could not open {name}"), &cause);
                }
            }
        });
    }

    fn show(self, load: &mut Load, opened: Opened, reshaped: Reshaped) {
        load.is_complete = !opened.is_preview;
        self.start_drawing();
        if let Some(viewer) = load.viewer {
            viewer.grow(opened, reshaped);
        } else if let Some(worker) = self.loader.get_value() {
            let owner = Owner::new();
            let viewer = *load
                .viewer
                .insert(owner.with(|| Viewer::new(load.name.clone(), worker, opened, reshaped)));
            self.shown.set(Some(Rc::new(OpenTrace {
                viewer,
                sources: load.sources.clone(),
                owner,
            })));
        }
        if load.is_complete {
            self.complete.set_value(self.shown.get());
            self.end_load();
        }
    }

    fn end_load(self) {
        self.loading.set(None);
        self.loader.set_value(None);
        self.show_complete();
    }

    /// Drops the preview, if that is what is shown.
    fn show_complete(self) {
        let complete = self.complete.get_value();
        if self.shown.read_untracked().as_ref().map(Rc::as_ptr) != complete.as_ref().map(Rc::as_ptr)
        {
            self.shown.set(complete);
        }
    }
}
