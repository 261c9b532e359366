//! The Timeline view: the flame chart of every track. The other views share its selection and its
//! tracks, so the viewer holds those, with their link keys.

mod critical_path;

use flamewalk_protocol::{ChartId, PathTarget, ViewState};
use leptos::prelude::*;

use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::save_picture;
use crate::widgets::controls::Checkbox;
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
        let (viewer, track_prefs) = (self.viewer, self.viewer.timeline().track_prefs);
        let has_path = Signal::derive(move || viewer.critical_path.target.read().is_some());
        let show_path = Callback::new(move |is_on: bool| {
            viewer.run(Command::ShowCriticalPath(is_on.then_some(PathTarget::Whole)))
        });
        let is_compact = Signal::derive(move || track_prefs.read().is_compact);
        let make_compact = Callback::new(move |is_on| track_prefs.write().is_compact = is_on);
        view! {
            <Checkbox
                label="Critical path"
                title="Mark the chain of frames that decided how long the trace, or its range, took"
                is_offered=Signal::derive(move || viewer.has_clock() && !viewer.info.read().is_preview)
                is_on=has_path
                choose=show_path
            />
            <Checkbox
                label="Compact"
                title="Show each GPU as one line"
                is_offered=Signal::derive(move || viewer.info.read().gpu.devices > 1 || is_compact.get())
                is_on=is_compact
                choose=make_compact
            />
        }
        .into_any()
    }

    fn actions(&self) -> AnyView {
        save_picture(self.viewer)
    }

    fn save(&self, link: &mut ViewState) {
        link.critical_path = self.viewer.critical_path.target.get();
    }

    fn restore(&self, link: &ViewState) {
        self.viewer.critical_path.target.set(link.critical_path.clone());
    }

    fn panel(&self, subject: &Subject) -> Option<AnyView> {
        let target =
            (*subject == Subject::Trace).then(|| self.viewer.critical_path.target.get())??;
        Some(critical_path::panel(self.viewer, target))
    }

    fn chart(&self) -> Option<ChartId> {
        Some(ChartId::Timeline)
    }
}
