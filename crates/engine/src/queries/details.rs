//! Everything about one frame.

use flamewalk_core::{Addresses, Flags, Layer, Spot};
use flamewalk_formats::Description;
use flamewalk_protocol::{Ancestor, Details, FlowEnd, Function, Glance};

use super::args;
use crate::scope::{FilteredDatabase, spots};
use crate::vocabulary;

/// More than anyone reads, and few enough to put on a page.
pub(crate) const MAX_ANCESTORS: usize = 1000;
const MAX_FLOWS: usize = 100;

pub(crate) fn function(filtered: &FilteredDatabase, spot: Spot) -> Function {
    Function { name: name(filtered, spot), origin: vocabulary::origin(filtered.view.origin(spot)) }
}

/// With the rest of what was parsed for it.
pub(crate) fn glance(filtered: &FilteredDatabase, spot: Spot) -> (Glance, Description) {
    let (trace, frame) = (&filtered.database.trace, &filtered.view[spot]);
    let traits = trace.labels().traits(frame.label());
    let mut description = filtered.database.describer().frame(frame);
    let is_frame = spot.layer == Layer::Frames;
    let glance = Glance {
        spot: spots::for_page(&filtered.view, spot),
        function: function(filtered, spot),
        count: None,
        kind: vocabulary::kind(traits.kind),
        outcome: traits.outcome.map(vocabulary::outcome),
        reason: description.reason.take(),
        input: description.input.take(),
        output: description.output.take(),
        start: offset(filtered, spot),
        duration: is_frame.then(|| frame.duration()),
        self_time: filtered.view.self_time(spot),
        is_towards_callers: false,
        unfinished: traits.flags.contains(Flags::UNFINISHED),
        movement: None,
    };
    (glance, description)
}

/// The session adds what its search and its comparison say about the frame.
pub(crate) fn details(filtered: &FilteredDatabase, spot: Spot) -> Box<Details> {
    let (labels, (glance, description)) =
        (filtered.database.trace.labels(), glance(filtered, spot));
    let address = (spot.layer == Layer::Frames).then(|| {
        let mut addresses =
            Addresses::new(&filtered.database.trace.tracks()[spot.track as usize].frames, labels);
        let address = addresses.of(filtered.view.original(spot).frame);
        (address.path.to_owned(), address.scope.to_owned())
    });
    let (path, scope) = address.unzip();
    let (flows, unlisted_flows) = flow_ends(filtered, spot);
    Box::new(Details {
        glance,
        path,
        category: labels.category(filtered.view[spot].label()).to_owned(),
        ancestors: ancestors(filtered, spot),
        line: description.line,
        scope,
        status: description.status,
        location: description.location.map(|location| location.text),
        args: args::tree(description.args),
        flows,
        unlisted_flows,
        contrast: None,
        match_rank: None,
    })
}

fn ancestors(filtered: &FilteredDatabase, spot: Spot) -> Vec<Ancestor> {
    let forest = filtered.view.layer(spot.track, spot.layer);
    let upwards = std::iter::successors(forest.parent(spot.frame), |&id| forest.parent(id));
    let ancestor = |frame| Ancestor {
        spot: spots::for_page(&filtered.view, Spot { frame, ..spot }),
        depth: forest.depth(frame),
        name: name(filtered, Spot { frame, ..spot }),
        duration: forest[frame].duration(),
    };
    let mut ancestors: Vec<Ancestor> = upwards.take(MAX_ANCESTORS).map(ancestor).collect();
    ancestors.reverse();
    ancestors
}

/// Causes first, each kind in order of time; and how many more there are.
fn flow_ends(filtered: &FilteredDatabase, spot: Spot) -> (Vec<FlowEnd>, u64) {
    let (original, flows) = (filtered.view.original(spot), filtered.database.trace.flows());
    let causes = flows
        .iter()
        .filter(|flow| flow.to == original)
        .map(|flow| (true, flow.from, flow.leaves_after, flow.arrives_after));
    let effects = flows
        .iter()
        .filter(|flow| flow.from == original)
        .map(|flow| (false, flow.to, flow.arrives_after, flow.leaves_after));
    let all = causes.chain(effects);
    let shown = all.clone().filter_map(|(is_cause, other, there, here)| {
        let other = filtered.find(other)?;
        Some(FlowEnd {
            is_cause,
            spot: spots::for_page(&filtered.view, other),
            name: name(filtered, other),
            there: offset(filtered, other) + there.min(filtered.view[other].duration()),
            here: offset(filtered, spot) + here.min(filtered.view[spot].duration()),
        })
    });
    let mut listed: Vec<FlowEnd> = shown.take(MAX_FLOWS).collect();
    listed.sort_by_key(|end| (!end.is_cause, end.there));
    let unlisted = all.count() - listed.len();
    (listed, unlisted as u64)
}

fn name(filtered: &FilteredDatabase, spot: Spot) -> String {
    filtered.database.trace.labels().name(filtered.view[spot].label()).to_owned()
}

fn offset(filtered: &FilteredDatabase, spot: Spot) -> i64 {
    filtered.view[spot].window().start - filtered.view.extent().start
}
