//! Everything about one frame.

use flamewalk_core::{Addresses, Flags, Frame, Layer, NameFilter, Spot, Window};
use flamewalk_formats::Description;
use flamewalk_protocol::{Ancestor, Details, FlowEnd, FrameLine, Function, Glance};

use crate::{Engine, args, spots, vocabulary};

/// More than anyone reads, and few enough to put on a page.
pub(crate) const MAX_ANCESTORS: usize = 1000;
const MAX_FLOWS: usize = 100;

impl Engine {
    pub(crate) fn function(&self, spot: Spot) -> Function {
        Function { name: self.name(spot), origin: vocabulary::origin(self.view.origin(spot)) }
    }

    /// With the rest of what was parsed for it.
    pub(crate) fn glance(&self, spot: Spot) -> (Glance, Description) {
        let (trace, frame) = (self.trace(), &self.view[spot]);
        let traits = trace.labels().traits(frame.label());
        let mut description = self.describer().frame(frame);
        let is_frame = spot.layer == Layer::Frames;
        let glance = Glance {
            spot: spots::for_page(&self.view, spot),
            function: self.function(spot),
            count: None,
            kind: vocabulary::kind(traits.kind),
            outcome: traits.outcome.map(vocabulary::outcome),
            reason: description.reason.take(),
            input: description.input.take(),
            output: description.output.take(),
            start: self.offset(spot),
            duration: is_frame.then(|| frame.duration()),
            self_time: self.view.self_time(spot, &NameFilter::default()),
            is_towards_callers: false,
            unfinished: traits.flags.contains(Flags::UNFINISHED),
            movement: None,
        };
        (glance, description)
    }

    pub(crate) fn details(&self, spot: Spot) -> Box<Details> {
        let (labels, (glance, description)) = (self.trace().labels(), self.glance(spot));
        let address = (spot.layer == Layer::Frames).then(|| {
            let mut addresses =
                Addresses::new(&self.trace().tracks()[spot.track as usize].frames, labels);
            let address = addresses.of(self.view.original(spot).frame);
            (address.path.to_owned(), address.scope.to_owned())
        });
        let (path, scope) = address.unzip();
        let (flows, unlisted_flows) = self.flows(spot);
        let search = self.studies.search.as_ref();
        let comparison = self.studies.comparison.as_ref().filter(|_| spot.layer == Layer::Frames);
        Box::new(Details {
            glance,
            path,
            category: labels.category(self.view[spot].label()).to_owned(),
            ancestors: self.ancestors(spot),
            line: description.line,
            scope,
            status: description.status,
            location: description.location.map(|location| location.text),
            args: args::tree(description.args),
            flows,
            unlisted_flows,
            contrast: comparison.map(|it| it.contrast(spot, &mut self.describer())),
            match_rank: search.and_then(|search| search.matches.rank(spot)).map(|rank| rank as u64),
        })
    }

    /// Its duration is clipped to the window, as in every total.
    pub(crate) fn line(
        &self,
        frame: &Frame,
        window: Window,
        description: Description,
    ) -> FrameLine {
        let look = self.looks[frame.label().index()];
        let is_timed =
            self.unit().is_measure() && (frame.duration() > 0 || look.outcome().is_none());
        FrameLine {
            name: self.trace().labels().name(frame.label()).to_owned(),
            look,
            caption: description.caption(),
            role: description.role,
            duration: is_timed.then(|| frame.window().overlap(window)),
            status: description.status,
            reason: description.reason,
            location: description.location.map(|location| location.text),
            times: description.repeats + 1,
            owner: description.owner,
        }
    }

    fn ancestors(&self, spot: Spot) -> Vec<Ancestor> {
        let forest = self.view.layer(spot.track, spot.layer);
        let upwards = std::iter::successors(forest.parent(spot.frame), |&id| forest.parent(id));
        let ancestor = |frame| Ancestor {
            spot: spots::for_page(&self.view, Spot { frame, ..spot }),
            depth: forest.depth(frame),
            name: self.name(Spot { frame, ..spot }),
            duration: forest[frame].duration(),
        };
        let mut ancestors: Vec<Ancestor> = upwards.take(MAX_ANCESTORS).map(ancestor).collect();
        ancestors.reverse();
        ancestors
    }

    /// Causes first, each kind in order of time; and how many more there are.
    fn flows(&self, spot: Spot) -> (Vec<FlowEnd>, u64) {
        let (original, flows) = (self.view.original(spot), self.trace().flows());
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
            let other = self.view.find(other).filter(|&other| self.shows(other))?;
            Some(FlowEnd {
                is_cause,
                spot: spots::for_page(&self.view, other),
                name: self.name(other),
                there: self.offset(other) + there.min(self.view[other].duration()),
                here: self.offset(spot) + here.min(self.view[spot].duration()),
            })
        });
        let mut listed: Vec<FlowEnd> = shown.take(MAX_FLOWS).collect();
        listed.sort_by_key(|end| (!end.is_cause, end.there));
        let unlisted = all.count() - listed.len();
        (listed, unlisted as u64)
    }

    fn name(&self, spot: Spot) -> String {
        self.trace().labels().name(self.view[spot].label()).to_owned()
    }

    fn offset(&self, spot: Spot) -> i64 {
        self.view[spot].window().start - self.view.extent().start
    }
}
