//! Keeps the open trace and its notes among the recent traces.

use flamewalk_protocol::Link;
use leptos::prelude::*;

use super::state::AppState;
use crate::files::sources::Sources;

impl AppState {
    pub(crate) fn remember_open_trace(self) {
        Effect::new(move |last: Option<(Sources, Option<Link>)>| {
            let notes = self.complete.get().map(|it| it.viewer.notes.written());
            let sources = self.sources();
            let link = notes.and_then(|it| sources.recent_link(it));
            let (last_sources, last_link) = last.unzip();
            let has_notes = |link: Option<&Link>| link.is_some_and(|it| !it.view.notes.is_empty());
            let last_link = last_link.flatten();
            if let Some(link) = &link {
                self.recents.list(sources.name(), link, last_link.as_ref(), &sources.files);
            }
            let is_noted = has_notes(link.as_ref());
            if last_sources.is_none_or(|it| !it.is_same(&sources))
                || is_noted && !has_notes(last_link.as_ref())
            {
                self.recents.keep(sources.files.clone(), is_noted);
            }
            (sources, link)
        });
    }
}
