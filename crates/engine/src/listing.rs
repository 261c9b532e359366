//! Every frame that a query selects: the walk, parents first, track by track.

use std::sync::Arc;

use flamewalk_core::{
    Addresses, Flags, Layer, NameFilter, Narrowing, Portion, Reshaping, Resolution, Spot, Time,
    Track, View, Walk, Window,
};
use flamewalk_formats::{Aside, Describer};
use flamewalk_protocol::{FrameLine, Outcome};

use crate::record::{Record, Standing};
use crate::{Engine, filtering, vocabulary};

/// Times are offsets from the start of the trace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameQuery {
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub min_duration: i64,
    pub hide: Vec<String>,
    pub only: Vec<String>,
    pub executed_only: bool,
    pub statistics: bool,
}

impl FrameQuery {
    pub(crate) fn resolution(&self) -> Resolution {
        filtering::resolution(self.executed_only, self.statistics)
    }
}

/// One frame of a listing. What is costly to work out waits for one of its methods.
pub struct Listed<'a, 'b> {
    pub group_name: &'a str,
    pub name: &'a str,
    pub depth: u32,
    pub offset: i64,
    pub duration: i64,
    /// `None` on an overflow lane, and for a frame that is no work.
    pub self_time: Option<i64>,
    pub outcome: Option<Outcome>,
    pub unfinished: bool,
    engine: &'a Engine,
    track: &'a Track,
    view: &'b View,
    window: Window,
    spot: Spot,
    addresses: &'b mut Addresses<'a>,
    describer: &'b mut Describer<'a>,
}

impl<'a, 'b> Listed<'a, 'b> {
    pub fn track_id(&self) -> &'a str {
        &self.track.id
    }

    pub fn track_name(&self) -> &'a str {
        &self.track.name
    }

    pub fn path(&mut self) -> &str {
        self.addresses.of(self.view.original(self.spot).frame).path
    }

    /// The frame with its address and arguments.
    pub fn record(&mut self) -> Record<'b> {
        let standing = Standing { depth: self.depth, self_time: self.self_time };
        let address = self.addresses.of(self.view.original(self.spot).frame);
        Record::new(
            self.view,
            self.spot,
            standing,
            address,
            self.describer.frame(&self.view[self.spot]),
        )
    }

    /// As an outline has it, with what goes under it after its children.
    pub fn line(&mut self) -> (FrameLine, Vec<Aside>) {
        let frame = &self.view[self.spot];
        let mut description = self.describer.frame(frame);
        let asides = std::mem::take(&mut description.asides);
        (self.engine.line(frame, self.window, description), asides)
    }
}

impl Engine {
    pub(crate) fn narrow(&self, query: &FrameQuery) -> (View, Narrowing) {
        let view = View::new(self.view.trace().clone(), query.resolution());
        let origin = view.extent().start;
        let window = Window {
            start: query.from.map_or(Time::MIN, |from| origin + from),
            end: query.to.map_or(Time::MAX, |to| origin + to),
        };
        let names = NameFilter::new(
            self.trace().labels(),
            &self.trace().namesakes(&query.hide),
            &query.only,
        );
        (view, Narrowing { window, min_duration: query.min_duration, names })
    }

    pub(crate) fn queried_portion(&self, query: &FrameQuery) -> Portion {
        let (view, narrowing) = self.narrow(query);
        let view = Arc::new(view.reshaped(&[Reshaping::Names(narrowing.names)]));
        Portion {
            window: narrowing.window,
            min_duration: narrowing.min_duration,
            ..Portion::whole(view)
        }
    }

    /// Stops at the first error of `each`.
    pub fn list_frames<E>(
        &self,
        query: &FrameQuery,
        mut each: impl FnMut(Listed) -> Result<(), E>,
    ) -> Result<(), E> {
        let (trace, (view, narrowing)) = (self.trace(), self.narrow(query));
        let (labels, origin, mut describer) =
            (trace.labels(), view.extent().start, self.describer());
        for (index, track) in (0..).zip(trace.tracks()) {
            let (forest, mut addresses) =
                (view.frames(index), Addresses::new(&track.frames, labels));
            for (id, depth) in Walk::new(forest, labels, &narrowing).entered() {
                let (frame, traits) = (forest[id], labels.traits(forest[id].label()));
                let spot = Spot { track: index, layer: Layer::Frames, frame: id };
                each(Listed {
                    group_name: &trace.groups()[track.group].name,
                    name: labels.name(frame.label()),
                    depth,
                    offset: frame.window().start - origin,
                    duration: frame.duration(),
                    self_time: view.self_time(spot, &narrowing.names),
                    outcome: traits.outcome.map(vocabulary::outcome),
                    unfinished: traits.flags.contains(Flags::UNFINISHED),
                    engine: self,
                    track,
                    view: &view,
                    window: narrowing.window,
                    spot,
                    addresses: &mut addresses,
                    describer: &mut describer,
                })?;
            }
        }
        Ok(())
    }
}
