//! All the views of one open trace, and what they share: filters, range, search and the panel.

pub(crate) mod chart;
pub(crate) mod chips;
pub(crate) mod commands;
pub(crate) mod drawing;
pub(crate) mod list;
pub(crate) mod menu;
pub(crate) mod replies;
pub(crate) mod restoring;
pub(crate) mod runs;

use std::collections::VecDeque;
use std::rc::Rc;

use flamewalk_protocol::{
    Activity, Answer, Calls, ChartId, DecisionGroup, DecisionQuery, Decisions, Details, Digest,
    Filters, Found, Function, GraphKind, Layout, ListId, ListKind, Opened, Query, Question,
    Reshaped, RowContent, Scope, Search, Side, Unit, View,
};
use leptos::prelude::*;

use self::chart::Chart;
use self::commands::Command;
use self::list::List;
use self::menu::Menu;
use self::restoring::Stage;
use self::runs::{Comparing, compared};
use crate::client::inquiry::Inquiry;
use crate::client::line::Line;
use crate::client::worker::Worker;
use crate::paint::Colouring;
use crate::views::functions::state::Functions;
use flamewalk_protocol::Tab;

/// What the side panel is about.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Trace,
    Selection(ChartId, Box<Details>),
    Function(Function),
    Group(Box<DecisionGroup>),
}

impl Subject {
    pub(crate) fn has_calls(&self) -> bool {
        self.function().is_some_and(|function| function.origin.has_calls())
    }

