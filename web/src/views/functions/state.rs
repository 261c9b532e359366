//! The table of functions: its order, the rows near the screen, and the one that is chosen.

use std::ops::Range;

use flamewalk_protocol::{Column, Function, JobResult, Query, Reply, Sort, Table, TableRow, Total};
use leptos::prelude::*;

use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;

#[derive(Clone, Copy)]
pub(crate) struct FunctionTable {
    pub(crate) sort: RwSignal<Sort>,
    pub(crate) resource: JobResource,
    pub(crate) table: Memo<Option<Table>>,
    /// The chosen function. It stays chosen even while the table does not list it.
    pub(crate) chosen: RwSignal<Option<Function>>,
    /// The chosen function's figures, if the table lists it.
    pub(crate) total: RwSignal<Option<Total>>,
    /// The row of `chosen`, or the row that will be chosen once it has loaded.
    pub(crate) cursor: RwSignal<Option<u32>>,
    /// A row for the table to scroll to.
    pub(crate) sought_row: RwSignal<Option<u32>>,
    /// The number of the first loaded row, and the loaded rows.
    loaded: RwSignal<(u32, Vec<TableRow>)>,
    /// The loaded rows are from an earlier table, and are shown only until new rows arrive.
    are_rows_stale: RwSignal<bool>,
    /// How many requests for rows the engine has yet to answer.
    pending: RwSignal<u32>,
    pending_action: RwSignal<PendingAction>,
    client: EngineClient,
}

/// What is to be done when the engine has answered.
#[derive(Clone, Copy, Default, PartialEq)]
enum PendingAction {
    #[default]
    None,
    ChooseCursor,
    ScrollToChosen,
}

impl FunctionTable {
    pub(crate) fn new(
        client: EngineClient,
        sort: RwSignal<Sort>,
        resource: JobResource,
    ) -> FunctionTable {
        let table = Memo::new(move |_| match &*resource.last.read() {
            Some((_, JobResult::Table(table))) => Some(table.clone()),
            _ => None,
        });
        let state = FunctionTable {
            sort,
            resource,
            table,
            chosen: RwSignal::default(),
            cursor: RwSignal::default(),
            sought_row: RwSignal::default(),
            total: RwSignal::default(),
            loaded: RwSignal::default(),
            are_rows_stale: RwSignal::default(),
            pending: RwSignal::default(),
            pending_action: RwSignal::default(),
            client,
        };
        resource.on_result(move || state.on_table());
        client.listen(move |reply| match reply {
            Reply::TableRows(first, rows) => state.on_rows(*first, rows.clone()),
            Reply::Located(row) => state.on_located(row.clone()),
            // The filters were refused, so rerun the job: a pending action may be waiting for it.
            Reply::Filtered(Err(_)) => resource.expire(),
            _ => {}
        });
        state
    }

    pub(crate) fn is_pending(self) -> bool {
        self.resource.is_pending()
            || self.pending.get() > 0
            || self.are_rows_stale.get()
            || self.pending_action.get() == PendingAction::ChooseCursor
    }

    pub(crate) fn len(self) -> u32 {
        self.table.read().as_ref().map_or(0, |table| table.rows)
    }

    pub(crate) fn row(self, row: u32) -> Option<TableRow> {
        let (first, rows) = &*self.loaded.read();
        rows.get(row.checked_sub(*first)? as usize).cloned()
    }

    /// Keeps these rows loaded while the calling component is mounted.
    pub(crate) fn use_rows(self, wanted: Memo<Range<u32>>) {
        Effect::new(move || {
            if self.resource.last.read().is_some() {
                self.ask(Query::TableRows(wanted.get()));
            }
        });
    }

    /// Sorts by a column, or reverses the order if the table is already sorted by it.
    pub(crate) fn sort_by(self, column: Column) {
        self.sort.update(|sort| {
            *sort = Sort { column, reversed: sort.column == column && !sort.reversed }
        });
        self.sought_row.set(Some(0));
    }

    pub(crate) fn choose_row(self, row: u32) {
        self.cursor.set(Some(row));
        self.sought_row.set(Some(row));
        self.pending_action.set(PendingAction::ChooseCursor);
        self.choose_cursor();
    }

    /// With no cursor yet, it starts from above the first row.
    pub(crate) fn move_cursor(self, by: i64) {
        if let Some(last) = self.len().checked_sub(1) {
            let from = self.cursor.get().map_or(-1, i64::from);
            self.choose_row(from.saturating_add(by).clamp(0, last.into()) as u32);
        }
    }

    pub(crate) fn choose(self, function: Option<Function>) {
        self.chosen.set(function);
        self.total.set(None);
        self.cursor.set(None);
        self.pending_action.set(PendingAction::ScrollToChosen);
        if !self.resource.is_pending() {
            self.locate();
        }
    }

    /// Call before hiding the chosen function. The function that takes its row is chosen next.
    pub(crate) fn choose_successor(self) {
        let row = self.cursor.get().filter(|_| !self.is_pending());
        self.choose(None);
        if row.is_some() {
            self.cursor.set(row);
            self.pending_action.set(PendingAction::ChooseCursor);
            self.are_rows_stale.set(true);
        }
    }

    /// The rows have changed. A row that was about to be chosen is taken from the new ones.
    fn on_table(self) {
        self.are_rows_stale.set(true);
        if self.pending_action.get() == PendingAction::ChooseCursor {
            self.sought_row.set(self.cursor.get());
        } else {
            self.locate();
        }
    }

    fn locate(self) {
        self.chosen.get().into_iter().for_each(|function| self.ask(Query::Locate(function)));
    }

    fn on_located(self, found: Option<(u32, Total)>) {
        *self.pending.write() -= 1;
        let (row, total) = found.unzip();
        let is_outdated =
            total.as_ref().is_some_and(|it| Some(&it.function) != self.chosen.read().as_ref());
        if is_outdated || self.pending_action.get() == PendingAction::ChooseCursor {
            return;
        }
        self.cursor.set(row);
        self.total.set(total);
        if self.pending_action.get() == PendingAction::ScrollToChosen {
            self.sought_row.set(row);
            self.pending_action.set(PendingAction::None);
        }
    }

    fn on_rows(self, first: u32, rows: Vec<TableRow>) {
        *self.pending.write() -= 1;
        self.loaded.set((first, rows));
        self.are_rows_stale.set(false);
        self.choose_cursor();
    }

    fn choose_cursor(self) {
        let is_due =
            self.pending_action.get() == PendingAction::ChooseCursor && !self.are_rows_stale.get();
        let Some(cursor) = self.cursor.get().filter(|_| is_due) else { return };
        match self.row(cursor) {
            Some(TableRow { total, .. }) => {
                self.chosen.set(Some(total.function.clone()));
                self.total.set(Some(total));
            }
            // The row is not loaded yet. Scrolling to it will load it.
            None if cursor < self.len() => return,
            None => self.cursor.set(None),
        }
        self.pending_action.set(PendingAction::None);
    }

    fn ask(self, query: Query) {
        self.client.ask(query);
        *self.pending.write() += 1;
    }
}
