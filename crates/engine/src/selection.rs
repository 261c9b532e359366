//! The selected frame, and how it keeps its place when filters change or more of a file arrives.

use flamewalk_core::{Frame, Layer, Spot};
use flamewalk_protocol::{self as protocol, Direction, Filters, Reply, Reshaped};

use crate::Engine;

/// What the user had set in a preview, in terms that hold for the engine that replaces it.
#[derive(Default)]
pub struct Bookmark {
    filters: Filters,
    /// A track's id, and a frame of its unfiltered forest.
    selected: Option<(String, Layer, Frame)>,
}

impl Engine {
    pub fn into_bookmark(self) -> Bookmark {
        let selected = self.selected.map(|spot| {
            let Spot { track, layer, frame } = self.view.original(spot);
            let track = &self.trace().tracks()[track as usize];
            (track.id.clone(), layer, track.layer(layer)[frame])
        });
        Bookmark { filters: self.filters, selected }
    }

    /// Carries on from the bookmark, and gives the reply that announces this trace.
    pub fn announce(&mut self, Bookmark { filters, selected }: Bookmark) -> Reply {
        self.selected = selected.and_then(|(id, layer, frame)| {
            let (track, source) =
                (0..).zip(self.trace().tracks()).find(|(_, track)| track.id == id)?;
            Some(Spot { track, layer, frame: source.layer(layer).find(&frame)? })
        });
        Reply::Opened(
            Box::new(self.opened()),
            Reshaped { window: None, ..self.filter(filters, (0, 0)) },
        )
    }

    pub(crate) fn filter(&mut self, filters: Filters, window: (i64, i64)) -> Reshaped {
        let mut moved = None;
        if filters.executed_only != self.filters.executed_only {
            let (old, new) = (&self.view, self.view_at(filters.executed_only));
            let translate =
                |offset| old.translate(old.extent().start + offset, &new) - new.extent().start;
            moved =
                (old.extent() != new.extent()).then(|| (translate(window.0), translate(window.1)));
            self.selected = self.selected.and_then(|spot| new.find(old.original(spot)));
            (self.view, self.overview) = (new, Default::default());
        }
        self.filters = filters;
        let shows = |spot: &Spot| {
            self.view.layer(spot.track, spot.layer)[spot.frame].duration()
                >= self.min_duration(spot.layer)
        };
        self.selected = self.selected.filter(shows);
        Reshaped {
            layout: self.layout(),
            selected: self.selected.map(|spot| self.details(spot)),
            window: moved,
        }
    }

    pub(crate) fn select(&mut self, spot: Option<Spot>) -> Reply {
        self.selected = spot;
        Reply::Selected(spot.map(|spot| self.details(spot)))
    }

    /// Where an arrow key leads.
    pub(crate) fn step(&self, direction: Direction, start: Option<protocol::Spot>) -> Option<Spot> {
        let (spot, direction) = match self.selected {
            Some(spot) => (spot, direction),
            None => match self.resolve(start?)? {
                mark @ Spot { layer: Layer::Marks, .. } => (mark, Direction::FirstChild),
                frame => return Some(frame),
            },
        };
        self.neighbour(spot, direction).or(Some(spot))
    }

    /// Among the frames that show. Below an instant is the first root that has not ended by then.
    fn neighbour(&self, spot: Spot, direction: Direction) -> Option<Spot> {
        let (forest, shortest) =
            (self.view.layer(spot.track, spot.layer), self.min_duration(spot.layer));
        let frame = match direction {
            Direction::FirstChild if spot.layer == Layer::Marks => {
                let root = self
                    .view
                    .frames(spot.track)
                    .root_from(forest[spot.frame].window().start, self.filters.min_duration)?;
                return Some(Spot { layer: Layer::Frames, frame: root, ..spot });
            }
            Direction::FirstChild => {
                forest.children(spot.frame).find(|&child| forest[child].duration() >= shortest)
            }
            Direction::Parent => forest.parent(spot.frame),
            Direction::Previous => forest.previous_in_row(spot.frame, shortest),
            Direction::Next => forest.next_in_row(spot.frame, shortest),
        };
        frame.map(|frame| Spot { frame, ..spot })
    }
}
