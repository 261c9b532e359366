//! The longest waits in collectives, the longest idle gaps, and the operators with the most GPU time.

use std::collections::BTreeMap;

use flamewalk_protocol::{
    Collective, Function, Gap, GapCause, GpuDevice, GpuReport, Origin, SelectTarget, counted,
    device_title, grouped,
};
use leptos::prelude::*;

use super::cells::{self, UNIT};
use crate::viewer::Viewer;
use crate::viewer::chart::Framing;
use crate::viewer::commands::Command;
use crate::wording;

const ROWS: usize = 10;

/// The indexes of the [`ROWS`] largest sizes, largest first.
fn largest(sizes: &mut dyn Iterator<Item = i64>) -> Vec<usize> {
    let mut kept: Vec<(i64, usize)> = Vec::new();
    for (index, size) in sizes.enumerate() {
        kept.insert(kept.partition_point(|it| it.0 >= size), (size, index));
        kept.truncate(ROWS);
    }
    kept.into_iter().map(|it| it.1).collect()
}

fn ranking(
    title: &'static str,
    remark: String,
    columns: &[(&'static str, &'static str, &'static str)],
    rows: Vec<Vec<AnyView>>,
) -> Option<AnyView> {
    let body = (!rows.is_empty())
        .then(|| view! { <tbody>{rows.into_iter().map(cells::row).collect_view()}</tbody> })?;
    Some(cells::section(
        title,
        cells::remark(remark),
        cells::table(title, columns, body.into_any()),
    ))
}

pub(super) fn collectives(
    viewer: Viewer,
    GpuReport { collectives, .. }: &GpuReport,
) -> Option<AnyView> {
    let mut by_device = BTreeMap::<_, (i64, u64)>::new();
    for it in collectives {
        let (wait, count) = by_device.entry((it.last_rank, it.last_device)).or_default();
        (*wait, *count) = (wait.saturating_add(it.wait), *count + 1);
    }
    let ((rank, device), (wait, count)) = by_device.into_iter().max_by_key(|it| it.1)?;
    let all = counted(collectives.len() as u64, "collective", "collectives");
    let remark = format!(
        "{} kept the others waiting longest: {}, as the last in {} of {all}.",
        device_title(rank, device),
        UNIT.brief(wait),
        grouped(count)
    );
    let row = |at: usize| {
        let Collective { kernel, step, last_rank, last_device, wait, .. } = &collectives[at];
        let text = |text| cells::name(viewer, text, None);
        vec![
            cells::time(*wait),
            text(device_title(*last_rank, *last_device)),
            text(step.clone().unwrap_or("-".to_owned())),
            cells::frame(viewer, kernel),
        ]
    };
    let columns = [
        ("Wait", "number", "From the start on the first rank to the start on the last"),
        ("Came last", "text first", ""),
        ("Step", "text first", ""),
        ("Collective", "text", ""),
    ];
    ranking(
        "Collectives",
        remark,
        &columns,
        largest(&mut collectives.iter().map(|it| it.wait)).into_iter().map(row).collect(),
    )
}

pub(super) fn gaps(viewer: Viewer, GpuReport { devices, .. }: &GpuReport) -> Option<AnyView> {
    let all = Vec::from_iter(
        devices.iter().flat_map(|device| device.gaps.iter().map(move |gap| (device, gap))),
    );
    let totals = GapCause::ALL.map(|cause| {
        devices.iter().fold(0_i64, |sum, it| sum.saturating_add(it.idle_by_cause[cause as usize]))
    });
    let idle = totals.into_iter().fold(0, i64::saturating_add);
    let by_cause = GapCause::ALL
        .map(|it| format!("{} {}", it.word(), wording::share(totals[it as usize], idle)));
    let row = |at: usize| {
        let (
            GpuDevice { rank, device, track, .. },
            Gap { offset, length, cause, next_operator, meanwhile, .. },
        ) = all[at];
        let select = Command::Select(
            SelectTarget::Within { track: *track, span: (*offset, offset + length) },
            Framing::Present,
        );
        vec![
            cells::time(*length),
            cells::name(
                viewer,
                format!("{} at {}", device_title(*rank, *device), UNIT.brief(*offset)),
                Some(select),
            ),
            cells::figure(cause.word().to_owned(), cause.explanation().to_owned()),
            meanwhile.first().map_or_else(
                || cells::name(viewer, "-".to_owned(), None),
                |it| cells::frame(viewer, it),
            ),
            cells::frame(viewer, next_operator),
        ]
    };
    let columns = [
        ("Length", "number", ""),
        ("Gap", "text place", ""),
        ("Cause", "number", ""),
        ("Meanwhile on the CPU", "text", "The innermost frame that covers half of the gap"),
        ("Next operator", "text", "The operator whose work ends the gap"),
    ];
    let rows = largest(&mut all.iter().map(|it| it.1.length)).into_iter().map(row).collect();
    ranking(
        "Longest idle gaps",
        format!("All idle time by cause: {}.", by_cause.join(", ")),
        &columns,
        rows,
    )
}

pub(super) fn operators(viewer: Viewer, GpuReport { devices, .. }: &GpuReport) -> Option<AnyView> {
    let mut by_name = BTreeMap::<&str, (i64, u64, bool)>::new();
    for it in devices.iter().flat_map(|it| &it.operators) {
        let sums = by_name.entry(&it.operator).or_default();
        *sums = (sums.0.saturating_add(it.total), sums.1 + it.count, it.is_frame_name);
    }
    let all = Vec::from_iter(by_name);
    let whole = all.iter().fold(0_i64, |sum, it| sum.saturating_add(it.1.0));
    let row = |at: usize| {
        let (name, (total, count, is_frame_name)) = all[at];
        let command =
            is_frame_name.then(|| Command::ShowFunction(Function::named(name, Origin::Sync)));
        let figure = |text| cells::figure(text, String::new());
        vec![
            cells::time(total),
            figure(wording::share(total, whole)),
            figure(grouped(count)),
            cells::name(viewer, name.to_owned(), command),
        ]
    };
    let columns = [
        ("GPU time", "number", ""),
        ("Share", "number", ""),
        ("Count", "number", "Kernels and copies"),
        ("Operator", "text", ""),
    ];
    let rows = largest(&mut all.iter().map(|it| it.1.0)).into_iter().map(row).collect();
    ranking(
        "Operators",
        "Each kernel is charged to the innermost operator that launched it.".to_owned(),
        &columns,
        rows,
    )
}
