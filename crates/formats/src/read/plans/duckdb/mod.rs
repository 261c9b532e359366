//! DuckDB's profiles, as JSON or as `text`, of versions 1.x and 2.x. Times are in seconds. An operator's time is self
//! time summed over threads, so the operators and the query's wall time get separate tracks.

mod operator;
mod text;

use std::borrow::Cow;

use flamewalk_core::{CompactSort, Flags, Kind, TraceBuilder, Unit};

use super::{MATCHING, Step, decode_args, draw_track, scaled, without};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::head::starts_as_json;
use crate::api::on_demand::on_demand;
use crate::common::buffering;
use crate::common::buffering::{BufferingReader, malformed};
use crate::common::json::Json;
use crate::common::text::terminal_text;

pub(crate) static FORMAT: Format = Format {
    id: "duckdb",
    name: "DuckDB profile",
    first_view: FirstView::Outline,
    matching: MATCHING,
    plan_figures: Some(operator::figures),
    detect: |head| {
        let of_an_operator = ["extra_info", "operator_type", "intermediate_rows"];
        head.keys(&["children", "operator"], &of_an_operator)
            .or(head.keys(&[], &["query_name", "query.sql"]))
            .or_else(|| text::detect(head))
    },
    new_reader: on_demand!("duckdb", BufferingReader::reader(read)),
    decode_args,
    ..Format::PLAIN
};

const SECOND: f64 = 1e9;
/// DuckDB has about 40 optimizer passes.
const MAX_PASSES: usize = 200;

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let boxes =
        if starts_as_json(bytes) { Vec::new() } else { text::profiles(&terminal_text(bytes))? };
    let converted: String = boxes.iter().map(ToString::to_string).collect();
    let profiles = buffering::trees(if boxes.is_empty() { bytes } else { converted.as_bytes() })?;
    let (mut queries, mut operators) = (Vec::new(), Vec::new());
    for profile in &profiles {
        let roots = [&profile["operator"], &profile["children"], profile]
            .into_iter()
            .find_map(Json::as_array);
        operators.extend(
            roots
                .ok_or_else(|| malformed("the profile", "it has no `operator` and no `children`"))?
                .iter()
                .map(operator::read),
        );
        queries.extend(Some(query(profile)).filter(|query| query.width > 0));
    }
    let has_times = !queries.is_empty() || operators.iter().any(|root| root.width > 0);
    if !has_times {
        out.set_unit(Unit::Steps);
        operators.iter_mut().for_each(Step::count_steps);
    }
    draw_track(
        ("operators", if has_times { "Operators, summed over threads" } else { "Operators" }),
        operators,
        out,
    );
    draw_track(("query", "Query, in wall time"), queries, out);
    Ok(())
}

fn query(profile: &Json) -> Step {
    let is_new = profile["query"].is_object();
    let phase = |name: &str, old_total: &str, skipped: &[&str]| {
        let (total, parts) = if is_new {
            (&profile[name]["total_time"], &profile[name])
        } else {
            (&profile[old_total], profile)
        };
        let part = |(key, seconds): &(Cow<str>, Json)| {
            let own = if is_new { Some(&**key) } else { key.strip_prefix(name)?.strip_prefix('_') }
                .filter(|it| !skipped.contains(it))?;
            // Leave out passes with a time of zero, which does not show whether they ran.
            Some(Step::new(
                own.trim_end_matches("_time"),
                Kind::Optimize,
                scaled(seconds, SECOND),
                Vec::new(),
            ))
            .filter(|it| it.width > 0)
        };
        let mut parts: Vec<Step> = parts.members().iter().filter_map(part).collect();
        // Sort by name, since the keys are not in the order that the passes ran.
        parts.sort_compactly(|a, b| a.name.cmp(&b.name));
        let mut step = Step::new(name, Kind::Optimize, scaled(total, SECOND), parts);
        step.width = if total.is_null() { step.children_width() } else { step.width };
        step
    };
    let phases = [
        ("planner", "planner"),
        ("optimizer", "all_optimizers"),
        ("physical_planner", "physical_planner"),
    ];
    let phases = phases
        .into_iter()
        .map(|(name, old_total)| phase(name, old_total, &["total_time"]))
        .filter(|it| it.width > 0);
    let (wall, sql) = if is_new {
        (&profile["query"]["total_time"], &profile["query"]["sql"])
    } else {
        (&profile["latency"], &profile["query_name"])
    };
    let mut query = Step::new("query", Kind::Other, scaled(wall, SECOND), phases.collect());
    let rest = query.width - query.children_width();
    query.width = query.width.max(query.children_width());
    // The query and its execution overlap the operators' track, so neither counts as work.
    let execution =
        Step { flags: Flags::NOT_WORK, ..Step::new("execution", Kind::Execute, rest, Vec::new()) };
    query.children.extend((rest > 0).then_some(execution));
    query.flags = Flags::NOT_WORK;
    query.raw_args.input =
        sql.as_str().map(|sql| sql.split_whitespace().collect::<Vec<_>>().join(" "));
    let keys = profile.members().iter().map(|it| &*it.0);
    let passes = keys.filter(|key| key.starts_with("optimizer")).take(MAX_PASSES);
    query.raw_args.args = without(profile, &Vec::from_iter(passes.chain(["operator", "children"])));
    query
}
