//! Finds the frame to select on the timeline: by handle, path, arrow key, match or call.

use std::collections::BTreeSet;

use std::iter::successors;

use flamewalk_core::coop::block_on;
use flamewalk_core::{Addresses, FrameRef, Layer, Window};
use flamewalk_protocol::{self as protocol, Details, Direction, Prefetched, Scope, SelectTarget};

use super::Session;
use crate::database::gpu::Derived;
use crate::queries::rewrites::find_rewrites;
use crate::queries::{calls, details, gpu};
use crate::scope::{Selection, handles};

impl Session {
    /// The frame that is to be selected next.
    pub(super) fn find(&self, target: SelectTarget) -> Option<FrameRef> {
        match target {
            SelectTarget::Nothing => None,
            SelectTarget::Same | SelectTarget::Stack(_) => self.selected,
            SelectTarget::Frame { track, path } => self.find_frame(&track, &path),
            SelectTarget::Instant { track, name, at } => self.find_instant(&track, &name, at),
            SelectTarget::Within { track, span } => self.find_peak(track, span),
            SelectTarget::Handle(handle) => handles::resolve(&self.filtered.filtered_trace, handle),
            SelectTarget::Neighbour { direction, start } => self.step(direction, start),
            SelectTarget::Match { forwards } => {
                let search = self.results.search.as_ref();
                search.and_then(|it| it.matches.step(self.selected, forwards)).or(self.selected)
            }
            SelectTarget::Call { forwards, scope } => {
                self.other_call(forwards, &scope).or(self.selected)
            }
            SelectTarget::Rewrite { forwards, scope } => {
                let scope = Scope { filters: self.filtered.filters.clone(), ..*scope };
                let rewrites = block_on(find_rewrites(&self.filtered.resolved(&scope)));
                rewrites.step(self.selected, forwards).or(self.selected)
            }
        }
    }

    /// The value of `selected_gap` that goes with [`Self::find`].
    pub(super) fn find_gap(&self, target: &SelectTarget) -> Option<(u32, i64)> {
        let gpu = self.filtered.database.gpu();
        match *target {
            SelectTarget::Same => self.selected_gap,
            SelectTarget::Instant { ref track, at, .. } => {
                let own =
                    gpu.derived_tracks().find(|&(_, rank, it)| rank.heading(it, false).0 == *track);
                own.map(|it| (it.0, at))
            }
            SelectTarget::Within { track, span } => {
                let of_stream = gpu
                    .rank_of(track)
                    .and_then(|rank| Some(gpu.utilization_track(rank, rank.stream(track)?.device)));
                Some((of_stream.unwrap_or(track), span.0.midpoint(span.1)))
            }
            _ => None,
        }
    }

    pub(super) fn gap_details(&self) -> Option<Details> {
        let ((track, at), database) = (self.selected_gap?, &self.filtered.database);
        let (rank, Derived::Utilization(device)) = database.gpu().derived_track(track)? else {
            return None;
        };
        let resolved = &self.filtered.resolved(&Scope::default());
        gpu::details::of_gap(
            database,
            Selection { resolved, matches: None },
            (rank, device),
            resolved.filtered.extent().start + at,
        )
    }

    fn find_peak(&self, track: u32, (start, end): (i64, i64)) -> Option<FrameRef> {
        let (database, origin) =
            (&self.filtered.database, self.filtered.filtered_trace.extent().start);
        let (rank, Derived::Memory(at)) = database.gpu().derived_track(track)? else { return None };
        let window = Window { start: origin + start, end: origin + end };
        self.filtered.find(gpu::details::at_peak(&database.trace, rank, &rank.memory[at], window)?)
    }

    fn find_frame(&self, track: &str, path: &str) -> Option<FrameRef> {
        let (track, source) = self.filtered.database.trace.find_track(track)?;
        let frame =
            Addresses::new(&source.frames, self.filtered.database.trace.labels()).find(path)?;
        self.filtered.find(FrameRef { track, layer: Layer::Frames, frame })
    }

