//! Which trace is open, and which is on its way.
//!
//! Each load gets a fresh worker, which replaces the open trace's only if it succeeds. So a failed
//! load costs nothing, and cancelling is dropping the worker.

use std::rc::Rc;

use flamewalk_protocol::{Layout, Link, LinkError, Opened, Progress, Reply, Request};
use leptos::prelude::*;
use web_sys::{Blob, FileList};

use crate::browser::address;
use crate::browser::worker::Worker;

#[derive(Clone, Copy)]
pub(crate) struct Session {
    pub(crate) loaded: RwSignal<Option<Rc<Loaded>>, LocalStorage>,
    pub(crate) loading: RwSignal<Option<Loading>>,
    pub(crate) problem: RwSignal<Option<Problem>>,
    /// What the page is doing when it is not loading. The alert can outlast [`Phase::Failed`].
    phase: RwSignal<Phase>,
    loader: StoredValue<Option<Worker>, LocalStorage>,
    /// Started ahead of need, so that a load does not wait for it.
    spare: StoredValue<Option<Worker>, LocalStorage>,
}

pub(crate) struct Loaded {
    pub(crate) name: String,
    pub(crate) opened: Opened,
    pub(crate) layout: Layout,
    pub(crate) worker: Worker,
    link: Option<Link>,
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

impl Session {
    pub(crate) fn new() -> Session {
        Session {
            loaded: RwSignal::new_local(None),
            loading: RwSignal::new(None),
            problem: RwSignal::new(None),
            phase: RwSignal::new(Phase::Drawn),
            loader: StoredValue::new_local(None),
            spare: StoredValue::new_local(Some(Worker::start())),
        }
    }

    /// For `<html data-state>`, which other programs wait on.
    pub(crate) fn state(self) -> &'static str {
        match self.phase.get() {
            _ if self.loading.read().is_some() => "loading",
            Phase::Failed => "error",
            _ if self.loaded.read().is_none() => "idle",
            Phase::Drawing => "drawing",
            Phase::Drawn => "ready",
        }
    }

    pub(crate) fn name(self) -> Option<String> {
        self.loaded.read().as_ref().map(|loaded| loaded.name.clone())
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
        let progress = Progress { done: 0, total: Some(blob.size() as u64) };
        self.load(Loading { name, progress }, None, |worker| {
            worker.send(&Request::OpenBlob, Some(blob))
        });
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
        let loading = Loading { name, progress: Progress::default() };
        self.load(loading, Some(link), |worker| worker.send(&Request::OpenUrl(url), None));
    }

    pub(crate) fn cancel(self) {
        self.end_load();
        address::show(
            self.loaded.read_untracked().as_ref().and_then(|loaded| loaded.link.as_ref()),
        );
    }

    pub(crate) fn close(self) {
        self.loaded.set(None);
        self.dismiss();
        self.cancel();
    }

    /// `detail` is a clause, as errors are.
    pub(crate) fn fail(self, title: String, detail: &str) {
        let mut characters = detail.chars();
        let detail = characters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(characters)
            .chain(['.'])
            .collect();
        self.problem.set(Some(Problem { title, detail }));
        self.phase.set(Phase::Failed);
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

    fn load(self, loading: Loading, link: Option<Link>, begin: impl FnOnce(&Worker)) {
        let worker = self.spare.write_value().take().unwrap_or_else(Worker::start);
        let name = loading.name.clone();
        worker.listen(move |reply| self.hear(reply, &name, link.as_ref()));
        begin(&worker);
        self.loader.set_value(Some(worker));
        self.loading.set(Some(loading));
        self.dismiss();
    }

    fn hear(self, reply: Reply, name: &str, link: Option<&Link>) {
        match reply {
            Reply::Progress(progress) => {
                self.loading.set(Some(Loading { name: name.to_owned(), progress }))
            }
            Reply::Opened(opened, layout) => {
                let Some(worker) = self.end_load() else { return };
                address::show(link);
                self.start_drawing();
                let (name, link) = (name.to_owned(), link.cloned());
                self.loaded.set(Some(Rc::new(Loaded {
                    name,
                    opened: *opened,
                    layout,
                    worker,
                    link,
                })));
            }
            Reply::Failed(message) => {
                self.end_load();
                self.fail(format!("Could not open {name}"), &message);
            }
            _ => {}
        }
    }

    fn end_load(self) -> Option<Worker> {
        self.loading.set(None);
        self.spare.write_value().get_or_insert_with(Worker::start);
        self.loader.write_value().take()
    }
}
