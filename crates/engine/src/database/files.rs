//! The files that go on one timeline, gathered as they are read.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use flamewalk_core::{Embedded, MAX_EVENTS, Trace, TraceBuilder};
use flamewalk_formats::{ArgsDecoder, Format, ReadError, RemarkAnchors};

use super::builds::BuildSteps;
use super::{Database, Skipped};
use crate::convert;

#[derive(Clone, Default)]
pub struct Files {
    files: Vec<File>,
    events: u64,
    skipped: Option<Skipped>,
}

#[derive(Clone)]
struct File {
    name: String,
    trace: Trace,
    /// The format of each source: the file's own first, then those of the files put inside it.
    formats: Vec<&'static Format>,
    /// Set if the file is a build's log.
    steps: Option<Arc<BuildSteps>>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilesError {
    #[error(
        "these cannot share a timeline: {first} counts {first_unit}, but {other} counts {other_unit}. \
         Open them separately"
    )]
    MixedUnits { first: String, first_unit: &'static str, other: String, other_unit: &'static str },

    #[error(
        "no timed file here has a pass over any function of {0}, so they are not of one compile. \
        Open the remarks with that compile's `-ftime-trace` file, or alone"
    )]
    Unrelated(String),
    #[error("with {0}, the files are over the limit of {MAX_EVENTS} events. Open fewer of them")]
    TooManyEvents(String),

    #[error("it holds no files. Check its path, or how it was made")]
    Nothing,

    #[error("nothing in it is a trace that can be read. In {first}: {cause}")]
    NothingReadable { first: String, cause: String },
}

