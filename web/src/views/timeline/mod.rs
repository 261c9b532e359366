//! The Timeline view: the flame chart of every track. The other views share its selection and its
//! tracks, so the viewer holds those, with their link keys.

use flamewalk_protocol::{ChartId, GraphKind, ListKind, ViewState};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::widgets::actions::save_picture;
use crate::widgets::flame_chart::FlameChart;

pub(super) struct Timeline {
    viewer: Viewer,
}

impl Timeline {
    pub(super) fn new(viewer: Viewer) -> Timeline {
        Timeline { viewer }
    }
}

impl TabView for Timeline {
    fn content(&self, screen: Screen) -> AnyView {
        view! { <FlameChart viewer=self.viewer id=ChartId::Timeline screen /> }.into_any()
    }

    fn options(&self) -> AnyView {
        ().into_any()
    }

    fn actions(&self) -> AnyView {
        save_picture(self.viewer)
    }

    fn save(&self, _: &mut ViewState) {}

    fn restore(&self, _: &ViewState) {}

    fn chart(&self) -> Option<ChartId> {
        Some(ChartId::Timeline)
    }

    fn graph(&self, _: ChartId) -> Option<GraphKind> {
        None
    }

    fn list(&self) -> Option<ListKind> {
        None
    }
}
