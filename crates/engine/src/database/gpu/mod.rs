//! What a trace says about its ranks, steps, devices and launches. It refers to the frames of the
//! unfiltered trace, and holds times only as in their files, so no filter or alignment changes it.

mod dialects;
mod fields;
mod launches;
mod scan;

use std::sync::{Arc, OnceLock};

use flamewalk_core::{Column, Coverage, FrameRef, LabelId, Series, Time, Trace, Window, parallel};
use flamewalk_formats::{GpuArgs, GpuDialect, GpuRole, WorkClass};
use flamewalk_protocol::{GpuInfo, device_title};

use super::Database;

#[derive(Default)]
pub(crate) struct GpuIndex {
    pub(crate) ranks: Vec<Rank>,
    /// Indexed by track: an index into `ranks`.
    rank_of_track: Vec<Option<u32>>,
    /// The tracks that follow the trace's own in a layout, each with the index of its rank.
    derived: Vec<(usize, Derived)>,
    /// Each event's rank, and its step.
    columns: [OnceLock<Arc<Column>>; 2],
}

/// One process with its devices. That is a file, or one of the files that an export was made from.
pub(crate) struct Rank {
    pub(crate) number: Option<i64>,
    pub(crate) source: usize,
    /// What the ids of its tracks start with.
    prefix: String,
    pub(crate) tracks: Vec<u32>,
    pub(crate) dialect: &'static GpuDialect,
    roles: Arc<dialects::Roles>,
    /// In time order.
    pub(crate) steps: Vec<Step>,
    /// In the order of their launches. Work with no launch comes first.
    pub(crate) work: Vec<Work>,
    pub(crate) devices: Vec<Device>,
    pub(crate) streams: Vec<Stream>,
    pub(crate) operator_names: Vec<String>,
    /// The communication, in the order of its starts: an index into `work`, and its process group.
    pub(crate) collectives: Vec<(u32, String)>,
    pub(crate) waits: Vec<Wait>,
    pub(crate) memory: Vec<MemoryCurve>,
}

pub(crate) struct Step {
    pub(crate) frame: FrameRef,
    pub(crate) name: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub(crate) frame: FrameRef,
    pub(crate) launch: Option<FrameRef>,
    pub(crate) operator: Option<FrameRef>,
    /// An index into [`Rank::operator_names`].
    pub(crate) operator_name: u32,
    pub(crate) class: WorkClass,
}

pub(crate) struct Device {
    pub(crate) number: i64,
    /// Indexes into [`Rank::work`], in the order of their starts.
    pub(crate) work: Vec<u32>,
    pub(crate) coverage: Coverage,
}

pub(crate) struct Stream {
    pub(crate) track: u32,
    /// An index into [`Rank::devices`].
    pub(crate) device: usize,
    pub(crate) number: Option<i64>,
    /// Indexes into [`Rank::work`], in the order of their starts.
    pub(crate) work: Vec<u32>,
}

/// A call that waits for work, or that makes a stream wait.
pub(crate) struct Wait {
    pub(crate) call: FrameRef,
    /// What the file says about the wait, if anything.
    pub(crate) record: Option<Box<GpuArgs>>,
    /// The call that recorded the event which is waited for.
    pub(crate) awaited_call: Option<FrameRef>,
}

pub(crate) struct MemoryCurve {
    /// It is negative for the CPU.
    pub(crate) device: i64,
    /// `allocated` or `reserved`.
    pub(crate) measure: &'static str,
    pub(crate) series: Series,
    /// The instant behind each sample.
    pub(crate) instants: Vec<FrameRef>,
}

/// An index into the devices of a rank, or into its memory curves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derived {
    Utilization(usize),
    Memory(usize),
}

impl Database {
    /// The first call reads the arguments of every launch and all work. A preview has no index.
    pub(crate) fn gpu(&self) -> &GpuIndex {
        self.gpu
            .get_or_init(|| if self.is_preview { GpuIndex::default() } else { GpuIndex::of(self) })
    }
}

impl GpuIndex {
    fn of(database: &Database) -> GpuIndex {
        let mut ranks =
            parallel::map(dialects::empty_ranks(&database.trace), |it| scan::filled(it, database));
        ranks.retain(|it| {
            it.number.is_some() || it.steps.len() + it.work.len() + it.memory.len() > 0
        });
        let (mut rank_of_track, mut derived) =
            (vec![None; database.trace.tracks().len()], Vec::new());
        for (index, rank) in ranks.iter().enumerate() {
            rank.tracks
                .iter()
                .for_each(|&track| rank_of_track[track as usize] = Some(index as u32));
            derived.extend((0..rank.devices.len()).map(|it| (index, Derived::Utilization(it))));
            derived.extend((0..rank.memory.len()).map(|it| (index, Derived::Memory(it))));
        }
        GpuIndex { ranks, rank_of_track, derived, columns: Default::default() }
    }

