//! A frame as `flamewalk frames --json` prints it. No field may be renamed or removed.

use flamewalk_core::{Address, FilteredTrace, Flags, FrameRef};
use flamewalk_formats::FrameMetadata;
use flamewalk_protocol::{Kind, Origin, Outcome};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::convert;

#[derive(Debug, Serialize)]
pub struct Record<'a> {
    pub(crate) file: Option<&'a str>,
    pub(crate) track: &'a str,
    pub(crate) origin: Origin,
    pub(crate) name: &'a str,
    /// Present only if frames are labelled, and the label differs from the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<&'a str>,
    pub(crate) path: &'a str,
    #[serde(rename = "scope")]
    pub(crate) scope_path: &'a str,
    pub(crate) depth: u32,
    pub(crate) start: i64,
    pub(crate) offset: i64,
    pub(crate) duration: i64,
    #[serde(rename = "self")]
    pub(crate) self_time: Option<i64>,
    pub(crate) kind: Kind,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) reason: Option<String>,
    pub(crate) line: Option<u64>,
    pub(crate) unfinished: bool,
    pub(crate) category: Option<&'a str>,
    pub(crate) args: Option<Map<String, Value>>,
    /// These fields are present only for a decision.
    #[serde(flatten)]
    pub(crate) decision: Option<Decision>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Decision {
    pub(crate) key: Map<String, Value>,
    pub(crate) pass: Option<String>,
    pub(crate) location: Option<String>,
    pub(crate) times: u64,
}

/// The fields of a record that depend on which other frames are listed.
pub(crate) struct TreePosition {
    pub(crate) depth: u32,
    pub(crate) self_time: Option<i64>,
}

impl<'a> Record<'a> {
    /// Strips the run from the track id, so that `after#7:7` becomes `7:7`.
    pub(crate) fn of_its_run(self) -> Self {
        Record { track: self.track.split_once('#').map_or(self.track, |(_, own)| own), ..self }
    }
    pub(crate) fn new(
        filtered: &'a FilteredTrace,
        frame_ref: FrameRef,
        TreePosition { depth, self_time }: TreePosition,
        address: Address<'a>,
        metadata: FrameMetadata,
    ) -> Self {
        let (trace, frame) = (filtered.trace(), &filtered[frame_ref]);
        let (track, labels) = (&trace.tracks()[frame_ref.track as usize], trace.labels());
        let (source, attrs) = (&trace.sources()[track.source], labels.attrs(frame.label()));
        let (label, file) = (frame.label(), trace.file_of(frame_ref.track, frame));
        Record {
            file: Some(&*file.name).filter(|name| !name.is_empty()),
            track: &track.id,
            origin: convert::origin(filtered.origin(frame_ref)),
            name: labels.true_name(label),
            label: (labels.original(label) != label).then(|| labels.name(label)),
            path: address.path,
            scope_path: address.scope_path,
            depth,
            start: frame.window().start.ticks() - source.shift,
            offset: frame.window().start - filtered.extent().start,
            duration: frame.duration(),
            self_time,
            kind: convert::kind(attrs.kind),
            outcome: attrs.outcome.map(convert::outcome),
            reason: metadata.reason,
            line: metadata.line,
            unfinished: attrs.flags.contains(Flags::UNFINISHED),
            category: Some(labels.category(frame.label())).filter(|category| !category.is_empty()),
            args: Some(metadata.args).filter(|args| !args.is_empty()),
            decision: attrs.outcome.map(|_| Decision {
                key: metadata.key,
                pass: metadata.pass,
                location: metadata.location.map(|location| location.text),
                times: metadata.repeats + 1,
            }),
        }
    }
}
