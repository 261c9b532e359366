//! The frame that is selected on the timeline, and the ways from it to another.

use flamewalk_core::slices::finish;
use flamewalk_core::{Addresses, Layer, Spot};
use flamewalk_protocol::{self as protocol, Direction, Goal, Scope};

use super::Session;
use crate::queries::{calls, details};
use crate::scope::spots;

impl Session {
    /// The frame that is to be selected next.
    pub(super) fn find(&self, goal: Goal) -> Option<Spot> {
        match goal {
            Goal::Nothing => None,
            Goal::Same | Goal::Stack(_) => self.selected,
            Goal::Frame { track, path } => self.find_frame(&track, &path),
            Goal::Instant { track, name, at } => self.find_instant(&track, &name, at),
            Goal::Spot(spot) => spots::resolve(&self.filtered.view, spot),
            Goal::Neighbour { direction, start } => self.step(direction, start),
            Goal::Match { forwards } => {
                let search = self.results.search.as_ref();
                search.and_then(|it| it.matches.step(self.selected, forwards)).or(self.selected)
            }
            Goal::Call { forwards, scope } => self.other_call(forwards, &scope).or(self.selected),
        }
    }

    fn find_frame(&self, track: &str, path: &str) -> Option<Spot> {
        let (track, source) = self.database().trace.find_track(track)?;
        let frame = Addresses::new(&source.frames, self.database().trace.labels()).find(path)?;
        self.filtered.find(Spot { track, layer: Layer::Frames, frame })
    }

    fn find_instant(&self, track: &str, name: &str, at: i64) -> Option<Spot> {
        let (track, time) =
            (self.database().trace.find_track(track)?.0, self.filtered.view.extent().start + at);
        let marks = self.filtered.view.layer(track, Layer::Marks);
        let later =
            std::iter::successors(marks.root_from(time, 0), |&mark| marks.next_in_row(mark, 0));
        let mut tied = later.take_while(|&mark| marks[mark].window().start == time);
        let frame =
            tied.find(|&mark| self.database().trace.labels().name(marks[mark].label()) == name)?;
        Some(Spot { track, layer: Layer::Marks, frame })
    }

    /// The panel's study has usually listed the calls already.
    fn other_call(&self, forwards: bool, scope: &Scope) -> Option<Spot> {
        let function = details::function(&self.filtered, self.selected?);
        match &self.results.calls {
            Some((of, within, calls)) if (of, within) == (&function, scope) => {
                calls.step(self.selected, forwards)
            }
            _ => finish(calls::find_calls(&self.scoped(scope).ok()?.portion, &function))
                .step(self.selected, forwards),
        }
    }

    /// Where an arrow key leads.
    fn step(&self, direction: Direction, start: Option<protocol::Spot>) -> Option<Spot> {
        let (spot, direction) = match self.selected {
            Some(spot) => (spot, direction),
            None => match spots::resolve(&self.filtered.view, start?)? {
                mark @ Spot { layer: Layer::Marks, .. } => (mark, Direction::FirstChild),
                frame => return Some(frame),
            },
        };
        self.neighbour(spot, direction).or(Some(spot))
    }

    /// Among the frames that show. Below an instant is the first root that has not ended by then.
    fn neighbour(&self, spot: Spot, direction: Direction) -> Option<Spot> {
        let (forest, shortest) = (
            self.filtered.view.layer(spot.track, spot.layer),
            self.filtered.min_duration(spot.layer),
        );
        let frame = match direction {
            Direction::FirstChild if spot.layer == Layer::Marks => {
                let root = self.filtered.view.frames(spot.track).root_from(
                    forest[spot.frame].window().start,
                    self.filtered.filters.min_duration,
                )?;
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