    pub(crate) fn info(&self) -> GpuInfo {
        GpuInfo {
            devices: self.ranks.iter().map(|it| it.devices.len() as u32).sum(),
            ranks: self.ranks.iter().filter(|it| it.number.is_some()).count() as u32,
            has_steps: self.ranks.iter().any(|it| !it.steps.is_empty()),
            has_launches: self
                .ranks
                .iter()
                .any(|it| it.work.last().is_some_and(|it| it.launch.is_some())),
        }
    }

    pub(crate) fn rank_of(&self, track: u32) -> Option<&Rank> {
        Some(&self.ranks[(*self.rank_of_track.get(track as usize)?)? as usize])
    }

    pub(crate) fn is_stream(&self, track: u32) -> bool {
        self.rank_of(track).is_some_and(|rank| rank.stream(track).is_some())
    }

    /// Each derived track, with its index in the layout.
    pub(crate) fn derived_tracks(&self) -> impl Iterator<Item = (u32, &Rank, Derived)> {
        (self.rank_of_track.len() as u32..)
            .zip(&self.derived)
            .map(|(track, &(rank, it))| (track, &self.ranks[rank], it))
    }

    pub(crate) fn derived_track(&self, track: u32) -> Option<(&Rank, Derived)> {
        let &(rank, derived) =
            self.derived.get((track as usize).checked_sub(self.rank_of_track.len())?)?;
        Some((&self.ranks[rank], derived))
    }

    /// The index in the layout of a device's utilization track.
    pub(crate) fn utilization_track(&self, rank: &Rank, device: usize) -> u32 {
        let own = self.rank_of_track[rank.tracks[0] as usize].unwrap_or(0) as usize;
        (self.rank_of_track.len() + self.derived.partition_point(|it| it.0 < own) + device) as u32
    }
}

impl Rank {
    pub(crate) fn stream(&self, track: u32) -> Option<&Stream> {
        self.streams.binary_search_by_key(&track, |it| it.track).ok().map(|at| &self.streams[at])
    }

    /// The role of each label on a track.
    pub(crate) fn roles_on<'a>(
        &'a self,
        trace: &'a Trace,
        track: u32,
    ) -> impl Fn(LabelId) -> Option<GpuRole> + 'a {
        let is_stream = self.stream(track).is_some();
        let roles = &self.roles[usize::from(is_stream)];
        move |label| {
            roles[trace.labels().original(label).index()]
                .filter(|it| is_stream || !matches!(it, GpuRole::Work(_)))
        }
    }

    /// The index of the step that runs at this time.
    pub(crate) fn step_at(&self, trace: &Trace, time: Time) -> Option<usize> {
        let started = self.steps.partition_point(|it| trace[it.frame].window().start <= time);
        started.checked_sub(1).filter(|&at| time < trace[self.steps[at].frame].window().end)
    }

    pub(crate) fn step_of(&self, trace: &Trace, work: &Work) -> Option<usize> {
        self.step_at(trace, trace[work.launch?].window().start)
    }

    /// The work whose launches start in the window, its end excluded.
    pub(crate) fn launched_in(&self, trace: &Trace, window: Window) -> &[Work] {
        let before = |time| {
            self.work.partition_point(|it| {
                it.launch.is_none_or(|launch| trace[launch].window().start < time)
            })
        };
        let first = before(window.start);
        &self.work[first..before(window.end).max(first)]
    }

    pub(crate) fn work_of(&self, trace: &Trace, frame: FrameRef) -> Option<&Work> {
        let (own, start) = (&self.stream(frame.track)?.work, trace[frame].window().start);
        let first =
            own.partition_point(|&it| trace[self.work[it as usize].frame].window().start < start);
        let later = own[first..].iter().map(|&it| &self.work[it as usize]);
        later.take_while(|it| trace[it.frame].window().start == start).find(|it| it.frame == frame)
    }

    /// What to add to a time of the file to put it on the trace's axis.
    pub(crate) fn shift(&self, trace: &Trace) -> i64 {
        trace.sources()[self.source].shift
    }

    /// The id and the name of a derived track. The name says the rank if `names_rank` is set.
    pub(crate) fn heading(&self, derived: Derived, names_rank: bool) -> (String, String) {
        match derived {
            Derived::Utilization(at) => {
                let device = self.devices[at].number;
                (
                    format!("{}gpu:{device}", self.prefix),
                    device_title(self.number.filter(|_| names_rank), device),
                )
            }
            Derived::Memory(at) => {
                let MemoryCurve { device, measure, .. } = self.memory[at];
                let owner = if device < 0 { "CPU".to_owned() } else { device_title(None, device) };
                (
                    format!("{}memory:{device}:{measure}", self.prefix),
                    format!("{owner} memory, {measure}"),
                )
            }
        }
    }

    /// The tracks that a derived track is made from. It is drawn above the first.
    pub(crate) fn tracks_behind(&self, derived: Derived) -> Vec<u32> {
        match derived {
            Derived::Utilization(at) => {
                self.streams.iter().filter(|it| it.device == at).map(|it| it.track).collect()
            }
            Derived::Memory(at) => vec![self.memory[at].instants[0].track],
        }
    }
}
