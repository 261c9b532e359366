//! An open trace, which any number of threads and sessions can share.

pub(crate) mod arg_keys;
pub(crate) mod arg_text;
mod axis;
mod builds;
mod columns;
mod files;
pub(crate) mod gpu;
mod labelling;
mod memory;
mod pair;
mod parts;
pub(crate) mod places;
mod repeats;
pub(crate) mod styles;
mod summary;

use std::sync::{Arc, OnceLock};

use flamewalk_core::{Trace, TraceBuilder, TraceCounts};
use flamewalk_formats::{ArgsDecoder, Format};
use flamewalk_protocol::{Activity, Alignment, BarStyle, Unit};

pub use self::axis::{Bounds, SharedAxes};
pub use self::files::{Files, FilesError};
pub use self::memory::Memory;
pub use self::pair::CompareError;
pub(crate) use self::pair::{Producer, RunPair};
use self::summary::Skipped;
use crate::convert;

/// A trace, with the formats that can decode its frames' arguments.
#[derive(Clone)]
pub struct Database {
    pub(crate) trace: Arc<Trace>,
    /// The format of each of the trace's sources.
    pub(crate) formats: Vec<&'static Format>,
    /// How each label is drawn.
    pub(crate) styles: Vec<BarStyle>,
    /// Set if the trace is two runs side by side.
    pub(crate) runs: Option<RunPair>,
    pub(crate) memory: Memory,
    skipped: Option<Skipped>,
    is_preview: bool,
    /// These two take a pass over every frame, and every session starts with them.
    counts: OnceLock<TraceCounts>,
    pub(crate) unfiltered_overview: OnceLock<Vec<Activity>>,
    columns: columns::Columns,
    all_keys: Arc<OnceLock<arg_keys::ArgKeys>>,
    gpu: Arc<OnceLock<gpu::GpuIndex>>,
}

const _: () = {
    const fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<Database>()
};

impl Database {
    /// Takes what [`read`](crate::read) gives for one file. For several, see [`Files`].
    pub fn of_file((trace, format): (Trace, &'static Format)) -> Database {
        Database::new(trace, vec![format])
    }

    /// Marks this as only the part of a trace that has been read so far.
    pub fn into_preview(self) -> Database {
        Database { is_preview: true, ..self }
    }

    fn new(trace: Trace, formats: Vec<&'static Format>) -> Database {
        let styles = styles::of(trace.labels());
        Database {
            trace: Arc::new(trace),
            formats,
            styles,
            runs: None,
            memory: Memory::UNLIMITED,
            skipped: None,
            is_preview: false,
            counts: OnceLock::new(),
            unfiltered_overview: OnceLock::new(),
            columns: Default::default(),
            all_keys: Arc::default(),
            gpu: Arc::default(),
        }
    }

    /// An empty run with the same unit and format, to stand in for a missing run.
    pub fn blank(&self) -> Database {
        Database::new(TraceBuilder::new(self.trace.unit()).finish(), vec![self.formats[0]])
    }

    pub fn unit(&self) -> Unit {
        convert::unit(self.trace.unit())
    }

    /// Aligns the files by clock or by start. A shared trace is copied first.
    pub fn align(&mut self, alignment: Alignment) {
        if self.would_move(alignment) {
            Arc::make_mut(&mut self.trace).align(convert::core_alignment(alignment));
            self.unfiltered_overview.take();
        }
    }

    /// Fails if there is no room for a second copy of the frames.
    pub fn check_room_for_copy(&self) -> Result<(), String> {
        self.memory.check_copy(self.frame_count())
    }

    /// Like [`Self::check_room_for_copy`], for any number of further copies.
    pub(crate) fn check_room_for_copies(&self, copies: u64) -> Result<(), String> {
        self.memory.check_copy(copies * self.frame_count())
    }

    fn frame_count(&self) -> u64 {
        self.trace.tracks().iter().map(|it| it.frames.len() as u64).sum()
    }

    pub fn would_move(&self, alignment: Alignment) -> bool {
        self.trace.alignment().is_some_and(|now| convert::alignment(now) != alignment)
    }

    pub(crate) fn decoder(&self) -> ArgsDecoder<'_> {
        ArgsDecoder::new(&self.trace, &self.formats)
    }
}
