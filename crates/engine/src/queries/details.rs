//! Everything about one frame.

use std::collections::HashSet;

use flamewalk_core::{Addresses, CompactSort, Flags, FrameRef, Layer};
use flamewalk_formats::FrameMetadata;
use flamewalk_protocol::{Ancestor, Details, FlowEnd, Function, HoverInfo, Scope};

use super::{args, gpu};
use crate::convert;
use crate::database::places::source_place;
use crate::scope::{FilteredDatabase, Selection, handles};

/// More than anyone reads, and few enough to put on a page.
pub(crate) const MAX_ANCESTORS: usize = 1000;
const MAX_FLOWS: usize = 100;

pub(crate) fn function(filtered: &FilteredDatabase, frame_ref: FrameRef) -> Function {
    Function::named(
        name(filtered, frame_ref),
        convert::origin(filtered.filtered_trace.origin(frame_ref)),
    )
}

/// Returns the frame's tooltip data, and the rest of its decoded metadata.
pub(crate) fn hover_info(
    filtered: &FilteredDatabase,
    frame_ref: FrameRef,
) -> (HoverInfo, FrameMetadata) {
    let (trace, frame) = (&filtered.database.trace, &filtered.filtered_trace[frame_ref]);
    let attrs = trace.labels().attrs(frame.label());
    let mut metadata = filtered.database.decoder().frame(frame);
    let is_frame = frame_ref.layer == Layer::Frames;
    let hover_info = HoverInfo {
        handle: handles::handle_of(&filtered.filtered_trace, frame_ref),
        function: function(filtered, frame_ref),
        count: None,
        kind: convert::kind(attrs.kind),
        outcome: attrs.outcome.map(convert::outcome),
        reason: metadata.reason.take(),
        input: metadata.input.take(),
        output: metadata.output.take(),
        start: offset(filtered, frame_ref),
        duration: is_frame.then(|| frame.duration()),
        self_time: filtered.filtered_trace.self_time(frame_ref),
        is_towards_callers: false,
        unfinished: attrs.flags.contains(Flags::UNFINISHED),
        delta: None,
    };
    (hover_info, metadata)
}

/// The side panel's data for a frame. The session fills in `frame_diff` and `match_rank`.
pub(crate) fn details(filtered: &FilteredDatabase, frame_ref: FrameRef) -> Box<Details> {
    let (labels, (hover_info, mut metadata)) =
        (filtered.database.trace.labels(), hover_info(filtered, frame_ref));
    let has_rewrite = !metadata.rewrites.is_empty();
    // The panel shows those two as a diff.
    metadata.args.retain(|key, _| !has_rewrite || !matches!(&**key, "before" | "after"));
    let address = (frame_ref.layer == Layer::Frames).then(|| {
        let mut addresses = Addresses::new(
            &filtered.database.trace.tracks()[frame_ref.track as usize].frames,
            labels,
        );
        let address = addresses.of(filtered.filtered_trace.original(frame_ref).frame);
        (address.path.to_owned(), address.scope_path.to_owned())
    });
    let (path, scope_path) = address.unzip();
    let (trace, (flows, unlisted_flows)) =
        (&filtered.database.trace, flow_ends(filtered, frame_ref));
    let label = filtered.filtered_trace[frame_ref].label();
    let if_other = |name| (name != labels.name_id(label)).then(|| labels.text(name).to_owned());
    Box::new(Details {
        hover_info,
        source: source_place(labels.true_name(label), &metadata),
        has_rewrite,
        name_without_value: if_other(labels.name_without_value(label)),
        normalized_name: if_other(filtered.database.trace.normalized_name(label)),
        path,
        category: labels.category(label).to_owned(),
        ancestors: ancestors(filtered, frame_ref),
        line: metadata.line,
        scope_path,
        status: metadata.status,
        location: metadata.location.map(|location| location.text),
        args: args::tree(metadata.args),
        flows,
        unlisted_flows,
        true_name: labels.true_name(label).to_owned(),
        process: trace.process_of(frame_ref.track).to_owned(),
        file: trace.file_of(frame_ref.track, &filtered.filtered_trace[frame_ref]).name.clone(),
        frame_diff: None,
        match_rank: None,
        gpu: gpu::details::of_frame(
            &filtered.database,
            Selection { resolved: &filtered.resolved(&Scope::default()), matches: None },
            filtered.filtered_trace.original(frame_ref),
        ),
    })
}

fn ancestors(filtered: &FilteredDatabase, frame_ref: FrameRef) -> Vec<Ancestor> {
    let forest = filtered.filtered_trace.layer(frame_ref.track, frame_ref.layer);
    let upwards = std::iter::successors(forest.parent(frame_ref.frame), |&id| forest.parent(id));
    let ancestor = |frame| Ancestor {
        handle: handles::handle_of(&filtered.filtered_trace, FrameRef { frame, ..frame_ref }),
        depth: forest.depth(frame),
        name: name(filtered, FrameRef { frame, ..frame_ref }),
        duration: forest[frame].duration(),
    };
    let mut ancestors: Vec<Ancestor> = upwards.take(MAX_ANCESTORS).map(ancestor).collect();
    ancestors.reverse();
    ancestors
}

/// The frame's flows, incoming first and then by time, and the number of flows left unlisted.
fn flow_ends(filtered: &FilteredDatabase, frame_ref: FrameRef) -> (Vec<FlowEnd>, [u64; 2]) {
    let (original, flows) =
        (filtered.filtered_trace.original(frame_ref), filtered.database.trace.flows());
    let causes = flows
        .iter()
        .filter(|flow| flow.to == original)
        .map(|flow| (true, flow.from, flow.leaves_after, flow.arrives_after));
    let effects = flows
        .iter()
        .filter(|flow| flow.from == original)
        .map(|flow| (false, flow.to, flow.arrives_after, flow.leaves_after));
    let stated = causes.chain(effects);
    // A thinned trace has the correlation ids of its launches, but no flow events.
    let mut launches = gpu::details::launch_links(&filtered.database, original);
    if !launches.is_empty() {
        let linked = HashSet::<FrameRef>::from_iter(stated.clone().map(|it| it.1));
        launches.retain(|it| !linked.contains(&it.1));
    }
    let all = stated.chain(launches.iter().map(|&(is_cause, other)| (is_cause, other, 0, 0)));
    let shown = all.clone().filter_map(|(is_cause, other, there, here)| {
        let other = filtered.find(other)?;
        Some(FlowEnd {
            is_cause,
            handle: handles::handle_of(&filtered.filtered_trace, other),
            name: name(filtered, other),
            there: offset(filtered, other) + there.min(filtered.filtered_trace[other].duration()),
            here: offset(filtered, frame_ref)
                + here.min(filtered.filtered_trace[frame_ref].duration()),
        })
    });
    let mut listed: Vec<FlowEnd> = shown.take(MAX_FLOWS).collect();
    listed.sort_compactly_by_key(|end| (!end.is_cause, end.there));
    let mut unlisted = [0; 2];
    all.for_each(|(is_cause, ..)| unlisted[usize::from(is_cause)] += 1);
    listed.iter().for_each(|end| unlisted[usize::from(end.is_cause)] -= 1);
    (listed, unlisted)
}

fn name(filtered: &FilteredDatabase, frame_ref: FrameRef) -> String {
    filtered.database.trace.labels().name(filtered.filtered_trace[frame_ref].label()).to_owned()
}

fn offset(filtered: &FilteredDatabase, frame_ref: FrameRef) -> i64 {
    filtered.filtered_trace[frame_ref].window().start - filtered.filtered_trace.extent().start
}
