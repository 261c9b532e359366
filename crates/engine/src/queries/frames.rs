//! Every frame of a scope, parents first, track by track.

use std::collections::HashMap;

use flamewalk_core::{Addresses, Flags, FrameRef, Layer, Track};
use flamewalk_formats::{ArgsDecoder, AttachedText};
use flamewalk_protocol::{CodeLine, FrameLine, Outcome, TextView};

use super::frame_line::frame_line;
use super::record::{Record, TreePosition};
use super::rewrites;
use crate::{ScopedTrace, block_on, convert};

/// One frame of a listing. Costly data, such as the path, is computed on demand by the methods.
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
    scoped: &'a ScopedTrace,
    track: &'a Track,
    frame_ref: FrameRef,
    addresses: &'b mut Addresses<'a>,
    decoder: &'b mut ArgsDecoder<'a>,
}

impl<'a> Listed<'a, '_> {
    pub fn track_id(&self) -> &'a str {
        &self.track.id
    }

    pub fn track_name(&self) -> &'a str {
        &self.track.name
    }

    pub fn path(&mut self) -> &str {
        self.addresses.of(self.scoped.resolved.filtered.original(self.frame_ref).frame).path
    }

    /// The frame with its address and arguments.
    pub fn record(&mut self) -> Record<'_> {
        let position = TreePosition { depth: self.depth, self_time: self.self_time };
        let address =
            self.addresses.of(self.scoped.resolved.filtered.original(self.frame_ref).frame);
        Record::new(
            &self.scoped.resolved.filtered,
            self.frame_ref,
            position,
            address,
            self.decoder.frame(&self.scoped.resolved.filtered[self.frame_ref]),
        )
    }

    /// Each text that the frame changed: what it is of, and how it was before and after.
    pub fn rewrites(&mut self) -> Vec<(String, Option<String>, String)> {
        let frame = &self.scoped.resolved.filtered[self.frame_ref];
        let rewrites = self.decoder.frame(frame).rewrites.into_iter();
        let mut text = |it: &_| self.decoder.text(frame, it);
        rewrites
            .map(|it| (it.subject.clone(), it.before.as_ref().map(&mut text), text(&it.after)))
            .collect()
    }

    /// What the frame worked on, such as a filter's condition.
    pub fn input(&mut self) -> Option<String> {
        self.decoder.frame(&self.scoped.resolved.filtered[self.frame_ref]).input
    }

    /// What the frame changed, line by line.
    pub fn diff(&self) -> Vec<CodeLine> {
        block_on(rewrites::of_frame(self.scoped, self.frame_ref, TextView::Diff, usize::MAX)).lines
    }

    /// The frame as an outline line, and the attached texts that follow its children.
    pub fn line(&mut self) -> (FrameLine, Vec<AttachedText>) {
        let frame = &self.scoped.resolved.filtered[self.frame_ref];
        let mut metadata = self.decoder.frame(frame);
        let attached_texts = std::mem::take(&mut metadata.attached_texts);
        (frame_line(self.scoped, frame, metadata), attached_texts)
    }
}

/// Describes frames in any order. It is fastest if those of a track come in time order.
pub(super) struct Lister<'a> {
    scoped: &'a ScopedTrace,
    decoder: ArgsDecoder<'a>,
    addresses: HashMap<u32, Addresses<'a>>,
}

impl<'a> Lister<'a> {
    pub(super) fn new(scoped: &'a ScopedTrace) -> Self {
        Lister { scoped, decoder: scoped.database().decoder(), addresses: HashMap::new() }
    }

    pub(super) fn listed(&mut self, frame_ref: FrameRef) -> Listed<'a, '_> {
        let (filtered, labels) = (&self.scoped.resolved.filtered, self.scoped.resolved.labels());
        let (track, frame) =
            (&filtered.trace().tracks()[frame_ref.track as usize], &filtered[frame_ref]);
        let attrs = labels.attrs(frame.label());
        Listed {
            group_name: &filtered.trace().groups()[track.group].name,
            name: labels.name(frame.label()),
            depth: filtered.frames(frame_ref.track).depth(frame_ref.frame),
            offset: frame.window().start - filtered.extent().start,
            duration: frame.duration(),
            self_time: filtered.self_time(frame_ref),
            outcome: attrs.outcome.map(convert::outcome),
            unfinished: attrs.flags.contains(Flags::UNFINISHED),
            scoped: self.scoped,
            track,
            frame_ref,
            addresses: self
                .addresses
                .entry(frame_ref.track)
                .or_insert_with(|| Addresses::new(&track.frames, labels)),
            decoder: &mut self.decoder,
        }
    }
}

/// Calls `each` with every frame that matches the scope's search. It stops at the first error.
pub fn list_frames<E>(
    scoped: &ScopedTrace,
    mut each: impl FnMut(Listed) -> Result<(), E>,
) -> Result<(), E> {
    let mut lister = Lister::new(scoped);
    for &track in &scoped.resolved.tracks {
        let frames = scoped
            .resolved
            .walk(track, Layer::Frames)
            .entered()
            .map(|it| FrameRef::frame(track, it.0));
        frames.filter(|&it| scoped.matches(it)).try_for_each(|it| each(lister.listed(it)))?;
        lister.addresses.clear();
    }
    Ok(())
}
