//! Which trace is open, and which is loading.
//!
//! Each load gets a fresh connection, which replaces the open trace's only if the load succeeds.
//! Until then, the load's previews are shown in front of the open trace. So a failed load loses
//! nothing, and cancelling a load just drops its connection.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::Duration;

use flamewalk_protocol::{
    EngineRequest, FilterResult, MIN_RUNS, Open, Progress, Reply, TraceInfo, ViewState,
};
use leptos::prelude::*;
use web_sys::Blob;

use crate::browser::{address, host};
use crate::client::connection::{Connection, Event};
use crate::files::recents::Recents;
use crate::files::sources::{Purpose, Sources};
use crate::share::uploads::Uploads;
use crate::viewer::Viewer;
use crate::viewer::carrying::SideChange;
use crate::views::new_view;
use crate::wording;

#[derive(Clone, Copy)]
pub(crate) struct AppState {
    /// The open trace, or a preview of the next.
    pub(crate) shown: RwSignal<Option<Rc<OpenTrace>>, LocalStorage>,
    pub(crate) loading: RwSignal<Option<Loading>>,
    pub(crate) problem: RwSignal<Option<Problem>>,
    /// Files dropped on an open trace, held until the user chooses what to do with them.
    pub(crate) offered: RwSignal<Option<Sources>, LocalStorage>,
    /// A link whose files this browser lacks, held until the user supplies them.
    pub(super) wanted: RwSignal<Option<(Sources, WantedView)>, LocalStorage>,
    pub(crate) recents: Recents,
    pub(crate) was_cancelled: RwSignal<bool>,
    /// A counter of loads. An async step drops its result if this changed while it waited.
    pub(crate) load_id: StoredValue<u32>,
    pub(crate) uploads: Uploads,
    /// While two parts are compared: the view of the whole trace, for the way back.
    pub(super) view_of_whole: StoredValue<Option<ViewState>>,
    /// What the page is doing when it is not loading. The alert can outlast [`Phase::Failed`].
    phase: RwSignal<Phase>,
    /// The last trace that loaded whole.
    pub(crate) complete: RwSignal<Option<Rc<OpenTrace>>, LocalStorage>,
    /// The state of the link to `flamewalk open`, if that serves this page.
    pub(crate) server: RwSignal<ServerState>,
    /// The name of a file of the open trace that has changed on disk.
    pub(crate) changed_file: RwSignal<Option<String>>,
    loader: StoredValue<Option<Rc<Connection>>, LocalStorage>,
    /// A worker started in advance, so that a load does not wait for one.
    spare: StoredValue<Option<Connection>, LocalStorage>,
}

/// A loaded trace. Its view state lives as long as this value, even while it is off screen.
pub(crate) struct OpenTrace {
    pub(crate) viewer: Viewer,
    /// A load removes the files that turn out not to be traces.
    sources: RefCell<Sources>,
    owner: Owner,
}

