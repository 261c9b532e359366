//! The frames as a tree: each under its parent and, if there are several, its track.

use flamewalk_core::{Flags, Layer, Spot};
use flamewalk_formats::{Aside, Describer};
use flamewalk_protocol::RowContent;

use super::frame_line::frame_line;
use super::tree::{MAX_OPEN_ROWS, Node, Tree};
use crate::ScopedTrace;
use crate::scope::Searched;

/// A trace of up to this many frames opens whole.
const COMFORTABLE_ROWS: usize = 2000;

pub(crate) struct Outline {
    scoped: ScopedTrace,
    /// Those that have frames.
    tracks: Vec<u32>,
    /// How many levels of frames show at first. With none, not even the tracks are open.
    levels: u32,
    opens_asides: bool,
}

impl Outline {
    pub(crate) fn new(scoped: ScopedTrace) -> Outline {
        let portion = &scoped.portion;
        let tracks = portion.tracks.iter().copied().filter(|&it| portion.frames_on(it) > 0);
        Outline { tracks: tracks.collect(), scoped, levels: 0, opens_asides: false }
    }

    fn frames(&self, track: u32, parent: Option<Spot>) -> impl Iterator<Item = Node> {
        let children = self.scoped.portion.children(track, parent.map(|spot| spot.frame));
        children
            .into_iter()
            .map(move |frame| Node::Frame(Spot { track, layer: Layer::Frames, frame }))
    }

    fn has_asides(&self, spot: Spot) -> bool {
        self.scoped
            .portion
            .labels()
            .traits(self.scoped.portion.view[spot].label())
            .flags
            .contains(Flags::HAS_ASIDES)
    }

    fn asides(&self, spot: Spot, describer: &mut Describer) -> Vec<Aside> {
        if self.has_asides(spot) {
            describer.frame(&self.scoped.portion.view[spot]).asides
        } else {
            Vec::new()
        }
    }

    fn aside(&self, spot: Spot, aside: u8, describer: &mut Describer) -> Aside {
        self.asides(spot, describer).swap_remove(aside.into())
    }
}

impl Tree for Outline {
    fn children(&self, parent: Option<Node>, describer: &mut Describer) -> Vec<Node> {
        match (parent, &self.tracks[..]) {
            (Some(Node::Item(track)), _) | (None, &[track]) => self.frames(track, None).collect(),
            (None, tracks) => tracks.iter().copied().map(Node::Item).collect(),
            (Some(Node::Frame(spot)), _) => {
                let asides = (0..self.asides(spot, describer).len() as u8)
                    .map(|it| Node::Aside(spot, it, None));
                self.frames(spot.track, Some(spot)).chain(asides).collect()
            }
            (Some(Node::Aside(spot, aside, _)), _) => {
                let lines = self.aside(spot, aside, describer).text.lines().count() as u32;
                (0..lines).map(|line| Node::Aside(spot, aside, Some(line))).collect()
            }
        }
    }

    fn has_children(&self, node: Node) -> bool {
        match node {
            Node::Item(_) => true,
            Node::Frame(spot) => self.has_asides(spot) || self.scoped.portion.has_children(spot),
            Node::Aside(.., line) => line.is_none(),
        }
    }

    fn key(&self, node: Node) -> u64 {
        let event =
            |spot| self.scoped.portion.view[spot].events().next().map_or(0, |it| it.index() as u64);
        match node {
            Node::Item(track) => u64::from(track),
            Node::Frame(spot) => 1 << 32 | event(spot),
            Node::Aside(spot, aside, _) => (2 + u64::from(aside)) << 32 | event(spot),
        }
    }

    fn starts_open(&self, node: Node, describer: &mut Describer) -> bool {
        match node {
            Node::Item(_) => self.levels > 0,
            Node::Frame(spot) => {
                self.scoped.portion.view.frames(spot.track).depth(spot.frame) + 1 < self.levels
            }
            Node::Aside(spot, aside, _) => {
                self.opens_asides || self.aside(spot, aside, describer).is_taken
            }
        }
    }

    fn open_up_to(&mut self, rows: Option<usize>) {
        // Roots are worth more rows than is comfortable, or a flat trace would show nothing.
        let roots = self.scoped.portion.levels_within(rows.unwrap_or(MAX_OPEN_ROWS)).min(1);
        self.levels =
            self.scoped.portion.levels_within(rows.unwrap_or(COMFORTABLE_ROWS)).max(roots);
        self.opens_asides = rows.is_some_and(|rows| rows > 0);
    }

    fn trail(&self, spot: Spot) -> Vec<Node> {
        let forest = self.scoped.portion.view.layer(spot.track, spot.layer);
        let upwards = std::iter::successors(Some(spot.frame), |&id| forest.parent(id));
        let mut trail: Vec<Node> =
            upwards.map(|frame| Node::Frame(Spot { frame, ..spot })).collect();
        trail.extend((self.tracks.len() > 1).then_some(Node::Item(spot.track)));
        trail.reverse();
        trail
    }

    fn content(
        &self,
        node: Node,
        search: Option<&Searched>,
        describer: &mut Describer,
    ) -> RowContent {
        match node {
            Node::Item(track) => {
                RowContent::Track { track, frames: self.scoped.portion.frames_on(track) as u64 }
            }
            Node::Frame(spot) => {
                let frame = &self.scoped.portion.view[spot];
                let mut line = frame_line(&self.scoped, frame, describer.frame(frame));
                line.look = line.look.matching(search.is_some_and(|it| it.matches.contains(spot)));
                RowContent::Frame(line.into())
            }
            Node::Aside(spot, aside, line) => {
                let Aside { title, text, is_taken, .. } = self.aside(spot, aside, describer);
                let text = line.and_then(|line| text.lines().nth(line as usize)).unwrap_or(title);
                RowContent::Aside { text: text.to_owned(), is_title: line.is_none(), is_taken }
            }
        }
    }
}
