//! One list that the worker keeps: the rows near the screen, and the cursor.

use std::collections::VecDeque;
use std::ops::Range;

use flamewalk_protocol::{ListAction, ListId, ListPage, ListRow, Query};
use leptos::prelude::*;

use crate::client::inquiry::Inquiry;
use crate::client::line::Line;

#[derive(Clone, Copy)]
pub(crate) struct List {
    pub(crate) id: ListId,
    pub(crate) inquiry: Inquiry,
    /// It stays on show while a newer list is worked out.
    pub(crate) page: RwSignal<Option<ListPage>>,
    /// A row to scroll to.
    pub(crate) sought_row: RwSignal<Option<u32>>,
    wanted: StoredValue<Range<u32>>,
    /// For each reply that the worker owes, whether to scroll to the cursor.
    owed: RwSignal<VecDeque<bool>>,
    line: Line,
}

impl List {
    pub(crate) fn new(id: ListId, line: Line, inquiry: Inquiry) -> List {
        List {
            id,
            inquiry,
            page: RwSignal::default(),
            sought_row: RwSignal::default(),
            wanted: StoredValue::default(),
            owed: RwSignal::default(),
            line,
        }
    }

    pub(crate) fn is_pending(self) -> bool {
        self.is_replaced() || !self.owed.read().is_empty()
    }

    /// The numbers of the rows on show are about to mean others.
    pub(crate) fn is_replaced(self) -> bool {
        self.inquiry.is_pending() || !self.line.is_clear()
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

    /// Keeps these rows loaded, for as long as the caller is on screen.
    pub(crate) fn use_rows(self, wanted: Memo<Range<u32>>) {
        Effect::new(move || {
            self.wanted.set_value(wanted.get());
            self.act(ListAction::Look);
        });
    }

    /// It does nothing while the list is being replaced.
    pub(crate) fn act(self, action: ListAction) {
        if !untrack(|| self.is_replaced()) {
            self.owed
                .write()
                .push_back(!matches!(action, ListAction::Look | ListAction::Toggle(Some(_))));
            self.line.ask(Query::List(self.id, action, self.wanted.get_value()));
        }
    }

    pub(crate) fn hear(self, page: ListPage) {
        let follows_cursor = self.owed.write().pop_front() == Some(true);
        self.page.set(Some(page));
        if follows_cursor {
            self.sought_row.set(self.cursor());
        }
    }
}
