//! A stacked bar and a row of figures for each device, and under it for each of its steps.

use flamewalk_protocol::{GpuDevice, GpuFigures, GpuReport, GpuStep, device_title};
use leptos::prelude::*;

use super::Gpu;
use super::cells::{self, UNIT};
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::wording;

/// With more rows than this, the devices start closed.
const MAX_OPEN_ROWS: usize = 24;

const COLUMNS: [(&str, &str, &str); 9] = [
    ("Device and step", "text first", "A step has the work that it launched, whenever that ran"),
    ("Breakdown", "bar", ""),
    ("Span", "number", "From the start of the first work to the end of the last"),
    ("Compute", "number", "Some stream ran a kernel that computes"),
    ("Exposed comm", "number wide", "Some stream communicated, and none computed"),
    ("Memory", "number", "The device only copied or set memory"),
    ("Idle", "number", "No stream had any work"),
    ("Overlap", "number", "The share of the communication that compute hid"),
    ("", "more", ""),
];

fn colour(screen: Screen, part: usize) -> String {
    screen.palette.get().gpu.get(part).map_or("var(--pressed)".to_owned(), |it| it.css())
}

pub(super) fn section(view: Gpu, screen: Screen, GpuReport { devices, .. }: &GpuReport) -> AnyView {
    let are_open = devices.len() == 1
        || devices.iter().map(|it| 1 + it.steps.len()).sum::<usize>() <= MAX_OPEN_ROWS;
    let spans = [
        devices.iter().map(|it| it.figures.span).max(),
        devices.iter().flat_map(|it| &it.steps).map(|it| it.figures.span).max(),
    ];
    let bodies = devices
        .iter()
        .map(|it| device_rows(view, screen, it, are_open, spans.map(|it| it.unwrap_or(0))))
        .collect_view();
    let swatch = |(part, name)| view! { <li><span class="swatch" style:background=move || colour(screen, part)></span>{name}</li> };
    let legend = view! { <ul class="legend" aria-label="Colours of the bars">{GpuFigures::PARTS.into_iter().enumerate().map(swatch).collect_view()}</ul> };
    cells::section(
        "Where the time went",
        legend.into_any(),
        cells::table("Devices and steps", &COLUMNS, bodies.into_any()),
    )
}

/// `longest` has the spans that fill the bar of a device, and of a step.
fn device_rows(
    Gpu { viewer, toggled, .. }: Gpu,
    screen: Screen,
    device: &GpuDevice,
    starts_open: bool,
    longest: [i64; 2],
) -> AnyView {
    let (track, rank, title, steps) =
        (device.track, device.rank, device_title(device.rank, device.device), device.steps.clone());
    let is_open = Memo::new(move |_| toggled.read().contains(&track) != starts_open);
    let toggle = move |_| {
        toggled.update(|all| match all.iter().position(|&it| it == track) {
            Some(at) => _ = all.swap_remove(at),
            None => all.push(track),
        })
    };
    let first = match steps.is_empty() {
        true => cells::name(viewer, title.clone(), None),
        false => view! {
            <td class="text"><button class="opener" title=device.file.clone() aria-expanded=move || is_open.get().to_string() on:click=toggle>{title.clone()}</button></td>
        }
        .into_any(),
    };
    let own = row(
        first,
        screen,
        &device.figures,
        longest[0],
        cells::menu(viewer, title.clone(), Box::new(move || viewer.rank_items(rank))),
    );
    let step_row = move |GpuStep { name, frame, span, figures, .. }: &GpuStep| {
        let (address, title) = (frame.clone(), format!("{name} of {title}"));
        let menu = cells::menu(viewer, title, Box::new(move || viewer.frame_items(&address)));
        row(
            cells::name(viewer, name.clone(), Some(Command::ShowStep(frame.clone(), *span))),
            screen,
            figures,
            longest[1],
            menu,
        )
    };
    view! { <tbody class="device">{own}{move || is_open.get().then(|| untrack(|| steps.iter().map(&step_row).collect_view()))}</tbody> }.into_any()
}

fn row(
    first: AnyView,
    screen: Screen,
    figures: &GpuFigures,
    longest: i64,
    menu: AnyView,
) -> AnyView {
    let part = |(part, ticks): (usize, i64)| {
        let title = format!(
            "{} {} of the span",
            GpuFigures::PARTS[part],
            wording::share(ticks, figures.span)
        );
        let width = format!("{:.2}%", 100.0 * ticks as f64 / longest.max(1) as f64);
        view! { <span title=title style:width=width style:background=move || colour(screen, part)></span> }
    };
    let bar = view! { <td class="bar"><div>{figures.parts().into_iter().enumerate().map(part).collect_view()}</div></td> };
    let share = if figures.comm > 0 {
        wording::share(figures.overlap, figures.comm)
    } else {
        "-".to_owned()
    };
    let overlap = cells::figure(
        share,
        format!("{} of {}", UNIT.exact(figures.overlap), UNIT.exact(figures.comm)),
    );
    let times = [figures.span].into_iter().chain(figures.parts()).map(cells::time);
    cells::row([first, bar.into_any()].into_iter().chain(times).chain([overlap, menu]).collect())
}
