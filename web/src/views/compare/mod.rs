//! The Compare view: both timelines or their differential graph, above the changes or the names.

mod content;
mod panel;
mod state;

use flamewalk_protocol::{
    Change, ChartId, GraphKind, ListKind, Query, Reply, SelectTarget, Tab, ViewState, counted,
};
use leptos::prelude::*;

use self::content::Content;
use self::panel::{AboutFrameDiff, AboutRuns};
use self::state::CompareState;
use crate::chart::gestures::Gesture;
use crate::viewer::chart::Framing;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::action;

pub(super) struct Compare {
    viewer: Viewer,
    state: CompareState,
}

impl Compare {
    pub(super) fn new(viewer: Viewer) -> Compare {
        let state = CompareState::new(viewer);
        // Refresh the chart and selection, to get the bars' colours and the frame's partner.
        state.resource.on_result(move || {
            viewer.timeline().expire_scene();
            viewer.timeline().select(SelectTarget::Same, Framing::Stay);
        });
        viewer.client.listen(move |reply| {
            if let Reply::Markdown(text) = reply {
                viewer.copy(text);
            }
        });
        Compare { viewer, state }
    }

    fn has_decisions(&self) -> bool {
        self.viewer.info.read().summary.decisions.total() > 0
    }

    fn suits_names(&self) -> bool {
        !self.has_decisions()
            || self
                .state
                .compared()
                .is_some_and(|it| it.changes == [0; Change::ALL.len()] && it.times.is_some())
    }
}

impl TabView for Compare {
    fn content(&self, screen: Screen) -> AnyView {
        view! { <Content viewer=self.viewer state=self.state screen /> }.into_any()
    }

    fn options(&self) -> AnyView {
        content::counts(self.viewer, self.state)
    }

    fn actions(&self) -> AnyView {
        action(self.viewer, "Copy as Markdown", Command::CopyMarkdown)
    }

    fn save(&self, link: &mut ViewState) {
        link.is_differential = self.state.is_differential.get();
        link.lists_names = self.state.lists_names.get();
        link.class = self.state.only.get();
        link.measure = Some(self.state.order.get()).filter(|&it| it != Default::default());
    }

    fn restore(&self, link: &ViewState) {
        self.state.is_differential.set(link.is_differential);
        self.state.lists_names.set(link.lists_names);
        self.state.only.set(link.class);
        self.state.order.set(link.measure.unwrap_or_default());
    }

    fn chart(&self) -> Option<ChartId> {
        Some(if self.state.is_differential.get() { ChartId::Merged } else { ChartId::Timeline })
    }

    fn graph(&self, chart: ChartId) -> Option<GraphKind> {
        (chart == ChartId::Merged && self.state.is_differential.get())
            .then_some(GraphKind::Differential)
    }

    fn list(&self) -> Option<ListKind> {
        Some(match self.state.lists_names.get().unwrap_or_else(|| self.suits_names()) {
            true => ListKind::Names(self.state.order.get()),
            false => ListKind::Changes(self.state.only.get()),
        })
    }

    fn is_busy(&self) -> bool {
        self.state.resource.is_pending()
    }

    fn list_key(&self, key: &str) -> Option<Command> {
        (key == "Enter").then_some(Command::Gesture(Gesture::FitSelection))
    }

    fn on_command(&self, command: &Command) {
        if *command == Command::CopyMarkdown && self.viewer.tab.get_untracked() == Tab::Compare {
            self.viewer.client.ask(Query::Markdown);
        }
    }

    fn panel(&self, subject: &Subject) -> Option<AnyView> {
        let Compare { viewer, state } = *self;
        match subject.clone() {
            Subject::Trace => Some(view! { <AboutRuns viewer state /> }.into_any()),
            Subject::Selection(_, details) => {
                let frame_diff = details.frame_diff.clone()?;
                Some(view! { <AboutFrameDiff viewer details=*details frame_diff /> }.into_any())
            }
            Subject::Function(_) | Subject::Group(_) => None,
        }
    }

    fn status(&self) -> Option<String> {
        let (frames, unchanged) =
            (self.viewer.frames_of_runs(), self.state.compared().unwrap_or_default().unchanged);
        Some(match self.has_decisions() {
            true => format!(
                "{} · {frames} frames",
                counted(unchanged, "decision unchanged", "decisions unchanged")
            ),
            false => format!("{frames} frames"),
        })
    }
}
