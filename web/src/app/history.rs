//! Opens links, and keeps the address bar in step with what is shown.

use std::time::Duration;

use flamewalk_protocol::{Link, LinkError, ViewState};
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::state::{Activity, AppState};
use crate::browser::address;
use crate::files::sources::Sources;

impl AppState {
    /// Opens the link in the address bar, and from then on updates the address on every change.
    pub(crate) fn keep_address(self) {
        // What the address bar holds, and whether that came from outside and is yet to be shown.
        let (held, is_arriving) = (StoredValue::new(Link::default()), StoredValue::new(false));
        let arrive = move || {
            is_arriving.set_value(address::link() != Ok(Link::default()));
            held.set_value(address::link().unwrap_or_default());
            self.follow(address::link());
        };
        let _ = use_event_listener(window(), ev::hashchange, move |_| arrive());
        arrive();
        let retry = Trigger::new();
        Effect::new(move || {
            retry.track();
            // If a link failed and nothing is open, leave it there for the user to correct.
            let is_steady = match self.activity() {
                Activity::Ready | Activity::Idle => self.wanted.read().is_none(),
                Activity::Error => self.shown.read().is_some(),
                Activity::Loading | Activity::Drawing => false,
            };
            let is_restoring = || {
                self.shown.read().as_ref().is_some_and(|it| it.viewer.restoring.read().is_some())
            };
            let Some(link) = (is_steady && !is_restoring())
                .then(|| self.link())
                .filter(|link| link.is_some() || self.was_cancelled.get())
            else {
                return;
            };
            let new = link.clone().unwrap_or_default();
            let is_new_entry = !is_arriving.get_value()
                && link.is_some()
                && needs_history_entry(&held.read_value(), &new);
            is_arriving.set_value(false);
            if new == *held.read_value() || address::show(link.as_ref(), is_new_entry) {
                held.set_value(new);
            } else if let Ok(timer) =
                set_timeout_with_handle(move || retry.notify(), Duration::from_secs(2))
            {
                on_cleanup(move || timer.clear());
            }
        });
        Effect::new(move || self.recents.keep(self.sources().files));
    }

    /// Closes the trace, in a way that Back undoes.
    pub(crate) fn go_home(self) {
        if self.shown.read_untracked().is_some() {
            address::show(None, true);
        }
        self.close();
    }

    fn link(self) -> Option<Link> {
        self.shown.read().as_ref().map(|trace| trace.sources().link(trace.viewer.view_state()))
    }

    pub(crate) fn follow(self, link: Result<Link, LinkError>) {
        const TITLE: &str = "Could not follow the link";
        let link = match link {
            Ok(link) => link,
            Err(error) => return self.fail(TITLE.to_owned(), &error.to_string()),
        };
        let open =
            untrack(|| self.complete.get()).filter(|trace| trace.sources().are_those_of(&link));
        if let Some(trace) = open {
            self.start_over();
            return trace.viewer.restore(link.view);
        } else if link.sources.is_empty() {
            return self.close();
        }
        let load_id = self.begin_loading("the link".to_owned(), None);
        wasm_bindgen_futures::spawn_local(async move {
            match Sources::of_link(&link, self.recents).await {
                _ if self.load_id.get_value() != load_id => {}
                Ok(sources) => self.open_when_whole(sources, link.view),
                Err(cause) => self.fail(TITLE.to_owned(), &cause),
            }
        });
    }

    pub(crate) fn open_when_whole(self, sources: Sources, view: ViewState) {
        if sources.missing().is_empty() {
            self.open_at(sources, view);
        } else {
            self.start_over();
            self.wanted.set(Some((sources, view)));
        }
    }
}

/// Whether a change deserves a new history entry. Zooming, selecting and typing do not.
fn needs_history_entry(Link { sources, reading, view, .. }: &Link, new: &Link) -> bool {
    (sources, &reading.parts, view.tab, &view.filters, view.side)
        != (&new.sources, &new.reading.parts, new.view.tab, &new.view.filters, new.view.side)
}
