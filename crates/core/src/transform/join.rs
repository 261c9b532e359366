//! Combines traces: several files on one axis with a group each, or two runs to be compared.

use crate::build::TraceBuilder;
use crate::model::label::LabelId;
use crate::model::time::{Time, Unit, Window};
use crate::model::trace::{Alignment, Flow, FrameRef, Group, Source, Trace, Track};
use crate::parallel;

impl Trace {
    /// Joins named traces into one. They must not be joined already, must share a unit, and must
    /// have at most [`MAX_EVENTS`](crate::MAX_EVENTS) events in total. A single trace is returned
    /// unchanged.
    ///
    /// Each track id is prefixed with its file's number, as in `0#`. The files are aligned by clock
    /// if they all state a clock, or if their times overlap, which suggests a shared clock.
    pub fn join(mut files: Vec<(String, Trace)>) -> Option<Trace> {
        if files.len() < 2 {
            return files.pop().map(|(_, trace)| trace);
        }
        let mut joined = Trace::blank(files[0].1.unit);
        joined.extent = files[0].1.extent;
        for (name, trace) in files {
            joined.append(&joined.sources.len().to_string(), &name.clone(), name, trace);
        }
        let windows = || joined.timed_sources().map(Source::on_clock);
        let overlap = windows().map(|it| it.start).max() <= windows().map(|it| it.end).min();
        let have_clocks = joined.timed_sources().all(|source| source.clock.is_some());
        joined.align(if have_clocks || overlap { Alignment::Clock } else { Alignment::Start });
        Some(joined)
    }

    /// Combines two runs for comparison, as the groups Before and After, both starting at zero.
    /// Track ids are prefixed with `before#` and `after#`. The limits of [`Self::join`] on units
    /// and events apply, but each run may itself be a joined trace.
    pub fn beside(runs: [(String, Trace); 2]) -> Trace {
        let mut both = Trace::blank(runs[0].1.unit);
        both.tracks_before = Some(runs[0].1.tracks.len() as u32);
        let mut titles = ["Before", "After"].into_iter();
        let labels = runs.map(|(name, mut run)| {
            let (title, by) =
                (titles.next().unwrap_or_default(), Time::default() - run.extent.start);
            run.sources.iter_mut().for_each(|source| source.shift += by);
            parallel::map(&mut run.tracks, |track| track.shift(by));
            both.extent.end = both.extent.end.max(run.extent.end + by);
            both.append(&title.to_lowercase(), title, name, run)
        });
        both.normalized_names = super::normalized_names::choose(&mut both.labels, &labels);
        both
    }

    pub(crate) fn blank(unit: Unit) -> Trace {
        Trace { sources: Vec::new(), ..TraceBuilder::new(unit).finish() }
    }

    /// `None` for a single file.
    pub fn alignment(&self) -> Option<Alignment> {
        self.alignment
    }

    /// Whether the files take up so little of the axis that each would be a sliver on a screen.
    pub fn is_sparse(&self) -> bool {
        const LEAST_SHARE: f64 = 0.05;
        let covered: f64 = self.timed_sources().map(|source| source.extent.duration() as f64).sum();
        covered < LEAST_SHARE * self.extent.duration() as f64
    }

    /// Moves each file along the axis. Every frame keeps its [`FrameRef`].
    pub fn align(&mut self, alignment: Alignment) {
        let (2.., Some(earliest)) =
            (self.sources.len(), self.timed_sources().map(|it| it.extent.start).min())
        else {
            return;
        };
        let mut moves = vec![0; self.sources.len()];
        self.extent = Window { start: Time::MAX, end: Time::MIN };
        for (source, by) in self.sources.iter_mut().zip(&mut moves).filter(|(it, _)| it.has_tracks)
        {
            let start = match alignment {
                Alignment::Clock => source.on_clock().start,
                Alignment::Start => earliest,
            };
            *by = start - (source.extent.start + source.shift);
            source.shift = start - source.extent.start;
            self.extent = Window {
                start: self.extent.start.min(start),
                end: self.extent.end.max(source.extent.end + source.shift),
            };
        }
        parallel::map(&mut self.tracks, |track| track.shift(moves[track.source]));
        self.alignment = Some(alignment);
    }

