//! One figure for each device and step, coloured by how far it is above that of the other devices.

use std::collections::BTreeSet;

use flamewalk_protocol::{GpuDevice, GpuReport, GpuStep, device_title};
use leptos::prelude::*;

use super::Gpu;
use super::cells::{self, UNIT};
use crate::viewer::commands::Command;
use crate::widgets::controls::{Choice, Picker};

/// More cells than this would make the page slow, so later steps are left out.
const MAX_CELLS: usize = 16_000;
/// With more steps than this, cells have no room for text.
const MAX_STEPS_WITH_TEXT: usize = 10;

pub(super) struct Measure {
    /// Its name in links.
    pub(super) word: &'static str,
    label: &'static str,
    of: fn(&GpuStep) -> i64,
}

/// Ranks wait for each other in their collectives, so their steps are about equally long. The one that
/// holds the others up is the one with the most time outside those.
pub(super) static MEASURES: [Measure; 6] = [
    Measure {
        word: "own",
        label: "time outside communication",
        of: |it| it.span.1 - it.span.0 - it.figures.exposed_comm,
    },
    Measure { word: "length", label: "step length", of: |it| it.span.1 - it.span.0 },
    Measure { word: "compute", label: "compute", of: |it| it.figures.compute },
    Measure {
        word: "exposed_comm",
        label: "exposed communication",
        of: |it| it.figures.exposed_comm,
    },
    Measure { word: "memory", label: "memory", of: |it| it.figures.memory },
    Measure { word: "idle", label: "idle", of: |it| it.figures.idle },
];

/// The steps of one name.
struct StepColumn<'a> {
    name: &'a str,
    /// Indexed by device.
    steps: Vec<Option<&'a GpuStep>>,
    median: i64,
}

fn columns<'a>(devices: &'a [GpuDevice], measure: &Measure) -> Vec<StepColumn<'a>> {
    let mut seen = BTreeSet::new();
    let names =
        devices.iter().flat_map(|it| &it.steps).map(|it| &*it.name).filter(|&it| seen.insert(it));
    let column = |name| {
        let steps = Vec::from_iter(
            devices.iter().map(|device| device.steps.iter().find(|it| it.name == name)),
        );
        let values =
            BTreeSet::from_iter(steps.iter().flatten().map(|&it| (measure.of)(it)).zip(0..));
        StepColumn {
            name,
            steps,
            median: values.iter().nth((values.len() - 1) / 2).map_or(0, |it| it.0),
        }
    };
    names.take((MAX_CELLS / devices.len()).max(1)).map(column).collect()
}

/// The index of the column and of the device that is furthest above its median, and by how much.
fn outlier(columns: &[StepColumn], measure: &Measure) -> Option<(i64, usize, usize)> {
    let excesses = columns.iter().enumerate().flat_map(|(at, column)| {
        column.steps.iter().enumerate().filter_map(move |(device, &step)| {
            Some(((measure.of)(step?) - column.median, at, device))
        })
    });
    excesses.max().filter(|it| it.0 > 0)
}

pub(super) fn section(view: Gpu, GpuReport { devices, .. }: &GpuReport) -> Option<AnyView> {
    let devices =
        (devices.iter().filter(|it| !it.steps.is_empty()).count() > 1).then(|| devices.clone())?;
    let choices = Signal::stored(
        MEASURES
            .iter()
            .map(|it| Choice { value: it.word.to_owned(), label: it.label.to_owned() })
            .collect(),
    );
    let chosen = Signal::derive(move || MEASURES[view.measure.get()].word.to_owned());
    let choose = Callback::new(move |word: String| {
        view.measure.set(MEASURES.iter().position(|it| it.word == word).unwrap_or(0))
    });
    let grid = move || grid(view, &devices, &MEASURES[view.measure.get()]);
    Some(cells::section(
        "Ranks by step",
        view! { <Picker label="Show" choices chosen choose /> }.into_any(),
        grid.into_any(),
    ))
}

fn grid(Gpu { viewer, .. }: Gpu, devices: &[GpuDevice], measure: &Measure) -> AnyView {
    /// An excess of less than this part of the median never gets the full colour.
    const NOTABLE: i64 = 10;
    let (columns, title) =
        (columns(devices, measure), |at: usize| device_title(devices[at].rank, devices[at].device));
    let (outlier, has_text) = (outlier(&columns, measure), columns.len() <= MAX_STEPS_WITH_TEXT);
    let cell = |device: usize, column: &StepColumn| {
        let Some(step) = column.steps[device] else { return view! { <td></td> }.into_any() };
        let (value, command) =
            ((measure.of)(step), Command::ShowStep(step.frame.clone(), step.span));
        let heat = (value - column.median).max(0) as f64
            / outlier.map_or(1, |it| it.0).max(column.median / NOTABLE) as f64;
        let label = format!("{}, {}: {}", title(device), step.name, UNIT.brief(value));
        view! {
            <td>
                <button tabindex="-1" title=label.clone() aria-label=label style=("--heat", format!("{heat:.2}")) on:click=move |_| viewer.run(command.clone())>
                    {has_text.then(|| UNIT.brief(value))}
                </button>
            </td>
        }
        .into_any()
    };
    let row = |device| view! { <tr><th scope="row">{title(device)}</th>{columns.iter().map(|it| cell(device, it)).collect_view()}</tr> };
    let heading = |column: &StepColumn| {
        let number = column
            .name
            .rsplit(['#', ' '])
            .next()
            .filter(|_| columns.len() <= 3 * MAX_STEPS_WITH_TEXT);
        view! { <th scope="col" title=column.name.to_owned()>{number.map(str::to_owned)}</th> }
    };
    let mut remark = outlier.map_or(
        "No device is above the median of its step.".to_owned(),
        |(excess, column, device)| {
            format!(
                "Furthest above the median of its step: {} in {}, by {}.",
                title(device),
                columns[column].name,
                UNIT.brief(excess)
            )
        },
    );
    if devices.iter().any(|it| it.steps.len() > columns.len()) {
        remark += &format!(
            " Only the first {} steps are shown. Select a range for the others.",
            columns.len()
        );
    }
    view! {
        {cells::remark(remark)}
        <table class="heat" class:dense={devices.len() > 16} aria-label=measure.label>
            <thead><tr><th scope="col">"Step"</th>{columns.iter().map(heading).collect_view()}</tr></thead>
            <tbody>{(0..devices.len()).map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
