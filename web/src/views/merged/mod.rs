//! The Merged view: all calls of a stack added up, top-down or bottom-up.

use flamewalk_protocol::{ChartId, GraphKind, SearchResult, ViewState};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::widgets::actions::save_picture;
use crate::widgets::controls::Switch;
use crate::widgets::flame_chart::FlameChart;

pub(super) struct Merged {
    viewer: Viewer,
    is_bottom_up: RwSignal<bool>,
    weighs_gpu_time: RwSignal<bool>,
}

impl Merged {
    pub(super) fn new(viewer: Viewer) -> Merged {
        Merged { viewer, is_bottom_up: RwSignal::new(false), weighs_gpu_time: RwSignal::new(false) }
    }
}

impl TabView for Merged {
    fn content(&self, screen: Screen) -> AnyView {
        view! { <FlameChart viewer=self.viewer id=ChartId::Merged screen /> }.into_any()
    }

    fn options(&self) -> AnyView {
        let choices = [
            ("Top-down", "Callers above what they call"),
            ("Bottom-up", "Self time by name, above the callers"),
        ];
        let is_bottom_up = self.is_bottom_up;
        let choose = Callback::new(move |it| is_bottom_up.set(it));
        let (info, weighs_gpu_time) = (self.viewer.info, self.weighs_gpu_time);
        let weights = [
            ("Own time", "Each frame is as wide as it lasted"),
            ("GPU time", "Each frame is as wide as the GPU work that it launched"),
        ];
        let weigh = Callback::new(move |it| weighs_gpu_time.set(it));
        view! {
            <Switch label="Direction" choices is_second=is_bottom_up.into() choose />
            <Show when=move || info.read().gpu.has_launches>
                <Switch label="Weigh by" choices=weights is_second=weighs_gpu_time.into() choose=weigh />
            </Show>
        }
        .into_any()
    }

    fn actions(&self) -> AnyView {
        save_picture(self.viewer)
    }

    fn save(&self, link: &mut ViewState) {
        link.is_bottom_up = self.is_bottom_up.get();
        link.weighs_gpu_time = self.weighs_gpu_time.get();
    }

    fn restore(&self, link: &ViewState) {
        self.is_bottom_up.set(link.is_bottom_up);
        self.weighs_gpu_time
            .set(link.weighs_gpu_time && self.viewer.info.read_untracked().gpu.has_launches);
    }

    fn chart(&self) -> Option<ChartId> {
        Some(ChartId::Merged)
    }

    fn graph(&self, chart: ChartId) -> Option<GraphKind> {
        let kind = match (self.weighs_gpu_time.get(), self.is_bottom_up.get()) {
            (false, false) => GraphKind::TopDown,
            (false, true) => GraphKind::BottomUp,
            (true, false) => GraphKind::GpuTopDown,
            (true, true) => GraphKind::GpuBottomUp,
        };
        (chart == ChartId::Merged).then_some(kind)
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        (
            found.count - found.in_graph,
            "the graph leaves out instants, async spans beside threads, and time that is counted elsewhere",
        )
    }

    fn shows_totals(&self) -> bool {
        true
    }
}
