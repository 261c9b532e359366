//! What the page and the worker say to each other, and what a link holds: plain serde types.
//!
//! Times here are offsets from the start of the trace, in its [`Unit`].

#[macro_use]
mod variants;

pub mod bundle;
mod checksum;
mod frame;
mod link;
mod rpc;
mod scope;
mod shares;
mod text;

pub use self::checksum::{Checksum, ChecksumBuilder, FILE_CHANGED, InputRead, MAX_COPY_BYTES};
pub use self::frame::{FrameHandle, Function, Kind, Origin, Outcome, shown_name};
pub use self::link::tab::Tab;
pub use self::link::{
    Chosen, Edge, Link, LinkError, Place, Source, Tracks, ViewState, is_loopback,
};
pub use self::rpc::compare::{
    Change, ChangeLine, Compared, Contrast, Counterpart, Figures, Measure, Movement, NameChange,
    RunTimes, Tint, percent_change,
};
pub use self::rpc::decisions::{DecisionGroup, DecisionQuery, GroupOrder, Grouping};
pub use self::rpc::details::{Ancestor, Arg, ArgValue, Details, FlowEnd, Glance};
pub use self::rpc::export::{ExportFormat, ExportNames};
pub use self::rpc::info::{FirstView, Opened};
pub use self::rpc::layout::{Activity, CounterRange, Layout, Role, Track};
pub use self::rpc::list::{FrameLine, ListAction, ListId, ListKind, ListPage, ListRow, RowContent};
pub use self::rpc::message::{
    Direction, FilterResult, Goal, Input, Open, Progress, Query, Reading, Reply, Request, WAY_OUT,
    WorkerRequest, decode, encode,
};
pub use self::rpc::scene::{Bar, ChartId, Level, Look, Rows, Scene, SceneRequest, Strip};
pub use self::rpc::study::{
    Answer, Bin, Calls, Column, Digest, Found, GraphKind, GraphSize, LongFrame, Question, Sort,
    Study, Table, TableRow, Total,
};
pub use self::rpc::summary::{Decisions, FrameCounts, Summary, Warning};
pub use self::scope::{Alignment, Filters, Scope, Search, Side, TrackFilter, Transform};
pub use self::shares::{NO_SUCH_SHARE, SHARES, explain_refusal};
pub use self::text::inert::Inert;
pub use self::text::quantity::{Amount, AmountError, Unit, counted, grouped};
pub use flamewalk_compression::Compression;
