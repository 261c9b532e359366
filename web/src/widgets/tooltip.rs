//! The tooltip for the frame or counter under the pointer.

use flamewalk_protocol::{HoverInfo, Measure, Unit, counted, shown_name};
use leptos::prelude::*;

use super::controls::{Badges, px};
use crate::chart::geometry::Target;
use crate::viewer::Viewer;
use crate::viewer::chart::Chart;
use crate::wording;

#[derive(Clone, PartialEq)]
enum TooltipContent {
    Frame(Box<HoverInfo>),
    /// The name of a track, and what it shows under the pointer.
    Track(String, String),
}

#[component]
pub(crate) fn Tooltip(viewer: Viewer, chart: Chart, hover: Memo<Option<Target>>) -> impl IntoView {
    // The last frame's text stays until the next frame's arrives, so that nothing flickers.
    let shown = Memo::new(move |_| match hover.get()? {
        Target::Frame(_) => chart.hover_info.get().map(Box::new).map(TooltipContent::Frame),
        Target::Counter { track, value } => {
            let track = &chart.layout.read().tracks[track as usize];
            Some(TooltipContent::Track(track.name.clone(), wording::level(track, value)))
        }
        Target::Usage { track, usage } => Some(TooltipContent::Track(
            chart.layout.read().tracks[track as usize].name.clone(),
            wording::usage(usage),
        )),
    });
    let pointer = move || chart.pointer.get().unwrap_or_default();
    // Shifting by the pointer's fraction of the width keeps a box of any width on the chart.
    let translate = move || {
        let (size, pointer) = (chart.size.get(), pointer());
        let vertical = if pointer.y > size.height - 160.0 { "calc(-100% - 14px)" } else { "18px" };
        format!("{:.1}% {vertical}", -100.0 * pointer.x / size.width.max(1.0))
    };
    move || {
        let content = match shown.get()? {
            TooltipContent::Frame(hover_info) => about_frame(*hover_info, viewer.unit()).into_any(),
            TooltipContent::Track(name, text) => {
                view! { <strong>{name}</strong><span>{text}</span> }.into_any()
            }
        };
        Some(view! {
            <div
                class="tooltip"
                role="tooltip"
                style:left=move || px(pointer().x)
                style:top=move || px(pointer().y)
                style:translate=translate
            >
                {content}
            </div>
        })
    }
}

fn about_frame(hover_info: HoverInfo, unit: Unit) -> impl IntoView {
    let count = hover_info.calls();
    let HoverInfo {
        function,
        outcome,
        unfinished,
        reason,
        input,
        output,
        start,
        duration,
        self_time,
        delta,
        ..
    } = hover_info;
    let length = duration
        .map_or_else(|| format!("Instant at {}", unit.exact(start)), |ticks| unit.brief(ticks));
    let own = self_time
        .filter(|_| unit.is_measure() && self_time != duration)
        .map(|ticks| format!(" · self {}", unit.brief(ticks)));
    let calls = count.map(|count| format!(" · {}", counted(count, "call", "calls")));
    let (length, own, calls) = delta.map_or((length, own, calls), |it| {
        let [own, total, calls] = Measure::ALL.map(|measure| it.text(measure, unit));
        (total, Some(format!(" · self {own}")), count.map(|_| format!(" · {calls} calls")))
    });
    view! {
        <strong>{shown_name(&function.name).to_owned()}</strong>
        <span><Badges outcome unfinished />{length}<span class="muted">{own}{calls}</span></span>
        {reason.map(|reason| view! { <span>{reason}</span> })}
        {input.map(|input| view! { <code>{input}</code> })}
        {output.map(|output| view! { <code>"→ "{output}</code> })}
    }
}