    /// The sources that have tracks. Other sources have no times to align by.
    fn timed_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| source.has_tracks)
    }

    /// Adds `file` as a group named `title`. Returns the new ids of the file's labels.
    fn append(&mut self, prefix: &str, title: &str, name: String, mut file: Trace) -> Vec<LabelId> {
        let (source, first_track) = (self.sources.len(), self.tracks.len() as u32);
        let (labels, earlier) = self.absorb(file.labels, file.raw_args);

        let forests = file.tracks.iter_mut().flat_map(|it| [&mut it.frames, &mut it.marks]);
        parallel::map(forests, |forest| forest.renumber(&labels, earlier));
        for mut track in file.tracks {
            let process = &file.groups[track.group].name;
            if file.groups.len() > 1 && !process.is_empty() {
                track.name = format!("{process} › {}", track.name);
            }
            self.tracks.push(Track {
                id: format!("{prefix}#{}", track.id),
                group: self.groups.len(),
                source: source + track.source,
                ..track
            });
        }
        self.groups.extend((!file.groups.is_empty()).then(|| Group { name: title.to_owned() }));
        let moved =
            |frame_ref: FrameRef| FrameRef { track: first_track + frame_ref.track, ..frame_ref };
        self.flows.extend(file.flows.iter().map(|flow| Flow {
            from: moved(flow.from),
            to: moved(flow.to),
            ..*flow
        }));
        self.sources.extend(file.sources.into_iter().map(|source| Source {
            process: match &*file.groups {
                [only] if source.name.is_empty() => only.name.clone(),
                _ => source.process,
            },
            name: if source.name.is_empty() { name.clone() } else { source.name },
            events: earlier + source.events.start..earlier + source.events.end,
            ..source
        }));
        labels
    }
}

impl Track {
    pub(crate) fn shift(&mut self, by: i64) {
        [&mut self.frames, &mut self.marks].into_iter().for_each(|forest| forest.shift(by));
        self.samples.shift(by);
    }
}

impl Source {
    fn on_clock(&self) -> Window {
        let zero = self.clock.unwrap_or(0);
        Window { start: self.extent.start + zero, end: self.extent.end + zero }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::label::LabelAttrs;
    use crate::model::trace::Role;
    use crate::testing::{builder_with_track, sketch, window};

    fn file(name: &str, clock: Option<i64>, start: i64) -> (String, Trace) {
        let (mut builder, track) = builder_with_track(Role::Thread);
        clock.into_iter().for_each(|clock| builder.set_clock(clock));
        for (name, end) in [("run", 10), (name, 4)] {
            let label = builder.label(name.as_bytes(), b"", LabelAttrs::default());
            let event = builder.event(name.as_bytes());
            builder.complete(track, window(start, start + end), label, event);
        }
        (name.to_owned(), builder.finish())
    }

    fn second(trace: &Trace) -> String {
        sketch(&trace.tracks()[1].frames, trace.labels())
    }

    #[test]
    fn files_keep_their_names_and_raw_args_and_can_be_aligned_either_way() {
        let mut trace =
            Trace::join(vec![file("a", Some(1000), 5), file("b", Some(2000), 7)]).unwrap();
        assert_eq!(
            (second(&trace), trace.extent()),
            ("run[2007,2017) / b[2007,2011)".to_owned(), window(1005, 2017))
        );
        assert!(trace.is_sparse());
        trace.align(Alignment::Start);
        assert!(!trace.is_sparse());
        assert_eq!(
            (second(&trace), trace.extent()),
            ("run[5,15) / b[5,9)".to_owned(), window(5, 15))
        );
        trace.align(Alignment::Clock);
        assert_eq!(trace.extent(), window(1005, 2017));

        let track = &trace.tracks()[1];
        assert_eq!((&*track.id, &*trace.groups()[track.group].name), ("1#1:1", "b"));
        let raw_args =
            track.frames.frames().map(|frame| trace.raw_args().get(frame.event).to_vec());
        assert_eq!(raw_args.collect::<Vec<_>>(), [&b"run"[..], b"b"]);
    }

    #[test]
    fn a_file_with_nothing_to_draw_moves_no_other() {
        let empty = (String::new(), builder_with_track(Role::Thread).0.finish());
        let trace = Trace::join(vec![empty, file("a", Some(1000), 5), file("b", Some(2000), 7)]);
        assert_eq!(trace.unwrap().extent(), window(1005, 2017));
    }

    #[test]
    fn files_with_no_clock_keep_their_times_only_if_those_overlap() {
        for (clock, start, expected) in [
            (None, 12, Alignment::Clock),
            (None, 99, Alignment::Start),
            (Some(1 << 60), 12, Alignment::Start),
        ] {
            let trace = Trace::join(vec![file("a", None, 5), file("b", clock, start)]).unwrap();
            assert_eq!(trace.alignment(), Some(expected));
        }
    }
}
