//! One list that the engine keeps: the rows near the screen, and the cursor.

use std::collections::VecDeque;
use std::ops::Range;

use flamewalk_protocol::{ListAction, ListFolds, ListId, ListPage, ListRow, Query};
use leptos::prelude::*;

use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;

#[derive(Clone, Copy)]
pub(crate) struct List {
    pub(crate) id: ListId,
    pub(crate) resource: JobResource,
    /// The loaded rows, which stay on show while a newer list is built.
    pub(crate) page: RwSignal<Option<ListPage>>,
    /// A row to scroll to.
    pub(crate) sought_row: RwSignal<Option<u32>>,
    pub(crate) scroll: RwSignal<f64>,
    /// A copy of the engine's, for a reload.
    pub(super) folds: RwSignal<ListFolds>,
    wanted: StoredValue<Range<u32>>,
    /// For each reply that the engine has yet to send, whether to scroll to the cursor.
    pending: RwSignal<VecDeque<bool>>,
    client: EngineClient,
}

impl List {
    pub(crate) fn new(id: ListId, client: EngineClient, resource: JobResource) -> List {
        List {
            id,
            resource,
            page: RwSignal::default(),
            sought_row: RwSignal::default(),
            scroll: RwSignal::default(),
            folds: RwSignal::default(),
            wanted: StoredValue::default(),
            pending: RwSignal::default(),
            client,
        }
    }

    pub(crate) fn is_pending(self) -> bool {
        self.is_replaced() || !self.pending.read().is_empty()
    }

    /// Whether a new list is on its way, which will invalidate the current row numbers.
    pub(crate) fn is_replaced(self) -> bool {
        self.resource.is_pending() || !self.client.is_layout_current()
    }

    pub(crate) fn len(self) -> u32 {
        self.page.read().as_ref().map_or(0, |page| page.len)
    }

    pub(crate) fn cursor(self) -> Option<u32> {
        self.page.read().as_ref()?.cursor.as_ref().map(|&(row, _)| row)
    }

    pub(crate) fn row(self, row: u32) -> Option<ListRow> {
        let page = self.page.read();
        let ListPage { first, rows, .. } = page.as_ref()?;
        rows.get(row.checked_sub(*first)? as usize).cloned()
    }

    /// Keeps these rows loaded while the calling component is mounted.
    pub(crate) fn use_rows(self, wanted: Memo<Range<u32>>) {
        Effect::new(move || {
            self.wanted.set_value(wanted.get());
            self.act(ListAction::Refresh);
        });
    }

    /// Sends an action to the engine. Does nothing while the list is being replaced.
    pub(crate) fn act(self, action: ListAction) {
        if !untrack(|| self.is_replaced()) {
            self.pending
                .write()
                .push_back(!matches!(action, ListAction::Refresh | ListAction::Toggle(Some(_))));
            self.client.ask(Query::List(self.id, action, self.wanted.get_value()));
        }
    }

    pub(crate) fn on_reply(self, mut page: ListPage) {
        page.folds.take().into_iter().for_each(|it| self.folds.set(it));
        let follows_cursor = self.pending.write().pop_front() == Some(true);
        self.page.set(Some(page));
        if follows_cursor {
            self.sought_row.set(self.cursor());
        }
    }
}
