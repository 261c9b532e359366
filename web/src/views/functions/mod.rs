//! The Functions view: a table of totals and, for the chosen row, its callers and callees.

mod panel;
mod state;
mod table;

use flamewalk_protocol::{
    ChartId, GraphKind, JobRequest, ListKind, Query, Reply, Sort, Tab, Transform, ViewState,
};
use leptos::prelude::*;

use self::panel::AboutFunction;
use self::state::FunctionTable;
use self::table::Table;
use crate::browser::export;
use crate::client::resource::JobResource;
use crate::viewer::commands::{Command, CsvUse};
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::{action, save_picture};
use crate::widgets::flame_chart::FlameChart;

#[derive(Clone, Copy)]
pub(super) struct Functions {
    viewer: Viewer,
    table: FunctionTable,
    /// Which of the two graphs receives key presses. `None` means the table does.
    graph_in_use: RwSignal<Option<ChartId>>,
    /// What to do with the CSV that was last asked for.
    csv_use: StoredValue<CsvUse>,
}

impl Functions {
    pub(super) fn new(viewer: Viewer) -> Functions {
        let (client, sort, csv_use) =
            (viewer.client, RwSignal::default(), StoredValue::new(CsvUse::Copy));
        let is_wanted =
            move || viewer.tab.get() == Tab::Functions && !viewer.search_job.is_pending();
        let resource = JobResource::new(client, viewer.searched_scope, move || {
            is_wanted().then(|| JobRequest::Table(sort.get()))
        });
        client.listen(move |reply| match (reply, csv_use.get_value()) {
            (Reply::Csv(text), CsvUse::Copy) => viewer.copy(text),
            (Reply::Csv(text), CsvUse::Download) => {
                export::text_blob(text)
                    .inspect(|csv| export::download(&viewer.file_name("functions.csv"), csv));
            }
            _ => {}
        });
        Functions {
            viewer,
            table: FunctionTable::new(client, sort, resource),
            graph_in_use: RwSignal::new(None),
            csv_use,
        }
    }

    fn is_shown(self) -> bool {
        self.viewer.tab.get() == Tab::Functions
    }
}

impl TabView for Functions {
    fn content(&self, screen: Screen) -> AnyView {
        let Functions { viewer, table, graph_in_use, .. } = *self;
        let has_choice = Memo::new(move |_| table.chosen.read().is_some());
        let give_keys_to = move |graph| Callback::new(move |()| graph_in_use.set(graph));
        let graph =
            move |id| view! { <FlameChart viewer id screen on_focus=give_keys_to(Some(id)) /> };
        view! {
            <Table viewer functions=table screen on_focus=give_keys_to(None) />
            <Show when=move || has_choice.get()>
                <div class="neighbours">{[ChartId::Callers, ChartId::Callees].map(graph)}</div>
            </Show>
        }
        .into_any()
    }

    fn options(&self) -> AnyView {
        ().into_any()
    }

    fn actions(&self) -> AnyView {
        let Functions { viewer, table, .. } = *self;
        let has_choice = Memo::new(move |_| table.chosen.read().is_some());
        let picture = move || has_choice.get().then(|| save_picture(viewer));
        let csv = |label, csv_use| action(viewer, label, Command::Csv(csv_use));
        (csv("Copy CSV", CsvUse::Copy), csv("Save CSV", CsvUse::Download), picture).into_any()
    }

    fn save(&self, link: &mut ViewState) {
        let Sort { column, reversed } = self.table.sort.get();
        link.sort = Some(column).filter(|&it| it != Sort::default().column);
        link.is_sort_reversed = reversed;
        link.chosen.set_function(self.table.chosen.get().filter(|_| self.is_shown()));
    }

    fn restore(&self, link: &ViewState) {
        self.graph_in_use.set(None);
        let column = link.sort.unwrap_or(Sort::default().column);
        self.table.sort.set(Sort { column, reversed: link.is_sort_reversed });
    }

    fn restore_selection(&self, link: &ViewState) {
        self.table.choose(link.chosen.function());
    }

    fn chart(&self) -> Option<ChartId> {
        self.graph_in_use.get()
    }

    fn graph(&self, chart: ChartId) -> Option<GraphKind> {
        match chart {
            ChartId::Callers => self.table.chosen.get().map(GraphKind::Callers),
            ChartId::Callees => self.table.chosen.get().map(GraphKind::Callees),
            ChartId::Timeline | ChartId::Merged => None,
        }
    }

    fn list(&self) -> Option<ListKind> {
        None
    }

    fn shows_totals(&self) -> bool {
        true
    }

    fn is_busy(&self) -> bool {
        self.table.is_pending()
    }

    fn on_command(&self, command: &Command) {
        let Functions { viewer, table, .. } = *self;
        match command {
            Command::Csv(csv_use) => {
                self.csv_use.set_value(*csv_use);
                return viewer.client.ask(Query::Csv);
            }
            Command::ShowFunction(function) => {
                viewer.show(Tab::Functions);
                table.choose(Some(function.clone()));
            }
            Command::LeaveSearch if self.is_shown() => table.move_cursor(i64::MIN),
            Command::Deselect if matches!(viewer.subject.get(), Subject::Function(_)) => {
                table.choose(None)
            }
            Command::Transform(Transform::Hide(name))
                if table.chosen.get().is_some_and(|it| it.name == *name) =>
            {
                table.choose_successor()
            }
            _ => return,
        }
        // The row has changed, so the keys go back to the table.
        self.graph_in_use.set(None);
    }

    fn why_graphs_are_empty(&self) -> Option<&'static str> {
        self.table.total.read().as_ref()?.self_time.is_none().then_some(
            "Its frames lie over work that is counted elsewhere, outside the tree of calls. Select the range of one to see what ran in it.",
        )
    }

    fn subject(&self) -> Option<Subject> {
        self.table.chosen.get().map(Subject::Function)
    }

    fn panel(&self, subject: &Subject) -> Option<AnyView> {
        let Subject::Function(function) = subject.clone() else { return None };
        Some(
            view! { <AboutFunction viewer=self.viewer function total=self.table.total /> }
                .into_any(),
        )
    }
}
