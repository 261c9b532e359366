//! What the view behind each tab must provide.

use flamewalk_protocol::{ChartId, GraphKind, ListKind, ViewState};
use leptos::prelude::*;

use super::Subject;
use super::commands::Command;
use super::drawing::Screen;

/// The viewer keeps the charts and the lists. A view says what they are to show, and owns the rest.
pub(crate) trait TabView {
    fn content(&self, screen: Screen) -> AnyView;

    /// The view's own controls, at the start of the toolbar.
    fn options(&self) -> AnyView;

    /// The view's own buttons, at the end of the toolbar.
    fn actions(&self) -> AnyView;

    /// Writes the view's link keys. What is as the trace would open anyway is left out.
    fn save(&self, link: &mut ViewState);

    /// Reads them. A key that the link lacks goes back to its default.
    fn restore(&self, link: &ViewState);

    /// The chart that keys go to.
    fn chart(&self) -> Option<ChartId>;

    /// What this chart is to show, if it is a graph that the view has on screen.
    fn graph(&self, chart: ChartId) -> Option<GraphKind>;

    /// The list that the view has on screen.
    fn list(&self) -> Option<ListKind>;

    /// Whether it shows totals, which count only the frames that match a search by argument.
    fn shows_totals(&self) -> bool {
        false
    }

    /// Whether it waits for an answer other than its graphs and its list.
    fn is_busy(&self) -> bool {
        false
    }

    /// What a key does while the view's list has the focus. `key` is as in `KeyboardEvent.key`.
    fn list_key(&self, _key: &str) -> Option<Command> {
        None
    }

    /// Every view sees every command, whether or not it is on screen.
    fn on_command(&self, _command: &Command) {}

    /// Restores what the link has selected in the view, once its filters are in force.
    fn restore_selection(&self, _link: &ViewState) {}

    /// What the side panel is about while no chart has a selection.
    fn subject(&self) -> Option<Subject> {
        None
    }

    /// The side panel, if the view has its own for this subject.
    fn panel(&self, _subject: &Subject) -> Option<AnyView> {
        None
    }

    /// Why its graphs have nothing to draw, if it knows a better reason than that no frame has a length.
    fn why_graphs_are_empty(&self) -> Option<&'static str> {
        None
    }

    /// The text of the status bar, if it is not the trace's totals.
    fn status(&self) -> Option<String> {
        None
    }
}
