//! What the view behind each tab must provide.

use flamewalk_protocol::{ChartId, GraphKind, ListKind, SearchResult, ViewState};
use leptos::prelude::*;

use super::Subject;
use super::commands::Command;
use super::drawing::Screen;
use super::menu::Item;

/// One tab's view. The viewer owns the charts and lists, and the view says what they show.
pub(crate) trait TabView {
    fn content(&self, screen: Screen) -> AnyView;

    /// The view's own controls, at the start of the toolbar.
    fn options(&self) -> AnyView;

    /// The view's own buttons, at the end of the toolbar.
    fn actions(&self) -> AnyView;

    /// Writes the view's settings into a link, leaving out any that are at their defaults.
    fn save(&self, link: &mut ViewState);

    /// Reads the view's settings from a link. Any that the link lacks go back to their defaults.
    fn restore(&self, link: &ViewState);

    /// The chart that receives key presses.
    fn chart(&self) -> Option<ChartId> {
        None
    }

    /// The graph to show in a chart, or `None` if this view shows no graph there.
    fn graph(&self, _chart: ChartId) -> Option<GraphKind> {
        None
    }

    /// The list that the view has on screen.
    fn list(&self) -> Option<ListKind> {
        None
    }

    /// Whether the view shows totals. A search by argument narrows totals to its matches.
    fn shows_totals(&self) -> bool {
        false
    }

    /// Whether the view's figures are only of the frames that the search has found.
    fn counts_only(&self, found: &SearchResult) -> bool {
        self.shows_totals() && found.is_selective
    }

    /// How many of the search's matches the view cannot show, and why, as in "they are instants".
    fn unshown_matches(&self, _found: &SearchResult) -> (u64, &'static str) {
        (0, "")
    }

    /// Whether the view is waiting for a reply, other than for its graphs and its list.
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

    /// The menu of the group of decisions with this name.
    fn group_items(&self, _name: &str) -> Vec<Item> {
        Vec::new()
    }

    /// The side panel, if the view has its own for this subject.
    fn panel(&self, _subject: &Subject) -> Option<AnyView> {
        None
    }

    /// A message for empty graphs, to replace the default "Its frames have no length".
    fn why_graphs_are_empty(&self) -> Option<&'static str> {
        None
    }

    /// The text of the status bar, if it is not the trace's totals.
    fn status(&self) -> Option<String> {
        None
    }
}
