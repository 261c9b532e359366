//! What the GPUs of a trace did: the figures of each device and step, idle gaps and collectives.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::frame::{FrameAddress, FrameLink};

/// What a trace has that the GPU features need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GpuInfo {
    pub devices: u32,
    /// How many files say which rank they are.
    pub ranks: u32,
    pub has_steps: bool,
    /// Whether the launch of any work is known.
    pub has_launches: bool,
}

/// Each time is the length of a union over all the streams of a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GpuFigures {
    pub events: u64,
    pub span: i64,
    pub idle: i64,
    pub compute: i64,
    pub comm: i64,
    pub overlap: i64,
    pub exposed_comm: i64,
    /// The rest of the span, when the device only copied or set memory.
    pub memory: i64,
}

impl GpuFigures {
    pub const PARTS: [&str; 4] = ["compute", "exposed comm", "memory", "idle"];

    /// The times that add up to the span, in the order of [`Self::PARTS`].
    pub fn parts(&self) -> [i64; 4] {
        [self.compute, self.exposed_comm, self.memory, self.idle]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GpuReport {
    /// In the order of their ranks.
    pub devices: Vec<GpuDevice>,
    /// In the order in which they began.
    pub collectives: Vec<Collective>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuDevice {
    pub file: String,
    pub rank: Option<i64>,
    pub device: i64,
    /// The index of its utilization track in the layout.
    pub track: u32,
    pub figures: GpuFigures,
    /// The total length of the gaps with each cause, in the order of [`GapCause::ALL`].
    pub idle_by_cause: [i64; 3],
    pub steps: Vec<GpuStep>,
    /// Largest first.
    pub operators: Vec<OperatorTime>,
    /// The longest gaps, longest first.
    pub gaps: Vec<Gap>,
}

/// `Rank 3 · GPU 1`
pub fn device_title(rank: Option<i64>, device: i64) -> String {
    rank.map_or_else(|| format!("GPU {device}"), |rank| format!("Rank {rank} · GPU {device}"))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuStep {
    pub name: String,
    pub frame: FrameAddress,
    pub cpu_length: i64,
    /// From its start until both it and the work that it launched have ended.
    pub span: (i64, i64),
    pub figures: GpuFigures,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OperatorTime {
    pub operator: String,
    /// Whether frames have that name, unlike `(no operator)`.
    pub is_frame_name: bool,
    pub count: u64,
    pub total: i64,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum GapCause {
    Host,
    Stream,
    Launch,
}

variants!(GapCause, word);

impl GapCause {
    pub fn explanation(self) -> &'static str {
        match self {
            GapCause::Host => "The CPU had not yet launched the next work.",
            GapCause::Stream => "The next work was queued, and waited for another stream.",
            GapCause::Launch => {
                "The next work was queued on the same stream, and was slow to start."
            }
        }
    }
}

/// A time in which a device does nothing, between its first and its last work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub offset: i64,
    /// The same moment in the file's own time.
    pub start: i64,
    pub length: i64,
    pub cause: GapCause,
    pub next_kernel: FrameLink,
    pub next_operator: FrameLink,
    /// For a few threads: the innermost frame that covers half of the gap. The thread that launched
    /// the next work comes first.
    pub meanwhile: Vec<FrameLink>,
}

/// One operation that several ranks take part in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collective {
    /// The kernel of the rank that started last. The next three fields are about that kernel too.
    pub kernel: FrameLink,
    pub step: Option<String>,
    pub last_rank: Option<i64>,
    pub last_device: i64,
    pub ranks: u32,
    /// How long the first rank waited for the last, and the sum of that over all ranks.
    pub wait: i64,
    pub total_wait: i64,
}

/// What the side panel says about a frame of a GPU trace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GpuDetails {
    Work {
        operator: FrameLink,
        shapes: Option<String>,
        /// From the start of the launch to the start of the work.
        launch_delay: Option<i64>,
        step: Option<FrameLink>,
    },
    /// A frame of the CPU, with the work that was launched in it.
    Launcher {
        count: u64,
        total: i64,
    },
    Gap(Gap),
}
