//! Opens links, and keeps the address bar in step with what is shown.

use std::time::Duration;

use flamewalk_protocol::{Link, LinkError, encode};
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::state::{Activity, AppState, WantedView};
use crate::browser::address;
use crate::files::sources::Sources;

impl AppState {
    /// Opens the link in the address bar, and from then on updates the address on every change.
    pub(crate) fn keep_address(self) {
        // What the address bar holds, and whether that came from outside and is yet to be shown.
        let (held, is_arriving) =
            (StoredValue::new((Link::default(), Vec::new())), StoredValue::new(false));
        // The address bar holds a link that failed, while another trace is still shown.
        let has_failed = StoredValue::new(false);
        let arrive = move || {
            is_arriving.set_value(address::link() != Ok(Link::default()));
            has_failed.set_value(false);
            held.set_value((address::link().unwrap_or_default(), Vec::new()));
            self.follow(address::link(), address::kept_with_entry());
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
            let kept = self.shown.read().as_ref().map(|it| encode(&it.viewer.saved_arrangement()));
            let new = (link.clone().unwrap_or_default(), kept.unwrap_or_default());
            let was_arriving = std::mem::take(&mut *is_arriving.write_value());
            if was_arriving && self.activity() == Activity::Error {
                // That entry stays as it is. The user's next change makes a new one.
                has_failed.set_value(true);
                return held.set_value(new);
            }
            let is_new_entry = !was_arriving
                && link.is_some()
                && (has_failed.get_value() || needs_history_entry(&held.read_value().0, &new.0));
            if new == *held.read_value() {
                return;
            }
            if address::show(link.as_ref(), &new.1, is_new_entry) {
                has_failed.set_value(false);
                held.set_value(new);
            } else if let Ok(timer) =
                set_timeout_with_handle(move || retry.notify(), Duration::from_secs(2))
            {
                on_cleanup(move || timer.clear());
            }
        });
    }

    /// Closes the trace, in a way that Back undoes.
    pub(crate) fn go_home(self) {
        if self.shown.read_untracked().is_some() {
            address::show(None, &[], true);
        }
        self.close();
    }

    fn link(self) -> Option<Link> {
        self.shown.read().as_ref().map(|trace| trace.sources().link(trace.viewer.view_state()))
    }

    /// `kept` is set if the link is an entry that this page has put in the history.
    pub(crate) fn follow(self, link: Result<Link, LinkError>, kept: Option<Vec<u8>>) {
        const TITLE: &str = "Could not follow the link";
        let mut link = match link {
            Ok(link) => link,
            Err(error) => return self.fail(TITLE.to_owned(), &error.to_string()),
        };
        let open =
            untrack(|| self.complete.get()).filter(|trace| trace.sources().are_those_of(&link));
        if let Some(trace) = open {
            self.start_over();
            // Back and Forward change the view, but not the notes.
            if kept.is_some() {
                link.view.notes.clear();
            }
            return trace.viewer.restore(link.view);
        } else if link.sources.is_empty() {
            return self.close();
        }
        let load_id = self.begin_loading("the link".to_owned(), None);
        wasm_bindgen_futures::spawn_local(async move {
            match Sources::of_link(&link, self.recents).await {
                _ if self.load_id.get_value() != load_id => {}
                Ok(sources) => self.open_when_whole(
                    sources,
                    match kept {
                        Some(kept) => WantedView::FromHistory(link.view.into(), kept),
                        None => WantedView::Given(link.view.into()),
                    },
                ),
                Err(cause) => self.fail(TITLE.to_owned(), &cause),
            }
        });
    }

    pub(super) fn open_when_whole(self, sources: Sources, view: WantedView) {
        if sources.missing().is_empty() {
            self.load(sources, view);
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
