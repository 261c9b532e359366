//! Sends requests to the engine that holds a trace, and passes on its replies.

use std::collections::VecDeque;
use std::rc::Rc;

use flamewalk_protocol::{
    EngineRequest, ExportFormat, Job, JobRequest, Query, Reply, Request, Scope,
};
use leptos::prelude::*;
use web_sys::Blob;

use super::connection::Connection;

type Listener = Rc<dyn Fn(&Reply)>;

/// An exported file with notes on what its format left out, or an error message.
pub(crate) type Exported = Result<(Blob, Vec<String>), String>;
type OnExported = Box<dyn FnOnce(Exported)>;

#[derive(Clone, Copy)]
pub(crate) struct EngineClient {
    connection: StoredValue<Rc<Connection>, LocalStorage>,
    /// Filter requests awaiting a new layout. Until this is 0, the page's handles may be stale,
    /// and must not be sent.
    pub(crate) layouts_pending: RwSignal<u32>,
    /// Incremented for each new layout, at which point the engine has dropped its jobs.
    pub(crate) epoch: RwSignal<u32>,
    job_ids: StoredValue<u32>,
    /// The callback of each pending export, oldest first.
    exports: StoredValue<VecDeque<OnExported>, LocalStorage>,
    listeners: StoredValue<Vec<Listener>, LocalStorage>,
}

impl EngineClient {
    pub(crate) fn new(connection: Rc<Connection>) -> EngineClient {
        EngineClient {
            connection: StoredValue::new_local(connection),
            layouts_pending: RwSignal::new(0),
            epoch: RwSignal::new(0),
            job_ids: StoredValue::new(0),
            exports: StoredValue::new_local(VecDeque::new()),
            listeners: StoredValue::new_local(Vec::new()),
        }
    }

    /// The listener sees every reply, for as long as the trace is open.
    pub(crate) fn listen(self, listener: impl Fn(&Reply) + 'static) {
        self.listeners.write_value().push(Rc::new(listener));
    }

    pub(crate) fn notify(self, reply: &Reply) {
        self.listeners.get_value().iter().for_each(|listener| listener(reply));
    }

    pub(crate) fn is_remote(self) -> bool {
        self.connection.read_value().is_remote
    }

    pub(crate) fn is_layout_current(self) -> bool {
        self.layouts_pending.get() == 0
    }

    pub(crate) fn ask(self, query: Query) {
        self.send(Request::Query(query));
    }

    pub(crate) fn export(
        self,
        format: ExportFormat,
        scope: Scope,
        then: impl FnOnce(Exported) + 'static,
    ) {
        self.exports.write_value().push_back(Box::new(then));
        self.connection.read_value().send(&EngineRequest::Export(format, scope), &[]);
    }

    pub(crate) fn on_exported(self, result: Result<Vec<String>, String>, file: Option<Blob>) {
        let then = self.exports.write_value().pop_front();
        let exported =
            result.and_then(|left_out| Ok((file.ok_or("there is nothing to export")?, left_out)));
        if let Some(then) = then {
            then(exported);
        }
    }

    fn send(self, request: Request) {
        self.connection.read_value().send(&EngineRequest::Session(request), &[]);
    }

    /// Starts a job, and returns the id that its reply will have.
    pub(crate) fn job(self, scope: Scope, request: JobRequest) -> u32 {
        *self.job_ids.write_value() += 1;
        let id = self.job_ids.get_value();
        self.send(Request::Job(Job { id, scope, request }.into()));
        id
    }
}
