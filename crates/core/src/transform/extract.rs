//! A part of a trace as a trace of its own, such as one step that is to be compared with another.

use std::sync::Arc;

use super::filtered::FilteredTrace;
use crate::model::label::LabelId;
use crate::model::time::{Time, Window};
use crate::model::trace::{Flow, FrameRef, Layer, Source, Trace, Track};

impl FilteredTrace {
    /// Copies the frames and instants of these tracks that pass `test`. The copy has only the labels
    /// that it uses, and the second result is the index of the first source that it keeps.
    pub fn extract(&self, tracks: &[u32], test: &dyn Fn(FrameRef) -> bool) -> (Trace, usize) {
        let (old, kept) = (self.trace(), self.retain_on(tracks, test));
        let mut new = Trace::blank(old.unit);
        let (mut places, mut last_group) = (vec![None; old.tracks.len()], None);
        for &index in tracks {
            let track = &old.tracks[index as usize];
            let [frames, marks] =
                [Layer::Frames, Layer::Marks].map(|it| kept.layer(index, it).clone());
            if frames.len() + marks.len() + track.samples.len() > 0 {
                new.groups.extend(
                    (last_group.replace(track.group) != Some(track.group))
                        .then(|| old.groups[track.group].clone()),
                );
                places[index as usize] = Some(new.tracks.len() as u32);
                let (id, name, samples) =
                    (track.id.clone(), track.name.clone(), track.samples.clone());
                new.tracks.push(Track {
                    id,
                    name,
                    group: new.groups.len() - 1,
                    frames,
                    marks,
                    samples,
                    ..*track
                });
            }
        }
        let moved = |end: FrameRef| {
            Some(FrameRef { track: places[end.track as usize]?, ..kept.find(end)? })
        };
        new.flows = old
            .flows
            .iter()
            .filter_map(|flow| Some(Flow { from: moved(flow.from)?, to: moved(flow.to)?, ..*flow }))
            .collect();
        let first_source = new.take_what_frames_use(old);
        (new, first_source)
    }
}

impl Trace {
    /// Takes the labels, sources and arguments of the frames from `old`, which they came from.
    fn take_what_frames_use(&mut self, old: &Trace) -> usize {
        let (mut first, mut last) = (usize::MAX, 0);
        let mut extent = Window { start: Time::MAX, end: Time::MIN };
        let mut labels: Vec<Option<LabelId>> = vec![None; old.labels.iter().len()];
        for track in &self.tracks {
            (first, last) = (first.min(track.source), last.max(track.source));
            for frame in track.frames.frames().chain(track.marks.frames()) {
                let (label, source) = (frame.label, old.source_of(frame));
                (first, last) = (first.min(source), last.max(source));
                extent =
                    Window { start: extent.start.min(frame.start), end: extent.end.max(frame.end) };
                labels[label.index()].get_or_insert_with(|| {
                    let [name, category] = [old.labels.name(label), old.labels.category(label)];
                    self.labels.intern(
                        name.as_bytes(),
                        category.as_bytes(),
                        old.labels.attrs(label),
                    )
                });
            }
        }
        let first = first.min(last);
        self.extent = if extent.start <= extent.end { extent } else { old.extent };
        let events = old.sources[first].events.start..old.sources[last].events.end;
        let labels = Vec::from_iter(
            labels.into_iter().zip(old.labels.iter()).map(|(new, unused)| new.unwrap_or(unused)),
        );
        for track in &mut self.tracks {
            track.source -= first;
            [&mut track.frames, &mut track.marks]
                .into_iter()
                .for_each(|it| it.renumber(&labels, events.start.wrapping_neg()));
        }
        let source = |source: &Source| Source {
            events: source.events.start - events.start..source.events.end - events.start,
            repeats: Default::default(),
            ..source.clone()
        };
        self.sources = old.sources[first..=last].iter().map(source).collect();
        self.raw_args = Arc::new(old.raw_args.slice(events));
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::label::LabelAttrs;
    use crate::model::trace::Role;
    use crate::testing::{builder_with_track, sketch, whole, window};

    #[test]
    fn a_part_of_a_later_file_keeps_its_arguments_and_nothing_else() {
        let file = |file: &str| {
            let (mut builder, track) = builder_with_track(Role::Thread);
            for (name, start, end) in [("all", 0, 9), ("a", 1, 4), ("b", 2, 3)] {
                let label = builder.label(name.as_bytes(), b"", LabelAttrs::default());
                let event = builder.event(format!("{file} {name}").as_bytes());
                builder.complete(track, window(start, end), label, event);
            }
            (file.to_owned(), builder.finish())
        };
        let filtered = whole(Trace::join(vec![file("x"), file("y"), file("z")]).unwrap()).filtered;
        let (part, first_source) = filtered.extract(&[1], &|it| it.frame.row > 0);
        let frames = &part.tracks()[0].frames;
        assert_eq!(
            (&*sketch(frames, part.labels()), part.extent()),
            ("a[1,4) / b[2,3)", window(1, 4))
        );
        assert!(
            frames.frames().map(|it| part.raw_args().get(it.event).to_vec()).eq([b"y a", b"y b"])
        );
        assert_eq!((first_source, part.sources().len(), part.labels().iter().len()), (1, 1, 2));
    }
}
