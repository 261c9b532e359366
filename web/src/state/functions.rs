//! The table of functions: its order, the rows near the screen, and the one that is chosen.

use std::ops::Range;

use flamewalk_protocol::{Answer, Column, Function, Query, Sort, Table, TableRow};
use leptos::prelude::*;

use super::inquiry::Inquiry;
use super::line::Line;

#[derive(Clone, Copy)]
pub(crate) struct Functions {
    pub(crate) sort: RwSignal<Sort>,
    pub(crate) inquiry: Inquiry,
    pub(crate) table: Memo<Option<Table>>,
    /// It stays chosen even while the table does not list it.
    pub(crate) chosen: RwSignal<Option<Function>>,
    /// The row of `chosen`, or the one that will be chosen once it has come.
    pub(crate) cursor: RwSignal<Option<u32>>,
    /// A row for the table to scroll to.
    pub(crate) sought_row: RwSignal<Option<u32>>,
    /// The number of the first, and the rows.
    loaded: RwSignal<(u32, Vec<TableRow>)>,
    /// Replies about rows that the worker owes.
    owed: RwSignal<u32>,
    errand: RwSignal<Errand>,
    pub(super) csv_use: StoredValue<CsvUse>,
    line: Line,
}

/// What is to be done when the worker has answered.
#[derive(Clone, Copy, Default, PartialEq)]
enum Errand {
    #[default]
    None,
    ChooseCursor,
    ScrollToChosen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CsvUse {
    Copy,
    Download,
}

impl Functions {
    pub(super) fn new(line: Line, sort: RwSignal<Sort>, inquiry: Inquiry) -> Functions {
        let table = Memo::new(move |_| match &*inquiry.last.read() {
            Some((_, Answer::Table(table))) => Some(table.clone()),
            _ => None,
        });
        Functions {
            sort,
            inquiry,
            table,
            chosen: RwSignal::default(),
            cursor: RwSignal::default(),
            sought_row: RwSignal::default(),
            loaded: RwSignal::default(),
            owed: RwSignal::default(),
            errand: RwSignal::default(),
            csv_use: StoredValue::new(CsvUse::Copy),
            line,
        }
    }

    pub(crate) fn is_pending(self) -> bool {
        self.inquiry.is_pending() || self.owed.get() > 0
    }

    pub(crate) fn len(self) -> u32 {
        self.table.read().as_ref().map_or(0, |table| table.rows)
    }

    pub(crate) fn row(self, row: u32) -> Option<TableRow> {
        let (first, rows) = &*self.loaded.read();
        rows.get(row.checked_sub(*first)? as usize).cloned()
    }

    /// Keeps these rows loaded, for as long as the caller is on screen.
    pub(crate) fn use_rows(self, wanted: Memo<Range<u32>>) {
        Effect::new(move || {
            if self.inquiry.last.read().is_some() {
                self.ask(Query::TableRows(wanted.get()));
            }
        });
    }

    /// A second time, it reverses the order.
    pub(crate) fn sort_by(self, column: Column) {
        self.sort.update(|sort| {
            *sort = Sort { column, reversed: sort.column == column && !sort.reversed }
        });
        self.sought_row.set(Some(0));
    }

    pub(crate) fn choose_row(self, row: u32) {
        self.cursor.set(Some(row));
        self.sought_row.set(Some(row));
        self.errand.set(Errand::ChooseCursor);
        self.choose_cursor();
    }

    /// With no cursor yet, it starts from above the first row.
    pub(crate) fn move_cursor(self, by: i64) {
        if let Some(last) = self.len().checked_sub(1) {
            let from = self.cursor.get().map_or(-1, i64::from);
            self.choose_row(from.saturating_add(by).clamp(0, last.into()) as u32);
        }
    }

    pub(super) fn choose(self, function: Option<Function>) {
        self.chosen.set(function);
        self.cursor.set(None);
        self.errand.set(Errand::ScrollToChosen);
        if !self.inquiry.is_pending() {
            self.locate();
        }
    }

    pub(super) fn ask_for_csv(self, csv_use: CsvUse) {
        self.csv_use.set_value(csv_use);
        self.line.ask(Query::Csv);
    }

    /// For when the rows have changed.
    pub(super) fn locate(self) {
        self.chosen.get().into_iter().for_each(|function| self.ask(Query::Locate(function)));
    }

    pub(super) fn hear_located(self, row: Option<u32>) {
        *self.owed.write() -= 1;
        self.cursor.set(row);
        if self.errand.get() == Errand::ScrollToChosen {
            self.sought_row.set(row);
            self.errand.set(Errand::None);
        }
    }

    pub(super) fn hear_rows(self, first: u32, rows: Vec<TableRow>) {
        *self.owed.write() -= 1;
        self.loaded.set((first, rows));
        self.choose_cursor();
    }

    fn choose_cursor(self) {
        let row = self.cursor.get().filter(|_| self.errand.get() == Errand::ChooseCursor);
        if let Some(row) = row.and_then(|row| self.row(row)) {
            self.chosen.set(Some(row.total.function));
            self.errand.set(Errand::None);
        }
    }

    fn ask(self, query: Query) {
        self.line.ask(query);
        *self.owed.write() += 1;
    }
}
