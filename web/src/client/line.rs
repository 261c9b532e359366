//! The way to the worker that holds a trace.

use std::rc::Rc;

use flamewalk_protocol::{Query, Question, Reply, Request, Scope, Study, WorkerRequest};
use leptos::prelude::*;

use super::worker::Worker;

type Listener = Rc<dyn Fn(&Reply)>;

#[derive(Clone, Copy)]
pub(crate) struct Line {
    worker: StoredValue<Rc<Worker>, LocalStorage>,
    /// While any is owed, the page's rows and spots are not the worker's, so it must send none.
    pub(crate) layouts_owed: RwSignal<u32>,
    /// Counts the layouts. With each, the worker drops its studies.
    pub(crate) epoch: RwSignal<u32>,
    tickets: StoredValue<u32>,
    listeners: StoredValue<Vec<Listener>, LocalStorage>,
}

impl Line {
    pub(crate) fn new(worker: Rc<Worker>) -> Line {
        Line {
            worker: StoredValue::new_local(worker),
            layouts_owed: RwSignal::new(0),
            epoch: RwSignal::new(0),
            tickets: StoredValue::new(0),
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

    pub(crate) fn is_clear(self) -> bool {
        self.layouts_owed.get() == 0
    }

    pub(crate) fn ask(self, query: Query) {
        self.send(Request::Query(query));
    }

    fn send(self, request: Request) {
        self.worker.read_value().send(&WorkerRequest::Session(request), &[]);
    }

    /// Returns the ticket that the answer will have.
    pub(crate) fn study(self, scope: Scope, question: Question) -> u32 {
        *self.tickets.write_value() += 1;
        let ticket = self.tickets.get_value();
        self.send(Request::Study(Study { ticket, scope, question }));
        ticket
    }
}