    /// An instant is no call.
    pub(crate) fn function(&self) -> Option<Function> {
        match self {
            Subject::Trace | Subject::Group(_) => None,
            Subject::Selection(_, details) => {
                details.glance.duration.map(|_| details.glance.function.clone())
            }
            Subject::Function(function) => Some(function.clone()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub(crate) name: StoredValue<String>,
    pub(crate) opened: RwSignal<Opened>,
    pub(crate) tab: RwSignal<Tab>,
    pub(crate) filters: RwSignal<Filters>,
    pub(crate) colouring: RwSignal<Colouring>,
    pub(crate) range: RwSignal<Option<(i64, i64)>>,
    pub(crate) scope: Memo<Scope>,
    pub(crate) is_bottom_up: RwSignal<bool>,
    pub(crate) search: RwSignal<Search>,
    pub(crate) searching: Inquiry,
    pub(crate) functions: Functions,
    pub(crate) decision_query: RwSignal<DecisionQuery>,
    /// Which of the two graphs under the table has the keys, if the table has not.
    pub(crate) graph_in_use: RwSignal<Option<ChartId>>,
    pub(crate) comparing: Comparing,
    pub(crate) comparison: Inquiry,
    /// Those that keys go to.
    chart_in_use: Memo<Option<ChartId>>,
    list_in_use: Memo<Option<ListId>>,
    pub(crate) subject: Memo<Subject>,
    pub(crate) digesting: Inquiry,
    /// The overview, while some tracks are hidden.
    pub(crate) overviewing: Inquiry,
    pub(crate) counting_calls: Inquiry,
    pub(crate) menu: RwSignal<Option<Menu>>,
    /// A few words on what just happened, or could not.
    pub(crate) notice: RwSignal<Option<String>>,
    /// The chart or table of the tab is to take the focus.
    pub(crate) wants_focus: RwSignal<bool>,
    /// Commands that wait for an answer, and those behind them.
    pub(crate) deferred: StoredValue<VecDeque<Command>>,
    /// A link's view, while it is being brought about.
    pub(crate) restoring: RwSignal<Option<(View, Stage)>>,
    pub(crate) is_sharing: RwSignal<bool>,
    pub(crate) line: Line,
    /// Both by [`ChartId`]. The timeline asks nothing.
    pub(crate) charts: [Chart; 4],
    pub(crate) graphing: [Inquiry; 4],
    /// By [`ListId`].
    pub(crate) lists: [List; ListId::ALL.len()],
    /// The filters of the last layout.
    pub(crate) accepted: StoredValue<Filters>,
}

const CHARTS: [ChartId; 4] =
    [ChartId::Timeline, ChartId::Merged, ChartId::Callers, ChartId::Callees];

impl Viewer {
    pub(crate) fn new(
        name: String,
        worker: Rc<Worker>,
        opened: Opened,
        Reshaped { layout, filters, .. }: Reshaped,
    ) -> Viewer {
        let (line, colouring) = (Line::new(worker), Colouring::suited_to(&opened));
        let decision_query = RwSignal::new(DecisionQuery::first(&opened));
        let (tab, opened) = (RwSignal::new(Tab::first(&opened)), RwSignal::new(opened));
        let (range, search) = (RwSignal::new(None), RwSignal::new(Search::default()));
        let (is_bottom_up, sort, graph_in_use) =
            (RwSignal::new(false), RwSignal::default(), RwSignal::new(None));
        let comparing = Comparing::default();
        let side =
            Signal::derive(move || (tab.get() != Tab::Compare).then(|| comparing.side.get()));
        let timeline = Chart::new(ChartId::Timeline, line, layout, side, false.into());
        let filters = RwSignal::new(filters);
        let scope = Memo::new(move |_| Scope {
            filters: filters.get(),
            range: range.get(),
            tracks: timeline.shelf.read().filter(side.get()),
            search: Search::default(),
        });
        let searched = Memo::new(move |_| Scope {
            search: Some(search.get()).filter(|it| !it.is_empty()).unwrap_or_default(),
            ..scope.get()
        });
        let inquire = |question: Signal<Option<Question>>| Inquiry::new(line, scope, question);

        let searching = Inquiry::new(line, searched, Signal::stored(Some(Question::Search)));
        let counted = Memo::new(move |_| match &*searching.last.read() {
            Some((_, Answer::Search(Some(found))))
                if found.is_selective && matches!(tab.get(), Tab::Merged | Tab::Functions) =>
            {
                searched.get()
            }
            _ => scope.get(),
        });
        let comparison = inquire(Signal::derive(move || {
            (tab.get() == Tab::Compare).then_some(Question::Compare)
        }));
        let chart_in_use = Memo::new(move |_| match tab.get() {
            Tab::Compare if comparing.is_differential.get() => Some(ChartId::Merged),
            Tab::Timeline | Tab::Compare => Some(ChartId::Timeline),
            Tab::Merged => Some(ChartId::Merged),
            Tab::Functions => graph_in_use.get(),
            Tab::Outline | Tab::Decisions => None,
        });
        let suits_names = move || {
            opened.read().summary.decisions.total() == 0
                || compared(&comparison.last.read())
                    .is_some_and(|it| it.changes == [0; 6] && it.times.is_some())
        };
        let list_in_use = Memo::new(move |_| match tab.get() {
            Tab::Outline => Some(ListId::Outline),
            Tab::Decisions => Some(ListId::Decisions),
            Tab::Compare if comparing.lists_names.get().unwrap_or_else(suits_names) => {
                Some(ListId::Names)
            }
            Tab::Compare => Some(ListId::Changes),
            Tab::Timeline | Tab::Merged | Tab::Functions => None,
        });
        let wants_table = move || tab.get() == Tab::Functions && !searching.is_pending();
        let functions = Functions::new(
            line,
            sort,
            Inquiry::new(
                line,
                searched,
                Signal::derive(move || wants_table().then(|| Question::Table(sort.get()))),
            ),
        );
        let graph_kind = move |id: ChartId| match (id, tab.get()) {
            // Its matches may narrow the graph.
            _ if searching.is_pending() && tab.get() != Tab::Compare => None,
            (ChartId::Merged, Tab::Merged) if is_bottom_up.get() => Some(GraphKind::BottomUp),
            (ChartId::Merged, Tab::Merged) => Some(GraphKind::TopDown),
            (ChartId::Merged, Tab::Compare) => {
                comparing.is_differential.get().then_some(GraphKind::Differential)
            }
            (ChartId::Callers, Tab::Functions) => functions.chosen.get().map(GraphKind::Callers),
            (ChartId::Callees, Tab::Functions) => functions.chosen.get().map(GraphKind::Callees),
            _ => None,
        };
        let graphing = CHARTS.map(|id| {
            Inquiry::new(line, counted, Signal::derive(move || graph_kind(id).map(Question::Graph)))
        });
        let charts = CHARTS.map(|id| match id {
            ChartId::Timeline => timeline,
            _ => Chart::new(
                id,
                line,
                Layout::default(),
                Signal::stored(Some(Side::After)),
                Signal::derive(move || graphing[id as usize].is_pending()),
            ),
        });

        let list_kind = move |id: ListId| match id {
            _ if list_in_use.get() != Some(id) => None,
            ListId::Outline => Some(ListKind::Outline),
            _ if searching.is_pending() || comparison.is_pending() => None,
            ListId::Decisions => Some(ListKind::Decisions(decision_query.get())),
            ListId::Changes => Some(ListKind::Changes(comparing.only.get())),
            ListId::Names => Some(ListKind::Names(comparing.order.get())),
        };
        let lists = ListId::ALL.map(|id| {
            List::new(
                id,
                line,
                Inquiry::new(
                    line,
                    if id == ListId::Outline { scope } else { searched },
                    Signal::derive(move || list_kind(id).map(Question::List)),
                ),
            )
        });

        let subject = Memo::new(move |_| {
            let mut ids =
                chart_in_use.get().into_iter().chain(list_in_use.get().map(|_| ChartId::Timeline));
            let group = || match &lists[list_in_use.get()? as usize].page.read().as_ref()?.cursor {
                Some((_, row)) if let RowContent::Group(group) = &row.content => {
                    Some(Subject::Group(group.clone()))
                }
                _ => None,
            };
            let selection = ids
                .find_map(|id| Some(Subject::Selection(id, charts[id as usize].selected.get()?)));
            let chosen = || {
                functions
                    .chosen
                    .get()
                    .filter(|_| tab.get() == Tab::Functions)
                    .map(Subject::Function)
            };
            selection.or_else(chosen).or_else(group).unwrap_or(Subject::Trace)
        });
        // Neither a load nor the first chart should have to share the processor with a digest.
        let has_drawn = Memo::new(move |before| {
            before == Some(&true) || timeline.is_painted.get() || tab.get() != Tab::Timeline
        });
        let wants_digest = move || {
            *subject.read() == Subject::Trace
                && !opened.read().is_preview
                && has_drawn.get()
                && tab.get() != Tab::Compare
        };
        let tracks = Memo::new(move |_| Scope { range: None, ..scope.get() });
        let wants_overview =
            move || tab.get() != Tab::Compare && !timeline.order.read().hidden.is_empty();
        let viewer = Viewer {
            overviewing: Inquiry::new(
                line,
                tracks,
                Signal::derive(move || wants_overview().then_some(Question::Overview)),
            ),
            name: StoredValue::new(name),
            restoring: RwSignal::default(),
            is_sharing: RwSignal::default(),
            opened,
            tab,
            filters,
            comparing,
            comparison,
            chart_in_use,
            list_in_use,
            colouring: RwSignal::new(colouring),
            range,
            scope,
            is_bottom_up,
            search,
            searching,
            functions,
            decision_query,
            lists,
            graph_in_use,
            subject,
            digesting: inquire(Signal::derive(move || wants_digest().then_some(Question::Digest))),
            counting_calls: Inquiry::new(
                line,
                counted,
                Signal::derive(move || {
                    let function = subject.read().function()?;
                    match tab.get() {
                        Tab::Merged | Tab::Functions => {
                            (!searching.is_pending()).then_some(Question::Calls(function))
                        }
                        _ => Some(Question::Calls(function)),
                    }
                }),
            ),
            menu: RwSignal::default(),
            notice: RwSignal::default(),
            // A list gets no keys until it has the focus.
            wants_focus: RwSignal::new(tab.get_untracked() != Tab::Timeline),
            deferred: StoredValue::default(),
            line,
            charts,
            graphing,
            accepted: StoredValue::new(filters.get_untracked()),
        };
        viewer.keep_restoring();
        viewer
    }

    pub(crate) fn unit(self) -> Unit {
        self.opened.read_untracked().summary.unit
    }

    pub(crate) fn shows_statistics(self) -> bool {
        let filters = self.filters.read();
        filters.statistics && !filters.executed_only
    }

    pub(crate) fn chart(self, id: ChartId) -> Chart {
        self.charts[id as usize]
    }

    pub(crate) fn timeline(self) -> Chart {
        self.chart(ChartId::Timeline)
    }

    pub(crate) fn graphing(self, id: ChartId) -> Inquiry {
        self.graphing[id as usize]
    }

    pub(crate) fn list(self, id: ListId) -> List {
        self.lists[id as usize]
    }

    pub(crate) fn list_in_use(self) -> Option<List> {
        self.list_in_use.get().map(|id| self.list(id))
    }

    pub(crate) fn chart_in_use(self) -> Option<Chart> {
        self.chart_in_use.get().map(|id| self.chart(id))
    }

    /// Whether the tab shows all that it is going to. The side panel may still be counting.
    pub(crate) fn is_settled(self) -> bool {
        let is_painted = |id| self.chart(id).is_painted.get();
        let is_listed = |list: List| !list.is_pending() && list.sought_row.read().is_none();
        let is_shown = match self.tab.get() {
            Tab::Functions => {
                !self.functions.is_pending()
                    && (self.functions.chosen.read().is_none()
                        || is_painted(ChartId::Callers) && is_painted(ChartId::Callees))
            }
            _ => {
                self.chart_in_use.get().is_none_or(is_painted)
                    && self.list_in_use().is_none_or(is_listed)
            }
        };
        is_shown
            && self.line.is_clear()
            && !self.searching.is_pending()
            && !self.comparison.is_pending()
            && !self.overviewing.is_pending()
            && self.restoring.read().is_none()
    }

    pub(crate) fn found(self) -> Option<Found> {
        match &*self.searching.last.read() {
            Some((_, Answer::Search(found))) => found.clone(),
            _ => None,
        }
    }

    /// Whether the figures of the tab are only of the frames that match the search.
    pub(crate) fn counts_only_matches(self) -> bool {
        matches!(self.tab.get(), Tab::Merged | Tab::Functions)
            && self.found().is_some_and(|it| it.is_selective)
    }

    /// Those in the range and tracks that match the search, whatever their outcome.
    pub(crate) fn decisions(self) -> Option<Decisions> {
        match &*self.list(ListId::Decisions).inquiry.last.read() {
            Some((_, Answer::List(counts))) => Some(*counts),
            _ => None,
        }
    }

    /// Of the tracks that are shown.
    pub(crate) fn overview(self) -> Vec<Activity> {
        match &*self.overviewing.last.read() {
            Some((_, Answer::Overview(columns)))
                if !self.timeline().order.read().hidden.is_empty() =>
            {
                columns.clone()
            }
            _ => self.timeline().layout.read().overview.clone(),
        }
    }

    pub(crate) fn digest(self) -> Option<Digest> {
        match &*self.digesting.last.read() {
            Some((_, Answer::Digest(digest))) => Some(digest.clone()),
            _ => None,
        }
    }

    /// Of the panel's subject.
    pub(crate) fn calls(self) -> Option<Calls> {
        match &*self.counting_calls.last.read() {
            Some((Question::Calls(of), Answer::Calls(calls)))
                if self.subject.read().function().as_ref() == Some(of) =>
            {
                calls.clone()
            }
            _ => None,
        }
    }

    /// The panel's subject is outside the range, or on a hidden track, as all its namesakes are.
    pub(crate) fn has_no_calls(self) -> bool {
        self.subject.read().function().is_some()
            && !self.counting_calls.is_pending()
            && !self.searching.is_pending()
            && self.calls().is_none()
    }

    pub(crate) fn filter(self, change: impl FnOnce(&mut Filters)) {
        self.filters.update(change);
        let spans = untrack(|| {
            [self.timeline().viewport.get().bounds()].into_iter().chain(self.range.get())
        });
        self.line
            .ask(Query::Filter { filters: self.filters.get_untracked(), spans: spans.collect() });
        *self.line.layouts_owed.write() += 1;
    }
}
