//! The frames as a tree. If there are several tracks, the tracks are the top level.

use flamewalk_core::{Flags, FrameRef, Layer};
use flamewalk_formats::{ArgsDecoder, AttachedText};
use flamewalk_protocol::RowContent;

use super::frame_line::frame_line;
use super::tree::{MAX_OPEN_ROWS, Node, Tree};
use crate::ScopedTrace;
use crate::scope::SearchMatches;

/// A trace of up to this many frames starts fully expanded.
const COMFORTABLE_ROWS: usize = 2000;

pub(crate) struct Outline {
    scoped: ScopedTrace,
    /// The tracks that have frames.
    tracks: Vec<u32>,
    /// How many levels of frames show at first. At 0, even the tracks are collapsed.
    levels: u32,
    opens_attached_texts: bool,
}

impl Outline {
    pub(crate) fn new(scoped: ScopedTrace) -> Outline {
        let resolved = &scoped.resolved;
        let tracks = resolved.tracks.iter().copied().filter(|&it| resolved.frames_on(it) > 0);
        Outline { tracks: tracks.collect(), scoped, levels: 0, opens_attached_texts: false }
    }

    fn frames(&self, track: u32, parent: Option<FrameRef>) -> impl Iterator<Item = Node> {
        let children =
            self.scoped.resolved.children(track, parent.map(|frame_ref| frame_ref.frame));
        children
            .into_iter()
            .map(move |frame| Node::Frame(FrameRef { track, layer: Layer::Frames, frame }))
    }

    fn has_attached_texts(&self, frame_ref: FrameRef) -> bool {
        self.scoped
            .resolved
            .labels()
            .attrs(self.scoped.resolved.filtered[frame_ref].label())
            .flags
            .contains(Flags::HAS_ATTACHED_TEXT)
    }

    fn attached_texts(&self, frame_ref: FrameRef, decoder: &mut ArgsDecoder) -> Vec<AttachedText> {
        if self.has_attached_texts(frame_ref) {
            decoder.frame(&self.scoped.resolved.filtered[frame_ref]).attached_texts
        } else {
            Vec::new()
        }
    }

    fn attached_text(
        &self,
        frame_ref: FrameRef,
        attached_text: u8,
        decoder: &mut ArgsDecoder,
    ) -> AttachedText {
        self.attached_texts(frame_ref, decoder).swap_remove(attached_text.into())
    }
}

impl Tree for Outline {
    fn children(&self, parent: Option<Node>, decoder: &mut ArgsDecoder) -> Vec<Node> {
        match (parent, &self.tracks[..]) {
            (Some(Node::Item(track)), _) | (None, &[track]) => self.frames(track, None).collect(),
            (None, tracks) => tracks.iter().copied().map(Node::Item).collect(),
            (Some(Node::Frame(frame_ref)), _) => {
                let attached_texts = (0..self.attached_texts(frame_ref, decoder).len() as u8)
                    .map(|it| Node::AttachedText(frame_ref, it, None));
                self.frames(frame_ref.track, Some(frame_ref)).chain(attached_texts).collect()
            }
            (Some(Node::AttachedText(frame_ref, attached_text, _)), _) => {
                let lines =
                    self.attached_text(frame_ref, attached_text, decoder).text.lines().count()
                        as u32;
                (0..lines)
                    .map(|line| Node::AttachedText(frame_ref, attached_text, Some(line)))
                    .collect()
            }
        }
    }

    fn has_children(&self, node: Node) -> bool {
        match node {
            Node::Item(_) => true,
            Node::Frame(frame_ref) => {
                self.has_attached_texts(frame_ref) || self.scoped.resolved.has_children(frame_ref)
            }
            Node::AttachedText(.., line) => line.is_none(),
        }
    }

    fn key(&self, node: Node) -> u64 {
        let event = |frame_ref| {
            self.scoped.resolved.filtered[frame_ref]
                .events()
                .next()
                .map_or(0, |it| it.index() as u64)
        };
        match node {
            Node::Item(track) => u64::from(track),
            Node::Frame(frame_ref) => 1 << 32 | event(frame_ref),
            Node::AttachedText(frame_ref, attached_text, _) => {
                (2 + u64::from(attached_text)) << 32 | event(frame_ref)
            }
        }
    }

    fn starts_open(&self, node: Node, decoder: &mut ArgsDecoder) -> bool {
        match node {
            Node::Item(_) => self.levels > 0,
            Node::Frame(frame_ref) => {
                self.scoped.resolved.filtered.frames(frame_ref.track).depth(frame_ref.frame) + 1
                    < self.levels
            }
            Node::AttachedText(frame_ref, attached_text, _) => {
                self.opens_attached_texts
                    || self.attached_text(frame_ref, attached_text, decoder).is_taken
            }
        }
    }

    fn open_up_to(&mut self, rows: Option<usize>) {
        // Roots get a higher row limit, or a large flat trace would show nothing.
        let roots = self.scoped.resolved.levels_within(rows.unwrap_or(MAX_OPEN_ROWS)).min(1);
        self.levels =
            self.scoped.resolved.levels_within(rows.unwrap_or(COMFORTABLE_ROWS)).max(roots);
        self.opens_attached_texts = rows.is_some_and(|rows| rows > 0);
    }

    fn path_to(&self, frame_ref: FrameRef) -> Vec<Node> {
        let forest = self.scoped.resolved.filtered.layer(frame_ref.track, frame_ref.layer);
        let upwards = std::iter::successors(Some(frame_ref.frame), |&id| forest.parent(id));
        let mut path: Vec<Node> =
            upwards.map(|frame| Node::Frame(FrameRef { frame, ..frame_ref })).collect();
        path.extend((self.tracks.len() > 1).then_some(Node::Item(frame_ref.track)));
        path.reverse();
        path
    }

    fn content(
        &self,
        node: Node,
        search: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent {
        match node {
            Node::Item(track) => {
                RowContent::Track { track, frames: self.scoped.resolved.frames_on(track) as u64 }
            }
            Node::Frame(frame_ref) => {
                let frame = &self.scoped.resolved.filtered[frame_ref];
                let mut line = frame_line(&self.scoped, frame, decoder.frame(frame));
                line.style =
                    line.style.matching(search.is_some_and(|it| it.matches.contains(frame_ref)));
                RowContent::Frame(line.into())
            }
            Node::AttachedText(frame_ref, attached_text, line) => {
                let AttachedText { title, text, is_taken, .. } =
                    self.attached_text(frame_ref, attached_text, decoder);
                let text = line.and_then(|line| text.lines().nth(line as usize)).unwrap_or(title);
                RowContent::AttachedText {
                    text: text.to_owned(),
                    is_title: line.is_none(),
                    is_taken,
                }
            }
        }
    }
}
