//! What a producer of GPU traces must say about its events, so that one analysis serves them all.

use flamewalk_core::Source;

/// The value is the class's number in a [`Coverage`](flamewalk_core::Coverage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkClass {
    Compute,
    Communication,
    Memory,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuRole {
    /// It runs on a device, if its track is a stream.
    Work(WorkClass),
    /// A call of the GPU's runtime, which may have launched work.
    Call,
    /// A call that returns only when some work has ended.
    BlockingCall,
    Operator,
    /// An operator that the framework runs on a thread of its own while its caller waits.
    BackwardOperator,
    /// An operator that only allocates memory for its caller.
    AllocatingOperator,
    Step,
    /// The record of what a call, or a stream, waited for.
    Wait,
    /// An instant that says how much memory is in use.
    Allocation,
}

impl GpuRole {
    pub fn is_operator(self) -> bool {
        matches!(self, GpuRole::Operator | GpuRole::BackwardOperator | GpuRole::AllocatingOperator)
    }
}

/// What an event's arguments say.
#[derive(Clone, Debug, Default)]
pub struct GpuArgs {
    /// The id that a call shares with the work that it launched, and with the record of its wait.
    pub correlation: Option<i64>,
    /// For an allocation, it is negative if the memory is the CPU's.
    pub device: Option<i64>,
    pub stream: Option<i64>,
    /// For a wait on a recorded event: the stream that it was recorded on, and that call's correlation.
    pub awaited_stream: Option<i64>,
    pub awaited_call: Option<i64>,
    /// The wait holds up its stream, and not the call.
    pub holds_up_stream: bool,
    /// The ranks that take part in a collective, in any spelling.
    pub process_group: String,
    /// The operator of some work, if the work names that itself.
    pub operator: String,
    /// Set if the frame is a step.
    pub step: Option<i64>,
    pub allocated: Option<i64>,
    pub reserved: Option<i64>,
}

pub struct GpuDialect {
    /// Whether a trace with this category may be in the dialect.
    pub has_category: fn(&str) -> bool,
    /// If the titles of tracks tell the streams: the device of the stream with this title.
    pub device_of_title: fn(&str) -> Option<i64>,
    pub role: fn(category: &str, name: &str, has_title_of_stream: bool) -> Option<GpuRole>,
    /// Takes one argument. The value has no quotes.
    pub(crate) read_arg: fn(key: &[u8], value: &[u8], into: &mut GpuArgs),
    /// The rank that wrote a file. If it is an export of several, `member` says which of those.
    pub rank: fn(&Source, member: Option<usize>) -> Option<i64>,
    /// The argument of an operator that has the shapes of its inputs.
    pub shapes_key: &'static str,
}