impl Files {
    /// Takes what [`read`](crate::read) or [`Loader::finish`](crate::Loader::finish) gave.
    pub fn add(
        &mut self,
        name: &str,
        (trace, format): (Trace, &'static Format),
    ) -> Result<(), FilesError> {
        let steps = BuildSteps::of(name, &trace, format).map(Arc::new);
        self.push(File { name: name.to_owned(), trace, formats: vec![format], steps })
    }

    fn push(&mut self, file: File) -> Result<(), FilesError> {
        self.events += u64::from(file.trace.event_count());
        if self.events > MAX_EVENTS.into() {
            return Err(FilesError::TooManyEvents(file.name));
        }
        self.files.push(file);
        Ok(())
    }

    /// Returns a test of whether a path is in the folder of a build among these files, but is no
    /// trace of a step. A build folder holds thousands of such files.
    pub fn other_build_files<'a, I: IntoIterator<Item = &'a Files>>(
        all: I,
    ) -> impl Fn(&str) -> bool + use<I> {
        let builds: Vec<_> =
            all.into_iter().flat_map(|it| &it.files).filter_map(|it| it.steps.clone()).collect();
        move |name| {
            builds.iter().any(|it| it.is_in_folder(name))
                && !builds.iter().any(|it| it.may_have_written(name))
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether no file has been added, or skipped either.
    pub(crate) fn is_blank(&self) -> bool {
        self.files.is_empty() && self.skipped.is_none()
    }

    pub(crate) fn first_format(&self) -> Option<&'static Format> {
        Some(self.files.first()?.formats[0])
    }

    /// Adds the files that come after these.
    pub(crate) fn append(&mut self, later: Files) -> Result<(), FilesError> {
        later.files.into_iter().try_for_each(|file| self.push(file))?;
        if let Some(Skipped { count, first, cause }) = later.skipped {
            self.skip(&first, cause);
            self.skipped.iter_mut().for_each(|skipped| skipped.count += count - 1);
        }
        Ok(())
    }

    /// Opens the first of several files so that its tracks have the ids that they will keep.
    pub(crate) fn open_as_start(mut self) -> Result<Database, FilesError> {
        if let [only @ File { steps: None, .. }] = &*self.files {
            let blank = (TraceBuilder::new(only.trace.unit()).finish(), only.formats[0]);
            self.add("", blank)?;
        }
        self.open()
    }

    /// Records an unreadable file of an archive or folder. That is a warning, not an error, because
    /// those often hold other files beside their traces.
    pub fn skip(&mut self, name: &str, cause: String) {
        let first = || Skipped { count: 0, first: name.to_owned(), cause };
        let skipped = self.skipped.get_or_insert_with(first);
        skipped.count += 1;
        if let Some(unsupported) = ReadError::of_name(name) {
            (skipped.first, skipped.cause) = (name.to_owned(), unsupported.to_string());
        }
    }

    /// Puts each trace that a step of a build wrote inside that step, and returns the other files.
    fn embed_in_builds(&mut self, files: Vec<File>) -> Vec<File> {
        let builds: Vec<_> =
            files.iter().enumerate().filter_map(|(at, it)| Some((at, it.steps.clone()?))).collect();
        let (mut files, mut inner) =
            (Vec::from_iter(files.into_iter().map(Some)), BTreeMap::<_, Vec<_>>::new());
        let mut taken = HashSet::new();
        for find in [BuildSteps::by_path, BuildSteps::by_file_name] {
            for at in 0..files.len() {
                let Some(File { name, trace, .. }) =
                    files[at].as_ref().filter(|it| it.can_be_embedded())
                else {
                    continue;
                };
                let mut steps =
                    builds.iter().filter_map(|(log, steps)| Some((*log, find(steps, name)?)));
                let Some((log, parent)) = steps.find(|&step| taken.insert(step)) else { continue };
                let room = files[log].as_ref().map(|it| {
                    it.trace.tracks()[parent.track as usize].frames[parent.frame].duration()
                });
                let fits = Some(trace.extent().duration()) <= room;
                let Some(File { name, trace, formats, .. }) = files[at].take() else { continue };
                if fits {
                    inner.entry(log).or_default().push((Embedded { parent, name, trace }, formats));
                } else {
                    self.skip(
                        &name,
                        "it is longer than its step in the log, so it is from another build"
                            .to_owned(),
                    );
                }
            }
        }
        for (log, inner) in inner {
            let (embedded, formats): (_, Vec<_>) = inner.into_iter().unzip();
            if let Some(log) = &mut files[log] {
                log.trace.embed(log.name.clone(), embedded);
                log.formats.extend(formats.into_iter().flatten());
            }
        }
        files.into_iter().flatten().collect()
    }

    pub fn open(mut self) -> Result<Database, FilesError> {
        let files = with_remarks_attached(std::mem::take(&mut self.files))?;
        let files = self.embed_in_builds(files);
        if let Some(other) = files.iter().find(|it| it.trace.unit() != files[0].trace.unit()) {
            let [first_unit, other_unit] =
                [&files[0], other].map(|it| convert::unit(it.trace.unit()).noun());
            let [first, other] = [&files[0], other].map(|it| it.name.clone());
            return Err(FilesError::MixedUnits { first, first_unit, other, other_unit });
        }
        let formats = files.iter().flat_map(|file| file.formats.clone()).collect();
        let named_traces = files.into_iter().map(|file| (file.name, file.trace)).collect();
        match (Trace::join(named_traces), self.skipped) {
            (Some(trace), skipped) => Ok(Database { skipped, ..Database::new(trace, formats) }),
            (None, Some(Skipped { first, cause, .. })) => {
                Err(FilesError::NothingReadable { first, cause })
            }
            (None, None) => Err(FilesError::Nothing),
        }
    }
}

impl File {
    fn can_be_embedded(&self) -> bool {
        let File { trace, steps, .. } = self;
        steps.is_none()
            && convert::unit(trace.unit()).is_time()
            && trace.flows().is_empty()
            && trace.tracks().iter().all(|track| track.samples.is_empty() && !track.is_summed)
    }
}

/// Attaches each file of remarks to the timed file that has most of its functions, if any is timed.
fn with_remarks_attached(files: Vec<File>) -> Result<Vec<File>, FilesError> {
    let has_times = files.iter().any(|it| convert::unit(it.trace.unit()).is_time());
    let (remarks, mut timed_files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| has_times && file.formats[0].find_anchors.is_some());
    for File { name, trace, formats, .. } in remarks {
        let anchored = timed_files.iter_mut().filter_map(|timed_file| {
            let mut decoder = ArgsDecoder::new(&timed_file.trace, &timed_file.formats);
            Some((formats[0].find_anchors?(&trace, &timed_file.trace, &mut decoder), timed_file))
        });
        // On a tie, as when two builds have the same functions, the longest name prefix wins.
        let likeness = |timed_file: &File| {
            timed_file.name.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count()
        };
        let best =
            anchored.max_by_key(|(anchored, timed_file)| (anchored.evidence, likeness(timed_file)));
        let is_related =
            |(anchored, _): &(RemarkAnchors, _)| anchored.evidence > 0 || trace.tracks().is_empty();
        let (anchored, timed_file) =
            best.filter(is_related).ok_or_else(|| FilesError::Unrelated(name.clone()))?;
        timed_file.trace.attach_remarks(name, trace, &anchored.anchors, anchored.warning);
        timed_file.formats.extend(formats);
    }
    Ok(timed_files)
}
