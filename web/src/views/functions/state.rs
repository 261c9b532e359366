//! The table of functions: its grouping and order, the rows near the screen, and the one that is chosen.

use std::ops::Range;

use flamewalk_protocol::{
    Column, Field, Function, JobRequest, JobResult, Query, Reply, RowFolds, Sort, Table,
    TableQuery, TableRow,
};
use leptos::prelude::*;

use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;
use crate::viewer::Viewer;

#[derive(Clone, Copy)]
pub(crate) struct FunctionTable {
    pub(crate) query: RwSignal<TableQuery>,
    pub(crate) folds: RwSignal<RowFolds>,
    pub(crate) resource: JobResource,
    pub(crate) table: Memo<Option<Table>>,
    /// The chosen function. It stays chosen even while the table does not list it.
    pub(crate) chosen: RwSignal<Option<Function>>,
    /// The chosen function's row, if the table lists it.
    pub(crate) chosen_row: RwSignal<Option<TableRow>>,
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
        query: RwSignal<TableQuery>,
        folds: RwSignal<RowFolds>,
        resource: JobResource,
    ) -> FunctionTable {
        let table = Memo::new(move |_| match &*resource.last.read() {
            Some((_, JobResult::Table(table))) => Some(table.clone()),
            _ => None,
        });
        let state = FunctionTable {
            query,
            folds,
            resource,
            table,
            chosen: RwSignal::default(),
            cursor: RwSignal::default(),
            sought_row: RwSignal::default(),
            chosen_row: RwSignal::default(),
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
    pub(crate) fn sort_by(self, column: Column, sum: Option<usize>) {
        self.query.update(|TableQuery { sort, .. }| {
            *sort = Sort {
                column,
                sum,
                reversed: (sort.column, sort.sum) == (column, sum) && !sort.reversed,
            }
        });
        self.sought_row.set(Some(0));
    }

    pub(crate) fn group_by(self, viewer: Viewer, fields: Vec<Field>) {
        let is_labelled = viewer.filters.read().labelling.key().is_some();
        let is_default = fields == [if is_labelled { Field::Label } else { Field::Name }];
        self.query.write().group_by = if is_default { Vec::new() } else { fields };
        self.folds.write().exceptions.clear();
        self.choose(None);
        self.sought_row.set(Some(0));
    }

    pub(crate) fn add_up(self, keys: Vec<String>) {
        self.query.update(|TableQuery { sums, sort, .. }| {
            sort.sum =
                sort.sum.and_then(|at| keys.iter().position(|key| Some(key) == sums.get(at)));
            *sums = keys;
        });
    }

    /// The query of the table that is on show, which lags behind [`Self::query`].
    pub(crate) fn shown_query(self) -> TableQuery {
        match &*self.resource.last.read() {
            Some((JobRequest::Table(query, _), _)) => query.clone(),
            _ => self.query.get(),
        }
    }

    /// Opens or closes the chosen row. `None` toggles it. A row that is closed already goes to its parent.
    pub(crate) fn set_open(self, is_open: Option<bool>) {
        let Some(TableRow { total, is_open: was_open, .. }) = self.chosen_row.get() else { return };
        match (was_open, is_open.unwrap_or(was_open == Some(false))) {
            (Some(true), true) => self.move_cursor(1),
            (Some(was), is) if was != is => self.folds.write().set_open(&total.function, is),
            _ if is_open == Some(false) => total
                .function
                .outer_groups()
                .next_back()
                .into_iter()
                .for_each(|it| self.choose(Some(it))),
            _ => {}
        }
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
        let mut folds = self.folds.get_untracked();
        function.iter().flat_map(Function::outer_groups).for_each(|it| folds.set_open(&it, true));
        self.folds.set(folds);
        self.chosen.set(function);
        self.chosen_row.set(None);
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

    fn on_located(self, found: Option<(u32, TableRow)>) {
        *self.pending.write() -= 1;
        let (row, content) = found.unzip();
        let (found, chosen) = (content.as_ref().map(|it| &it.total.function), self.chosen.get());
        let is_outdated =
            found.is_some_and(|found| chosen.as_ref().is_none_or(|it| !it.is_same_as(found)));
        if is_outdated || self.pending_action.get() == PendingAction::ChooseCursor {
            return;
        }
        if found.is_some() && found != chosen.as_ref() {
            self.chosen.set(found.cloned());
        }
        self.cursor.set(row);
        self.chosen_row.set(content);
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
            Some(row) => {
                self.chosen.set(Some(row.total.function.clone()));
                self.chosen_row.set(Some(row));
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
