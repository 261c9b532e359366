//! Every frame of a scope, parents first, track by track.

use flamewalk_core::{Addresses, Flags, Layer, Spot, Track};
use flamewalk_formats::{Aside, Describer};
use flamewalk_protocol::{FrameLine, Outcome};

use super::frame_line::frame_line;
use super::record::{Record, Standing};
use crate::{ScopedTrace, vocabulary};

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
    scoped: &'a ScopedTrace,
    track: &'a Track,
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
        self.addresses.of(self.scoped.portion.view.original(self.spot).frame).path
    }

    /// The frame with its address and arguments.
    pub fn record(&mut self) -> Record<'b> {
        let standing = Standing { depth: self.depth, self_time: self.self_time };
        let address = self.addresses.of(self.scoped.portion.view.original(self.spot).frame);
        Record::new(
            &self.scoped.portion.view,
            self.spot,
            standing,
            address,
            self.describer.frame(&self.scoped.portion.view[self.spot]),
        )
    }

    /// As an outline has it, with what goes under it after its children.
    pub fn line(&mut self) -> (FrameLine, Vec<Aside>) {
        let frame = &self.scoped.portion.view[self.spot];
        let mut description = self.describer.frame(frame);
        let asides = std::mem::take(&mut description.asides);
        (frame_line(self.scoped, frame, description), asides)
    }
}

/// Calls `each` with every frame that matches the scope's search. It stops at the first error.
pub fn list_frames<E>(
    scoped: &ScopedTrace,
    mut each: impl FnMut(Listed) -> Result<(), E>,
) -> Result<(), E> {
    let (view, labels, mut describer) =
        (&scoped.portion.view, scoped.portion.labels(), scoped.database().describer());
    for (index, track) in scoped.portion.tracks() {
        let mut addresses = Addresses::new(&track.frames, labels);
        let entered = scoped.portion.walk(index, Layer::Frames).entered();
        let spots = entered
            .map(|(frame, depth)| (Spot { track: index, layer: Layer::Frames, frame }, depth));
        for (spot, depth) in spots.filter(|&(spot, _)| scoped.matches(spot)) {
            let (frame, traits) = (view[spot], labels.traits(view[spot].label()));
            each(Listed {
                group_name: &view.trace().groups()[track.group].name,
                name: labels.name(frame.label()),
                depth,
                offset: frame.window().start - view.extent().start,
                duration: frame.duration(),
                self_time: view.self_time(spot),
                outcome: traits.outcome.map(vocabulary::outcome),
                unfinished: traits.flags.contains(Flags::UNFINISHED),
                scoped,
                track,
                spot,
                addresses: &mut addresses,
                describer: &mut describer,
            })?;
        }
    }
    Ok(())
}