    fn find_instant(&self, track: &str, name: &str, at: i64) -> Option<FrameRef> {
        let (track, time) = (
            self.filtered.database.trace.find_track(track)?.0,
            self.filtered.filtered_trace.extent().start + at,
        );
        let marks = self.filtered.filtered_trace.layer(track, Layer::Marks);
        let frame = self.filtered.database.trace.find_instant(marks, name, time)?;
        Some(FrameRef { track, layer: Layer::Marks, frame })
    }

    /// The next or previous call of the selected function. Reuses the panel's list if possible.
    fn other_call(&self, forwards: bool, scope: &Scope) -> Option<FrameRef> {
        let (mut function, trace) =
            (details::function(&self.filtered, self.selected?), &self.filtered.database.trace);
        function.name = trace.normalized_text(&function.name).to_owned();
        match &self.results.calls {
            Some((of, within, calls)) if (of, within) == (&function, scope) => {
                calls.step(self.selected, forwards)
            }
            _ => {
                // The selection is a frame under the session's own filters.
                let scope = Scope { filters: self.filtered.filters.clone(), ..scope.clone() };
                block_on(calls::find_calls(
                    &self.filtered.database,
                    &self.scoped(&scope).ok()?.resolved,
                    &function,
                ))
                .step(self.selected, forwards)
            }
        }
    }

    /// Where an arrow key leads.
    fn step(&self, direction: Direction, start: Option<protocol::FrameHandle>) -> Option<FrameRef> {
        let (frame_ref, direction) = match self.selected {
            Some(frame_ref) => (frame_ref, direction),
            None => match handles::resolve(&self.filtered.filtered_trace, start?)? {
                mark @ FrameRef { layer: Layer::Marks, .. } => (mark, Direction::FirstChild),
                frame => return Some(frame),
            },
        };
        self.neighbour(frame_ref, direction).or(Some(frame_ref))
    }

    /// The frames that a few presses of one arrow key reach from the selection, and those that one
    /// press of another key reaches from them.
    pub(super) fn neighbourhood(&self) -> Vec<Prefetched> {
        /// A key that is held down repeats this often in a quarter of a second.
        const REACH: usize = 8;
        let neighbours =
            |frame_ref| Direction::ALL.map(|it| self.neighbour(frame_ref, it).unwrap_or(frame_ref));
        let line = |direction| {
            successors(self.selected, move |&it| self.neighbour(it, direction)).take(REACH)
        };
        let near = Direction::ALL.into_iter().flat_map(line);
        let near = BTreeSet::from_iter(near.flat_map(|it| neighbours(it).into_iter().chain([it])));
        let describe = |frame_ref| Prefetched {
            hover_info: details::hover_info(&self.filtered, frame_ref).0,
            neighbours: Some(
                neighbours(frame_ref)
                    .map(|it| handles::handle_of(&self.filtered.filtered_trace, it)),
            ),
        };
        near.into_iter().map(describe).collect()
    }

    /// The next visible frame in a direction. Below an instant is the first root not yet ended.
    fn neighbour(&self, frame_ref: FrameRef, direction: Direction) -> Option<FrameRef> {
        let (forest, shortest) = (
            self.filtered.filtered_trace.layer(frame_ref.track, frame_ref.layer),
            self.filtered.min_duration(frame_ref.layer),
        );
        let frame = match direction {
            Direction::FirstChild if frame_ref.layer == Layer::Marks => {
                let root = self.filtered.filtered_trace.frames(frame_ref.track).root_from(
                    forest[frame_ref.frame].window().start,
                    self.filtered.filters.min_duration,
                )?;
                return Some(FrameRef { layer: Layer::Frames, frame: root, ..frame_ref });
            }
            Direction::FirstChild => forest.first_child(frame_ref.frame, shortest),
            Direction::Parent => forest.parent(frame_ref.frame),
            Direction::Previous => forest.previous_in_row(frame_ref.frame, shortest),
            Direction::Next => forest.next_in_row(frame_ref.frame, shortest),
        };
        frame.map(|frame| FrameRef { frame, ..frame_ref })
    }
}
