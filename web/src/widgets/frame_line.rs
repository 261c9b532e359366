//! One frame as a row of a list.

use flamewalk_protocol::{FrameLine, shown_name};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;

pub(crate) fn frame_line(
    viewer: Viewer,
    screen: Screen,
    line: FrameLine,
    is_dimmed: bool,
    twisty: AnyView,
) -> AnyView {
    let colour = screen.palette.get().fill(line.style, viewer.colouring.get()).css();
    let pill = |word: &str| view! { <span class=format!("pill {word}")>{word.to_owned()}</span> };
    let verdicts = line.verdicts().map(pill).collect_view();
    let findings = line.plan.iter().flat_map(|it| &it.findings).map(|it| &*it.1);
    let findings = Some(Vec::from_iter(findings).join("\n")).filter(|it| !it.is_empty());
    let FrameLine { role, name, style, caption, duration, reason, location, times, owner, .. } =
        line;
    let part = |class: &'static str, text: Option<String>| {
        text.map(|text| {
            view! { <bdi class=class title=text.clone()>{text.clone()}</bdi> }.into_any()
        })
    };
    view! {
        <div role="gridcell" class="line" class:dimmed=is_dimmed class:match=style.is_match()>
            {twisty}
            <span class="swatch" style:background=colour></span>
            {part("role", role)}
            {part("title", Some(shown_name(&name).to_owned()))}
            {verdicts}
            {findings.map(|text| view! { <span class="flag" role="img" aria-label=text.clone() title=text.clone()>"⚠"</span> })}
            {part("times", (times > 1).then(|| format!("×{times}")))}
            {part("caption", caption)}
            {part("owner", owner.map(|owner| format!("in {owner}")))}
            {part("reason", reason)}
            <span class="gap"></span>
            {location.map(|text| view! { <span class="location cut-front" title=text.clone()><bdi>{text.clone()}</bdi></span> })}
            {part("duration", duration.map(|ticks| viewer.unit().brief(ticks)))}
        </div>
    }
    .into_any()
}
