//! The dots of one row's runs, and the bar of its interval.

use flamewalk_protocol::{Estimate, RunsSummary, Side};
use leptos::prelude::*;

use super::Runs;

/// Where a value is between two ends, as a CSS percentage.
fn position(value: f64, (least, most): (f64, f64)) -> String {
    format!("{:.2}%", if most > least { 100.0 * (value - least) / (most - least) } else { 50.0 })
}

/// Only the total's dots take the keyboard focus, since every row leads to the same runs.
pub(super) fn dots(
    view: Runs,
    summary: &RunsSummary,
    estimate: &Estimate,
    is_total: bool,
) -> AnyView {
    let all = estimate.values.iter().flatten().copied();
    let (least, most) = (all.clone().min().unwrap_or(0), all.max().unwrap_or(0));
    let at = |value: i64| position(value as f64, (least as f64, most as f64));
    let lane = |side: Side| {
        // The dots are at three heights, so that equal runs do not hide each other.
        let dot = |(number, &value): (usize, &i64)| {
            let label = format!(
                "Open {} ({}), {}",
                summary.runs[side as usize][number].name,
                side.word(),
                summary.unit.brief(value)
            );
            view! { <button class="dot" title=label.clone() aria-label=label tabindex=if is_total { "0" } else { "-1" } style:left=at(value) style:top=["50%", "28%", "72%"][number % 3] on:click=move |_| view.open(side, number)></button> }
        };
        view! {
            <div class=format!("lane {}", side.word())>
                <span class="median" style:left=at(estimate.medians[side as usize])></span>
                {estimate.values[side as usize].iter().enumerate().map(dot).collect_view()}
            </div>
        }
    };
    let scale = is_total.then(|| view! { <p class="scale muted"><span>{summary.unit.brief(least)}</span><span>{summary.unit.brief(most)}</span></p> });
    view! { <div class="dots" class:total=is_total>{Side::ALL.map(lane)}{scale}</div> }.into_any()
}

/// The axis holds the interval, no change, and the threshold if one is given.
pub(super) fn interval(estimate: &Estimate, threshold: Option<f64>) -> Option<AnyView> {
    let (change, [low, high]) = estimate.percents().filter(|_| estimate.medians[1] > 0)?;
    let ends = (low.min(0.0), high.max(threshold.unwrap_or(0.0)));
    let mark = |class: &'static str, value: f64| view! { <span class=class style:left=position(value, ends)></span> };
    let width = if high > low { position(ends.0 + high - low, ends) } else { "0".to_owned() };
    let bar = view! { <span class="bar" style:left=position(low, ends) style:width=width></span> };
    Some(view! { <div class="interval">{bar}{mark("zero", 0.0)}{threshold.map(|it| mark("threshold", it))}{mark("point", change)}</div> }.into_any())
}
