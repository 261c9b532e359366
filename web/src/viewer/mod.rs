//! All the views of one open trace, and what they share: filters, range, search and the panel.

mod argument_keys;
pub(crate) mod carrying;
pub(crate) mod chart;
pub(crate) mod chips;
pub(crate) mod code;
pub(crate) mod commands;
mod critical_path;
pub(crate) mod drawing;
pub(crate) mod list;
pub(crate) mod menu;
pub(crate) mod notes;
mod prefetch;
pub(crate) mod replies;
pub(crate) mod restoring;
pub(crate) mod runs;
pub(crate) mod saved_arrangement;
pub(crate) mod tab_view;

use std::collections::VecDeque;
use std::rc::Rc;

use enum_map::EnumMap;
use flamewalk_protocol::{
    Activity, Calls, ChartId, DecisionGroup, Details, FilterResult, Filters, Function, JobRequest,
    JobResult, Layout, ListId, Part, PlanSummary, Query, RangeSummary, Scope, Search, SearchResult,
    Side, Tab, TraceInfo, Unit, ViewState,
};
use leptos::prelude::*;

use self::argument_keys::ArgumentKeys;
use self::chart::Chart;
use self::code::CodeState;
use self::commands::Command;
use self::critical_path::CriticalPath;
use self::list::List;
use self::menu::Menu;
use self::notes::Notes;
use self::restoring::Stage;
use self::saved_arrangement::SavedArrangement;
use self::tab_view::TabView;
use crate::client::connection::Connection;
use crate::client::engine::EngineClient;
use crate::client::resource::JobResource;
use crate::paint::Colouring;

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

    /// The subject's function. An instant or a gap has none, since it is not a call.
    pub(crate) fn function(&self) -> Option<Function> {
        match self {
            Subject::Trace | Subject::Group(_) => None,
            Subject::Selection(_, details) => {
                let mut function = details.hover_info.function.clone();
                function.name = details.normalized_name.clone().unwrap_or(function.name);
                details.hover_info.duration.filter(|_| !details.is_gap()).map(|_| function)
            }
            Subject::Function(function) => Some(function.clone()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub(crate) name: RwSignal<String>,
    pub(crate) info: RwSignal<TraceInfo>,
    pub(crate) client: EngineClient,
    pub(crate) tab: RwSignal<Tab>,
    views: Views,

    pub(crate) filters: RwSignal<Filters>,
    /// The last filters that the engine accepted, which are restored if it refuses a change.
    accepted: StoredValue<Filters>,
    pub(crate) range: RwSignal<Option<(i64, i64)>>,
    /// Which of two runs the views other than Compare show.
    pub(crate) side: RwSignal<Side>,
    pub(crate) search: RwSignal<Search>,
    /// The filters, range and tracks. `searched_scope` adds the search.
    pub(crate) scope: Memo<Scope>,
    pub(crate) searched_scope: Memo<Scope>,
    pub(crate) search_job: JobResource,
    pub(crate) argument_keys: ArgumentKeys,
    pub(crate) critical_path: CriticalPath,
    /// The parts of the trace that the user has chosen to compare. With two, the app opens them.
    pub(crate) parts: RwSignal<Vec<Part>>,

    pub(crate) colouring: RwSignal<Colouring>,
    charts: EnumMap<ChartId, Chart>,
    /// The job that builds each graph. The timeline's entry is never run.
    graph_job: EnumMap<ChartId, JobResource>,
    lists: EnumMap<ListId, List>,
    /// Computes the overview while some tracks are hidden.
    overview_job: JobResource,

    /// What the side panel is about. The next three jobs compute the panel's figures.
    pub(crate) subject: Memo<Subject>,
    pub(crate) range_summary_job: JobResource,
    pub(crate) calls_job: JobResource,
    pub(crate) plan_job: JobResource,
    pub(crate) code: CodeState,
    pub(crate) notes: Notes,
    pub(crate) table_scroll: RwSignal<f64>,

    pub(crate) menu: RwSignal<Option<Menu>>,
    /// A short message about what just happened, or why it could not.
    pub(crate) notice: RwSignal<Option<String>>,
    pub(crate) is_sharing: RwSignal<bool>,
    /// Set to ask the current tab's chart or table to take the keyboard focus.
    pub(crate) wants_focus: RwSignal<bool>,
    /// Commands that wait for a reply from the engine, and the commands queued behind them.
    deferred: StoredValue<VecDeque<Command>>,
    /// The link's view that is being restored, and the next stage.
    pub(crate) restoring: RwSignal<Option<(ViewState, Stage)>>,
    /// What to fold and scroll once that is done.
    wanted_arrangement: StoredValue<Option<SavedArrangement>>,
}

/// The tabs' views. `all` is filled in just after the viewer is made, since each view needs it.
#[derive(Clone, Copy)]
struct Views {
    /// Indexed by [`Tab`].
    all: StoredValue<Vec<Rc<dyn TabView>>, LocalStorage>,
    tab: RwSignal<Tab>,
}

impl Views {
    fn shown(self) -> Rc<dyn TabView> {
        self.all.read_value()[self.tab.get() as usize].clone()
    }
}

impl Viewer {
    pub(crate) fn new(
        name: String,
        connection: Rc<Connection>,
        info: TraceInfo,
        FilterResult { layout, filters, .. }: FilterResult,
        new_view: fn(Tab, Viewer) -> Rc<dyn TabView>,
    ) -> Viewer {
        let (client, colouring) = (EngineClient::new(connection), Colouring::suited_to(&info));
        let (tab, info) = (RwSignal::new(Tab::first(&info)), RwSignal::new(info));
        let views = Views { all: StoredValue::new_local(Vec::new()), tab };
        let (filters, range) = (RwSignal::new(filters), RwSignal::new(None));
        let (side, search) = (RwSignal::<Side>::default(), RwSignal::<Search>::default());
        let shown_side =
            Signal::derive(move || (!tab.get().shows_both_sides()).then(|| side.get()));
        let timeline = Chart::new(ChartId::Timeline, client, layout, shown_side, false.into());

        let scope = Memo::new(move |_| Scope {
            filters: filters.get(),
            range: range.get(),
            tracks: timeline.track_prefs.read().filter(shown_side.get()),
            search: Search::default(),
        });
        let searched_scope = Memo::new(move |_| match search.get() {
            search if search.is_empty() => scope.get(),
            search => Scope { search, ..scope.get() },
        });
        let search_job = JobResource::new(client, searched_scope, || Some(JobRequest::Search));
        // A search by name only highlights a graph, so it need not rebuild the graph.
        let totals_scope = Memo::new(move |_| match &*search_job.last.read() {
            Some((_, JobResult::Search(Some(found)))) if views.shown().counts_only(found) => {
                searched_scope.get()
            }
            _ => scope.get(),
        });
        let can_total = move || !(views.shown().shows_totals() && search_job.is_pending());

        let graph_job = EnumMap::from_fn(|id| {
            JobResource::new(client, totals_scope, move || {
                views.shown().graph(id).filter(|_| can_total()).map(JobRequest::Graph)
            })
        });
        let charts = EnumMap::from_fn(|id| match id {
            ChartId::Timeline => timeline,
            _ => {
                let is_replaced = Signal::derive(move || graph_job[id].is_pending());
                Chart::new(
                    id,
                    client,
                    Layout::default(),
                    Signal::stored(Some(Side::After)),
                    is_replaced,
                )
            }
        });
        let lists = EnumMap::from_fn(|id| {
            // A search only highlights the outline, and narrows the other lists.
            let is_narrowed = id != ListId::Outline;
            let request = move || {
                let kind = views.shown().list().filter(|kind| kind.id() == id)?;
                let must_wait = is_narrowed && search_job.is_pending() || views.shown().is_busy();
                (!must_wait).then_some(JobRequest::List(kind))
            };
            List::new(
                id,
                client,
                JobResource::new(client, if is_narrowed { searched_scope } else { scope }, request),
            )
        });

        let subject = Memo::new(move |_| {
            let view = views.shown();
            let mut ids = view.chart().into_iter().chain(view.list().map(|_| ChartId::Timeline));
            let selection =
                ids.find_map(|id| Some(Subject::Selection(id, charts[id].selected.get()?)));
            selection.or_else(|| view.subject()).unwrap_or(Subject::Trace)
        });
        // Delay the range summary, so that it does not slow the load or the first paint.
        let has_drawn = Memo::new(move |before| {
            before == Some(&true) || timeline.is_painted.get() || tab.get() != Tab::Timeline
        });
        let wants_range_summary = move || {
            *subject.read() == Subject::Trace
                && !info.read().is_preview
                && has_drawn.get()
                && !tab.get().shows_both_sides()
        };
        let whole_axis = Memo::new(move |_| Scope { range: None, ..scope.get() });
        let wants_overview =
            move || !tab.get().shows_both_sides() && !timeline.order.read().hidden.is_empty();
        let calls =
            move || subject.read().function().filter(|_| can_total()).map(JobRequest::Calls);

        let calls_job = JobResource::new(client, totals_scope, calls);
        let wants_plan = move || info.read().is_plan && !tab.get().shows_both_sides();

        let viewer = Viewer {
            name: RwSignal::new(name),
            info,
            client,
            tab,
            views,
            filters,
            accepted: StoredValue::new(filters.get_untracked()),
            range,
            side,
            search,
            scope,
            searched_scope,
            search_job,
            argument_keys: ArgumentKeys::new(client, info, filters),
            critical_path: CriticalPath::new(client, scope, tab, timeline),
            parts: RwSignal::default(),
            colouring: RwSignal::new(colouring),
            charts,
            graph_job,
            lists,
            overview_job: JobResource::new(client, whole_axis, move || {
                wants_overview().then_some(JobRequest::Overview)
            }),
            subject,
            range_summary_job: JobResource::new(client, scope, move || {
                wants_range_summary().then_some(JobRequest::RangeSummary)
            }),
            calls_job,
            plan_job: JobResource::new(client, scope, move || {
                wants_plan().then_some(JobRequest::Plan)
            }),
            code: CodeState::new(client, scope, (info, tab), subject, calls_job),
            notes: Notes::new(client, scope),
            table_scroll: RwSignal::default(),
            wanted_arrangement: StoredValue::default(),
            menu: RwSignal::default(),
            notice: RwSignal::default(),
            is_sharing: RwSignal::default(),
            // A list gets no keys until it has the focus.
            wants_focus: RwSignal::new(tab.get_untracked() != Tab::Timeline),
            deferred: StoredValue::default(),
            restoring: RwSignal::default(),
        };
        views.all.set_value(Tab::ALL.map(|tab| new_view(tab, viewer)).into());
        viewer.follow_answers();
        viewer.keep_restoring();
        viewer
    }

    pub(crate) fn view_of(self, tab: Tab) -> Rc<dyn TabView> {
        self.views.all.read_value()[tab as usize].clone()
    }

    /// The view whose tab is chosen.
    pub(crate) fn current_view(self) -> Rc<dyn TabView> {
        self.views.shown()
    }

    pub(crate) fn unit(self) -> Unit {
        self.info.read_untracked().summary.unit
    }

    /// Whether frames are at the times at which they ran, as a critical path needs.
    pub(crate) fn has_clock(self) -> bool {
        self.unit().is_time()
            && self.timeline().layout.read().tracks.iter().any(|it| it.frames > 0 && !it.is_summed)
    }

    pub(crate) fn shows_statistics(self) -> bool {
        let filters = self.filters.read();
        filters.statistics && !filters.executed_only
    }

    pub(crate) fn chart(self, id: ChartId) -> Chart {
        self.charts[id]
    }

    pub(crate) fn timeline(self) -> Chart {
        self.chart(ChartId::Timeline)
    }

    pub(crate) fn graph_job(self, id: ChartId) -> JobResource {
        self.graph_job[id]
    }

    pub(crate) fn list(self, id: ListId) -> List {
        self.lists[id]
    }

    pub(crate) fn list_in_use(self) -> Option<List> {
        self.current_view().list().map(|kind| self.list(kind.id()))
    }

    pub(crate) fn chart_in_use(self) -> Option<Chart> {
        self.current_view().chart().map(|id| self.chart(id))
    }

    /// Whether the tab has finished loading and drawing. The side panel may still be working.
    pub(crate) fn is_settled(self) -> bool {
        let is_painted = |id| self.chart(id).is_painted.get();
        let is_listed = |list: List| !list.is_pending() && list.sought_row.read().is_none();
        let view = self.current_view();
        let mut on_screen = ChartId::ALL
            .into_iter()
            .filter(|&id| view.chart() == Some(id) || view.graph(id).is_some());
        on_screen.all(is_painted)
            && self.list_in_use().is_none_or(is_listed)
            && !view.is_busy()
            && self.client.is_layout_current()
            && !self.search_job.is_pending()
            && !self.overview_job.is_pending()
            && !self.critical_path.job.is_pending()
            && !self.plan_job.is_pending()
            && !self.notes.job.is_pending()
            && self.restoring.read().is_none()
    }

    pub(crate) fn found(self) -> Option<SearchResult> {
        match &*self.search_job.last.read() {
            Some((_, JobResult::Search(found))) => found.clone(),
            _ => None,
        }
    }

    /// Whether the figures of the tab are only of the frames that match the search.
    pub(crate) fn counts_only_matches(self) -> bool {
        self.found().is_some_and(|it| self.current_view().counts_only(&it))
    }

    /// The overview of the tracks that are shown.
    pub(crate) fn overview(self) -> Vec<Activity> {
        match &*self.overview_job.last.read() {
            Some((_, JobResult::Overview(columns)))
                if !self.timeline().order.read().hidden.is_empty() =>
            {
                columns.clone()
            }
            _ => self.timeline().layout.read().overview.clone(),
        }
    }

    pub(crate) fn range_summary(self) -> Option<RangeSummary> {
        match &*self.range_summary_job.last.read() {
            Some((_, JobResult::RangeSummary(range_summary))) => Some(range_summary.clone()),
            _ => None,
        }
    }

    pub(crate) fn with_plan<T>(self, read: impl FnOnce(&PlanSummary) -> T) -> Option<T> {
        match &*self.plan_job.last.read() {
            Some((_, JobResult::Plan(plan))) => Some(read(plan)),
            _ => None,
        }
    }

    /// The call statistics for the side panel's function.
    pub(crate) fn calls(self) -> Option<Calls> {
        match &*self.calls_job.last.read() {
            Some((JobRequest::Calls(of), JobResult::Calls(calls)))
                if self.subject.read().function().as_ref() == Some(of) =>
            {
                calls.clone()
            }
            _ => None,
        }
    }

    /// Whether the side panel's function has no calls in the range and tracks that are shown.
    pub(crate) fn has_no_calls(self) -> bool {
        self.subject.read().function().is_some()
            && !self.calls_job.is_pending()
            && !self.search_job.is_pending()
            && self.calls().is_none()
    }

    pub(crate) fn filter(self, change: impl FnOnce(&mut Filters)) {
        self.filters.update(change);
        let spans = untrack(|| {
            [self.timeline().viewport.get().bounds()].into_iter().chain(self.range.get())
        });
        self.client
            .ask(Query::Filter { filters: self.filters.get_untracked(), spans: spans.collect() });
        *self.client.layouts_pending.write() += 1;
    }
}
