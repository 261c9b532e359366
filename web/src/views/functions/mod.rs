//! The Functions view: a table of totals and, for the chosen row, its callers and callees.

mod grouping;
mod panel;
mod state;
mod table;

use flamewalk_protocol::{
    ChartId, Field, Function, GraphKind, JobRequest, ListAction, Query, Reply, RowFolds,
    SearchResult, Tab, TableQuery, Transform, ViewState,
};
use leptos::prelude::*;

use self::grouping::{Grouping, shown_fields};
use self::panel::AboutFunction;
use self::state::FunctionTable;
use self::table::Table;
use crate::browser::export;
use crate::client::resource::JobResource;
use crate::viewer::commands::{Command, CsvUse};
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::{action, expand_and_collapse, save_picture};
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
        let (client, csv_use) = (viewer.client, StoredValue::new(CsvUse::Copy));
        let (query, folds) = (RwSignal::default(), RwSignal::default());
        let is_wanted =
            move || viewer.tab.get() == Tab::Functions && !viewer.search_job.is_pending();
        let resource = JobResource::new(client, viewer.searched_scope, move || {
            is_wanted().then(|| JobRequest::Table(query.get(), folds.get()))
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
            table: FunctionTable::new(client, query, folds, resource),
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
        view! { <Grouping viewer=self.viewer table=self.table /> }.into_any()
    }

    fn actions(&self) -> AnyView {
        let Functions { viewer, table, .. } = *self;
        let has_choice = Memo::new(move |_| table.chosen.read().is_some());
        let picture = move || has_choice.get().then(|| save_picture(viewer));
        let csv = |label, csv_use| action(viewer, label, Command::Csv(csv_use));
        let is_tree = Memo::new(move |_| table.query.read().fields().len() > 1);
        let folding = move || is_tree.get().then(|| expand_and_collapse(viewer));
        (folding, csv("Copy CSV", CsvUse::Copy), csv("Save CSV", CsvUse::Download), picture)
            .into_any()
    }

    fn save(&self, link: &mut ViewState) {
        link.set_table(self.table.query.get());
        link.are_groups_open = self.table.folds.read().are_open;
        link.chosen.set_function(self.table.chosen.get().filter(|_| self.is_shown()));
    }

    fn restore(&self, link: &ViewState) {
        self.graph_in_use.set(None);
        self.table.query.set(link.table());
        self.table.folds.set(RowFolds { are_open: link.are_groups_open, exceptions: Vec::new() });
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

    fn shows_totals(&self) -> bool {
        true
    }

    fn counts_only(&self, found: &SearchResult) -> bool {
        found.is_selective || self.table.query.read().is_grouped()
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        (found.instants, "the table counts no instants")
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
            Command::GroupBy(key) => {
                let (field, query) = (Field::Arg(key.clone()), table.query.get());
                let mut fields = if query.is_grouped() {
                    shown_fields(viewer, &query)
                } else {
                    vec![Field::Name]
                };
                fields.retain(|it| *it != field);
                fields.truncate(TableQuery::MAX_FIELDS - 1);
                fields.push(field);
                // Go to the row of the frame's name, and open it.
                let own = match viewer.subject.get() {
                    Subject::Selection(_, it) if fields[0] == Field::Name => {
                        let name = it.name_without_value.unwrap_or(it.hover_info.function.name);
                        Some(Function::named(name, it.hover_info.function.origin))
                    }
                    _ => None,
                };
                table.group_by(viewer, fields);
                own.iter().for_each(|it| table.folds.write().set_open(it, true));
                viewer.show(Tab::Functions);
                table.choose(own);
            }
            Command::AddUp(key) => {
                let mut keys = table.query.get().sums;
                keys.retain(|it| it != key);
                keys.truncate(TableQuery::MAX_FIELDS - 1);
                table.add_up([keys, vec![key.clone()]].concat());
                viewer.show(Tab::Functions);
            }
            Command::LabelBy(_) => table.choose(None),
            Command::List(action) if self.is_shown() => match action {
                ListAction::SetAllOpen(are_open) => {
                    table.folds.set(RowFolds { are_open: *are_open, exceptions: Vec::new() })
                }
                ListAction::Expand | ListAction::Collapse => {
                    table.set_open(Some(*action == ListAction::Expand))
                }
                _ => table.set_open(None),
            },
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
        self.table.chosen_row.read().as_ref()?.total.self_time.is_none().then_some(
            "Its frames lie over work that is counted elsewhere, outside the tree of calls. Select the range of one to see what ran in it.",
        )
    }

    fn subject(&self) -> Option<Subject> {
        self.table.chosen.get().map(Subject::Function)
    }

    fn panel(&self, subject: &Subject) -> Option<AnyView> {
        let Subject::Function(function) = subject.clone() else { return None };
        Some(view! { <AboutFunction viewer=self.viewer function table=self.table /> }.into_any())
    }
}