impl OpenTrace {
    pub(crate) fn sources(&self) -> Sources {
        let code = self.viewer.code.sources.files.get_untracked();
        Sources { code, ..self.sources.borrow().clone() }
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
pub(crate) enum Activity {
    Idle,
    Loading,
    Drawing,
    Ready,
    Error,
}

impl Activity {
    /// For `<html data-state>`, which other programs wait on.
    pub(crate) fn word(self) -> &'static str {
        ["idle", "loading", "drawing", "ready", "error"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ServerState {
    Untried,
    Connected,
    Lost,
    /// The socket never opened, as behind a proxy that passes only HTTP. A worker reads the files.
    Unusable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Drawing,
    Drawn,
    Failed,
}

/// What to show once a trace has loaded.
#[derive(Clone)]
pub(super) enum WantedView {
    Given(Box<ViewState>),
    /// That of the browser's own history, with what was folded and scrolled there.
    FromHistory(Box<ViewState>, Vec<u8>),
    /// The view that the open trace has by then.
    Carried(SideChange),
}

/// The state of one connection, from the request to open a trace until the connection is dropped.
struct Load {
    name: String,
    sources: Sources,
    view: WantedView,
    viewer: Option<Viewer>,
    is_complete: bool,
}

impl AppState {
    pub(crate) fn new() -> AppState {
        AppState {
            shown: RwSignal::new_local(None),
            loading: RwSignal::new(None),
            problem: RwSignal::new(None),
            offered: RwSignal::new_local(None),
            phase: RwSignal::new(Phase::Drawn),
            complete: RwSignal::new_local(None),
            wanted: RwSignal::new_local(None),
            recents: Recents::new(),
            was_cancelled: RwSignal::default(),
            load_id: StoredValue::default(),
            uploads: Uploads::new(),
            view_of_whole: StoredValue::default(),
            server: RwSignal::new(ServerState::Untried),
            changed_file: RwSignal::default(),
            loader: StoredValue::new_local(None),
            spare: StoredValue::new_local(None),
        }
    }

    /// Has a worker waiting whenever nothing is loading.
    pub(crate) fn keep_spare_worker(self) {
        /// Starting a worker any sooner would delay the first drawing of the chart.
        const DELAY: Duration = Duration::from_secs(1);
        let replace =
            move || _ = self.spare.write_value().get_or_insert_with(Connection::to_worker);
        if address::native_engine().is_some() {
            return;
        }
        replace();
        let is_loading = Memo::new(move |_| self.loading.read().is_some());
        Effect::new(move |_| (!is_loading.get()).then(|| set_timeout(replace, DELAY)));
    }

    pub(crate) fn activity(self) -> Activity {
        match self.phase.get() {
            _ if self.loading.read().is_some() => Activity::Loading,
            Phase::Failed => Activity::Error,
            _ if self.shown.read().is_none() => Activity::Idle,
            Phase::Drawing => Activity::Drawing,
            Phase::Drawn => Activity::Ready,
        }
    }

    pub(crate) fn name(self) -> Option<String> {
        self.shown.read().as_ref().map(|trace| trace.viewer.name.get())
    }

    /// Opens the files or, if a trace is already open, asks the user what to do with them.
    pub(crate) fn offer(self, sources: Sources) {
        if untrack(|| self.complete.read().is_some() && self.wanted.read().is_none()) {
            self.offered.set(Some(sources));
        } else {
            self.open_for(Purpose::Replace, sources);
        }
    }

    pub(crate) fn open_for(self, purpose: Purpose, new: Sources) {
        match self.wanted.get_untracked() {
            _ if new.is_empty() => {}
            _ if purpose == Purpose::SourceCode => self.add_source_code(new),
            Some((sources, view)) => self.supply(sources, new, view),
            None => self.open_with(purpose, new),
        }
    }

    fn add_source_code(self, Sources { files, .. }: Sources) {
        let Some(viewer) = self.complete.get_untracked().map(|it| it.viewer) else { return };
        viewer.code.sources.add(files);
        if viewer.code.place.read_untracked().is_none() {
            viewer.notice.set(Some("Select a remark or a function to see its source.".to_owned()));
        }
    }

    /// Uses the files in `found` in place of the files that a link's `sources` lack.
    fn supply(self, mut sources: Sources, found: Sources, view: WantedView) {
        let name = found.name();
        let load_id = self.begin_loading(name.clone(), None);
        wasm_bindgen_futures::spawn_local(async move {
            let supplied = sources.supply(found).await;
            if self.load_id.get_value() == load_id {
                self.open_when_whole(sources, view);
                supplied
                    .unwrap_or_else(|cause| self.report(format!("Could not use {name}"), &cause));
            }
        });
    }

    /// The files of the last trace that loaded completely.
    pub(crate) fn sources(self) -> Sources {
        self.complete.read().as_ref().map(|trace| trace.sources()).unwrap_or_default()
    }

    /// Gives up the load, or the search for a link's files.
    pub(crate) fn cancel(self) {
        self.start_over();
        self.was_cancelled.set(true);
    }

    /// Back to the empty page.
    pub(crate) fn close(self) {
        self.complete.set(None);
        self.changed_file.set(None);
        self.cancel();
    }

    /// Drops whatever is under way or waiting for the user.
    pub(crate) fn start_over(self) {
        self.end_load();
        self.dismiss();
        self.wanted.set(None);
        self.offered.set(None);
        self.was_cancelled.set(false);
    }

    /// Shows the loading card, and returns the load's [`Self::load_id`].
    pub(crate) fn begin_loading(self, name: String, total: Option<u64>) -> u32 {
        self.start_over();
        self.loading
            .set(Some(Loading { name, progress: Progress { total, ..Progress::default() } }));
        self.load_id.get_value()
    }

    pub(crate) fn dismiss(self) {
        self.problem.set(None);
        self.leave(Phase::Failed);
    }

    /// Reports the page as drawing whenever `viewer` is on screen and has not settled.
    pub(crate) fn follow_drawing(self, viewer: Viewer) {
        let is_settled = Memo::new(move |_| viewer.is_settled());
        Effect::new(move |has_settled: Option<bool>| {
            // Also rerun when more of the trace arrives, which starts a new drawing.
            viewer.info.track();
            // The first paint must not set the phase, or it would erase the failure of a load that
            // has just brought this viewer back on screen.
            if is_settled.get() {
                self.leave(Phase::Drawing);
            } else if has_settled == Some(true) {
                self.phase.set(Phase::Drawing);
            }
            is_settled.get() || has_settled == Some(true)
        });
    }

    fn leave(self, phase: Phase) {
        if self.phase.get_untracked() == phase {
            self.phase.set(Phase::Drawn);
        }
    }

    /// Ends the load and shows an alert. `detail` is a lower-case clause, like every error message.
    pub(crate) fn fail(self, title: String, detail: &str) {
        self.end_load();
        self.report(title, detail);
    }

    fn report(self, title: String, detail: &str) {
        self.problem.set(Some(Problem { title, detail: wording::sentence(detail) }));
        self.phase.set(Phase::Failed);
    }

    pub(crate) fn open(self, sources: Sources) {
        self.open_at(sources, ViewState::default());
    }

    pub(crate) fn open_at(self, sources: Sources, view: ViewState) {
        self.load(sources, WantedView::Given(view.into()))
    }

    pub(super) fn load(self, sources: Sources, view: WantedView) {
        let alignment = match &view {
            WantedView::Given(view) | WantedView::FromHistory(view, _) => view.filters.alignment,
            WantedView::Carried(_) => {
                untrack(|| self.complete.get()?.viewer.view_state().filters.alignment)
            }
        };
        let is_usable = self.server.get_untracked() != ServerState::Unusable;
        let (connection, open, sources) =
            match address::native_engine().zip(sources.native_request()) {
                Some((url, open)) if is_usable => (Connection::to_socket(&url), open, sources),
                _ => {
                    let spare = self.spare.write_value().take().filter(Connection::is_alive);
                    let sources = sources.without_folders();
                    (spare.unwrap_or_else(Connection::to_worker), sources.request(), sources)
                }
            };
        let (open, blobs) = (Open { alignment, ..open }, sources.blobs());
        self.begin_loading(
            sources.name(),
            blobs.iter().map(|blob| Some(blob.as_ref()?.size() as u64)).sum(),
        );
        let mut load =
            Load { name: sources.name(), sources, view, viewer: None, is_complete: false };
        connection.listen(move |event| untrack(|| self.on_event(&mut load, event)));
        connection.send(&EngineRequest::Open(open), &blobs);
        self.loader.set_value(Some(Rc::new(connection)));
    }

    fn on_event(self, load: &mut Load, event: Event) {
        match (event, self.server.get()) {
            (Event::Reply(reply, attachment), _) => self.on_reply(load, reply, attachment),
            (Event::Alive, ServerState::Connected) => {}
            (Event::Alive, _) => self.server.set(ServerState::Connected),
            (Event::FileChanged(name), _) => self.changed_file.set(Some(name)),
            (Event::Lost, ServerState::Untried) => {
                self.server.set(ServerState::Unusable);
                self.load(load.sources.clone(), load.view.clone());
            }
            (Event::Lost, _) => self.reconnect(load),
        }
    }

    /// Waits until the server answers again. Then it repeats the load or, if that had ended, opens
    /// the same trace at the view that the user has reached by then.
    fn reconnect(self, load: &Load) {
        const RETRY_MS: u32 = 1000;
        self.server.set(ServerState::Lost);
        let (sources, view, is_complete) =
            (load.sources.clone(), load.view.clone(), load.is_complete);
        let (load_id, trace) =
            (self.load_id.get_value(), self.complete.get().as_ref().map(Rc::downgrade));
        let trace = move || trace.as_ref().and_then(Weak::upgrade).filter(|_| is_complete);
        let is_wanted = {
            let trace = trace.clone();
            move || trace().is_some() || !is_complete && self.load_id.get_value() == load_id
        };
        wasm_bindgen_futures::spawn_local(async move {
            while is_wanted() {
                let _ = host::sleep(RETRY_MS).await;
                let is_back = host::config().await.is_ok();
                // The user may be opening another trace, which must not be cancelled.
                let is_free = !is_complete || self.loading.read_untracked().is_none();
                if is_back && is_free && is_wanted() {
                    return self.load(
                        sources,
                        trace().map_or(view, |_| WantedView::Carried(SideChange::None)),
                    );
                }
            }
            self.server.set(ServerState::Connected);
        });
    }

    fn on_reply(self, load: &mut Load, reply: Reply, attachment: Option<Blob>) {
        match reply {
            Reply::InputRead(read) => load.sources.record(read, attachment),
            Reply::InputSkipped(index) => {
                _ = load.sources.files.get(index).map(|it| it.is_left_out.set(true))
            }
            Reply::Progress(progress) => {
                self.loading.set(Some(Loading { name: load.name.clone(), progress }))
            }
            Reply::Opened(info, result) => self.show(load, info, result),
            Reply::Failed(message) if load.is_complete => {
                // Close only this trace. Another load may be in progress, and must continue.
                let lost = self.complete.write().take().as_ref().map(Rc::as_ptr);
                self.shown.maybe_update(|shown| {
                    shown.take_if(|it| Some(Rc::as_ptr(it)) == lost).is_some()
                });
                self.report(format!("Could not go on showing {}", load.name), &message);
            }
            Reply::Failed(message) => self.fail(format!("Could not open {}", load.name), &message),
            Reply::Exported(result) => {
                _ = load.viewer.map(|it| it.client.on_exported(result, attachment))
            }
            answer => _ = load.viewer.map(|viewer| viewer.on_reply(answer)),
        }
    }

    fn show(self, load: &mut Load, mut info: Box<TraceInfo>, result: FilterResult) {
        let is_new_choice = !info.is_preview && std::mem::take(&mut load.sources.is_new_choice);
        if is_new_choice
            && info.may_be_repeats
            && info.files >= 2 * MIN_RUNS as u64
            && let Some(pair) = load.sources.clone().without_other_files().as_two_sides()
        {
            return self.open(pair);
        }
        let source_files = load.sources.source_files_left_out();
        info.summary.warnings.retain(|it| it.kind != "skipped-file" || it.count > source_files);
        load.is_complete = !info.is_preview;
        self.phase.set(Phase::Drawing);
        if let Some(viewer) = load.viewer {
            viewer.on_reply(Reply::Opened(info, result));
        } else if let Some(connection) = self.loader.get_value() {
            let owner = Owner::new();
            let viewer = *load.viewer.insert(
                owner.with(|| Viewer::new(load.name.clone(), connection, *info, result, new_view)),
            );
            self.shown.set(Some(Rc::new(OpenTrace {
                viewer,
                sources: load.sources.clone().into(),
                owner,
            })));
        }
        if let Some(viewer) = load.viewer.filter(|_| load.is_complete) {
            load.sources = load.sources.clone().without_other_files();
            viewer.name.set(load.sources.name());
            viewer.code.sources.files.set(load.sources.code.clone());
            self.shown.read().iter().for_each(|it| _ = it.sources.replace(load.sources.clone()));
            self.changed_file.set(None);
            self.show_view(viewer, &load.sources, load.view.clone());
            if let Some(notice) = load.sources.stand_in_notice() {
                viewer.notice.set(Some(notice));
            }
            self.complete.set(self.shown.get());
            self.end_load();
        }
    }

    fn end_load(self) {
        *self.load_id.write_value() += 1;
        self.loading.set(None);
        self.loader.set_value(None);
        self.show_complete();
    }

    /// Drops the preview, if that is what is shown.
    fn show_complete(self) {
        let complete = self.complete.get_untracked();
        if self.shown.read_untracked().as_ref().map(Rc::as_ptr) != complete.as_ref().map(Rc::as_ptr)
        {
            self.shown.set(complete);
        }
    }
}
