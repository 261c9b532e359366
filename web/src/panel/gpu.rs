//! What the side panel says about a kernel, a frame that launched some, an idle gap, and memory.

use flamewalk_protocol::{FrameLink, Gap, GpuDetails, Role, counted};
use leptos::prelude::*;

use super::{Fact, Facts, LinkRow, LinkRows, Title};
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::wording;

/// A frame that the filters hide is a plain fact, and any other a row that leads to it.
fn links(viewer: Viewer, mut facts: Vec<Fact>, frames: Vec<(&'static str, FrameLink)>) -> AnyView {
    let mut rows = Vec::new();
    for (term, FrameLink { name, handle }) in frames {
        match handle {
            Some(handle) => rows.push(LinkRow {
                name,
                figure: term.to_lowercase(),
                bar: None,
                command: Command::to_frame(handle),
            }),
            None => facts.push((term, name, None)),
        }
    }
    view! { <Facts facts /><LinkRows viewer rows /> }.into_any()
}

pub(super) fn about_frame(viewer: Viewer, details: GpuDetails) -> Option<AnyView> {
    let (title, facts, frames) = match details {
        GpuDetails::Work { operator, shapes, launch_delay, step } => {
            let delay = launch_delay.map(|it| {
                ("Delay", viewer.unit().exact(it), Some("after its launch began".to_owned()))
            });
            let facts = shapes.map(|it| ("Shapes", it, None)).into_iter().chain(delay).collect();
            (
                "Launch",
                facts,
                [("Operator", operator)].into_iter().chain(step.map(|it| ("Step", it))).collect(),
            )
        }
        GpuDetails::Launcher { count, total } => {
            let remark = format!("in {}", counted(count, "kernel or copy", "kernels and copies"));
            ("Launched", vec![("GPU time", viewer.unit().exact(total), Some(remark))], Vec::new())
        }
        GpuDetails::Gap(_) => return None,
    };
    Some(view! { <h3>{title}</h3>{links(viewer, facts, frames)} }.into_any())
}

pub(super) fn about_gap(viewer: Viewer, gap: &Gap) -> AnyView {
    let (unit, Gap { offset, length, cause, next_kernel, next_operator, meanwhile, .. }) =
        (viewer.unit(), gap.clone());
    let facts = vec![
        ("Duration", unit.exact(length), None),
        ("Start", unit.exact(offset), None),
        ("Cause", cause.word().to_owned(), None),
    ];
    let meanwhile = match meanwhile.is_empty() {
        true => view! { <p class="note">"No frame of any thread covers half of the gap."</p> }
            .into_any(),
        false => links(viewer, Vec::new(), meanwhile.into_iter().map(|it| ("Frame", it)).collect()),
    };
    view! {
        <Title viewer name="Idle gap".to_owned() />
        <h3>"Time"</h3>
        <Facts facts />
        <p class="note">{cause.explanation()}</p>
        <h3>"Meanwhile on the CPU"</h3>
        {meanwhile}
        <h3>"Next work"</h3>
        {links(viewer, Vec::new(), vec![("Kernel", next_kernel), ("Operator", next_operator)])}
    }
    .into_any()
}

/// The highest peaks of allocated memory, each of which leads to its operator.
pub(super) fn memory_peaks(viewer: Viewer) -> Option<AnyView> {
    const LISTED: usize = 4;
    let (layout, order) = (viewer.timeline().layout.read(), viewer.timeline().order.read());
    let mut peaks = Vec::new();
    for &index in order.pinned.iter().chain(&order.rest) {
        let track = &layout.tracks[index as usize];
        if let Role::Counter(range) = track.role
            && range.is_memory
            && track.id.ends_with(":allocated")
        {
            peaks.insert(
                peaks.partition_point(|&(high, _)| high >= range.high),
                (range.high, index),
            );
            peaks.truncate(LISTED);
        }
    }
    let row = |(high, index): (f64, u32)| {
        let track = &layout.tracks[index as usize];
        let rank = track
            .rank
            .filter(|_| viewer.info.read().gpu.ranks > 1)
            .map(|it| format!("Rank {it} · "));
        LinkRow {
            name: rank.unwrap_or_default() + &track.name,
            figure: wording::bytes(high as u64),
            bar: None,
            command: Command::to_peak(index),
        }
    };
    let rows = Vec::from_iter(peaks.into_iter().map(row));
    (!rows.is_empty()).then(|| view! { <h3>"Peak memory"</h3><LinkRows viewer rows /> }.into_any())
}
