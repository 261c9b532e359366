//! Every frame that a query selects: the walk, parents first, track by track.

use std::io;

use flamewalk_core::{
    Addresses, Flags, Frame, FrameId, Layer, NameFilter, Narrowing, NoteReader, Spot, Time, Track,
    View, Visit, Walk, Window,
};
use flamewalk_protocol::{Kind, Origin, Outcome};
use serde::Serialize;
use serde_json::{Map, Value};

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
}

/// One frame of a listing. What is costly to work out waits for [`Listed::record`].
pub struct Listed<'a, 'b> {
    pub group_name: &'a str,
    pub name: &'a str,
    pub depth: u32,
    pub offset: i64,
    pub duration: i64,
    /// `None` on an overflow lane.
    pub self_time: Option<i64>,
    pub outcome: Option<Outcome>,
    pub unfinished: bool,
    engine: &'a Engine,
    track: &'a Track,
    frame: Frame,
    original: FrameId,
    addresses: &'b mut Addresses<'a>,
    notes: &'b mut NoteReader<'a>,
}

/// A line of `flamewalk frames --json`, so no field may be renamed or removed.
#[derive(Serialize)]
struct Record<'a> {
    file: Option<&'a str>,
    track: &'a str,
    origin: Origin,
    name: &'a str,
    path: &'a str,
    scope: &'a str,
    depth: u32,
    start: i64,
    offset: i64,
    duration: i64,
    #[serde(rename = "self")]
    self_time: Option<i64>,
    kind: Kind,
    outcome: Option<Outcome>,
    reason: Option<String>,
    line: Option<u64>,
    unfinished: bool,
    category: Option<&'a str>,
    args: Option<Map<String, Value>>,
}

impl<'a> Listed<'a, '_> {
    pub fn track_id(&self) -> &'a str {
        &self.track.id
    }

    pub fn track_name(&self) -> &'a str {
        &self.track.name
    }

    /// The frame with its address and arguments.
    pub fn record(&mut self) -> impl Serialize {
        let (labels, label) = (self.engine.trace().labels(), self.frame.label());
        let description =
            self.engine.formats[self.track.source].describe(self.notes, self.frame.events());
        let source = &self.engine.trace().sources()[self.track.source];
        let address = self.addresses.of(self.original);
        Record {
            file: Some(&*source.name).filter(|name| !name.is_empty()),
            track: &self.track.id,
            origin: vocabulary::origin(self.track.origin()),
            name: self.name,
            path: address.path,
            scope: address.scope,
            depth: self.depth,
            start: self.frame.window().start.ticks() - source.shift,
            offset: self.offset,
            duration: self.duration,
            self_time: self.self_time,
            kind: vocabulary::kind(labels.traits(label).kind),
            outcome: self.outcome,
            reason: description.reason,
            line: description.line,
            unfinished: self.unfinished,
            category: Some(labels.category(label)).filter(|category| !category.is_empty()),
            args: Some(description.args).filter(|args| !args.is_empty()),
        }
    }
}

impl Engine {
    /// Writes what the query selects as Trace Event JSON, with the instants and counters in its window.
    pub fn export_trace_event(&self, query: &FrameQuery, out: impl io::Write) -> io::Result<()> {
        let (view, narrowing) = self.narrow(query);
        flamewalk_formats::write_trace_event(&view, &self.formats, &narrowing, out)
    }

    /// Writes what the query selects of a Vortex trace as that text. For any other it is an error.
    pub fn export_vortex(&self, query: &FrameQuery, out: impl io::Write) -> io::Result<()> {
        let ((view, narrowing), resolution) =
            (self.narrow(query), filtering::resolution(query.executed_only));
        flamewalk_formats::write_vortex(&view, resolution, &self.formats, &narrowing, out)
    }

    pub(crate) fn narrow(&self, query: &FrameQuery) -> (View, Narrowing) {
        let view = View::new(self.view.trace().clone(), filtering::resolution(query.executed_only));
        let origin = view.extent().start;
        let window = Window {
            start: query.from.map_or(Time::MIN, |from| origin + from),
            end: query.to.map_or(Time::MAX, |to| origin + to),
        };
        let names = NameFilter::new(self.trace().labels(), &query.hide, &query.only);
        (view, Narrowing { window, min_duration: query.min_duration, names })
    }

    /// Stops at the first error of `each`.
    pub fn list_frames<E>(
        &self,
        query: &FrameQuery,
        mut each: impl FnMut(Listed) -> Result<(), E>,
    ) -> Result<(), E> {
        let (trace, (view, narrowing)) = (self.trace(), self.narrow(query));
        let (labels, origin) = (trace.labels(), view.extent().start);
        let mut notes = trace.notes();
        for (index, track) in (0..).zip(trace.tracks()) {
            let (forest, mut addresses) =
                (view.frames(index), Addresses::new(&track.frames, labels));
            for visit in Walk::new(forest, labels, &narrowing) {
                let Visit::Enter { frame: id, depth } = visit else { continue };
                let (frame, traits) = (forest[id], labels.traits(forest[id].label()));
                each(Listed {
                    group_name: &trace.groups()[track.group].name,
                    name: labels.name(frame.label()),
                    depth,
                    offset: frame.window().start - origin,
                    duration: frame.duration(),
                    self_time: track
                        .has_self_time()
                        .then(|| narrowing.names.self_time(forest, labels, id)),
                    outcome: traits.outcome.map(vocabulary::outcome),
                    unfinished: traits.flags.contains(Flags::UNFINISHED),
                    engine: self,
                    track,
                    frame,
                    original: view
                        .original(Spot { track: index, layer: Layer::Frames, frame: id })
                        .frame,
                    addresses: &mut addresses,
                    notes: &mut notes,
                })?;
            }
        }
        Ok(())
    }
}
