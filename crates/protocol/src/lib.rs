//! Plain serde types for the messages between the page and the engine, and for links.
//!
//! Times here are offsets from the start of the trace, in its [`Unit`].

#[macro_use]
mod variants;

pub mod bundle;
mod checksum;
mod field;
mod frame;
mod link;
mod note;
mod rpc;
mod scope;
mod shares;
mod source_path;
mod table;
mod text;

pub use self::checksum::{
    Checksum, ChecksumBuilder, FILE_CHANGED, FolderMember, InputRead, MAX_COPY_BYTES,
};
pub use self::field::{ArgumentKey, Field, FieldValue, Labelling, UnknownField};
pub use self::frame::{
    FrameAddress, FrameHandle, FrameLink, Function, Grouping, Kind, Origin, Outcome, shown_name,
};
pub use self::link::tab::Tab;
pub use self::link::{
    Link, LinkError, Place, Selection, Source, Tracks, ViewState, WindowEdge, is_loopback,
};
pub use self::note::{Note, NotePlace, NoteTarget};
pub use self::rpc::code::{
    Code, CodeLine, LineKind, Position, SourceNotes, SourcePlace, SourceRemark, TextView,
};
pub use self::rpc::compare::{
    Change, ChangeLine, DiffColor, DiffSide, DiffSummary, Divergence, FrameDiff, Measure,
    NameChange, PerCall, RunTimes, Stats, StatsDelta, percent_change,
};
pub use self::rpc::critical_path::{PathLink, PathName, PathSummary, PathTarget};
pub use self::rpc::decisions::{DecisionGroup, DecisionQuery, GroupOrder};
pub use self::rpc::details::{Ancestor, Arg, ArgValue, Details, FlowEnd, HoverInfo, Prefetched};
pub use self::rpc::export::{ExportFormat, ExportNames};
pub use self::rpc::functions::{Column, RowFolds, Sort, Sum, Table, TableQuery, TableRow, Total};
pub use self::rpc::gpu::{
    Collective, Gap, GapCause, GpuDetails, GpuDevice, GpuFigures, GpuInfo, GpuReport, GpuStep,
    OperatorTime, device_title,
};
pub use self::rpc::info::{FirstView, TraceInfo};
pub use self::rpc::job::{
    Bin, Calls, GraphKind, GraphSize, Job, JobRequest, JobResult, LongFrame, RangeSummary,
    SearchResult,
};
pub use self::rpc::layout::{Activity, CounterRange, Layout, Role, Track};
pub use self::rpc::list::{
    FrameLine, ListAction, ListFolds, ListId, ListKind, ListPage, ListRow, RowContent,
};
pub use self::rpc::message::{
    Direction, EngineRequest, FilterResult, Input, Open, Part, Progress, Query, ReadSettings,
    Reply, Request, SelectTarget, TOO_LARGE_ADVICE, decode, encode,
};
pub use self::rpc::plan::{PlanCells, PlanColumn, PlanNode, PlanSummary};
pub use self::rpc::runs::{
    DEFAULT_THRESHOLD, Estimate, MAX_RUNS, MIN_RUNS, Run, RunsSummary, Timed, Verdict,
    signed_percent,
};
pub use self::rpc::scene::{
    Bar, BarStyle, ChartId, Level, Rows, Scene, SceneRequest, SceneRow, Usage,
};
pub use self::rpc::socket::{BUILD_META, SERVED_FILES, SOCKET_PATH, SocketReply};
pub use self::rpc::summary::{Decisions, FrameCounts, Summary, Warning};
pub use self::scope::{Alignment, Filters, Scope, Search, Side, TrackFilter, Transform};
pub use self::shares::{NO_SUCH_SHARE, SHARES, explain_refusal};
pub use self::source_path::{MAX_SOURCE_BYTES, SOURCE_ROUTE, best_source, path_components};
pub use self::table::{
    ColumnType, NewTableWriter, TableColumn, TableKind, TableValues, TableWriter,
};
pub use self::text::escaped::Escaped;
pub use self::text::markdown::{code_span, markdown_prose};
pub use self::text::quantity::{Amount, AmountError, Unit, counted, grouped};
pub use flamewalk_compression::Compression;
