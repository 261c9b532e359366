//! Everything about one frame.

use flamewalk_core::{Addresses, Flags, Layer, Role, Spot};
use flamewalk_formats::Description;
use flamewalk_protocol::{Details, Glance, Parent, shown_name};

use crate::{Engine, args, vocabulary};

impl Engine {
    /// With the rest of what was parsed for it.
    pub(crate) fn glance(&self, spot: Spot) -> (Glance, Description) {
        let (trace, forest) = (self.trace(), self.view.layer(spot.track, spot.layer));
        let frame = &forest[spot.frame];
        let traits = trace.labels().traits(frame.label());
        let mut description = self.format.describe(&mut trace.notes(), frame.events());
        let is_frame = spot.layer == Layer::Frames;
        let has_self_time = is_frame && trace.tracks()[spot.track as usize].role != Role::Overflow;
        let glance = Glance {
            spot: self.page_spot(spot),
            name: shown_name(trace.labels().name(frame.label())).to_owned(),
            kind: vocabulary::kind(traits.kind),
            outcome: traits.outcome.map(vocabulary::outcome),
            reason: description.reason.take(),
            input: description.input.take(),
            output: description.output.take(),
            start: frame.window().start - self.view.extent().start,
            duration: is_frame.then(|| frame.duration()),
            self_time: has_self_time.then(|| forest.self_time(spot.frame)),
            unfinished: traits.flags.contains(Flags::UNFINISHED),
        };
        (glance, description)
    }

    pub(crate) fn details(&self, spot: Spot) -> Box<Details> {
        let (labels, forest) = (self.trace().labels(), self.view.layer(spot.track, spot.layer));
        let (glance, description) = self.glance(spot);
        let path = (spot.layer == Layer::Frames).then(|| {
            let unfiltered = &self.trace().tracks()[spot.track as usize].frames;
            Addresses::new(unfiltered, labels).of(self.view.original(spot).frame).path.to_owned()
        });
        let parent = forest.parent(spot.frame).map(|parent| Parent {
            name: shown_name(labels.name(forest[parent].label())).to_owned(),
            duration: forest[parent].duration(),
        });
        let category = labels.category(forest[spot.frame].label()).to_owned();
        Box::new(Details {
            glance,
            path,
            category,
            parent,
            line: description.line,
            args: args::tree(description.args),
        })
    }
}
